package harness

import (
	"fmt"
	"net"
	"os"
	"testing"
)

// requireIsolation stands before everything that can start a host.
func requireIsolation(t testing.TB) {
	t.Helper()
	if !Enabled() {
		t.Skip(skipReason)
	}
	if os.Getenv(stageVar) != stageReady {
		t.Fatal("refusing to run a host: TestMain must call harness.Main")
	}
	if err := checkIsolation(); err != nil {
		t.Fatal(err)
	}
}

func checkIsolation() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return fmt.Errorf("list network interfaces: %w", err)
	}
	return onlyLoopback(interfaces)
}

func onlyLoopback(interfaces []net.Interface) error {
	for _, iface := range interfaces {
		if iface.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("refusing to run a host: the network namespace has interface %s", iface.Name)
		}
	}
	return nil
}
