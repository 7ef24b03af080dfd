package bundle

import "slices"

// parser follows JavaScript's grammar without building a tree. It learns where
// things end, and which names they take from outside themselves.
type parser struct {
	lexer
	// references holds those that no scope has claimed so far.
	references []reference
	// names and vars are what the open scopes declare: in a block, and in a whole function.
	names, vars []string
	locals      []local
	// inFunction is false in code that runs as the part loads, and hasThis where "this" is the module's.
	inFunction, hasThis bool
	// effectAt and metaAt are in the present declaration, and 0 for none.
	effectAt, metaAt int
	// notArrow keeps nested parentheses from being tried as parameters again and again.
	notArrow map[int]bool
}

type reference struct {
	name string
	at   int
	// shorthand is for { name }, where the name is a key too, and member for name.key with any key but "default".
	shorthand, member, assigned bool
}

// local is a name that is declared below the top level, and where it can be seen.
type local struct {
	name string
	span
}

// mark is a place to go back to, or the start of a scope.
type mark struct{ start, references, names, vars, locals, comments int }

func (p *parser) mark() mark {
	return mark{p.start, len(p.references), len(p.names), len(p.vars), len(p.locals), len(p.comments)}
}

func (p *parser) rewind(m mark, c cursor) {
	p.cursor, p.references, p.comments = c, p.references[:m.references], p.comments[:m.comments]
	p.names, p.vars, p.locals = p.names[:m.names], p.vars[:m.vars], p.locals[:m.locals]
}

func (p *parser) closeScope(m mark) {
	declared := p.names[m.names:]
	if len(declared) == 0 {
		return
	}
	kept := p.references[:m.references]
	for _, r := range p.references[m.references:] {
		if !slices.Contains(declared, r.name) {
			kept = append(kept, r)
		}
	}
	for _, name := range declared {
		p.locals = append(p.locals, local{name, span{m.start, p.previousEnd}})
	}
	p.references, p.names = kept, p.names[:m.names]
}

func (p *parser) eat(text string) bool {
	if p.text != text {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.eat(text) {
		p.unexpected(text)
	}
}

func (p *parser) unexpected(wanted string) {
	switch {
	case p.failed():
	case p.kind == endOfFile:
		p.fail(p.previousEnd, "expected "+wanted+" before the end of the file; complete the code")
	default:
		p.fail(p.start, "expected "+wanted+" but found "+p.text+"; correct the syntax, and check that the brackets pair up")
	}
}

// until reports whether there is more before the bracket that closes the one at opened, and else takes it.
func (p *parser) until(closer string, opened int) bool {
	if p.kind == endOfFile {
		if !p.failed() {
			p.fail(opened, "this bracket is never closed; add the missing "+closer)
		}
		return false
	}
	return !p.eat(closer)
}

// list reads from an opening bracket to its closer, with commas between the items.
func (p *parser) list(opener, closer string, item func()) {
	opened := p.start
	for p.expect(opener); p.until(closer, opened); {
		if opener == "[" && p.eat(",") {
			continue
		}
		item()
		if p.text != closer && p.kind != endOfFile && !p.eat(",") {
			p.unexpected("a comma or " + closer)
		}
	}
}

func (p *parser) atStatementEnd() bool {
	return p.text == ";" || p.text == "}" || p.afterNewline || p.kind == endOfFile
}

// semicolon reports whether one was written.
func (p *parser) semicolon() bool {
	if !p.atStatementEnd() {
		p.unexpected("a semicolon")
	}
	return p.eat(";")
}

func isReserved(name string) bool {
	switch name {
	case "await", "break", "case", "catch", "class", "const", "continue", "debugger", "default", "delete", "do", "else",
		"enum", "export", "extends", "false", "finally", "for", "function", "if", "implements", "import", "in",
		"instanceof", "interface", "let", "new", "null", "package", "private", "protected", "public", "return", "static",
		"super", "switch", "this", "throw", "true", "try", "typeof", "var", "void", "while", "with", "yield":
		return true
	}
	return false
}

func (p *parser) name() string {
	name := p.text
	if p.kind != word || isReserved(name) {
		p.unexpected("a name")
	}
	p.next()
	return name
}

func (p *parser) declare() {
	name := p.name()
	p.names = append(p.names, name)
}

func (p *parser) atAsyncFunction() bool {
	if p.text != "async" {
		return false
	}
	ahead := p.peek()
	return ahead.text == "function" && !ahead.afterNewline
}

func (p *parser) statement() {
	switch p.text {
	case "{":
		p.block()
	case ";":
		p.next()
	case "const", "let", "var":
		p.variables(true)
		p.semicolon()
	case "function":
		p.function(true)
	case "class":
		p.class(true)
	case "if":
		p.next()
		p.parenthesized()
		if p.statement(); p.eat("else") {
			p.statement()
		}
	case "while":
		p.next()
		p.parenthesized()
		p.statement()
	case "do":
		p.next()
		p.statement()
		p.expect("while")
		p.parenthesized()
		p.eat(";")
	case "for":
		p.forLoop()
	case "return", "throw":
		if p.next(); !p.atStatementEnd() {
			p.expression(true)
		}
		p.semicolon()
	case "break", "continue", "debugger":
		if p.next(); !p.atStatementEnd() {
			p.name()
		}
		p.semicolon()
	case "try":
		p.try()
	case "switch":
		p.switchCases()
	default:
		if p.atAsyncFunction() {
			p.function(true)
		} else if p.kind == word && p.followedBy(":") {
			p.name()
			p.next()
			p.statement()
		} else {
			p.expression(true)
			p.semicolon()
		}
	}
}

// followedBy is asked at most names, so it reads the next token only when it must.
func (p *parser) followedBy(text string) bool {
	i := p.position
	for p.byteAt(i) == ' ' {
		i++
	}
	c := p.byteAt(i)
	return (c == text[0] || c == '/' || c < ' ' || c > '~') && p.peek().text == text
}

func (p *parser) statements() {
	opened := p.start
	for p.expect("{"); p.until("}", opened); {
		p.statement()
	}
}

func (p *parser) block() {
	scope := p.mark()
	p.statements()
	p.closeScope(scope)
}

// body is a block that also keeps its var declarations.
func (p *parser) body() {
	scope := p.mark()
	p.statements()
	p.names, p.vars = append(p.names, p.vars[scope.vars:]...), p.vars[:scope.vars]
	p.closeScope(scope)
}

func (p *parser) variables(allowIn bool) {
	isVar, first := p.text == "var", len(p.names)
	for p.next(); ; {
		if p.pattern(false); p.eat("=") {
			p.assignment(allowIn)
		}
		if !p.eat(",") {
			break
		}
	}
	if isVar {
		p.vars, p.names = append(p.vars, p.names[first:]...), p.names[:first]
	}
}

func (p *parser) forLoop() {
	if p.next(); p.text == "await" {
		p.await()
	}
	scope := p.mark()
	p.expect("(")
	switch p.text {
	case ";":
	case "const", "let", "var":
		p.variables(false)
	default:
		m, c := p.mark(), p.cursor
		if p.expression(false); p.text == "of" || p.text == "in" {
			p.rewind(m, c)
			p.pattern(true)
		}
	}
	if p.eat("of") || p.eat("in") {
		p.expression(true)
	} else {
		if p.expect(";"); p.text != ";" {
			p.expression(true)
		}
		if p.expect(";"); p.text != ")" {
			p.expression(true)
		}
	}
	p.expect(")")
	p.statement()
	p.closeScope(scope)
}

func (p *parser) try() {
	p.next()
	if p.block(); p.eat("catch") {
		scope := p.mark()
		if p.eat("(") {
			p.pattern(false)
			p.expect(")")
		}
		p.block()
		p.closeScope(scope)
	}
	if p.eat("finally") {
		p.block()
	}
}

func (p *parser) switchCases() {
	p.next()
	p.parenthesized()
	scope := p.mark()
	for p.expect("{"); p.until("}", scope.start); {
		switch {
		case p.eat("case"):
			p.expression(true)
			p.expect(":")
		case p.eat("default"):
			p.expect(":")
		default:
			p.statement()
		}
	}
	p.closeScope(scope)
}

// pattern reads what is declared or, if assigning, what is assigned to.
func (p *parser) pattern(assigning bool) {
	switch {
	case p.text == "[":
		p.list("[", "]", func() { p.element(assigning) })
	case p.text == "{":
		p.list("{", "}", func() {
			if p.text != "..." && (p.kind != word || p.followedBy(":")) {
				p.key()
				p.expect(":")
				p.element(assigning)
				return
			}
			first, shorthand := len(p.references), p.kind == word
			if p.element(assigning); assigning && shorthand && !p.failed() {
				p.references[first].shorthand = true
			}
		})
	case assigning:
		start := p.start
		p.operand()
		p.noteAssignment(start)
	default:
		p.declare()
	}
}

func (p *parser) element(assigning bool) {
	p.eat("...")
	if p.pattern(assigning); p.eat("=") {
		p.assignment(true)
	}
}

func (p *parser) parameters() { p.list("(", ")", func() { p.element(false) }) }

func (p *parser) function(isDeclaration bool) {
	p.eat("async")
	p.expect("function")
	if p.eat("*"); isDeclaration {
		p.declare()
	}
	scope := p.mark()
	if !isDeclaration && p.text != "(" {
		p.declare()
	}
	p.method()
	p.closeScope(scope)
}

func (p *parser) method() {
	scope, inFunction, hasThis := p.mark(), p.inFunction, p.hasThis
	p.inFunction, p.hasThis = true, true
	p.parameters()
	p.body()
	p.closeScope(scope)
	p.inFunction, p.hasThis = inFunction, hasThis
}

func (p *parser) class(isDeclaration bool) {
	if p.next(); isDeclaration {
		p.declare()
	}
	scope := p.mark()
	if !isDeclaration && p.text != "{" && p.text != "extends" {
		p.declare()
	}
	if p.eat("extends") {
		p.operand()
	}
	opened := p.start
	for p.expect("{"); p.until("}", opened); {
		if !p.eat(";") {
			p.classMember()
		}
	}
	p.closeScope(scope)
}

func (p *parser) classMember() {
	inFunction, hasThis := p.inFunction, p.hasThis
	if p.text == "static" && p.followedBy("{") {
		p.next()
		p.hasThis = true
		p.body()
	} else {
		isStatic := p.modifier("static")
		p.methodModifiers()
		if p.key(); p.text == "(" {
			p.method()
			return
		}
		if p.eat("=") {
			p.inFunction, p.hasThis = inFunction || !isStatic, true
			p.assignment(true)
		}
		p.semicolon()
	}
	p.inFunction, p.hasThis = inFunction, hasThis
}

// modifier takes a word such as "get", unless that is itself the member's name.
func (p *parser) modifier(text string) bool {
	if p.text != text {
		return false
	}
	ahead := p.peek()
	if ahead.kind == punctuator && ahead.text != "[" && ahead.text != "*" || text == "async" && ahead.afterNewline {
		return false
	}
	return p.eat(text)
}

func (p *parser) methodModifiers() bool {
	found := p.modifier("async") || p.modifier("get") || p.modifier("set")
	return p.eat("*") || found
}

func (p *parser) key() {
	switch {
	case p.eat("["):
		p.assignment(true)
		p.expect("]")
	case p.kind == punctuator || p.kind == endOfFile:
		p.unexpected("a key")
	default:
		p.next()
	}
}
