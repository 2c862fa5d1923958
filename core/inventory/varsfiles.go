package inventory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"shevek/core/filecache"
	"shevek/core/python/ospath"
	"shevek/core/value"
)

// ErrVarsFile is a cause of every error from a file in group_vars or host_vars.
var ErrVarsFile = errors.New("unusable variables file")

// varsFiles reads group_vars and host_vars. A folder is looked at once between two calls of
// FilesMayHaveChanged, so that a host with no file costs no system call. As in Ansible, a
// file is read on first use and then kept, until the inventory is read again.
type varsFiles struct {
	reader     value.Reader
	extensions []string
	listings   filecache.Cache[varsFolder]
	folders    sync.Map // [2]string{dir, kind} to func() (varsFolder, error)
	contents   sync.Map // path to *varsEntry
}

// FilesMayHaveChanged has the next look at a host's variables find new files of group_vars and host_vars.
func (inv *Inventory) FilesMayHaveChanged() { inv.files.folders.Clear() }

// varsFolder maps the name of a file or folder to its type.
type varsFolder struct {
	path    string
	entries map[string]fs.FileMode
}

func (f varsFolder) has(name string) bool {
	_, ok := f.entries[name]
	return ok
}

type varsEntry struct {
	once   sync.Once
	layers []*value.Map
	err    error
}

// layers returns the variables for name: from the first of name, name.yml and so
// on that exists, each of which may be a file or a folder of files.
func (v *varsFiles) layers(dir, kind, name string) ([]*value.Map, error) {
	if strings.HasPrefix(name, "/") { // the name of a chroot
		return nil, nil
	}
	if slash := strings.LastIndexByte(name, '/'); slash > 0 {
		kind += "/" + name[:slash]
		name = name[slash+1:]
	}
	folder, err := v.folder(dir, kind)
	if len(folder.entries) == 0 {
		return nil, err
	}
	file := name
	for i := 0; !folder.has(file); i++ {
		if i == len(v.extensions) {
			return nil, nil
		}
		file = name + v.extensions[i]
	}
	path := folder.path + "/" + file
	kept, _ := v.contents.LoadOrStore(path, &varsEntry{})
	entry := kept.(*varsEntry)
	entry.once.Do(func() {
		entry.layers, entry.err = v.read(path, folder.entries[file])
		if entry.err != nil {
			problem := *value.AsProblem(entry.err)
			problem.Err = errors.Join(ErrVarsFile, problem.Err)
			entry.err = &problem
		}
	})
	return entry.layers, entry.err
}

func (v *varsFiles) folder(dir, kind string) (varsFolder, error) {
	key := [2]string{dir, kind}
	list, ok := v.folders.Load(key)
	if !ok {
		list, _ = v.folders.LoadOrStore(key, sync.OnceValues(func() (varsFolder, error) { return v.listings.Get(filepath.Join(dir, kind), listVars) }))
	}
	return list.(func() (varsFolder, error))()
}

func listVars(path string) (varsFolder, error) {
	found, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return varsFolder{}, nil
	} else if err != nil {
		return varsFolder{}, value.Problemf(nil, "Cannot read variables: %w.", err)
	}
	folder := varsFolder{path, make(map[string]fs.FileMode, len(found))}
	for _, entry := range found {
		if mode, ok := followed(path, entry); ok {
			folder.entries[entry.Name()] = mode
		}
	}
	return folder, nil
}

// followed returns the type of an entry after any link, and whether it exists.
func followed(dir string, entry fs.DirEntry) (fs.FileMode, bool) {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type(), true
	}
	info, err := os.Stat(filepath.Join(dir, entry.Name()))
	if err != nil {
		return 0, false
	}
	return info.Mode().Type(), true
}

func (v *varsFiles) read(path string, mode fs.FileMode) (layers []*value.Map, err error) {
	if !mode.IsDir() {
		return v.readFile(path)
	}
	files, err := VarsFilesIn(path, v.extensions)
	for _, file := range files {
		more, err := v.readFile(file)
		if err != nil {
			return nil, err
		}
		layers = append(layers, more...)
	}
	return layers, err
}

// VarsFilesIn returns the files of variables in a folder and its subfolders, lowest precedence
// first. It passes over what is hidden or a backup, and a subfolder that has an extension.
func VarsFilesIn(dir string, extensions []string) ([]string, error) {
	return varsFilesIn(dir, extensions, nil)
}

func varsFilesIn(dir string, extensions []string, trail *ospath.Trail) (files []string, err error) {
	entries, err := os.ReadDir(dir)
	if err == nil {
		trail, err = trail.EnterLocal(dir)
	}
	if err != nil {
		return nil, value.Problemf(nil, "Cannot read variables: %w.", err)
	}
	for _, entry := range entries {
		name := entry.Name()
		mode, exists := followed(dir, entry)
		path := filepath.Join(dir, name)
		ext := filepath.Ext(name)
		switch {
		case !exists || name[0] == '.' || strings.HasSuffix(name, "~"):
		case mode.IsDir() && ext == "":
			more, err := varsFilesIn(path, extensions, trail)
			if err != nil {
				return nil, err
			}
			files = append(files, more...)
		case mode.IsRegular() && (ext == "" || slices.Contains(extensions, ext)):
			files = append(files, path)
		}
	}
	return files, nil
}

func (v *varsFiles) readFile(path string) ([]*value.Map, error) {
	data, err := v.reader.File(path)
	if err != nil || !value.Truth(data) {
		return nil, err
	}
	vars, ok := data.(*value.Map)
	if !ok {
		return nil, value.Problemf(&value.Pos{Source: &value.Source{Name: path}}, "A variables file must hold a mapping, not a %s.", data.Type()).
			WithRemedy("Write each variable as 'name: value'.")
	}
	return []*value.Map{vars}, nil
}
