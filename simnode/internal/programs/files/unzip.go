package files

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runUnzip(ctx context.Context, p machine.Process, o progutil.Options) int {
	file, wanted := o.Verb()
	var unwanted []string
	if at := slices.Index(p.Args, "-x"); at >= 0 {
		unwanted = slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return !slices.Contains(p.Args[at:], name) })
		wanted = wanted[:len(wanted)-len(unwanted)]
	}
	data, err := p.FS.ReadFile(file)
	archive, damaged := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err = cmp.Or(err, damaged); err != nil {
		return p.Failf(9, "cannot find or open %s: %v", file, err)
	}
	for _, name := range wanted {
		if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return selected([]string{name}, f.Name, false) }) {
			return p.Complain(11, "caution: filename not matched:  %s", name)
		}
	}
	for _, f := range archive.File {
		if selected(unwanted, f.Name, false) || len(wanted) > 0 && !selected(wanted, f.Name, false) {
			continue
		}
		target := path.Join(cmp.Or(o.Value('d'), "."), path.Clean("/"+f.Name))
		if _, err := p.FS.Stat(target, false); err == nil && !o.Has('o') && !p.IsDir(target) { // it would ask
			return p.NotModelled()
		}
		content, err := f.Open()
		if err == nil {
			data, err = machine.ReadAll(progutil.UntilDone(ctx, content))
		}
		h := &tar.Header{Mode: int64(f.Mode().Perm()), Uid: -1, Gid: -1, ModTime: f.Modified, Linkname: string(data)}
		h.Typeflag = map[fs.FileMode]byte{fs.ModeDir: tar.TypeDir, fs.ModeSymlink: tar.TypeSymlink}[f.Mode().Type()]
		if err == nil {
			err = extractMember(p, h, data, target)
		}
		if err != nil {
			return p.Failf(50, "%s: %v", f.Name, err)
		}
	}
	return 0
}
