package galaxy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/python/fnmatch"
	"shevek/core/value"
)

// build makes a collection from its source, or from an installed copy, as dir.
func (in *Installer) build(a *artifact, dir string) error {
	from := a.dir
	id := a.identity
	meta, _, err := readInfo(from)
	if err != nil {
		return err
	}
	for _, key := range []string{"version", "readme", "authors"} {
		if !meta.Has(key) {
			return fmt.Errorf("its metadata lacks the mandatory key '%s'", key)
		}
	}
	if meta.Has("manifest") {
		return value.Problemf(meta.KeyPos("manifest"), "Shevek does not support the key 'manifest' of %s.", sourceFile).
			WithRemedy("Use build_ignore, or install the archive that 'ansible-galaxy collection build' makes.")
	}
	ignored := ignoredBy(id, value.Texts(asList(meta, "build_ignore")))
	if err := in.copyTree(from, dir, a.bound, ignored); err != nil {
		return err
	}
	return writeManifests(dir, meta, id)
}

func asList(m *value.Map, key string) *value.List {
	v, ok := m.Get(key)
	if list, isList := v.(*value.List); isList {
		return list
	} else if !ok || value.IsNull(v) {
		return value.NewList()
	}
	return value.NewList(v)
}

// ignoredBy returns the test for what stays out of a built collection. In a pattern, * matches slashes too.
func ignoredBy(id identity, patterns []string) func(name string, isDir bool) bool {
	patterns = append(patterns, manifestFile, filesFile, sourceFile, "galaxy.yaml", ".git", "*.pyc", "*.retry", "tests/output",
		strings.Replace(id.name, ".", "-", 1)+"-*.tar.gz")
	folders := []string{"CVS", ".bzr", ".hg", ".git", ".svn", "__pycache__", ".tox"}
	return func(name string, isDir bool) bool {
		return fnmatch.MatchAny(patterns, name) || isDir && slices.Contains(folders, filepath.Base(name))
	}
}

// copyTree copies a folder as dir. A link within the folder stays a link, and one to a file outside
// becomes a copy. Nothing may come from outside bound, if that is set: a repository must not
// be able to take this machine's files.
func (in *Installer) copyTree(from, dir, bound string, skip func(name string, isDir bool) bool) error {
	from, err := filepath.Abs(from)
	if err == nil {
		from, err = filepath.EvalSymlinks(from)
	}
	if err = cmp.Or(err, os.Mkdir(dir, 0o755)); err != nil {
		return err
	}
	if !within(bound, from) {
		return errors.New("its folder is a link that leads outside the repository")
	}
	return walk(from, func(name string, entry fs.DirEntry) error {
		source := filepath.Join(from, name)
		dest := filepath.Join(dir, name)
		switch skipped := skip(name, entry.IsDir()) || strings.HasPrefix(entry.Name(), stagePrefix); {
		case skipped && entry.IsDir():
			return fs.SkipDir
		case skipped:
			return nil
		case entry.IsDir():
			return os.Mkdir(dest, 0o755)
		case entry.Type().IsRegular():
			return copyFile(source, dest)
		case entry.Type() != fs.ModeSymlink:
			return fmt.Errorf("'%s' is a device, a socket or a pipe", name)
		}
		target, err := filepath.EvalSymlinks(source)
		switch {
		case err != nil:
			return fmt.Errorf("the link '%s' leads nowhere", name)
		case !within(bound, target):
			return fmt.Errorf("the link '%s' leads outside the repository", name)
		case within(from, target):
			relative, _ := filepath.Rel(filepath.Dir(source), target) // both are absolute
			return os.Symlink(relative, dest)
		case isFile(target):
			return copyFile(target, dest)
		}
		in.warnf("Skipping '%s' as it is a symbolic link to a directory outside the collection", source)
		return nil
	})
}

func within(dir, path string) bool { return strings.HasPrefix(path+"/", dir+"/") }

func copyFile(source, dest string) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := os.Create(dest)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return cmp.Or(err, to.Chmod(plainMode(info)), to.Close())
}

func writeManifests(dir string, meta *value.Map, id identity) error {
	list := fileList{Files: []listedFile{{Name: ".", Type: "dir", Format: 1}}, Format: 1}
	entryFor := func(name string) (listedFile, error) {
		if isDir(filepath.Join(dir, name)) {
			return listedFile{Name: name, Type: "dir", Format: 1}, nil
		}
		sum, err := checksum(filepath.Join(dir, name))
		return listedFile{name, "file", new("sha256"), &sum, 1}, err
	}
	err := walk(dir, func(name string, _ fs.DirEntry) error {
		entry, err := entryFor(name)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("the link '%s' leads to a file that the build leaves out", name)
		}
		list.Files = append(list.Files, entry)
		return err
	})
	if err = cmp.Or(err, writeJSON(filepath.Join(dir, filesFile), plain(list))); err != nil {
		return err
	}
	info := value.NewMap(0)
	for key := range strings.FieldsSeq("namespace name version authors readme tags description license license_file dependencies repository documentation homepage issues") {
		v, _ := meta.Get(key)
		switch {
		case key == "authors" || key == "tags" || key == "license":
			v = asList(meta, key)
		case key == "version" && id.version == unknownVersion:
			v = value.Str(unknownVersion)
		case key == "dependencies" && len(id.needs) == 0:
			v = value.NewMap(0)
		case v == nil || key == "license_file" && !value.Truth(v):
			v = value.Null{}
		}
		info.Set(key, v)
	}
	entry, err := entryFor(filesFile)
	if err != nil {
		return err
	}
	return writeJSON(filepath.Join(dir, manifestFile), value.NewMap(3).Set("collection_info", info).Set("file_manifest_file", plain(entry)).Set("format", value.NewInt(1)))
}

// plain turns one of this package's records into a value, with its fields in order.
func plain(record any) value.Value {
	data, _ := json.Marshal(record) // records hold only text and numbers
	v, _ := value.ParseJSON(string(data))
	return v
}

func writeJSON(file string, v value.Value) error {
	text, err := value.JSON{Indent: " ", ASCII: true}.Format(v)
	if err != nil {
		return err
	}
	return cmp.Or(os.WriteFile(file, []byte(text), 0o644), os.Chmod(file, 0o644))
}

func writeYAML(file string, v value.Value) error {
	text, err := value.YAML{SortKeys: true, ASCII: true}.Format(v)
	if err != nil {
		return err
	}
	return os.WriteFile(file, []byte(text), 0o666)
}
