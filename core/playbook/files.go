package playbook

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"shevek/core/value"
)

// readFile returns the data in a YAML or JSON file as it was when first read.
// at is where it was named.
func (l *Loader) readFile(path string, at *value.Pos) (value.Value, error) {
	read, _ := l.files.LoadOrStore(path, sync.OnceValues(func() (value.Value, error) { return l.Reader.File(path) }))
	v, err := read.(func() (value.Value, error))()
	if unreadable := (*fs.PathError)(nil); errors.As(err, &unreadable) {
		l.files.Delete(path) // a later task may write it
		return nil, missing(at, "Could not find or access '%s' on the controller: %v.", path, unreadable.Err)
	}
	return v, err
}

// readVariables is readFile for a file of variables. An empty one gives nil.
func (l *Loader) readVariables(path string, at *value.Pos) (*value.Map, error) {
	data, err := l.readFile(path, at)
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
	data, err := l.Current(path, at)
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

// Current returns the data that a file holds now. It is parsed again only if its bytes
// have changed: a timestamp is too coarse to tell.
func (l *Loader) Current(path string, at *value.Pos) (value.Value, error) {
	now, _ := os.ReadFile(path) // readFile reports a failure
	l.rereading.Lock()
	defer l.rereading.Unlock()
	if before, seen := l.contents.Swap(path, now); !seen || !bytes.Equal(before.([]byte), now) {
		l.files.Delete(path)
	}
	return l.readFile(path, at)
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
