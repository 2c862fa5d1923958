package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const stagePrefix = ".shevek-install-"

// stage is a hidden folder within a destination, where content is made ready.
type stage struct {
	dir  string
	held *os.File // the destination, locked
	used atomic.Int64
}

// openStage waits for any other install into dest, and clears away what a killed one left.
func openStage(ctx context.Context, dest string) (*stage, error) {
	if err := os.MkdirAll(dest, 0o777); err != nil {
		return nil, fmt.Errorf("Cannot install into %s: %w.", dest, err)
	}
	held, err := os.Open(dest)
	if err != nil {
		return nil, err
	}
	lock := func() error { return syscall.Flock(int(held.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }
	for err = lock(); errors.Is(err, syscall.EWOULDBLOCK) && ctx.Err() == nil; err = lock() {
		time.Sleep(50 * time.Millisecond)
	}
	if err == nil { // on a file system with no locks, another's stage may be in use
		names, _ := held.Readdirnames(0)
		for _, name := range names {
			if strings.HasPrefix(name, stagePrefix) {
				_ = os.RemoveAll(filepath.Join(dest, name)) // it is in nobody's way
			}
		}
	}
	dir, err := os.MkdirTemp(dest, stagePrefix)
	if err != nil {
		held.Close()
		return nil, fmt.Errorf("Cannot install into %s: %w.", dest, errors.Unwrap(err))
	}
	return &stage{dir: dir, held: held}, nil
}

func (s *stage) close() {
	_ = os.RemoveAll(s.dir) // the next install tries again
	s.held.Close()
}

// path returns a name that nothing has yet.
func (s *stage) path() string { return filepath.Join(s.dir, strconv.FormatInt(s.used.Add(1), 10)) }

// place moves the staged tree to dest, and what was there onto the stage.
func (s *stage) place(tree, dest string) error {
	if err := os.MkdirAll(filepath.Dir(dest), 0o777); err != nil {
		return err
	}
	if _, err := os.Lstat(dest); errors.Is(err, fs.ErrNotExist) {
		return os.Rename(tree, dest)
	}
	if exchange(tree, dest) == nil {
		return nil
	}
	// The file system cannot swap. The old version waits off the stage, where nothing clears it away.
	old := filepath.Join(filepath.Dir(dest), ".old-"+filepath.Base(dest)+filepath.Base(s.dir))
	if err := os.Rename(dest, old); err != nil {
		return err
	}
	if err := os.Rename(tree, dest); err != nil {
		return cmp.Or(os.Rename(old, dest), err)
	}
	return os.RemoveAll(old)
}
