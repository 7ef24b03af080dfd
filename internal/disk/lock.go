package disk

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"strconv"
	"time"
)

const (
	staleAfter = 10 * time.Second
	patience   = 20 * time.Second
)

// Lock is a lock that is held.
type Lock struct {
	// Name is the locked file, for which the temporary files are named.
	Name string
	// Confirm fails if the lock has been taken away.
	Confirm func() error
	// Renew keeps the lock from looking abandoned during long work. It is cheap to call often.
	Renew func()
}

type holder struct {
	PID   int    `json:"pid"`
	Space string `json:"space"`
	Token string `json:"token"`
}

func newHolder() holder {
	return holder{os.Getpid(), pidSpace(), strconv.FormatUint(rand.Uint64(), 36)}
}

// ErrClaimed is the error of a [Folder.Claim] that another process has.
var ErrClaimed = errors.New("is in use")

// Claim takes name + ".lock" for long work, without waiting, and keeps it until release is called.
func (f Folder) Claim(name string) (release func(), err error) {
	if err := f.Prepare(); err != nil {
		return nil, err
	}
	lock, me := name+".lock", newHolder()
	if got, err := f.try(lock, me); !got {
		return nil, cmp.Or(err, ErrClaimed)
	}
	held, stop := context.WithCancel(context.Background())
	go func() {
		for ticks := time.Tick(staleAfter / 4); held.Err() == nil; <-ticks {
			f.touch(lock)
		}
	}()
	return func() {
		stop()
		f.release(lock, me)
	}, nil
}

// WithLock runs action while holding name + ".lock". The action must pass the lock
// to each write.
func (f Folder) WithLock(name string, action func(Lock) error) error {
	lock, release, err := f.Acquire(name)
	if err != nil {
		return err
	}
	defer release()
	return action(lock)
}

// Acquire waits for name + ".lock", and holds it until release is called.
func (f Folder) Acquire(name string) (_ Lock, release func(), err error) {
	if f.stateFile != "" {
		if err := f.Prepare(); err != nil {
			return Lock{}, nil, err
		}
	}
	lock := name + ".lock"
	me := newHolder()
	for deadline := time.Now().Add(patience); ; time.Sleep(2*time.Millisecond + rand.N(15*time.Millisecond)) {
		if got, err := f.try(lock, me); err != nil {
			return Lock{}, nil, err
		} else if got {
			break
		}
		if time.Now().After(deadline) {
			return Lock{}, nil, fmt.Errorf("%s: other writers kept the lock for too long; try again (nothing was changed)", f.Path(lock))
		}
	}
	if err := f.Sweep(name); err != nil {
		f.release(lock, me)
		return Lock{}, nil, err
	}
	confirm := func() error {
		if !f.holds(lock, me) {
			return fmt.Errorf("%s: this writer stalled and lost the lock; try again (nothing was changed)", f.Path(lock))
		}
		return nil
	}
	renewed := time.Now()
	renew := func() {
		if time.Since(renewed) > staleAfter/10 && f.holds(lock, me) {
			renewed = time.Now()
			f.touch(lock)
		}
	}
	return Lock{name, confirm, renew}, func() { f.release(lock, me) }, nil
}

func (f Folder) touch(lock string) {
	_ = f.enter(lock, func(root *os.Root) error { return root.Chtimes(lock, time.Time{}, time.Now()) })
}

func (f Folder) holderOf(lock string) (h holder) {
	f.ReadRecord(lock, &h) // Other programs' locks are empty, or hold a bare number.
	return h
}

func (f Folder) holds(lock string, h holder) bool { return f.holderOf(lock).Token == h.Token }

func (f Folder) release(lock string, h holder) {
	if f.holds(lock, h) {
		_ = f.Remove(lock) // A lock that stays is displaced once we are gone.
	}
}

func (f Folder) try(lock string, h holder) (bool, error) {
	if got, err := f.createLock(lock, h); got || err != nil || !f.isAbandoned(lock, h) {
		return got, err
	}
	// Displacing has a lock of its own, or a second waiter could delete the first one's new lock.
	guard := lock + ".break"
	got, err := f.try(guard, h)
	if got && f.isAbandoned(lock, h) {
		err = f.Remove(lock)
	}
	if f.release(guard, h); !got || err != nil {
		return false, err
	}
	return f.createLock(lock, h)
}

// createLock links the lock into place, so that it never exists without its holder's name.
func (f Folder) createLock(lock string, h holder) (got bool, err error) {
	var o Options
	if f.stateFile != "" {
		o.Mode = f.Mode()
	}
	err = f.enter(lock, func(root *os.Root) error {
		if _, err := root.Lstat(lock); err == nil {
			return nil
		}
		if err := f.makeDirs(root, path.Dir(lock)); err != nil {
			return err
		}
		text, _ := json.Marshal(h)
		temp := tempName(lock)
		defer func() { _ = remove(root, temp) }()
		if err := create(root, temp, text, o); err != nil {
			return err
		}
		BeforeChange()
		err := root.Link(temp, lock)
		if errors.Is(err, fs.ErrNotExist) { // A new holder has swept it away.
			return nil
		} else if err != nil { // Some file systems have no links.
			err = create(root, lock, text, o)
		}
		if got = err == nil; errors.Is(err, fs.ErrExist) {
			return nil
		}
		return err
	})
	return got, err
}

func (f Folder) isAbandoned(lock string, waiter holder) bool {
	if other := f.holderOf(lock); other.Space == waiter.Space && isDead(other.PID) {
		// A holder that ended between the two reads released its lock, and may have been followed by another.
		return f.holds(lock, other)
	}
	info, err := f.Stat(lock)
	return err == nil && (!info.Mode().IsRegular() || time.Since(info.ModTime()).Abs() > staleAfter)
}
