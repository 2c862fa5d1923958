package lookup

import (
	"fmt"
	"os"
	"os/user"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"shevek/core/python/ospath"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// fileTree lists all that is under some folders. Of the same path in two of them, the first counts.
func fileTree(c Call) []Value {
	w := treeWalk{env: c.Env, seen: map[string]bool{}}
	for _, term := range c.Positional {
		parent, name := ospath.Split(py.AsString(term))
		if dir, _ := c.find("files", parent); dir != "" {
			w.walk(ospath.Join(dir, name), "")
		}
	}
	return w.found
}

type treeWalk struct {
	env   Env
	seen  map[string]bool
	found []Value
}

// walk gives the folders in dir, then its files, and then what the folders hold. It enters no link.
func (w *treeWalk) walk(root, dir string) {
	entries, _ := os.ReadDir(ospath.Join(root, dir)) // as in Ansible, what cannot be listed is empty
	for _, folders := range [...]bool{true, false} {
		for _, entry := range entries {
			if entry.IsDir() == folders {
				w.add(root, ospath.Join(dir, entry.Name()))
			}
		}
	}
	for _, entry := range entries {
		if entry.IsDir() {
			w.walk(root, ospath.Join(dir, entry.Name()))
		}
	}
}

func (w *treeWalk) add(root, path string) {
	if w.seen[path] {
		return
	}
	full := ospath.Join(root, path)
	var stat unix.Stat_t
	py.Check(unix.Lstat(full, &stat))
	item := value.NewMap(12).Set("root", py.Str(root)).Set("path", py.Str(path))
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFLNK:
		item.Set("state", py.Str("link")).Set("src", py.Str(py.Must(os.Readlink(full))))
	case unix.S_IFDIR:
		item.Set("state", py.Str("directory"))
	case unix.S_IFREG:
		item.Set("state", py.Str("file")).Set("src", py.Str(full))
	default:
		w.env.Warn("filetree: Error file type of %s is not supported", py.Str(full))
		return
	}
	item.Set("uid", value.NewInt(stat.Uid)).Set("gid", value.NewInt(stat.Gid))
	item.Set("owner", value.NewInt(stat.Uid)).Set("group", value.NewInt(stat.Gid))
	if owner, err := user.LookupId(strconv.Itoa(int(stat.Uid))); err == nil {
		item.Set("owner", py.Str(owner.Username))
	}
	if group, err := user.LookupGroupId(strconv.Itoa(int(stat.Gid))); err == nil {
		item.Set("group", py.Str(group.Name))
	}
	seconds := func(at unix.Timespec) Value {
		return value.Float(float64(at.Sec) + float64(at.Nsec)/float64(time.Second))
	}
	item.Set("mode", py.Str(fmt.Sprintf("0%03o", stat.Mode&0o7777))).Set("size", value.NewInt(stat.Size))
	item.Set("mtime", seconds(stat.Mtim)).Set("ctime", seconds(stat.Ctim))
	w.seen[path] = true
	w.found = append(w.found, item)
}
