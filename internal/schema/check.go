package schema

import (
	"fmt"
	"slices"

	"github.com/skillstate/skillstate/internal/ojson"
)

// Check finds the patterns, references and names in root that Go and JavaScript
// could not enforce alike. It passes over keywords whose values have the wrong
// shape: the spec's own schema reports those.
func Check(root any) []Fault {
	c := checker{root: root, nodes: map[string]bool{}, inPlace: map[string][]string{}}
	c.walk(root, nil)
	for _, ref := range c.refs {
		c.link(ref)
	}
	finished := map[string]bool{}
	for _, ref := range c.refs {
		if c.loops(ref.Path.String(), finished) {
			c.fault(ref.Path.With("$ref"), "leads back to itself without entering the value; break the loop")
		}
	}
	return c.faults
}

type checker struct {
	root   any
	faults []Fault
	refs   []Fault
	nodes  map[string]bool
	// inPlace lists, for each node, the nodes that it applies to the same value.
	inPlace map[string][]string
}

func (c *checker) fault(path ojson.Path, format string, args ...any) {
	c.faults = append(c.faults, Fault{Path: path, Message: fmt.Sprintf(format, args...)})
}

func (c *checker) walk(schema any, path ojson.Path) {
	id := path.String()
	c.nodes[id] = true
	node, _ := schema.(*ojson.Object)
	child := func(keyword string, schema any, at ojson.Path) {
		if slices.Contains([]string{"not", "allOf", "anyOf", "oneOf", "if", "then", "else"}, keyword) {
			c.inPlace[id] = append(c.inPlace[id], at.String())
		}
		c.walk(schema, at)
	}
	for keyword, value := range node.All() {
		switch keyword {
		case "$ref":
			c.refs = append(c.refs, Fault{Path: path, Value: value})
		case "pattern":
			c.pattern(ojson.As[string](node, keyword), path.With(keyword))
		case "items", "not", "propertyNames", "additionalProperties", "if", "then", "else", "contains":
			child(keyword, value, path.With(keyword))
		case "prefixItems", "allOf", "anyOf", "oneOf":
			for i, item := range ojson.As[[]any](node, keyword) {
				child(keyword, item, path.With(keyword, i))
			}
		case "properties", "patternProperties", "$defs", "definitions":
			for name, item := range ojson.As[*ojson.Object](node, keyword).All() {
				c.name(keyword, name, path.With(keyword, name))
				child(keyword, item, path.With(keyword, name))
			}
		}
	}
}

func (c *checker) name(keyword, name string, path ojson.Path) {
	if keyword == "patternProperties" {
		c.pattern(name, path)
	} else if keyword == "properties" && ojson.Unsafe(name) {
		c.fault(path, "is a name that no patch may use; rename the field")
	}
}

func (c *checker) pattern(pattern string, path ojson.Path) {
	if _, err := translatePattern(pattern); err != nil {
		c.fault(path, "is not a pattern that Go and JavaScript read alike: %v; rewrite it without that", err)
	}
}

func (c *checker) link(ref Fault) {
	text, ok := ref.Value.(string)
	if !ok {
		return
	}
	_, target, found := resolve(c.root, text)
	if !found || !c.nodes[target.String()] {
		c.fault(ref.Path.With("$ref"), `%q is not a schema in this file; put the schema under $defs and write "#/$defs/NAME"`, text)
		return
	}
	id := ref.Path.String()
	c.inPlace[id] = append(c.inPlace[id], target.String())
}

// loops reports whether a cycle can be reached from id. A node is in finished,
// as false, while it is being visited.
func (c *checker) loops(id string, finished map[string]bool) bool {
	if done, seen := finished[id]; seen {
		return !done
	}
	finished[id] = false
	for _, next := range c.inPlace[id] {
		if c.loops(next, finished) {
			return true
		}
	}
	finished[id] = true
	return false
}
