package wiring

import (
	"os"

	"github.com/skillstate/skillstate/internal/disk"
)

// WithLock runs work while no other command wires the folder root. Windows cannot lock a folder, so a file stands for it.
func WithLock(root string, work func() error) error {
	if _, err := os.Stat(root); err != nil {
		return work()
	}
	return disk.Folder{Dir: root}.WithLock(".skillstate-wiring", func(disk.Lock) error { return work() })
}
