package harness

import "testing"

func TestMain(m *testing.M) {
	if Enabled() {
		Main(m)
	}
	m.Run() // the tests that need no host; the others skip
}
