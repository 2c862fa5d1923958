package commands

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"shevek/core/value"
)

// fileChange is new content for a file. A file that exists keeps its mode and
// owner, and a link to it stays a link.
type fileChange struct {
	path    string
	data    []byte
	newMode fs.FileMode // of a file that does not exist yet, before the umask
	private bool        // take newMode even if the file exists
}

// stagedFile is a change that is on disk, and needs only a rename.
type stagedFile struct {
	path, temp string
	backup     string // a second name for the old file, while others may still fail
}

// replaceFiles makes all the changes or none. Each file is written under another
// name, synced and renamed, so that a crash leaves it either old or new. A stream
// cannot be taken back, and is written first.
func replaceFiles(all ...fileChange) error {
	var changes []fileChange
	for _, change := range all {
		if !isStream(change.path) {
			changes = append(changes, change)
		} else if err := writeStream(change); err != nil {
			return writeProblem(change.path, err)
		}
	}
	interrupt := make(chan os.Signal, 1)
	signal.Notify(interrupt, endingSignals()...)
	defer signal.Stop(interrupt)
	staged := make([]stagedFile, len(changes))
	defer func() {
		for _, s := range staged {
			_, _ = os.Remove(s.temp), os.Remove(s.backup) // either may be gone, or never have been made
		}
	}()
	for i, change := range changes {
		if err := staged[i].stage(change, i < len(changes)-1); err != nil {
			return writeProblem(change.path, err)
		}
		if len(interrupt) > 0 {
			return exitWith(exitInterrupted, errInterrupted)
		}
	}
	return commit(staged)
}

// isStream reports whether path is a device, a pipe or an open descriptor. A file
// that a descriptor leads to, such as a job's log, is not ours to replace.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.Mode().IsRegular() || path == "/dev/stdout" || path == "/dev/stderr" ||
		strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/"))
}

func writeStream(change fileChange) error {
	f, err := os.OpenFile(change.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.Write(change.data)
	return cmp.Or(err, f.Close())
}

func commit(staged []stagedFile) error {
	folders := map[string]bool{}
	for i, s := range staged {
		folders[filepath.Dir(s.path)] = true
		if err := os.Rename(s.temp, s.path); err != nil {
			failures := []error{writeProblem(s.path, err)}
			for j, done := range staged[:i] {
				if done.backup == "" { // it is new
					failures = append(failures, os.Remove(done.path))
				} else if err := os.Rename(done.backup, done.path); err != nil {
					failures = append(failures, value.Problemf(nil, "%s has been changed, and its old content is in %s.", done.path, done.backup))
					staged[j].backup = ""
				}
			}
			return errors.Join(failures...)
		}
	}
	for folder := range folders {
		if f, err := os.Open(folder); err == nil {
			_ = f.Sync() // not every file system can sync a folder, and the change is made
			f.Close()
		}
	}
	return nil
}

func writeProblem(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil { // its text would name a temporary file
		err = cause
	}
	return value.Problemf(nil, "Cannot write %s: %w.", path, err)
}

func (s *stagedFile) stage(change fileChange, undoable bool) (err error) {
	if s.path, err = followLinks(change.path); err != nil {
		return err
	}
	old, _ := os.Stat(s.path) // nil for a new file; any other fault shows when writing
	if s.temp, err = writeBeside(s.path, change, old); err != nil || !undoable || old == nil {
		return err
	}
	if s.backup = s.temp + ".old"; os.Link(s.path, s.backup) == nil {
		return nil
	}
	if change.data, err = os.ReadFile(s.path); err == nil { // a file system with no hard links
		change.private = false
		s.backup, err = writeBeside(s.path, change, old)
	}
	return err
}

// followLinks returns the file that writing to path would reach, which need not exist.
func followLinks(path string) (string, error) {
	const mostLinks = 40
	for range mostLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return "", err
		}
		target, err := os.Readlink(filepath.Join(folder, name))
		if err != nil {
			return filepath.Abs(filepath.Join(folder, name))
		}
		if path = target; !filepath.IsAbs(target) {
			path = folder + "/" + target
		}
	}
	return "", syscall.ELOOP
}

// writeBeside writes a hidden file in the folder of path, and returns its name even if it fails.
func writeBeside(path string, change fileChange, old fs.FileInfo) (string, error) {
	temp, mode := filepath.Join(filepath.Dir(path), ".shevek-"+rand.Text()), change.newMode
	if old != nil {
		mode = 0o600
	}
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if _, err := f.Write(change.data); err != nil {
		return temp, err
	}
	if old != nil {
		owner := old.Sys().(*syscall.Stat_t)
		if now, err := f.Stat(); err != nil || now.Sys().(*syscall.Stat_t).Uid != owner.Uid || now.Sys().(*syscall.Stat_t).Gid != owner.Gid {
			if f.Chown(int(owner.Uid), int(owner.Gid)) != nil {
				return temp, errors.New("its owner and group could not be kept")
			}
		}
		if mode = old.Mode(); change.private {
			mode = change.newMode
		}
		if err := f.Chmod(mode); err != nil {
			return temp, err
		}
	}
	if err := f.Sync(); err != nil {
		return temp, err
	}
	return temp, f.Close()
}
