package delivery

import (
	endian "encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/system"
	"shevek/core/value"
)

// maxInline is the largest upload that travels with its call. A larger one is sent
// only if the module asks, which costs a round trip but spares a converged task
// the bytes.
const maxInline = 16 << 10

func travelsInline(up *module.Upload) bool { return up.Tree == nil && up.Size <= maxInline }

// isHeavy reports whether a shell would take longer over an upload than the agent takes to arrive.
func isHeavy(up *module.Upload) bool {
	return up != nil && (up.Size > 16<<20 || up.Tree != nil && len(up.Tree.Entries) > 200)
}

// puller opens an upload that is still on the controller: its one file, or the
// given files of its tree.
type puller func(files []int) (io.ReadCloser, error)

func encodeUpload(up *module.Upload) *value.Map {
	m := value.NewMap(5).Set("size", value.NewInt(up.Size)).Set("sha1", value.Str(up.SHA1)).
		Set("name", value.Str(up.Name)).Set("label", value.Str(up.Label))
	if up.Tree == nil {
		return m
	}
	tree := &value.List{}
	for _, e := range up.Tree.Entries {
		tree.Items = append(tree.Items, value.NewMap(6).Set("name", value.Str(e.Name)).Set("kind", value.NewInt(int(e.Kind))).
			Set("perm", value.NewInt(e.Perm)).Set("size", value.NewInt(e.Size)).Set("sha1", value.Str(e.SHA1)).Set("link", value.Str(e.Link)))
	}
	return m.Set("tree", tree)
}

func decodeUpload(m *value.Map, inline string, pull puller) *module.Upload {
	text := func(m *value.Map, name string) string { return field[value.String](m, name).Text }
	up := &module.Upload{
		Size: intField(m, "size"), SHA1: text(m, "sha1"), Name: text(m, "name"), Label: text(m, "label"),
		Open: func() (io.ReadCloser, error) { return pull(nil) },
	}
	if tree := field[*value.List](m, "tree"); tree != nil {
		up.Tree = &module.Tree{Open: pull}
		for _, item := range tree.Items {
			e, _ := item.(*value.Map)
			up.Tree.Entries = append(up.Tree.Entries, module.TreeEntry{
				Name: text(e, "name"), Kind: system.Kind(intField(e, "kind")), Perm: system.Perm(intField(e, "perm")),
				Size: intField(e, "size"), SHA1: text(e, "sha1"), Link: text(e, "link"),
			})
		}
	}
	if travelsInline(up) {
		up.Open = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(inline)), nil }
	}
	return up
}

func encodePull(files []int) (payload []byte) {
	for _, index := range files {
		payload = endian.BigEndian.AppendUint32(payload, uint32(index))
	}
	return payload
}

// openPulled opens what the payload of a pull asks for. A node can ask for nothing
// but the call's own files.
func openPulled(up *module.Upload, payload []byte) (io.ReadCloser, error) {
	switch {
	case up == nil:
		return nil, errors.New("the call has no upload")
	case up.Tree == nil:
		return up.Open()
	}
	var files []int
	for word := range slices.Chunk(payload, 4) {
		if len(word) < 4 || endian.BigEndian.Uint32(word) >= uint32(len(up.Tree.Entries)) {
			return nil, errors.New("the upload has no such file")
		}
		files = append(files, int(endian.BigEndian.Uint32(word)))
	}
	return up.Tree.Open(files)
}
