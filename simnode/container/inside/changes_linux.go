package inside

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"shevek/simnode"
	"shevek/simnode/internal/vfs"
)

// snapshot is a container at one moment.
type snapshot struct {
	paths    map[string]*entry
	services map[string]bool
}

// entry is what is at a path. Its Content is there only if hasContent.
type entry struct {
	simnode.PathState
	hasContent bool
	inode      uint64
	written    syscall.Timespec
	changed    syscall.Timespec
}

func within(name string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") })
}

// isVolatile is true for the paths that are not compared.
func isVolatile(name string) bool {
	return within(name, "/proc", "/sys", "/dev", "/run", "/var/log/journal", Program)
}

// isBulk is true for the paths that a snapshot does not read, since they are most of an image.
func isBulk(name string) bool {
	return within(name, "/usr", "/lib", "/lib64", "/bin", "/sbin", "/var/lib", "/var/cache") && !within(name, "/usr/local")
}

// changes gives what differs from the baseline if compare is set, and with mark moves the baseline to now.
func (s *server) changes(compare, mark bool) (changes simnode.Changes, err error) {
	now, err := s.takeSnapshot()
	switch {
	case err != nil:
		return changes, err
	case compare && s.baseline == nil:
		return changes, errors.New("The container's changes are not being followed.")
	case compare:
		changes = now.since(s.baseline)
	}
	if mark {
		s.baseline = now
	}
	return changes, nil
}

// unseen does work as if it had been done before the baseline.
func (s *server) unseen(work func() error) error {
	if s.baseline == nil {
		return work()
	}
	before, err := s.takeSnapshot()
	if err := cmp.Or(err, work()); err != nil {
		return err
	}
	after, err := s.takeSnapshot()
	if err != nil {
		return err
	}
	for _, change := range after.since(before).Paths {
		s.baseline.paths[change.Path] = after.paths[change.Path]
	}
	return nil
}

func (s *server) takeSnapshot() (*snapshot, error) {
	services, err := s.runningServices()
	if err != nil {
		return nil, err
	}
	taken := &snapshot{paths: map[string]*entry{}, services: services}
	var earlier map[string]*entry
	if s.baseline != nil {
		earlier = s.baseline.paths
	}
	users := namesByID("passwd")
	groups := namesByID("group")
	return taken, filepath.WalkDir("/", func(name string, found fs.DirEntry, err error) error {
		if err != nil {
			return nil // it has gone meanwhile
		}
		if isVolatile(name) && found.IsDir() {
			return fs.SkipDir
		}
		info, err := found.Info()
		if err != nil || isVolatile(name) {
			return nil
		}
		raw := info.Sys().(*syscall.Stat_t)
		e := &entry{inode: raw.Ino, written: raw.Mtim, changed: raw.Ctim}
		e.PathState = simnode.PathState{Directory: info.IsDir(), Owner: users(raw.Uid), Group: groups(raw.Gid), Mode: fs.FileMode(raw.Mode & 0o7777)}
		old := earlier[name]
		switch {
		case info.Mode()&fs.ModeSymlink != 0:
			e.Link, _ = os.Readlink(name) // it may have gone
		case !info.Mode().IsRegular():
		case old != nil && old.changed == e.changed && old.inode == e.inode && old.Size == info.Size():
			e.Size = old.Size
			e.Content = old.Content
			e.hasContent = old.hasContent
		default:
			e.Size = info.Size()
			if earlier != nil || !isBulk(name) {
				e.read(name)
			}
		}
		taken.paths[name] = e
		return nil
	})
}

func namesByID(database string) func(uint32) string {
	names := map[string]string{}
	for _, fields := range slices.Backward(entries(database)) {
		names[fields[2]] = fields[0]
	}
	return func(id uint32) string {
		number := strconv.FormatUint(uint64(id), 10)
		return cmp.Or(names[number], number)
	}
}

// read takes the content of a small file.
func (e *entry) read(name string) {
	if e.Size > vfs.MaxEntryData {
		return
	}
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return
	}
	defer file.Close()
	e.Content, err = io.ReadAll(io.LimitReader(file, vfs.MaxEntryData))
	e.hasContent = err == nil
}

// equals goes by the time of the last write for content that it does not have.
func (e *entry) equals(o *entry) bool {
	switch {
	case e == nil || o == nil:
		return e == o
	case e.Directory != o.Directory || e.Link != o.Link || e.Owner != o.Owner || e.Group != o.Group || e.Mode != o.Mode || e.Size != o.Size:
		return false
	case e.hasContent && o.hasContent:
		return bytes.Equal(e.Content, o.Content)
	}
	return e.Size == 0 || e.written == o.written
}

func (e *entry) state() *simnode.PathState {
	if e == nil {
		return nil
	}
	return &e.PathState
}

func (now *snapshot) since(then *snapshot) (changes simnode.Changes) {
	names := slices.AppendSeq(slices.Collect(maps.Keys(then.paths)), maps.Keys(now.paths))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !then.paths[name].equals(now.paths[name]) {
			changes.Paths = append(changes.Paths, simnode.PathChange{Path: name, Before: then.paths[name].state(), After: now.paths[name].state()})
		}
	}
	changes.Services = map[string]bool{}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(then.services)), maps.Keys(now.services)) {
		if then.services[name] != now.services[name] {
			changes.Services[name] = now.services[name]
		}
	}
	return changes
}
