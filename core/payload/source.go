package payload

import (
	"context"
	"errors"
	"fmt"
	"io"

	"shevek/core/module"
	"shevek/core/system"
	"shevek/core/value"
)

// Source is an upload that has been put on the node, as one file. Of a tree, that
// holds the content of each entry in turn.
type Source struct {
	Path   string         // "" if the node had no need of the content
	Upload *module.Upload // describes it, and cannot be opened
}

// EncodeUpload describes an upload, without its content.
func EncodeUpload(up *module.Upload) *value.Map {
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

// DecodeUpload is the reverse. The caller sets the functions that open the upload.
func DecodeUpload(m *value.Map) *module.Upload {
	text := func(m *value.Map, name string) string { return value.Field[value.String](m, name).Text }
	up := &module.Upload{Size: intField(m, "size"), SHA1: text(m, "sha1"), Name: text(m, "name"), Label: text(m, "label")}
	if !m.Has("tree") {
		return up
	}
	up.Tree = &module.Tree{}
	for _, e := range objects(m, "tree") {
		up.Tree.Entries = append(up.Tree.Entries, module.TreeEntry{
			Name: text(e, "name"), Kind: system.Kind(intField(e, "kind")), Perm: system.Perm(intField(e, "perm")),
			Size: intField(e, "size"), SHA1: text(e, "sha1"), Link: text(e, "link"),
		})
	}
	return up
}

// SourceContent opens what the file of a Source must hold.
func SourceContent(up *module.Upload) (io.ReadCloser, error) {
	if up.Tree == nil {
		return up.Open()
	}
	var files []int
	for i, e := range up.Tree.Entries {
		if e.Kind == system.KindFile {
			files = append(files, i)
		}
	}
	return up.Tree.Open(files)
}

// On returns the upload, to be read from its file on a node.
func (s *Source) On(ctx context.Context, sys system.System) *module.Upload {
	return s.upload(func(offset, size int64) io.Reader {
		return &nodeSection{ctx: ctx, sys: sys, path: s.Path, offset: offset, left: size}
	})
}

// upload takes its content from sections of the source's file.
func (s *Source) upload(section func(offset, size int64) io.Reader) *module.Upload {
	up := *s.Upload
	up.Open = func() (io.ReadCloser, error) { return io.NopCloser(section(0, up.Size)), nil }
	if up.Tree == nil {
		return &up
	}
	entries := up.Tree.Entries
	offsets := make([]int64, len(entries)+1)
	for i, e := range entries {
		offsets[i+1] = offsets[i] + e.Size
	}
	up.Tree = &module.Tree{Entries: entries, Open: func(wanted []int) (io.ReadCloser, error) {
		var parts []io.Reader
		for _, i := range wanted {
			parts = append(parts, section(offsets[i], entries[i].Size))
		}
		return io.NopCloser(io.MultiReader(parts...)), nil
	}}
	return &up
}

// nodeSection reads part of a file on a node, a piece at a time.
type nodeSection struct {
	ctx          context.Context
	sys          system.System
	path         string
	offset, left int64
	piece        []byte
}

func (s *nodeSection) Read(p []byte) (int, error) {
	if len(s.piece) == 0 {
		if err := s.fill(); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.piece)
	s.piece = s.piece[n:]
	return n, nil
}

func (s *nodeSection) fill() error {
	switch {
	case s.left <= 0:
		return io.EOF
	case s.path == "":
		return errors.New("the destination changed after its checksum was taken, so its content was not sent")
	}
	answer, err := s.sys.Read(s.ctx, system.Query{Paths: []system.PathQuery{{Path: s.path, Content: true, Offset: s.offset, Length: min(s.left, 1<<20)}}})
	if err != nil {
		return err
	}
	s.piece = answer.Paths[0].Data
	if len(s.piece) == 0 {
		return fmt.Errorf("the payload's source %s is missing, unreadable or cut short", s.path)
	}
	s.offset += int64(len(s.piece))
	s.left -= int64(len(s.piece))
	return nil
}
