// Package filecache keeps what was made of a file for as long as the file stays as it was,
// so that a task meets the files that earlier tasks wrote.
package filecache

import (
	"hash/maphash"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Cache holds a value for each path. Its zero value is ready, and it is safe for
// concurrent use.
type Cache[T any] struct{ entries sync.Map }

type entry[T any] struct {
	mu     sync.Mutex
	loaded bool
	stamp  stamp
	// While the stamp is recent, another write may leave it as it is, so the content is compared too.
	recent bool
	seed   maphash.Seed
	sum    uint64
	// An amended file is loaded once more when it is no longer recent, in case another wrote too.
	amended bool

	value T
	err   error
}

// Get returns what load makes of path. It calls load the first time, and again whenever the
// file has been created, removed, replaced or changed; an error is kept as a value is. A folder
// changes with the names in it. A pipe or a device, which may be readable only once, is loaded
// once. Calls for one path wait for each other, so load must not ask for its own path.
func (c *Cache[T]) Get(path string, load func(path string) (T, error)) (T, error) {
	e := c.lock(path)
	defer e.mu.Unlock()
	e.update(path, load)
	return e.value, e.err
}

// Amend calls change with what Get would return. It must make the same change to the value
// and to the file, which spares a burst of small changes from loading it for each.
func (c *Cache[T]) Amend(path string, load func(path string) (T, error), change func(T)) {
	e := c.lock(path)
	defer e.mu.Unlock()
	e.update(path, load)
	change(e.value)
	if current := stampOf(path); current != e.stamp {
		e.stamp = current
		e.amended = true
	}
}

// Paths returns those that have been loaded without an error, sorted.
func (c *Cache[T]) Paths() (paths []string) {
	for path := range c.entries.Range {
		e := c.lock(path.(string))
		if e.loaded && e.err == nil {
			paths = append(paths, path.(string))
		}
		e.mu.Unlock()
	}
	slices.Sort(paths)
	return paths
}

func (c *Cache[T]) lock(path string) *entry[T] {
	found, ok := c.entries.Load(path)
	if !ok {
		found, _ = c.entries.LoadOrStore(path, &entry[T]{seed: maphash.MakeSeed()})
	}
	e := found.(*entry[T])
	e.mu.Lock()
	return e
}

func (e *entry[T]) update(path string, load func(path string) (T, error)) {
	if e.refresh(path, time.Now(), stampOf(path)) {
		e.value, e.err = load(path)
	}
}

// refresh notes the state of the file, and reports whether it differs from the last.
func (e *entry[T]) refresh(path string, now time.Time, current stamp) bool {
	changed := !e.loaded || current != e.stamp
	recent := current.isRecent(now)
	if e.amended && recent && !changed {
		return false
	}
	changed = changed || e.amended
	e.amended = false
	if recent || e.recent && !changed {
		sum := contentSum(path, current, e.seed)
		changed = changed || sum != e.sum
		e.sum = sum
	}
	e.loaded = true
	e.stamp = current
	e.recent = recent
	return changed
}

// stamp is what a file's inode says of its content.
type stamp struct {
	err           error
	kind          uint32
	device, inode uint64
	size          int64
	mtime, ctime  unix.Timespec
}

func stampOf(path string) stamp {
	var st unix.Stat_t
	err := unix.Stat(path, &st)
	for err == unix.EINTR {
		err = unix.Stat(path, &st)
	}
	s := stamp{err: err, kind: uint32(st.Mode) & unix.S_IFMT, device: uint64(st.Dev), inode: st.Ino} //nolint:unconvert // narrower on darwin
	if s.kind == unix.S_IFREG || s.kind == unix.S_IFDIR {
		s.size = st.Size
		s.mtime = st.Mtim
		s.ctime = st.Ctim
	}
	return s
}

// isRecent reports whether the file system's clock may still be on the tick of the last change.
func (s stamp) isRecent(now time.Time) bool {
	tick := 100 * time.Millisecond
	if s.ctime.Nsec == 0 { // some file systems count in steps of one or two seconds
		tick = 3 * time.Second
	}
	return now.Sub(time.Unix(s.ctime.Unix())) < tick
}

// contentSum treats what cannot be read as empty: loading it will report why.
func contentSum(path string, s stamp, seed maphash.Seed) uint64 {
	if s.kind != unix.S_IFDIR {
		return fileSum(path, seed)
	}
	var names []byte
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		names = append(names, entry.Name()+"/"...)
	}
	return maphash.Bytes(seed, names)
}

// fileSum covers as much of a file as can become a value.
func fileSum(path string, seed maphash.Seed) uint64 {
	const longest = 256 << 20
	var sum maphash.Hash
	sum.SetSeed(seed)
	if file, err := os.Open(path); err == nil {
		_, _ = io.CopyN(&sum, file, longest)
		file.Close()
	}
	return sum.Sum64()
}
