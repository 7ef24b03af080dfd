package bundle

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
)

// part is one file under js/.
type part struct {
	file, source string
	declarations []*declaration
	declared     map[string]*declaration
	// dependencies are the parts that it imports, and imports the names, both as written.
	dependencies, imports []*imported
	imported              map[string]*imported
	// exported gives the part's own name for each name that it offers.
	exported map[string]export
	comments []span
	locals   []local

	once sync.Once
	// needs are its dependencies once they are read, and importErr the first import that leads nowhere.
	needs     []*part
	importErr error
}

// declaration is one top-level statement, which may declare several names.
type declaration struct {
	part  *part
	names []string
	// lead is the comments above it, and code the rest without "export". A comment after it ends at trailEnd.
	lead, code              span
	trailEnd                int
	mutable, lacksSemicolon bool
	effectAt, metaAt        int
	references              []reference

	once   sync.Once
	linked linked
}

// imported is a name from a part or from a "node:" module, where it may be "default" or "*".
type imported struct {
	from, name, local string
	at                int
}

func (i *imported) fromNode() bool { return strings.HasPrefix(i.from, "node:") }

type export struct {
	local string
	at    int
}

func (p *part) place(at int) string {
	return fmt.Sprintf("%s:%d", p.file, 1+strings.Count(p.source[:at], "\n"))
}

func (p *part) errorAt(at int, format string, args ...any) error {
	return fmt.Errorf("%s: %s", p.place(at), fmt.Sprintf(format, args...))
}

// These may be named without "node:".
var builtIn = strings.Fields(`assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram
	diagnostics_channel dns dns/promises domain events fs fs/promises http http2 https inspector inspector/promises module
	net os path path/posix path/win32 perf_hooks process punycode querystring readline readline/promises repl stream
	stream/consumers stream/promises stream/web string_decoder timers timers/promises tls trace_events tty url util
	util/types v8 vm wasi worker_threads zlib`)

// nodeModule gives the "node:" form of a specifier, or "" if it is not Node's.
func nodeModule(specifier string) string {
	name, prefixed := strings.CutPrefix(specifier, "node:")
	if slices.Contains(builtIn, name) || prefixed && slices.Contains([]string{"sea", "sqlite", "test", "test/reporters"}, name) {
		return "node:" + name
	}
	return ""
}

type moduleParser struct {
	parser
	part *part
}

func parsePart(file, source string) (*part, error) {
	source = strings.TrimPrefix(source, "\ufeff")
	source = strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
	m := &moduleParser{part: &part{
		file: file, source: source,
		declared: map[string]*declaration{}, imported: map[string]*imported{}, exported: map[string]export{},
	}}
	m.source, m.notArrow = source, map[int]bool{}
	m.hasSeparators = strings.Contains(source, "\u2028") || strings.Contains(source, "\u2029")
	m.references, m.locals = make([]reference, 0, len(source)/50), make([]local, 0, len(source)/70)
	m.comments, m.names = make([]span, 0, len(source)/200), make([]string, 0, 16)
	if strings.HasPrefix(source, "#!") {
		m.position = strings.IndexByte(source+"\n", '\n')
	}
	for m.next(); m.kind != endOfFile; {
		m.item()
	}
	m.checkNames()
	if m.failed() {
		return nil, m.part.errorAt(m.problem.at, "%s", m.problem.text)
	}
	m.part.comments, m.part.locals = m.comments, m.locals
	return m.part, nil
}

func (m *moduleParser) item() {
	lead := span{m.leadStart(), m.start}
	switch {
	case m.eat(";"):
	case m.eat(`"use strict"`) || m.eat(`'use strict'`):
		m.semicolon()
	case m.text == "import" && !m.followedBy("(") && !m.followedBy("."):
		m.importStatement()
	case !m.eat("export"):
		m.declaration(lead)
	case m.text == "{":
		m.exportList()
	case m.text == "default":
		m.fail(m.start, noDefaultExport)
	case m.text == "*":
		m.fail(m.start, "export * cannot be bundled; list the names, as in export { a, b } from")
	default:
		for _, name := range m.declaration(lead) {
			m.export(name, export{name, lead.end})
		}
	}
}

const noDefaultExport = "a default export cannot be bundled; export it by name"

// leadStart finds the comments that stand right above the present token, on lines of their own.
func (m *moduleParser) leadStart() int {
	start := m.start
	for _, c := range slices.Backward(m.comments) {
		if c.start < m.previousEnd || strings.Count(m.source[c.end:start], "\n") > 1 ||
			m.previousEnd > 0 && !strings.Contains(m.source[m.previousEnd:c.start], "\n") {
			break
		}
		start = c.start
	}
	return start
}

func (m *moduleParser) declaration(lead span) []string {
	d := &declaration{part: m.part, lead: lead, mutable: m.text == "let" || m.text == "var"}
	scope := m.mark()
	m.effectAt, m.metaAt = 0, 0
	switch {
	case m.text == "const" || d.mutable:
		m.variables(true)
		d.lacksSemicolon = !m.semicolon()
	case m.text == "function" || m.atAsyncFunction():
		m.function(true)
	case m.text == "class":
		m.class(true)
	case m.text == "await":
		m.await()
	case m.text == "}" || m.text == ")" || m.text == "]":
		m.fail(m.start, "this "+m.text+" closes nothing; check that the brackets pair up")
	default:
		m.fail(m.start, "a top-level statement cannot be bundled; move it into a function that the script calls")
	}
	d.names, m.names, m.vars = slices.Concat(m.names, m.vars), m.names[:0], m.vars[:0]
	d.code, d.trailEnd = span{scope.start, m.previousEnd}, m.previousEnd
	d.references, d.effectAt, d.metaAt = m.references[scope.references:], m.effectAt, m.metaAt
	for _, c := range m.comments[scope.comments:] {
		if c.start >= d.trailEnd && strings.Trim(m.source[d.trailEnd:c.start], " \t") == "" {
			d.trailEnd = c.end
		}
	}
	for _, name := range d.names {
		m.checkUndeclared(name, scope.start)
		m.part.declared[name] = d
	}
	m.part.declarations = append(m.part.declarations, d)
	return d.names
}

func (m *moduleParser) checkUndeclared(name string, at int) {
	if m.part.declared[name] != nil || m.part.imported[name] != nil {
		m.fail(at, name+" is declared twice; rename one")
	}
}

func (m *moduleParser) export(name string, e export) {
	if _, taken := m.part.exported[name]; taken {
		m.fail(e.at, name+" is exported twice; remove one")
	} else if name == "default" {
		m.fail(e.at, noDefaultExport)
	}
	m.part.exported[name] = e
}

// specifiers reads { a, b as c }.
func (m *moduleParser) specifiers() (all []*imported) {
	m.list("{", "}", func() {
		i := &imported{name: m.text, local: m.text, at: m.start}
		if m.kind == word && m.followedBy("as") {
			m.next()
			m.next()
			i.local = m.text
		}
		if m.kind != word {
			m.unexpected("a name")
		}
		m.next()
		all = append(all, i)
	})
	return all
}

func (m *moduleParser) importStatement() {
	var names []*imported
	start := m.start
	m.next()
	more := m.kind != quoted
	if m.kind == word {
		names = append(names, &imported{name: "default", at: start, local: m.name()})
		more = m.eat(",")
	}
	if more && m.eat("*") {
		m.expect("as")
		names = append(names, &imported{name: "*", at: start, local: m.name()})
	} else if more {
		names = append(names, m.specifiers()...)
	}
	if len(names) == 0 {
		m.fail(start, "an import for its side effects cannot be bundled; import a function by name and call it")
	}
	m.from(names)
}

func (m *moduleParser) exportList() {
	names := m.specifiers()
	passedOn := m.text == "from"
	for _, i := range names {
		if offered := i.local; passedOn {
			// No code can mention this name, so it hides none of the part's own.
			i.local = "export " + offered
			m.export(offered, export{i.local, i.at})
		} else {
			m.export(offered, export{i.name, i.at})
		}
	}
	if passedOn {
		m.from(names)
	} else {
		m.semicolon()
	}
}

func (m *moduleParser) from(names []*imported) {
	if m.expect("from"); m.kind != quoted {
		m.unexpected("a module's name in quotes")
		return
	}
	specifier, at := m.text[1:len(m.text)-1], m.start
	from := nodeModule(specifier)
	if strings.HasPrefix(specifier, "./") || strings.HasPrefix(specifier, "../") {
		if from = path.Join(path.Dir(m.part.file), specifier); !strings.HasPrefix(from, "js/") {
			m.fail(at, specifier+" is outside js/; move it there")
		}
		m.part.dependencies = append(m.part.dependencies, &imported{from: from, at: at})
	} else if from == "" {
		m.fail(at, specifier+` is neither a part nor one of Node's modules; copy the code under js/ and import it as "./name.js"`)
	}
	if m.next(); m.text == "with" || m.text == "assert" && !m.afterNewline {
		m.fail(at, "import attributes cannot be bundled; put the data in a part, as a constant")
	}
	m.semicolon()
	for _, i := range names {
		if i.from = from; !i.fromNode() && (i.name == "default" || i.name == "*") {
			m.fail(i.at, "a part has only named exports; write import { a, b } from")
		}
		m.checkUndeclared(i.local, i.at)
		m.part.imported[i.local], m.part.imports = i, append(m.part.imports, i)
	}
}

// checkNames does what has to wait until all of a part's names are known.
func (m *moduleParser) checkNames() {
	p := m.part
	isExported := func(name string) bool {
		for _, e := range p.exported {
			if e.local == name {
				return true
			}
		}
		return false
	}
	unknown := export{at: len(m.source)}
	for _, e := range p.exported {
		if p.declared[e.local] == nil && p.imported[e.local] == nil && e.at < unknown.at {
			unknown = e
		}
	}
	if unknown.local != "" {
		m.fail(unknown.at, unknown.local+" is exported but not declared; declare it")
	}
	for _, d := range p.declarations {
		uses := func(r reference) bool {
			return slices.Contains(d.names, r.name) && (r.at < d.code.start || r.at >= d.code.end)
		}
		if d.effectAt > 0 && !slices.ContainsFunc(d.names, isExported) && !slices.ContainsFunc(m.references, uses) {
			m.fail(d.code.start, "nothing uses this declaration, so what it does on loading would be lost; move it into a function, or remove it")
		}
	}
	// A namespace that only serves to reach members can share its name with another part's default import.
	for _, i := range p.imports {
		usedWhole := func(r reference) bool { return r.name == i.local && !r.member }
		if i.name == "*" && !isExported(i.local) && !slices.ContainsFunc(m.references, usedWhole) {
			i.name = "default"
		}
	}
}
