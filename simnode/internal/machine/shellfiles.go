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

type openFile struct {
	io.Reader
	io.Writer
}

func (openFile) Close() error { return nil }

func (p Process) open(ctx context.Context, name string, flag int, perm os.FileMode) (io.ReadWriteCloser, error) {
	view, file := p.in(ctx).fs, openFile{strings.NewReader(""), io.Discard}
	var err error
	switch shell, writing := interp.HandlerCtx(ctx), flag&(os.O_WRONLY|os.O_RDWR) != 0; {
	case name == "/dev/stdout":
		file.Writer = shell.Stdout
	case name == "/dev/stderr":
		file.Writer = shell.Stderr
	case name == "/dev/stdin" && shell.Stdin != nil:
		file.Reader = shell.Stdin
	case name == "/dev/tty" && p.tty != nil:
		file.Reader, file.Writer = p.tty.keyboard, p.tty
	case name == "/dev/tty":
		err = errors.New("No such device or address")
	case writing:
		file.Writer, err = view.OpenWriter(name, flag, system.Perm(perm))
	default:
		name = strings.TrimPrefix(name, nowhere+"/source")
		var data []byte
		data, err = view.ReadFile(name)
		file.Reader = bytes.NewReader(data)
	}
	if err != nil {
		return nil, &fs.PathError{Op: "cannot open", Path: name, Err: err}
	}
	return file, nil
}

func (p Process) stat(_ context.Context, name string, follow bool) (fs.FileInfo, error) {
	info, err := p.fs.Stat(name, follow) // the interpreter gives absolute paths
	if err != nil {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: err}
	}
	return fileInfo{path.Base(name), info, p}, nil
}

func (p Process) readDir(ctx context.Context, dir string) ([]fs.DirEntry, error) {
	names, err := p.fs.List(dir)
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

type fileInfo struct {
	name string
	info system.Info
	p    Process
}

func (f fileInfo) Name() string       { return f.name }
func (f fileInfo) Size() int64        { return f.info.Size }
func (f fileInfo) ModTime() time.Time { return f.info.Mtime }
func (f fileInfo) IsDir() bool        { return f.info.Kind == system.KindDir }

func (f fileInfo) Mode() fs.FileMode {
	kinds := [...]fs.FileMode{system.KindDir: fs.ModeDir, system.KindLink: fs.ModeSymlink, system.KindChar: fs.ModeDevice | fs.ModeCharDevice}
	return kinds[f.info.Kind] | fs.FileMode(f.info.Perm&0o777)
}

// Sys serves test's -O and -G, which compare the owner with the real user: the ids
// equal the real ones just when they are the simulated process's.
func (f fileInfo) Sys() any {
	return &syscall.Stat_t{Uid: uint32(os.Getuid() + f.info.UID - f.p.fs.UID), Gid: uint32(os.Getgid() + f.info.GID - f.p.fs.GID)}
}
