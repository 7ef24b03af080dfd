package toml

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/skillstate/skillstate/internal/ojson"
	"github.com/skillstate/skillstate/internal/place"
)

// parse builds the tree, and itself enforces TOML's rules against defining a
// key twice: go-toml's decoder searches a list of every key seen so far, which
// is quadratic.
func parse(src text) (*node, error) {
	if err := place.CheckUTF8(src); err != nil {
		return nil, err
	}
	var parser unstable.Parser
	parser.Reset(slices.Clip(src))
	root := &node{form: headed, body: &body{}}
	table, depth, firstHeader := root, 1, len(src)
	for parser.NextExpression() {
		var err error
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			err = src.readPair(table, depth, expression)
		} else if table, depth, err = src.readHeader(root, expression); err == nil {
			firstHeader = min(firstHeader, table.body.from)
		}
		if err != nil {
			return nil, err
		}
	}
	if fault := (*unstable.ParserError)(nil); errors.As(parser.Error(), &fault) {
		at := len(src) - cap(fault.Highlight)
		// The parser's own limit is far above ours, and would mislead.
		if strings.Contains(fault.Message, "levels deep") {
			return nil, src.tooDeep(at)
		}
		return nil, place.Errorf(src, at, "%s", fault.Message)
	}
	if len(root.body.pairs) == 0 {
		root.body.to = src.pastPreamble(firstHeader)
	}
	return root, parser.Error()
}

func (src text) readHeader(root *node, header *unstable.Node) (table *node, depth int, err error) {
	table, depth = root, 1
	for keys := header.Key(); keys.Next(); {
		name, at := string(keys.Node().Data), rawSpan(keys.Node()).from
		child, isNew := table.member(name, implied, at)
		switch last := keys.IsLast(); {
		case child.pair != nil:
			return nil, 0, src.redefined(at, child)
		case !last:
		case header.Kind == unstable.ArrayTable && (isNew || child.form == tableArray):
			child.form, child.children = tableArray, append(child.children, &node{form: headed, at: at})
		case header.Kind == unstable.Table && child.form == implied:
			child.form = headed
		default:
			return nil, 0, src.redefined(at, child)
		}
		if table, depth = child, depth+1; child.form == tableArray {
			table, depth = child.children[len(child.children)-1], depth+1
		}
		if depth > ojson.MaxDepth {
			return nil, 0, src.tooDeep(at)
		}
		if keys.IsLast() {
			table.body = &body{span: span{src.lineStart(at), src.nextLine(at)}, open: rawSpan(keys.Node()).to}
		}
	}
	return table, depth, nil
}

// readPair adds a pair to holder, a table with a body that is depth levels deep.
func (src text) readPair(holder *node, depth int, syntax *unstable.Node) error {
	whole := rawSpan(syntax)
	p := &pair{start: whole.from, end: whole.to, comma: -1}
	holder.body.pairs = append(holder.body.pairs, p)
	if holder.form == headed {
		holder.body.to = src.nextLine(p.end)
	} else if next := src.nextToken(p.end); src[next] == ',' {
		p.comma = next
	}
	n := holder
	for keys := syntax.Key(); keys.Next(); depth++ {
		key := rawSpan(keys.Node())
		if depth > ojson.MaxDepth {
			return src.tooDeep(key.from)
		}
		child, isNew := n.member(string(keys.Node().Data), dotted, key.from)
		if !isNew && (keys.IsLast() || child.form != dotted) {
			return src.redefined(key.from, child)
		}
		n, p.value = child, src.nextToken(src.nextToken(key.to)+1)
	}
	n.pair = p
	return src.readValue(n, depth, syntax.Value())
}

func (src text) readValue(n *node, depth int, syntax *unstable.Node) (err error) {
	switch at := rawSpan(syntax).from; syntax.Kind {
	case unstable.Array:
		n.form = array
	case unstable.InlineTable:
		n.form, n.body = inline, &body{open: at + 1}
	default:
		n.form = scalar
		if n.scalar, err = scalarOf(syntax.Kind, string(syntax.Data)); err != nil {
			return place.Errorf(src, at, "%v", err)
		}
		return nil
	}
	if depth > ojson.MaxDepth {
		return src.tooDeep(n.at)
	}
	for children := syntax.Children(); err == nil && children.Next(); {
		if n.form == inline {
			err = src.readPair(n, depth, children.Node())
			continue
		}
		item := &node{at: n.at}
		n.children = append(n.children, item)
		err = src.readValue(item, depth+1, children.Node())
	}
	return err
}

// member returns the member of this name, which it creates if there is none.
func (n *node) member(name string, form form, at int) (child *node, isNew bool) {
	if child := n.members[name]; child != nil {
		return child, false
	}
	return n.put(name, &node{form: form, at: at}), true
}

func rawSpan(syntax *unstable.Node) span {
	return span{int(syntax.Raw.Offset), int(syntax.Raw.Offset + syntax.Raw.Length)}
}

func (src text) redefined(at int, first *node) error {
	return place.Errorf(src, at, "%.120s is already defined on line %d", ojson.Compact(first.key), place.Errorf(src, first.at, "").Line)
}

func (src text) tooDeep(at int) error {
	return place.Errorf(src, at, "nested more than %d levels deep", ojson.MaxDepth)
}
