package machine

import (
	"archive/tar"
	"archive/zip"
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
)

func archivePrograms() toolbox {
	tar := gnu("cxtdzjvpf:C: create=c extract=x list=t diff=d gzip=z file=f directory=C version strip-components: exclude: owner: group: "+
		"show-transformed-names keep-newer-files no-same-owner", runTar)
	gzip := tool{run: gnu("dckf9", runGzip)}
	return toolbox{
		"gzip": gzip, "gunzip": gzip, "zcat": gzip, "unzip": {run: gnu("oqd:x", runUnzip)},
		"tar": {run: func(ctx context.Context, p Process) int {
			if len(p.args) > 1 && !strings.HasPrefix(p.args[1], "-") {
				p.args = slices.Concat(p.args[:1], []string{"-" + p.args[1]}, p.args[2:])
			}
			return tar(ctx, p)
		}},
	}
}

func compress(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data) // to memory
	_ = w.Close()
	return packed.Bytes()
}

func runGzip(ctx context.Context, p Process, o options) int {
	called := path.Base(p.args[0])
	expand := o.has('d') || called != "gzip"
	if expand && (o.has('c') || called == "zcat" || len(o.operands) == 0) {
		return p.copyEach(o.operands, func(r io.Reader) (io.Reader, error) { return gzip.NewReader(untilDone{ctx, r}) })
	}
	return p.eachInput(o.operands, func(name string, content io.Reader) (err error) {
		if expand {
			if content, err = gzip.NewReader(content); err != nil {
				return err
			}
		}
		data, err := readAll(content)
		if !expand {
			data = compress(data)
		}
		if err != nil || o.has('c') || name == "-" {
			p.print(string(data))
			return err
		}
		info, _ := p.fs.Stat(name, true)
		target := pick(expand, strings.TrimSuffix(name, ".gz"), name+".gz")
		if _, err := p.fs.Stat(target, false); err == nil && (!o.has('f') || target == name) {
			return system.EEXIST
		} else if err := p.fs.WriteFile(target, data, info.Perm); err != nil || o.has('k') {
			return err
		}
		return p.fs.Remove(name)
	})
}

// selected reports whether a member, or a folder above it, fits one of the patterns.
func selected(patterns []string, name string, anywhere bool) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		pattern = strings.TrimSuffix(pattern, "/") + "/*"
		return wildcard(pattern, name+"/") || anywhere && wildcard("*/"+pattern, name+"/")
	})
}

func runTar(ctx context.Context, p Process, o options) int {
	if o.flag("version") {
		return p.println("tar (GNU tar) 1.35")
	} else if o.has('c') {
		return p.createTar(o)
	}
	text, err := p.input(o.value('f'))
	var in io.Reader = strings.NewReader(text)
	switch {
	case err != nil:
	case strings.HasPrefix(text, "\x1f\x8b") || o.has('z'):
		in, err = gzip.NewReader(in)
	case strings.HasPrefix(text, "BZh"):
		in = bzip2.NewReader(in)
	case strings.HasPrefix(text, "\xfd7zXZ") || strings.HasPrefix(text, "\x28\xb5\x2f\xfd"):
		return p.notModelled()
	}
	status := 0
	for archive := tar.NewReader(untilDone{ctx, in}); err == nil; {
		var h *tar.Header
		if h, err = archive.Next(); errors.Is(err, io.EOF) {
			return status
		} else if err == nil && !selected(o.long["exclude"], h.Name, true) && (len(o.operands) == 0 || selected(o.operands, h.Name, false)) {
			status = max(status, p.tarMember(h, archive, o))
		}
	}
	return p.failf(2, "%s: %v", o.value('f'), err)
}

func (p Process) tarMember(h *tar.Header, content io.Reader, o options) int {
	place := func(name string) string {
		parts := strings.Split(strings.TrimLeft(name, "/"), "/")
		return strings.Join(parts[min(max(number(o.setting("strip-components")), 0), len(parts)):], "/")
	}
	name, into := place(h.Name), cmp.Or(o.value('C'), ".")
	if name == "" || h.Typeflag == tar.TypeXGlobalHeader {
		return 0
	} else if o.has('t') || o.has('v') {
		p.println(name)
	}
	file := path.Join(into, path.Clean("/"+name))
	data, err := readAll(content)
	if user := p.machine.user(h.Uname); user != nil {
		h.Uid = user.UID
	}
	if group := p.machine.group(h.Gname); group != nil {
		h.Gid = group.GID
	}
	info, missing := p.fs.Stat(file, false)
	switch {
	case o.has('t'):
		return 0
	case o.has('d') && missing != nil:
		return p.failf(1, "%s: Warning: Cannot stat: %v", name, missing)
	case o.has('d'):
		return p.compareMember(h, data, name, file, info)
	case o.flag("keep-newer-files") && missing == nil && !info.Mtime.Before(h.ModTime):
		return 0
	case h.Typeflag == tar.TypeLink:
		h.Linkname = path.Join(into, place(h.Linkname))
	}
	if o.flag("no-same-owner") || p.fs.UID != 0 {
		h.Uid, h.Gid, h.Mode = -1, -1, h.Mode&^int64(pick(p.fs.UID == 0 || o.has('p'), 0, p.umask))
	}
	return 2 * p.each([]string{name}, func(string) error {
		if _, missing := p.fs.Stat(into, true); cmp.Or(err, missing) != nil {
			return cmp.Or(err, missing)
		}
		return p.extract(h, data, file)
	})
}

func (p Process) compareMember(h *tar.Header, data []byte, name, file string, info system.Info) int {
	there, _ := p.fs.ReadFile(file)
	target, _ := p.fs.Readlink(file)
	regular, status := h.Typeflag == tar.TypeReg, 0
	for what, differs := range map[string]bool{
		"Mode differs": target == "" && int64(info.Perm) != h.Mode&0o7777, "Uid differs": regular && info.UID != h.Uid, "Gid differs": regular && info.GID != h.Gid,
		"Mod time differs": regular && info.Mtime.Unix() != h.ModTime.Unix(), "Contents differ": regular && !bytes.Equal(there, data),
		"Symlink differs": h.Typeflag == tar.TypeSymlink && target != h.Linkname,
	} {
		if differs {
			status = 1 | p.println(name+": "+what)
		}
	}
	return status
}

func (p Process) extract(h *tar.Header, data []byte, file string) error {
	err := p.fs.MakeAll(pick(h.Typeflag == tar.TypeDir, file, path.Dir(file)), 0o777&^p.umask)
	switch {
	case err != nil || h.Typeflag == tar.TypeDir:
	case h.Typeflag == tar.TypeSymlink:
		return p.relink(h.Linkname, file)
	case h.Typeflag == tar.TypeLink:
		return cmp.Or(p.relink("", file), p.fs.Link(h.Linkname, file))
	default:
		err = cmp.Or(p.relink("", file), p.fs.WriteFile(file, data, 0o600))
	}
	return cmp.Or(err, p.fs.Chown(file, h.Uid, h.Gid), p.fs.Chmod(file, system.Perm(h.Mode&0o7777)), p.fs.Chtimes(file, system.Stamp{}, system.Stamp{Time: h.ModTime}))
}

func (p Process) createTar(o options) int {
	if o.has('j') || o.flag("owner") || o.flag("group") {
		return p.notModelled()
	}
	var out capture
	w, source := tar.NewWriter(&out), p
	source.fs.Dir = p.real(cmp.Or(o.value('C'), "."))
	status := p.each(o.operands, func(top string) error {
		return source.walk(top, true, func(name string, info system.Info) (err error) {
			if selected(o.long["exclude"], name, true) {
				return fs.SkipDir
			}
			info = p.machine.named(info)
			h := &tar.Header{Name: strings.TrimLeft(name, "/"), Mode: int64(info.Perm), Uid: info.UID, Gid: info.GID, Uname: info.Owner, Gname: info.Group, ModTime: info.Mtime.Truncate(time.Second)}
			var data []byte
			switch info.Kind {
			case system.KindDir:
				h.Name = strings.TrimSuffix(h.Name, "/") + "/"
			case system.KindLink:
				h.Typeflag = tar.TypeSymlink
				h.Linkname, err = source.fs.Readlink(name)
			default:
				data, err = source.fs.ReadFile(name)
			}
			h.Size = int64(len(data))
			if err = cmp.Or(err, w.WriteHeader(h)); err == nil {
				_, err = w.Write(data)
			}
			return err
		})
	}) | p.check(w.Close())
	if out.flood() != nil {
		return 2 * p.check(system.EFBIG)
	}
	data := out.bytes()
	if o.has('z') {
		data = compress(data)
	}
	if cmp.Or(o.value('f'), "-") == "-" {
		return 2 * (status | p.print(string(data)))
	}
	return 2 * (status | p.check(p.fs.WriteFile(o.value('f'), data, 0o666&^p.umask)))
}

func runUnzip(ctx context.Context, p Process, o options) int {
	file, wanted := o.verb()
	var unwanted []string
	if at := slices.Index(p.args, "-x"); at >= 0 {
		unwanted = slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return !slices.Contains(p.args[at:], name) })
		wanted = wanted[:len(wanted)-len(unwanted)]
	}
	data, err := p.fs.ReadFile(file)
	archive, damaged := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err = cmp.Or(err, damaged); err != nil {
		return p.failf(9, "cannot find or open %s: %v", file, err)
	}
	for _, f := range archive.File {
		if selected(unwanted, f.Name, false) || len(wanted) > 0 && !selected(wanted, f.Name, false) {
			continue
		}
		content, err := f.Open()
		if err == nil {
			data, err = readAll(untilDone{ctx, content})
		}
		h := &tar.Header{Mode: int64(f.Mode().Perm()), Uid: -1, Gid: -1, ModTime: f.Modified, Linkname: string(data)}
		h.Typeflag = map[fs.FileMode]byte{fs.ModeDir: tar.TypeDir, fs.ModeSymlink: tar.TypeSymlink}[f.Mode().Type()]
		if err == nil {
			err = p.extract(h, data, path.Join(cmp.Or(o.value('d'), "."), path.Clean("/"+f.Name)))
		}
		if err != nil {
			return p.failf(50, "%s: %v", f.Name, err)
		}
	}
	return 0
}
