package moduletest

import (
	"crypto/sha1"
	"fmt"
	"io"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/value"
)

// Args reads a call's arguments from YAML.
func Args(t testing.TB, yaml string) *value.Map {
	t.Helper()
	v, err := value.Reader{}.YAML(&value.Source{Text: yaml})
	if err != nil {
		t.Fatal(err)
	}
	return v.(*value.Map)
}

// Upload returns an upload of some text.
func Upload(content string) *module.Upload {
	return &module.Upload{
		Size: int64(len(content)), SHA1: fmt.Sprintf("%x", sha1.Sum([]byte(content))),
		Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil },
	}
}

// TreeOf returns an upload of files that should each hold "x", for which sent is what arrives.
func TreeOf(sent string, files ...string) *module.Upload {
	tree := &module.Tree{Open: func([]int) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(sent)), nil }}
	for _, name := range files {
		tree.Entries = append(tree.Entries, module.TreeEntry{Name: name, Size: 1, SHA1: Upload("x").SHA1})
	}
	return &module.Upload{Tree: tree}
}
