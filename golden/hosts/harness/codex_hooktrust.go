package harness

import (
	"fmt"
	"testing"
)

// TrustHooks records in the session's Home that the user has reviewed the hooks
// now in a Codex hooks.json, as Codex's own dialog would. A hook that changes or
// moves afterwards is untrusted again. A project's file is seen only if the
// session is Trusted.
func TrustHooks(t testing.TB, session Session, hooksFile string) {
	t.Helper()
	if session.Home == "" {
		t.Fatal("TrustHooks needs the Home that later sessions will use")
	}
	session.Host = Codex
	s := StartModel(t, session)
	hooksFile = realPath(t, hooksFile)
	args := append([]string{"app-server"}, codexSettings(s)...)
	err := s.talk(args, func(send func(object) error, events <-chan object) error {
		server := appServer{send, events}
		if _, err := server.call("initialize", object{"clientInfo": object{"name": "harness", "version": "0"}}); err != nil {
			return err
		}
		if err := send(object{"method": "initialized"}); err != nil {
			return err
		}
		listing, err := server.call("hooks/list", object{"cwds": []string{s.session.Dir}})
		if err != nil {
			return err
		}
		state := object{}
		for _, folder := range member[[]any](listing, "data") {
			for _, hook := range member[[]any](folder, "hooks") {
				if member[string](hook, "sourcePath") == hooksFile {
					state[member[string](hook, "key")] = object{"trusted_hash": member[string](hook, "currentHash")}
				}
			}
		}
		if len(state) == 0 {
			return fmt.Errorf("none is listed in %s", encode(listing))
		}
		// Codex does the writing, since it replaces an earlier grant where appending would repeat a table.
		_, err = server.call("config/value/write", object{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"})
		return err
	})
	if err != nil {
		t.Fatalf("trust the hooks of %s: %v", hooksFile, err)
	}
}

// appServer is a JSON-RPC connection to `codex app-server`.
type appServer struct {
	send   func(object) error
	events <-chan object
}

func (a appServer) call(method string, params object) (any, error) {
	if err := a.send(object{"id": method, "method": method, "params": params}); err != nil {
		return nil, err
	}
	for event := range a.events {
		if event["id"] != method {
			continue
		}
		if failure, failed := event["error"]; failed {
			return nil, fmt.Errorf("%s: %s", method, encode(failure))
		}
		return event["result"], nil
	}
	return nil, fmt.Errorf("%s: no answer", method)
}
