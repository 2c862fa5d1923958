package files

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// selected reports whether a member, or a folder above it, fits one of the patterns.
func selected(patterns []string, name string, anywhere bool) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = strings.TrimSuffix(pattern, "/") + "/*"
		return simutil.Wildcard(pattern, name+"/") || anywhere && simutil.Wildcard("*/"+pattern, name+"/")
	})
}

func runTar(ctx context.Context, p machine.Process, o progutil.Options) int {
	if o.Flag("version") {
		return p.Println("tar (GNU tar) 1.35")
	} else if o.Has('c') {
		return createTar(p, o)
	} else if !o.Has('x') && !o.Has('t') && !o.Has('d') || o.Has('t') && o.Has('v') {
		return p.NotModelled()
	}
	text, err := p.Input(o.Value('f'))
	var in io.Reader = strings.NewReader(text)
	switch {
	case err != nil:
	case strings.HasPrefix(text, "\x1f\x8b") || o.Has('z'):
		in, err = gzip.NewReader(in)
	case strings.HasPrefix(text, "BZh"):
		in = bzip2.NewReader(in)
	case strings.HasPrefix(text, "\xfd7zXZ") || strings.HasPrefix(text, "\x28\xb5\x2f\xfd"):
		return p.NotModelled()
	}
	status := 0
	unseen := slices.Clone(o.Operands)
	for archive := tar.NewReader(progutil.UntilDone(ctx, in)); err == nil; {
		var h *tar.Header
		if h, err = archive.Next(); errors.Is(err, io.EOF) {
			for _, name := range unseen {
				status = p.Failf(2, "%s: Not found in archive", name)
			}
			return status
		} else if err == nil && !selected(o.Long["exclude"], h.Name, true) && (len(o.Operands) == 0 || selected(o.Operands, h.Name, false)) {
			unseen = slices.DeleteFunc(unseen, func(name string) bool { return selected([]string{name}, h.Name, false) })
			status = max(status, tarMember(p, h, archive, o))
		}
	}
	return p.Failf(2, "%s: %v", o.Value('f'), err)
}

func tarMember(p machine.Process, h *tar.Header, content io.Reader, o progutil.Options) int {
	place := func(name string) string {
		parts := strings.Split(strings.TrimLeft(name, "/"), "/")
		return strings.Join(parts[min(max(simutil.Number(o.Setting("strip-components")), 0), len(parts)):], "/")
	}
	name := place(h.Name)
	into := cmp.Or(o.Value('C'), ".")
	if name == "" || h.Typeflag == tar.TypeXGlobalHeader {
		return 0
	} else if o.Has('t') || o.Has('v') {
		p.Println(name)
	}
	file := path.Join(into, path.Clean("/"+name))
	data, err := machine.ReadAll(content)
	if user := p.Machine.User(h.Uname); user != nil {
		h.Uid = user.UID
	}
	if group := p.Machine.Group(h.Gname); group != nil {
		h.Gid = group.GID
	}
	info, missing := p.FS.Stat(file, false)
	switch {
	case o.Has('t'):
		return 0
	case o.Has('d') && missing != nil:
		return p.Failf(1, "%s: Warning: Cannot stat: %v", name, missing)
	case o.Has('d'):
		return compareMember(p, h, data, name, file, info)
	case o.Flag("keep-newer-files") && missing == nil && !info.Mtime.Before(h.ModTime):
		return 0
	case h.Typeflag == tar.TypeLink:
		h.Linkname = path.Join(into, place(h.Linkname))
	}
	if o.Flag("no-same-owner") || p.FS.UID != 0 {
		h.Uid = -1
		h.Gid = -1
		h.Mode = h.Mode &^ int64(simutil.Pick(p.FS.UID == 0 || o.Has('p'), 0, p.Umask))
	}
	return 2 * p.Each([]string{name}, func(string) error {
		if _, missing := p.FS.Stat(into, true); cmp.Or(err, missing) != nil {
			return cmp.Or(err, missing)
		}
		return extractMember(p, h, data, file)
	})
}

func compareMember(p machine.Process, h *tar.Header, data []byte, name, file string, info system.Info) int {
	there, _ := p.FS.ReadFile(file)
	target, _ := p.FS.Readlink(file)
	regular := h.Typeflag == tar.TypeReg
	status := 0
	for what, differs := range map[string]bool{
		"Mode differs": target == "" && int64(info.Perm) != h.Mode&0o7777, "Uid differs": regular && info.UID != h.Uid, "Gid differs": regular && info.GID != h.Gid,
		"Mod time differs": regular && info.Mtime.Unix() != h.ModTime.Unix(), "Contents differ": regular && !bytes.Equal(there, data),
		"Symlink differs": h.Typeflag == tar.TypeSymlink && target != h.Linkname,
	} {
		if differs {
			status = 1 | p.Println(name+": "+what)
		}
	}
	return status
}

func extractMember(p machine.Process, h *tar.Header, data []byte, file string) error {
	err := p.FS.MakeAll(simutil.Pick(h.Typeflag == tar.TypeDir, file, path.Dir(file)), 0o777&^p.Umask)
	switch {
	case err != nil || h.Typeflag == tar.TypeDir:
	case h.Typeflag == tar.TypeSymlink:
		return p.Relink(h.Linkname, file)
	case h.Typeflag == tar.TypeLink:
		return cmp.Or(p.Relink("", file), p.FS.Link(h.Linkname, file))
	default:
		err = cmp.Or(p.Relink("", file), p.FS.WriteFile(file, data, 0o600))
	}
	return cmp.Or(err, p.FS.Chown(file, h.Uid, h.Gid), p.FS.Chmod(file, system.Perm(h.Mode&0o7777)), p.FS.Chtimes(file, system.Stamp{}, system.Stamp{Time: h.ModTime}))
}

func createTar(p machine.Process, o progutil.Options) int {
	if o.Has('j') || o.Flag("owner") || o.Flag("group") {
		return p.NotModelled()
	}
	if len(o.Operands) == 0 {
		return p.Failf(2, "Cowardly refusing to create an empty archive")
	}
	var out machine.Capture
	w := tar.NewWriter(&out)
	source := p
	source.FS.Dir = p.Real(cmp.Or(o.Value('C'), "."))
	status := p.Each(o.Operands, func(top string) error {
		return source.Walk(top, true, func(name string, info system.Info) (err error) {
			if selected(o.Long["exclude"], name, true) {
				return fs.SkipDir
			}
			info = p.Machine.WithNames(info)
			h := &tar.Header{Name: strings.TrimLeft(name, "/"), Mode: int64(info.Perm), Uid: info.UID, Gid: info.GID, Uname: info.Owner, Gname: info.Group, ModTime: info.Mtime.Truncate(time.Second)}
			var data []byte
			switch info.Kind {
			case system.KindDir:
				h.Name = strings.TrimSuffix(h.Name, "/") + "/"
			case system.KindLink:
				h.Typeflag = tar.TypeSymlink
				h.Linkname, err = source.FS.Readlink(name)
			default:
				data, err = source.FS.ReadFile(name)
			}
			h.Size = int64(len(data))
			if err = cmp.Or(err, w.WriteHeader(h)); err == nil {
				_, err = w.Write(data)
			}
			return err
		})
	}) | p.Check(w.Close())
	if out.Flood() != nil {
		return 2 * p.Check(system.EFBIG)
	}
	data := out.Bytes()
	if o.Has('z') {
		data = compress(data)
	}
	if cmp.Or(o.Value('f'), "-") == "-" {
		return 2 * (status | p.Print(string(data)))
	}
	return 2 * (status | p.Check(p.FS.WriteFile(o.Value('f'), data, 0o666&^p.Umask)))
}

// withOptionalDash lets tar's first argument be options with no dash.
func withOptionalDash(tar machine.Program) machine.Program {
	return func(ctx context.Context, p machine.Process) int {
		if len(p.Args) > 1 && !strings.HasPrefix(p.Args[1], "-") {
			p.Args = slices.Concat(p.Args[:1], []string{"-" + p.Args[1]}, p.Args[2:])
		}
		return tar(ctx, p)
	}
}
