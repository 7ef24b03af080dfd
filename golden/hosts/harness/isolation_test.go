package harness

import (
	"net"
	"strings"
	"testing"
)

func TestOnlyLoopbackIsAccepted(t *testing.T) {
	loopback := net.Interface{Name: "lo", Flags: net.FlagLoopback}
	if err := onlyLoopback([]net.Interface{loopback}); err != nil {
		t.Error(err)
	}
	if err := onlyLoopback([]net.Interface{loopback, {Name: "eth0"}}); err == nil {
		t.Error("accepted an interface that is merely down")
	}
}

func TestHostInheritsNoVariable(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "inherited")
	if env := StartModel(t, Session{Host: Claude}).Command().Environ(); strings.Contains(strings.Join(env, "\n"), "inherited") {
		t.Errorf("environment: %q", env)
	}
}
