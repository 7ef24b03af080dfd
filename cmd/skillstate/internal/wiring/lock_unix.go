//go:build !windows

package wiring

import (
	"os"
	"syscall"
)

// WithLock runs work while no other command wires the folder root. A plan rests on listings and
// specs that package merge never sees, so the lock must be held from the first read.
// It is the kernel's, on the folder itself, and so leaves nothing behind after a kill.
func WithLock(root string, work func() error) error {
	// Where the folder is missing or has no locks, applying a plan still has its own.
	if folder, err := os.Open(root); err == nil {
		defer folder.Close()
		_ = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX)
	}
	return work()
}
