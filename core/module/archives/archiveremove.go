package archives

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/python/ospath"
	"shevek/core/system"
)

// This file is the archive module's remove option, under which an archive is the only copy
// of its members.

// planRemovals returns the removal of each member, and of each folder that is then empty.
// Of a source that is a link to a folder, only the link goes.
func (p *packing) planRemovals(members []module.WalkEntry) (removals []system.Change, err error) {
	var q system.Query
	for _, source := range p.sources {
		q.Paths = append(q.Paths, system.PathQuery{Path: strings.TrimRight(source.Path, "/")})
	}
	tops, err := p.Read(q)
	if err != nil {
		return nil, err
	}
	doomed := map[string]*system.File{}
	for _, e := range members {
		if p.Format != "zip" || !module.IsLink(e.File) || !module.IsDir(e.File) { // a zip has only an empty folder for such a link
			doomed[p.absolute(e.Path)] = e.File
		}
	}
	occupied := map[string]bool{}
	for _, e := range p.found {
		if at := p.absolute(e.Path); doomed[at] == nil {
			for dir := path.Dir(at); !occupied[dir]; dir = path.Dir(dir) {
				occupied[dir] = true
			}
		}
	}
	var links []string
	for i, source := range p.sources {
		if module.IsDir(source.File) {
			doomed[p.absolute(source.Path)] = &tops.Paths[i]
			if module.IsLink(&tops.Paths[i]) {
				links = append(links, p.absolute(source.Path))
			}
		}
	}
	for _, at := range slices.Backward(slices.Sorted(maps.Keys(doomed))) {
		switch {
		case occupied[at] || slices.ContainsFunc(links, func(link string) bool { return at != link && module.IsUnder(link, at) }):
		case doomed[at].Info.Kind == system.KindDir:
			removals = append(removals, system.Rmdir{Path: at})
		default:
			removals = append(removals, system.Remove{Path: at})
		}
	}
	return removals, nil
}

// removeSaved makes the removals, unless a member is no longer what the archive has.
func (p *packing) removeSaved(members []module.WalkEntry, removals []system.Change) error {
	var q system.Query
	for _, e := range members {
		q.Paths = append(q.Paths, system.PathQuery{Path: e.Path})
	}
	a, err := p.Read(q)
	if err != nil {
		return err
	}
	for i, e := range members {
		now := a.Paths[i].Info
		same := now.Kind == e.Info.Kind && (now.Kind == system.KindDir || now.Size == e.Info.Size && now.Mtime.Equal(e.Info.Mtime))
		if a.Paths[i].Err == nil && !same {
			return module.Failf("%s changed while it was being archived, so no source was removed.", e.Path).With("dest", p.Dest)
		}
	}
	if err := p.Write(removals...); err != nil {
		return module.Failf("Error deleting some source files: %s", module.TextErrorText(err)).With("dest", p.Dest)
	}
	return nil
}

// earlier is the archive that a new one replaces, whose members are kept unless the new
// one has a member of the same name.
type earlier struct {
	*packing
	file  *system.File
	names map[string]bool // of the new members
}

// earlierArchive returns nil if the old file has nothing to keep.
func (p *packing) earlierArchive(old *system.File, members []module.WalkEntry) *earlier {
	if !p.Remove || old.Followed() == nil || old.Followed().Size == 0 {
		return nil
	}
	e := &earlier{packing: p, file: old, names: map[string]bool{}}
	for _, member := range members {
		e.names[path.Clean(member.Name)] = true
	}
	return e
}

func (e *earlier) isReplaced(name string) bool { return e.names[path.Clean(name)] }

func (e *earlier) unreadable(err error) error {
	return fmt.Errorf("the file that is there cannot be carried over (%w), and may be the only copy of what it holds. Move it away", err)
}

func (e *earlier) carryZip(archive *zip.Writer) error {
	content := e.Open(e.Dest, e.file)
	reader, err := zip.NewReader(content, content.Size())
	if err != nil {
		return e.unreadable(err)
	}
	for _, f := range reader.File {
		if !e.isReplaced(f.Name) {
			if err := archive.Copy(f); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *earlier) carryTar(archive *tar.Writer) error {
	content, err := e.decompressed()
	if err != nil {
		return e.unreadable(err)
	}
	reader := tar.NewReader(content)
	for {
		header, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return e.unreadable(err)
		case e.isReplaced(header.Name):
			continue
		case header.Typeflag == tar.TypeLink && e.isReplaced(header.Linkname):
			return e.unreadable(fmt.Errorf("%s is a hard link to %s, which would be replaced", header.Name, header.Linkname))
		}
		if err := archive.WriteHeader(header); err != nil {
			return e.unreadable(err)
		}
		if _, err := io.Copy(archive, reader); err != nil {
			return err
		}
	}
}

func (e *earlier) decompressed() (io.Reader, error) {
	switch e.Format {
	case "tar":
		return e.Open(e.Dest, e.file), nil
	case "gz":
		return gzip.NewReader(e.Open(e.Dest, e.file))
	}
	plain := ospath.Join(e.ScratchDir, "earlier")
	if err := e.WriteScratch(system.Create{Path: plain + "." + e.Format, From: e.Dest, Private: true, Unsynced: true}); err != nil {
		return nil, err
	}
	if err := e.runCompressor("-d", "--", plain+"."+e.Format); err != nil {
		return nil, err
	}
	file, err := e.Inspect(module.WithStart(plain))
	if err != nil {
		return nil, err
	}
	return e.Open(plain, file), nil
}
