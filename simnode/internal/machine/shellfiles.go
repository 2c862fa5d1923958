package machine

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/interp"

	"shevek/core/system"
)

// OpenFile joins two streams, and needs no closing.
type OpenFile struct {
	io.Reader
	io.Writer
}

func (OpenFile) Close() error { return nil }

func (p Process) open(ctx context.Context, name string, flag int, perm os.FileMode) (io.ReadWriteCloser, error) {
	if numbers, ok := strings.CutPrefix(name, copyPath); ok {
		return p.copyOutput(interp.HandlerCtx(ctx), numbers)
	}
	if number, ok := strings.CutPrefix(name, usePath); ok {
		return p.descriptors.open(number)
	}
	view := p.in(ctx).FS
	file := OpenFile{strings.NewReader(""), io.Discard}
	var err error
	writing := flag&(os.O_WRONLY|os.O_RDWR) != 0
	switch shell := interp.HandlerCtx(ctx); {
	case name == "/dev/stdout":
		file.Writer = shell.Stdout
	case name == "/dev/stderr":
		file.Writer = shell.Stderr
	case name == "/dev/stdin" && shell.Stdin != nil:
		file.Reader = shell.Stdin
	case name == "/dev/tty" && p.TTY != nil:
		file.Reader = p.TTY.Keyboard
		file.Writer = p.TTY
	case name == "/dev/tty":
		err = errors.New("No such device or address")
	case writing:
		if isKernelFile(name) && !isDelivery(ctx) {
			p.Doubt("a write to " + name + " is not modelled")
		}
		file.Writer, err = view.OpenWriter(name, flag, system.Perm(perm))
		p.in(ctx).doubtShellPath(ctx, name, false)
	default:
		name = strings.TrimPrefix(name, nowhere+"/source")
		p.in(ctx).doubtShellPath(ctx, name, true)
		var data []byte
		data, err = view.ReadFile(name)
		file.Reader = bytes.NewReader(data)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "cannot open", Path: name, Err: err}
	}
	return file, nil
}

func (p Process) stat(ctx context.Context, name string, follow bool) (fs.FileInfo, error) {
	info, err := p.FS.Stat(name, follow) // the interpreter gives absolute paths
	if err != nil {
		p.doubtShellPath(ctx, name, false)
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return p.FileInfo(name, info), nil
}

func (p Process) readDir(ctx context.Context, dir string) ([]fs.DirEntry, error) {
	names, err := p.FS.List(dir)
	if errors.Is(err, system.ENOTDIR) {
		err = syscall.ENOTDIR // which the interpreter looks for
	}
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: dir, Err: err}
	}
	var entries []fs.DirEntry
	for _, name := range names {
		if info, err := p.stat(ctx, dir+"/"+name, false); err == nil {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		}
	}
	return entries, nil
}

// FileInfo is an fs.FileInfo of a file on the machine.
type FileInfo struct {
	name string
	Info system.Info
	p    Process
}

// FileInfo wraps what Stat has said of a path.
func (p Process) FileInfo(name string, info system.Info) FileInfo {
	return FileInfo{name: path.Base(name), Info: info, p: p}
}

func (f FileInfo) Name() string { return f.name }

func (f FileInfo) Size() int64 { return f.Info.Size }

func (f FileInfo) ModTime() time.Time {
	f.p.SpoilLogin()
	return f.Info.Mtime
}

func (f FileInfo) IsDir() bool { return f.Info.Kind == system.KindDir }

func (f FileInfo) Mode() fs.FileMode {
	kinds := [...]fs.FileMode{system.KindDir: fs.ModeDir, system.KindLink: fs.ModeSymlink, system.KindChar: fs.ModeDevice | fs.ModeCharDevice}
	return kinds[f.Info.Kind] | fs.FileMode(f.Info.Perm&0o777)
}

// Sys serves test's -O and -G, which compare the owner with the real user: the ids
// equal the real ones just when they are the simulated process's.
func (f FileInfo) Sys() any {
	return &syscall.Stat_t{Uid: uint32(os.Getuid() + f.Info.UID - f.p.FS.UID), Gid: uint32(os.Getgid() + f.Info.GID - f.p.FS.GID)}
}
