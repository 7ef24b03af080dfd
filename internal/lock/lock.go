// Package lock is the file lock that Go shares with templates/js/state/lock.js.
// docs/state.md has the protocol.
package lock

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/skillstate/skillstate/internal/atomicfile"
)

const (
	staleAfter = 10 * time.Second
	patience   = 20 * time.Second
)

type holder struct {
	PID   int    `json:"pid"`
	Space string `json:"space"`
	Token string `json:"token"`
}

// With runs action while holding file + ".lock". The function that action is
// given fails if the lock has been taken away.
func With(file string, action func(confirm func() error) error) error {
	lock := file + ".lock"
	me := holder{os.Getpid(), pidSpace(), strconv.FormatUint(rand.Uint64(), 36)}
	for deadline := time.Now().Add(patience); ; time.Sleep(2*time.Millisecond + rand.N(15*time.Millisecond)) {
		if got, err := me.try(lock); err != nil {
			return err
		} else if got {
			break
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s: other writers kept the lock for too long; try again (nothing was changed)", lock)
		}
	}
	defer me.release(lock)
	return action(func() error {
		if !me.holds(lock) {
			return fmt.Errorf("%s: this writer stalled and lost the lock; try again (nothing was changed)", lock)
		}
		return nil
	})
}

func holderOf(lock string) (h holder) {
	if text, err := os.ReadFile(lock); err == nil {
		_ = json.Unmarshal(text, &h) // Other programs' locks are empty, or hold a bare number.
	}
	return h
}

func (h holder) holds(lock string) bool { return holderOf(lock).Token == h.Token }

func (h holder) release(lock string) {
	if h.holds(lock) {
		_ = os.Remove(lock) // A lock that stays is displaced once we are gone.
	}
}

func (h holder) try(lock string) (bool, error) {
	if got, err := h.create(lock); got || err != nil || !h.findsAbandoned(lock) {
		return got, err
	}
	// Displacing has a lock of its own, or a second waiter could delete the first one's new lock.
	guard := lock + ".break"
	if got, err := h.try(guard); !got {
		return false, err
	}
	if h.findsAbandoned(lock) {
		_ = os.Remove(lock)
	}
	SweepTemps(filepath.Dir(lock))
	h.release(guard)
	return h.create(lock)
}

// create links the lock into place, so that it never exists without its holder's name.
func (h holder) create(lock string) (bool, error) {
	if _, err := os.Lstat(lock); err == nil {
		return false, nil
	}
	text, _ := json.Marshal(h)
	temp := atomicfile.TempName(lock)
	if err := os.WriteFile(temp, text, 0o666); err != nil {
		return false, err
	}
	defer os.Remove(temp)
	if os.Link(temp, lock) == nil {
		return true, nil
	}
	file, err := os.OpenFile(lock, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) // Some file systems have no links.
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, err = file.Write(text)
	return true, errors.Join(err, file.Close())
}

func (h holder) findsAbandoned(lock string) bool {
	if other := holderOf(lock); other.Space == h.Space && isDead(other.PID) {
		// A holder that ended between the two reads released its lock, and may have been followed by another.
		return other.holds(lock)
	}
	info, err := os.Stat(lock)
	return err == nil && time.Since(info.ModTime()).Abs() > staleAfter
}

// SweepTemps deletes the temporary files that killed writers left in dir.
func SweepTemps(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.Contains(entry.Name(), ".json.tmp.") && !strings.Contains(entry.Name(), ".lock.") {
			continue
		}
		if info, err := entry.Info(); err == nil && strings.Contains(entry.Name(), ".tmp.") && time.Since(info.ModTime()) > staleAfter {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
