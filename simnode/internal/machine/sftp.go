package machine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"sync/atomic"

	"github.com/pkg/sftp"

	"shevek/core/system"
	"shevek/simnode/internal/vfs"
)

const sftpServer = "/usr/lib/openssh/sftp-server"

func runSFTPServer(ctx context.Context, p Process) int {
	files := &sftpFiles{Process: p}
	handlers := sftp.Handlers{FileGet: files, FilePut: files, FileCmd: files, FileList: files}
	server := sftp.NewRequestServer(openFile{untilDone{ctx, p.Stdin}, p.Stdout}, handlers, sftp.WithStartDirectory(p.fs.Dir))
	if err := server.Serve(); err != nil && !errors.Is(err, io.EOF) {
		return p.failf(1, "%v", err)
	}
	return 0
}

// untilDone is a reader that ends with a context.
type untilDone struct {
	ctx context.Context
	io.Reader
}

func (u untilDone) Read(p []byte) (int, error) {
	if err := u.ctx.Err(); err != nil {
		return 0, err
	}
	return u.Reader.Read(p)
}

// sftpFiles serves SFTP's requests as the user of a process.
type sftpFiles struct {
	Process
	opened atomic.Int64
}

// sftpError keeps only what version 3 of the protocol can say, as OpenSSH's server does.
func sftpError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, system.ENOENT), errors.Is(err, system.ENOTDIR), errors.Is(err, system.ELOOP):
		return sftp.ErrSSHFxNoSuchFile
	case errors.Is(err, fs.ErrPermission):
		return sftp.ErrSSHFxPermissionDenied
	}
	return sftp.ErrSSHFxFailure
}

// handle is an open file, counted so that a client cannot open them without end.
type handle struct {
	io.ReaderAt
	writer  vfs.Writer
	appends bool
	files   *sftpFiles
}

func (s *sftpFiles) newHandle(h handle, err error) (*handle, error) {
	const maxHandles = 1024
	if err == nil && s.opened.Add(1) > maxHandles {
		s.opened.Add(-1)
		err = system.EBUSY
	}
	h.files = s
	return &h, sftpError(err)
}

func (h *handle) WriteAt(p []byte, offset int64) (n int, err error) {
	if h.appends {
		n, err = h.writer.Write(p)
	} else {
		n, err = h.writer.WriteAt(p, offset)
	}
	return n, sftpError(err)
}

func (h *handle) Close() error {
	h.files.opened.Add(-1)
	return nil
}

func (s *sftpFiles) Fileread(r *sftp.Request) (io.ReaderAt, error) {
	data, err := s.fs.ReadFile(r.Filepath)
	return s.newHandle(handle{ReaderAt: bytes.NewReader(data)}, err)
}

func (s *sftpFiles) Filewrite(r *sftp.Request) (io.WriterAt, error) {
	asked, flag, perm := r.Pflags(), 0, system.Perm(0o666)
	if _, err := s.fs.Stat(r.Filepath, true); err != nil && !asked.Creat {
		return nil, sftpError(err)
	}
	if asked.Excl {
		flag = os.O_EXCL
	} else if asked.Trunc {
		flag = os.O_TRUNC
	}
	// For an open, the library keeps the attributes without their flags. Clients send the mode alone.
	if len(r.Attrs) == 4 {
		perm = system.Perm(r.Attrs[2]&1)<<8 | system.Perm(r.Attrs[3])
	}
	w, err := s.fs.OpenWriter(r.Filepath, flag, perm&^s.umask)
	return s.newHandle(handle{writer: w, appends: asked.Append}, err)
}

func (s *sftpFiles) Filecmd(r *sftp.Request) error {
	info, _ := s.fs.Stat(r.Filepath, false)
	switch r.Method {
	case "Setstat":
		return sftpError(s.setAttributes(r))
	case "Rename":
		if _, err := s.fs.Stat(r.Target, false); err == nil {
			return sftp.ErrSSHFxFailure
		}
		return s.PosixRename(r)
	case "Mkdir":
		return sftpError(s.fs.Make(r.Filepath, system.KindDir, 0o777&^s.umask))
	case "Rmdir", "Remove":
		if info.Inode != 0 && (info.Kind == system.KindDir) != (r.Method == "Rmdir") {
			return sftp.ErrSSHFxFailure
		}
		return sftpError(s.fs.Remove(r.Filepath))
	case "Link":
		return sftpError(s.fs.Link(r.Filepath, r.Target))
	case "Symlink":
		return sftpError(s.fs.Symlink(r.Filepath, r.Target))
	}
	return sftp.ErrSSHFxOpUnsupported
}

func (s *sftpFiles) setAttributes(r *sftp.Request) (err error) {
	given, attrs := r.AttrFlags(), r.Attributes()
	if attrs == nil {
		return system.EINVAL
	}
	if given.Size {
		if _, err := s.fs.Stat(r.Filepath, true); err != nil {
			return err
		}
		err = s.truncate(r.Filepath, int64(attrs.Size))
	}
	if given.Permissions {
		err = cmp.Or(err, s.fs.Chmod(r.Filepath, system.Perm(attrs.Mode&0o7777)))
	}
	if given.Acmodtime {
		err = cmp.Or(err, s.fs.Chtimes(r.Filepath, system.Stamp{Time: attrs.AccessTime()}, system.Stamp{Time: attrs.ModTime()}))
	}
	if given.UidGid {
		err = cmp.Or(err, s.fs.Chown(s.real(r.Filepath), int(attrs.UID), int(attrs.GID)))
	}
	return err
}

// truncate needs no access for a size that the file has: scp ends by setting it, through
// a handle to a file whose mode may forbid writing.
func (s *sftpFiles) truncate(name string, size int64) error {
	if info, _ := s.fs.Stat(name, true); info.Size == size {
		return nil
	}
	w, err := s.fs.OpenWriter(name, 0, 0)
	if err != nil {
		return err
	}
	return w.Truncate(size)
}

func (s *sftpFiles) PosixRename(r *sftp.Request) error {
	return sftpError(s.fs.Rename(r.Filepath, r.Target))
}

func (s *sftpFiles) StatVFS(r *sftp.Request) (*sftp.StatVFS, error) {
	mount, err := s.fs.MountOf(r.Filepath)
	space := mount.Space()
	free, inodes := uint64(space.BlocksAvailable), uint64(space.InodesFree)
	return &sftp.StatVFS{
		Bsize: vfs.BlockSize, Frsize: vfs.BlockSize, Blocks: uint64(space.Blocks), Bfree: free, Bavail: free,
		Files: uint64(space.Inodes), Ffree: inodes, Favail: inodes, Namemax: 255,
	}, sftpError(err)
}

func (s *sftpFiles) Filelist(r *sftp.Request) (sftp.ListerAt, error) {
	if r.Method != "List" {
		return s.describe(r.Filepath, true)
	}
	names, err := s.fs.List(r.Filepath)
	var all listing
	for _, name := range names {
		if one, err := s.describe(r.Filepath+"/"+name, false); err == nil {
			all = append(all, one...)
		}
	}
	return all, sftpError(err)
}

func (s *sftpFiles) Lstat(r *sftp.Request) (sftp.ListerAt, error) {
	return s.describe(r.Filepath, false)
}

func (s *sftpFiles) describe(name string, follow bool) (listing, error) {
	info, err := s.fs.Stat(name, follow)
	return listing{ownedInfo{fileInfo{path.Base(name), info, s.Process}}}, sftpError(err)
}

func (s *sftpFiles) Readlink(name string) (string, error) {
	target, err := s.fs.Readlink(name)
	return target, sftpError(err)
}

func (s *sftpFiles) RealPath(name string) (string, error) {
	real, err := s.fs.Real(cmp.Or(name, "."))
	return real, sftpError(err)
}

func (s *sftpFiles) LookupUserName(uid string) string {
	return cmp.Or(s.machine.named(system.Info{UID: number(uid)}).Owner, uid)
}

func (s *sftpFiles) LookupGroupName(gid string) string {
	return cmp.Or(s.machine.named(system.Info{GID: number(gid)}).Group, gid)
}

// ownedInfo gives the library the ids of the node.
type ownedInfo struct{ fileInfo }

func (o ownedInfo) Sys() any    { return nil }
func (o ownedInfo) Uid() uint32 { return uint32(o.info.UID) } //nolint:staticcheck // the library's name
func (o ownedInfo) Gid() uint32 { return uint32(o.info.GID) } //nolint:staticcheck // likewise

type listing []fs.FileInfo

func (l listing) ListAt(into []fs.FileInfo, offset int64) (int, error) {
	n := copy(into, l[min(offset, int64(len(l))):])
	if n < len(into) {
		return n, io.EOF
	}
	return n, nil
}
