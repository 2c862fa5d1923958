package playbook

import (
	"errors"
	"io/fs"
	"path/filepath"

	"shevek/core/value"
)

// Data returns what a YAML or JSON file holds now. at is where it was named.
func (l *Loader) Data(path string, at *value.Pos) (value.Value, error) {
	v, err := l.files.Get(path, l.readFile)
	if unreadable := (*fs.PathError)(nil); errors.As(err, &unreadable) {
		return nil, missing(at, "Could not find or access '%s' on the controller: %v.", path, unreadable.Err)
	}
	return v, err
}

// FilesRead returns the paths for which Data has given something, sorted.
func (l *Loader) FilesRead() []string { return l.files.Paths() }

// readVariables is Data for a file of variables. An empty one gives nil.
func (l *Loader) readVariables(path string, at *value.Pos) (*value.Map, error) {
	data, err := l.Data(path, at)
	return asVariables(path, data, err)
}

func asVariables(path string, data value.Value, err error) (*value.Map, error) {
	m, ok := data.(*value.Map)
	if err == nil && !ok && !value.IsNull(data) {
		err = value.Problemf(startOf(data, path), "The file %s must contain a mapping of variables.", path)
	}
	return m, err
}

// VarsFile returns the variables that a file of vars_files holds now.
func (l *Loader) VarsFile(path string, at *value.Pos) (*value.Map, error) {
	data, err := l.Data(path, at)
	if list, ok := data.(*value.List); ok {
		merged := &value.Map{}
		for _, item := range list.Items {
			m, ok := item.(*value.Map)
			if !ok {
				return asVariables(path, data, err)
			}
			merged.Update(m)
		}
		return merged, err
	}
	return asVariables(path, data, err)
}

// startOf returns where the data of a file is. A number has no place of its own.
func startOf(data value.Value, path string) *value.Pos {
	if pos := value.PosOf(data); pos != nil {
		return pos
	}
	return &value.Pos{Source: &value.Source{Name: path}, Line: 1, Column: 1}
}

// under returns name as a path, starting at dir unless it is absolute.
func under(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}
