// Package harness runs the real binaries of the [Hosts] against a scripted model
// and reports what the model was sent.
//
// Start with [Main], which a test package calls from TestMain, and [Run]:
//
//	func TestMain(m *testing.M) { harness.Main(m, harness.Product) }
//
//	func TestEcho(t *testing.T) {
//		host := harness.Codex
//		log := harness.Run(t, harness.Session{
//			Host:    host,
//			Prompts: []string{"go"},
//			Replies: []harness.Reply{host.Shell("echo hi"), harness.Text("done")},
//		})
//		t.Log(log.Main()[1].LastResults())
//	}
//
// A [Session] is the script, a [Reply] is one answer of the model, and the
// [Log] holds each [Request]. [StartTerminal] drives an interactive host,
// [StartModel] leaves starting the host to the test, and [StartBrowser] shows a page.
//
// The tests need Linux, npm, node, micromamba, tmux, chromium and SKILLSTATE_HOSTS=1. A host only
// ever runs in a network namespace that has nothing but loopback, with an
// environment built from scratch, a temporary home and a dummy key.
package harness
