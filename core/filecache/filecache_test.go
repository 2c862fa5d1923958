package filecache

import (
	"errors"
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestGetFollowsTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	var cache Cache[[]byte]
	loads := 0
	expect := func(want string, wantErr error, wantLoads int) {
		t.Helper()
		for range 2 {
			got, err := cache.Get(path, func(path string) ([]byte, error) {
				loads++
				return os.ReadFile(path)
			})
			if string(got) != want || !errors.Is(err, wantErr) || loads != wantLoads {
				t.Fatalf("got %q, %v after %d loads; want %q, %v after %d", got, err, loads, want, wantErr, wantLoads)
			}
		}
	}
	expect("", fs.ErrNotExist, 1)
	must(t, os.WriteFile(path, []byte("one"), 0o600))
	expect("one", nil, 2)
	must(t, os.WriteFile(path, []byte("two"), 0o600))
	expect("two", nil, 3)
	must(t, os.WriteFile(path+".new", []byte("six"), 0o600))
	must(t, os.Rename(path+".new", path))
	expect("six", nil, 4)
	must(t, os.Remove(path))
	expect("", fs.ErrNotExist, 5)
}

func TestChangeWithinOneTickIsSeen(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	must(t, os.WriteFile(file, []byte("one"), 0o600))
	for path, change := range map[string]func() error{
		file: func() error { return os.WriteFile(file, []byte("two"), 0o600) },
		dir:  func() error { return os.WriteFile(file+"2", nil, 0o600) },
	} {
		e := entry[int]{seed: maphash.MakeSeed()}
		frozen := stampOf(path)
		written := time.Unix(frozen.ctime.Unix())
		e.refresh(path, written, frozen)
		must(t, change())
		if !e.refresh(path, written.Add(time.Hour), frozen) {
			t.Errorf("a change to %s that left its stamp alone was missed", path)
		}
		if e.refresh(path, written.Add(time.Hour), frozen) || e.recent {
			t.Errorf("%s is still read although it has long been unchanged", path)
		}
	}
}

func TestPipeIsLeftToTheLoader(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, unix.Mkfifo(path, 0o600))
	var cache Cache[[]byte]
	go func() { _ = os.WriteFile(path, []byte("once"), 0o600) }()
	for range 2 {
		if got, err := cache.Get(path, os.ReadFile); string(got) != "once" {
			t.Fatalf("got %q, %v", got, err)
		}
	}
}

func TestAmendedFileIsLoadedOnceItHasSettled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	var cache Cache[[]byte]
	cache.Amend(path, os.ReadFile, func([]byte) { must(t, os.WriteFile(path, []byte("one"), 0o600)) })
	e := cache.lock(path)
	now := stampOf(path)
	written := time.Unix(now.ctime.Unix())
	later := written.Add(time.Hour)
	if soon, then, again := e.refresh(path, written, now), e.refresh(path, later, now), e.refresh(path, later, now); soon || !then || again {
		t.Errorf("loaded at once: %t; later: %t; again: %t", soon, then, again)
	}
}
