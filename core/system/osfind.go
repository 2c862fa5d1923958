package system

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// This file answers the questions that come by the hundred, as when facts are gathered,
// with as few system calls as it can.

// listings holds the names in the folders that one Read has listed.
type listings map[string][]string

func (l listings) names(dir string) []string {
	names, known := l[dir]
	if !known {
		names, _ = listNames(dir)
		l[dir] = names
	}
	return names
}

func (l listings) glob(dir, pattern string) []string {
	return ExpandGlob(pattern, func(path string) []string { return l.names(within(dir, path)) }, func(path string) bool {
		var st unix.Stat_t
		return unix.Lstat(within(dir, path), &st) == nil
	})
}

func (l listings) texts(pattern string) (texts []Text) {
	exists := isRegular
	if strings.HasPrefix(pattern, "/sys/") { // it has no pipes or devices, so opening is the cheaper test
		exists = func(string) bool { return true }
	}
	for _, path := range ExpandGlob(pattern, l.names, exists) {
		if data, ok := readSmall(path); ok {
			texts = append(texts, Text{path, string(bytes.ReplaceAll(data, []byte{0}, nil))})
		}
	}
	return texts
}

func isRegular(path string) bool {
	var st unix.Stat_t
	return unix.Stat(path, &st) == nil && st.Mode&unix.S_IFMT == unix.S_IFREG
}

// readSmall is os.ReadFile without its six calls to size the file and offer it to the poller.
// It fails for a folder and for what cannot be opened, and otherwise gives what it could read.
func readSmall(path string) (data []byte, ok bool) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	for errors.Is(err, unix.EINTR) {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		return nil, false
	}
	defer unix.Close(fd)
	for {
		data = slices.Grow(data, 512)
		n, err := unix.Read(fd, data[len(data):cap(data)])
		if n <= 0 && !errors.Is(err, unix.EINTR) {
			return data, !errors.Is(err, unix.EISDIR)
		}
		data = data[:len(data)+max(n, 0)]
	}
}

// distinctFolders returns a PATH without the folders that are missing, or that it has
// had under another name, as /bin may be /usr/bin.
func distinctFolders(search string) string {
	var seen []unix.Stat_t
	return strings.Join(slices.DeleteFunc(strings.Split(search, ":"), func(folder string) bool {
		var st unix.Stat_t
		if folder == "" { // the working folder
			return false
		}
		if unix.Stat(folder, &st) != nil || slices.ContainsFunc(seen, func(old unix.Stat_t) bool { return old.Dev == st.Dev && old.Ino == st.Ino }) {
			return true
		}
		seen = append(seen, st)
		return false
	}), ":")
}
