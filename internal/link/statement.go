package link

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// statement is a top-level statement with the comments after it. The parser gives no positions, so each is parsed alone.
type statement struct {
	place
	text  string
	input *parse.Input
	tree  *js.AST
	// comments are in order, and codeEnd is where the last token that is no comment ends.
	comments []span
	codeEnd  int
	features
}

type span struct{ start, end int }

// features are what a linker must know of a statement beside its names.
type features struct {
	// regExps has the first byte of each regular expression, which a lexer alone cannot tell from a division.
	regExps map[*byte]bool
	// runsOnLoad is true if it calls, constructs or assigns outside any function.
	runsOnLoad, usesImportMeta bool
	// refusal says why no script can hold it.
	refusal       string
	functionDepth int
}

// readStatements cuts a file before each line that begins with a word. Where a piece does
// not parse, that line was inside something, such as a template, and the piece goes on.
func readStatements(file, source string) (all []*statement, err error) {
	start, end, at, lines := 0, 0, place{file, 1}, 0
	for line := range strings.Lines(source) {
		if end, lines = end+len(line), lines+1; end < len(source) && !js.IsIdentifierStart([]byte(source[end:end+1])) {
			continue
		}
		s := &statement{place: at, text: source[start:end], input: parse.NewInputString(source[start:end])}
		if s.tree, err = js.Parse(s.input, js.Options{}); err == nil {
			s.inspect()
			all, start, at.line = append(all, s), end, lines+1
		}
	}
	if syntax, ok := errors.AsType[*parse.Error](err); ok {
		at.line = min(at.line+syntax.Line-1, lines)
		return nil, at.errorf("%s; correct the JavaScript", syntax.Message)
	}
	return all, err
}

// Check parses a whole script, in which a template's own names meet those of the parts.
func Check(script []byte) error {
	_, err := js.Parse(parse.NewInputString(string(script)), js.Options{})
	if syntax, ok := errors.AsType[*parse.Error](err); ok {
		return fmt.Errorf("%s, at its line %d", syntax.Message, syntax.Line)
	}
	return err
}

func (s *statement) inspect() {
	s.regExps = map[*byte]bool{}
	js.Walk(&s.features, s.tree)
	s.input.Reset()
	for lexer := js.NewLexer(s.input); ; {
		kind, data := lexer.Next()
		if (kind == js.DivToken || kind == js.DivEqToken) && s.regExps[&data[0]] {
			kind, data = lexer.RegExp()
		}
		switch end := s.input.Offset(); kind {
		case js.ErrorToken:
			return
		case js.CommentToken, js.CommentLineTerminatorToken:
			s.comments = append(s.comments, span{end - len(data), end})
		case js.WhitespaceToken, js.LineTerminatorToken:
		default:
			s.codeEnd = end
		}
	}
}

func (f *features) Enter(node js.INode) js.IVisitor {
	switch node := node.(type) {
	case *js.FuncDecl, *js.ArrowFunc, *js.MethodDecl:
		f.functionDepth++
	case *js.ClassElementName: // Walk does not enter these.
		js.Walk(f, node.Computed)
	case *js.NewExpr:
		f.runsOnLoad = f.runsOnLoad || f.functionDepth == 0
	case *js.BinaryExpr:
		f.runsOnLoad = f.runsOnLoad || (f.functionDepth == 0 && node.Op == js.EqToken)
	case *js.ImportMetaExpr:
		f.usesImportMeta = true
	case *js.LiteralExpr:
		if node.TokenType == js.RegExpToken {
			f.regExps[&node.Data[0]] = true
		}
	case *js.UnaryExpr:
		if node.Op == js.AwaitToken && f.functionDepth == 0 {
			f.refusal = "a top-level await cannot be linked; move it into a function"
		}
	case *js.CallExpr:
		f.runsOnLoad = f.runsOnLoad || f.functionDepth == 0
		if callee, ok := node.X.(*js.LiteralExpr); ok && callee.TokenType == js.ImportToken && !strings.HasPrefix(node.Args.String()[2:], "node:") {
			f.refusal = `import() can load only a "node:" module; import a part at the top, by name`
		}
	}
	return f
}

func (f *features) Exit(node js.INode) {
	switch node.(type) {
	case *js.FuncDecl, *js.ArrowFunc, *js.MethodDecl:
		f.functionDepth--
	}
}

// split gives the statement without its type annotations, and the comments on its last line. next is the
// comments that end its text with no blank line between, which are about the following statement.
func (s *statement) split() (code, after, next string) {
	lineEnd, nextStart := s.codeEnd, len(s.text)
	for _, c := range s.comments {
		if s.codeEnd > 0 && c.start >= lineEnd && !strings.Contains(s.text[lineEnd:c.start], "\n") {
			lineEnd = c.end
		}
	}
	for i := len(s.comments) - 1; i >= 0 && s.comments[i].start >= lineEnd && strings.Count(s.text[s.comments[i].end:nextStart], "\n") < 2; i-- {
		nextStart = s.comments[i].start
	}
	return s.withoutTypes(0, s.codeEnd), s.withoutTypes(s.codeEnd, lineEnd), s.withoutTypes(nextStart, len(s.text))
}

func (s *statement) withoutTypes(start, end int) string {
	var out []byte
	for _, c := range s.comments {
		if c.start >= start && c.end <= end {
			var skipped int
			out, skipped = appendComment(append(out, s.text[start:c.start]...), s.text[c.start:c.end], s.text[c.end:end])
			start = c.end + skipped
		}
	}
	return string(out) + s.text[start:end]
}
