// Package hooks keeps one tool's handlers in a hooks file that people and other
// tools also write, such as Claude Code's settings.json or Codex's hooks.json:
//
//	{"hooks": {"<Event>": [{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]}}
//
// An event holds groups, and a group holds handlers. Start with [Add], which
// needs an [Owner] to tell our handlers from the rest, and keep the [Undo] that
// it returns for [Remove]. [List] reads the handlers.
//
// Syntax, style and errors are those of package jsonc. The top level and
// "hooks" must be objects, and every event an array; anything odd within an
// event is left alone, and so is a switch beside the events, such as
// "enabled": true. Time is linear in the size of the file, however many
// handlers it has.
package hooks

// Owner returns the identity of the hook, such as "stop", if command is ours,
// and "" if it is not. One identity may appear under several events.
type Owner func(command string) string

// Handler is one handler of a file, and its position.
type Handler struct {
	// Matcher and Command are "" where the file has no such string.
	Event, Matcher, Command string
	// Group counts within the event and Index within the group, both from 0.
	Group, Index int
}

// List returns every handler, in the order of the file.
func List(src []byte) ([]Handler, error) {
	doc, err := parse(src, func(string) string { return "" })
	if err != nil {
		return nil, err
	}
	var all []Handler
	for _, e := range doc.events {
		for _, g := range e.groups {
			for _, h := range g.handlers {
				all = append(all, Handler{
					Event:   e.name,
					Matcher: stringAt(g.node, "matcher"),
					Command: stringAt(h.node, "command"),
					Group:   g.index,
					Index:   h.index,
				})
			}
		}
	}
	return all, nil
}
