package bundle

import "strings"

func (p *parser) expression(allowIn bool) {
	for p.assignment(allowIn); p.eat(","); {
		p.assignment(allowIn)
	}
}

func (p *parser) parenthesized() {
	p.expect("(")
	p.expression(true)
	p.expect(")")
}

// assignment ignores precedence, which changes neither the names nor the end of an expression.
func (p *parser) assignment(allowIn bool) {
	if p.eat("yield") {
		if !p.atStatementEnd() && !strings.Contains(")],:", p.text) {
			p.eat("*")
			p.assignment(allowIn)
		}
		return
	}
	if p.arrow(allowIn) {
		return
	}
	start := p.start
	if p.text == "[" || p.text == "{" {
		m, c := p.mark(), p.cursor
		if p.unary(); p.text == "=" {
			p.rewind(m, c)
			p.pattern(true)
		}
	} else {
		p.unary()
	}
	for {
		switch p.text {
		case "in":
			if !allowIn {
				return
			}
			fallthrough
		case "+", "-", "*", "/", "%", "**", "<", ">", "<=", ">=", "==", "!=", "===", "!==", "<<", ">>", ">>>",
			"&", "|", "^", "&&", "||", "??", "instanceof":
			p.next()
			p.unary()
			continue
		case "=", "+=", "-=", "*=", "/=", "%=", "**=", "<<=", ">>=", ">>>=", "&=", "|=", "^=", "&&=", "||=", "??=":
			p.noteAssignment(start)
			p.next()
			p.assignment(allowIn)
		case "?":
			p.next()
			p.assignment(true)
			p.expect(":")
			p.assignment(allowIn)
		}
		return
	}
}

func (p *parser) noteEffect() {
	if !p.inFunction && p.effectAt == 0 {
		p.effectAt = p.start
	}
}

// noteAssignment is called just after the target that began at start.
func (p *parser) noteAssignment(start int) {
	p.noteEffect()
	if n := len(p.references); n > 0 && !p.failed() {
		if r := &p.references[n-1]; r.at >= start && strings.Trim(p.source[start:p.previousEnd], "( )") == r.name {
			r.assigned = true
		}
	}
}

// arrow reads an arrow function if there is one, and else nothing.
func (p *parser) arrow(allowIn bool) bool {
	if p.text != "(" && p.text != "async" && (p.kind != word || !p.followedBy("=>")) || p.notArrow[p.start] {
		return false
	}
	scope, before, inFunction := p.mark(), p.cursor, p.inFunction
	p.inFunction = true
	if p.text == "async" {
		if ahead := p.peek(); ahead.text != "=>" && !ahead.afterNewline {
			p.next()
		}
	}
	if p.text == "(" {
		p.parameters()
	} else {
		p.declare()
	}
	isArrow := p.eat("=>")
	switch {
	case !isArrow:
		p.notArrow[scope.start] = true
		p.rewind(scope, before)
	case p.text == "{":
		p.body()
	default:
		p.assignment(allowIn)
	}
	p.closeScope(scope)
	p.inFunction = inFunction
	return isArrow
}

func (p *parser) await() {
	if !p.inFunction {
		p.fail(p.start, "top-level await cannot be bundled; move it into an async function")
	}
	p.next()
}

func (p *parser) unary() {
	switch p.text {
	case "!", "-", "+", "~", "typeof", "void":
		p.next()
		p.unary()
	case "await":
		p.await()
		p.unary()
	case "++", "--", "delete":
		p.next()
		start := p.start
		p.unary()
		p.noteAssignment(start)
	default:
		start := p.start
		if p.operand(); (p.text == "++" || p.text == "--") && !p.afterNewline {
			p.noteAssignment(start)
			p.next()
		}
	}
}

func (p *parser) operand() {
	constructing := false
	for p.text == "new" && !p.followedBy(".") {
		constructing = p.eat("new")
	}
	for p.primary(); p.kind == punctuator; {
		switch p.text {
		case ".", "?.":
			if p.next(); p.kind == word || p.kind == privateName {
				p.next()
			} else if p.text != "(" && p.text != "[" {
				p.unexpected("a property's name")
			}
		case "[":
			p.next()
			p.expression(true)
			p.expect("]")
		case "(":
			if !constructing {
				p.noteEffect()
			}
			constructing = false
			p.list("(", ")", p.argument)
		case "`":
			p.template()
		default:
			return
		}
	}
}

func (p *parser) argument() {
	p.eat("...")
	p.assignment(true)
}

func (p *parser) primary() {
	switch p.text {
	case "(":
		p.parenthesized()
	case "[":
		p.list("[", "]", p.argument)
	case "{":
		p.list("{", "}", p.property)
	case "`":
		p.template()
	case "/", "/=":
		p.regularExpression()
	case "function":
		p.function(false)
	case "class":
		p.class(false)
	case "import":
		p.importExpression()
	case "this", "arguments", "new":
		if !p.hasThis {
			p.fail(p.start, p.text+" here means something else once bundled; use it inside a function or a class")
		}
		p.next()
	case "null", "true", "false", "super":
		p.next()
	case "eval":
		p.fail(p.start, "eval hides which names the code uses; write the code out")
	default:
		switch {
		case p.atAsyncFunction():
			p.function(false)
		case p.kind == word:
			p.reference(false)
		case p.kind == punctuator || p.kind == endOfFile:
			p.unexpected("an expression")
		default:
			p.next()
		}
	}
}

func (p *parser) reference(shorthand bool) {
	r := reference{at: p.start, shorthand: shorthand}
	r.name = p.name()
	r.member = p.text == "." && asciiWord[p.byteAt(p.position)] && !strings.HasPrefix(p.source[p.position:], "default")
	p.references = append(p.references, r)
}

func (p *parser) property() {
	if p.text == "..." {
		p.argument()
		return
	}
	if !p.methodModifiers() && p.kind == word && !p.followedBy(":") && !p.followedBy("(") {
		// Only a pattern has a default, but it is not known for one until its end.
		if p.reference(true); p.eat("=") {
			p.assignment(true)
		}
		return
	}
	if p.key(); p.eat(":") {
		p.assignment(true)
	} else {
		p.method()
	}
}

func (p *parser) template() {
	for opened := p.start; p.templateText(opened); {
		if p.expression(true); p.text != "}" {
			p.unexpected("}")
		}
	}
}

func (p *parser) importExpression() {
	start := p.start
	if p.next(); p.eat(".") {
		if p.expect("meta"); p.metaAt == 0 {
			p.metaAt = start
		}
		return
	}
	p.expect("(")
	if p.kind != quoted || nodeModule(p.text[1:len(p.text)-1]) == "" || !p.followedBy(")") {
		p.fail(start, "import() can only name one of Node's modules, in quotes; import a part at the top of the file")
	}
	p.next()
	p.expect(")")
}
