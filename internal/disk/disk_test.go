package disk

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestALinkThatStaysInsideIsNotFollowedEither(t *testing.T) {
	f := State(t.TempDir())
	if err := f.Write("real/a.json", []byte("kept"), Options{}); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("real", f.Path("link")); err != nil {
		t.Skip(err)
	}
	_, readErr := f.Read("link/a.json")
	for _, err := range []error{readErr, f.Write("link/a.json", nil, Options{}), f.Remove("link/a.json")} {
		if err == nil || !strings.Contains(err.Error(), "is a link") {
			t.Errorf("got %v", err)
		}
	}
	if text, _ := f.Read("real/a.json"); string(text) != "kept" {
		t.Errorf("the file holds %q", text)
	}
}

func TestAHolderThatWasDisplacedBeforeItsWriteFails(t *testing.T) {
	f := State(filepath.Join(t.TempDir(), DirName))
	err := f.WithLock("a.json", func(first Lock) error {
		if err := f.Remove("a.json.lock"); err != nil {
			t.Fatal(err)
		}
		if err := f.WithLock("a.json", func(second Lock) error { return f.Write("a.json", []byte("second"), Options{Lock: second}) }); err != nil {
			t.Fatal(err)
		}
		return f.Write("a.json", []byte("first"), Options{Lock: first})
	})
	if text, _ := f.Read("a.json"); err == nil || string(text) != "second" {
		t.Errorf("got %v, and the file holds %q", err, text)
	}
}

func TestOnlyABusyFileIsTriedAgain(t *testing.T) {
	for failure, want := range map[error]int{fs.ErrPermission: 3, fs.ErrNotExist: 1} {
		tries := 0
		_ = retryWhileBusy(func() error {
			if tries++; tries < 3 {
				return failure
			}
			return nil
		})
		if tries != want {
			t.Errorf("%v was tried %d times", failure, tries)
		}
	}
}
