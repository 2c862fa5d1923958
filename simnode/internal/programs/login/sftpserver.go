package login

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/pkg/sftp"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
	"shevek/simnode/internal/vfs"
)

func runSFTPServer(ctx context.Context, p machine.Process) int {
	files := &sftpFiles{Process: p}
	handlers := sftp.Handlers{FileGet: files, FilePut: files, FileCmd: files, FileList: files}
	server := sftp.NewRequestServer(machine.OpenFile{Reader: progutil.UntilDone(ctx, p.Stdin), Writer: p.Stdout}, handlers, sftp.WithStartDirectory(p.FS.Dir))
	if err := server.Serve(); err != nil && !errors.Is(err, io.EOF) {
		return p.Failf(1, "%v", err)
	}
	return 0
}

// sftpFiles serves SFTP's requests as the user of a process.
type sftpFiles struct {
	machine.Process
	opened atomic.Int64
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

func (s *sftpFiles) Fileread(r *sftp.Request) (io.ReaderAt, error) {
	data, err := s.FS.ReadFile(r.Filepath)
	return s.newHandle(handle{ReaderAt: bytes.NewReader(data)}, err)
}

func (s *sftpFiles) Filewrite(r *sftp.Request) (io.WriterAt, error) {
	asked := r.Pflags()
	flag := 0
	perm := system.Perm(0o666)
	if _, err := s.FS.Stat(r.Filepath, true); err != nil && !asked.Creat {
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
	w, err := s.FS.OpenWriter(r.Filepath, flag, perm&^s.Umask)
	return s.newHandle(handle{writer: w, appends: asked.Append}, err)
}

func (s *sftpFiles) Filecmd(r *sftp.Request) error {
	info, _ := s.FS.Stat(r.Filepath, false)
	switch r.Method {
	case "Setstat":
		return sftpError(s.setAttributes(r))
	case "Rename":
		if _, err := s.FS.Stat(r.Target, false); err == nil {
			return sftp.ErrSSHFxFailure
		}
		return s.PosixRename(r)
	case "Mkdir":
		return sftpError(s.FS.Make(r.Filepath, system.KindDir, 0o777&^s.Umask))
	case "Rmdir", "Remove":
		if info.Inode != 0 && (info.Kind == system.KindDir) != (r.Method == "Rmdir") {
			return sftp.ErrSSHFxFailure
		}
		return sftpError(s.FS.Remove(r.Filepath))
	case "Link":
		return sftpError(s.FS.Link(r.Filepath, r.Target))
	case "Symlink":
		return sftpError(s.FS.Symlink(r.Filepath, r.Target))
	}
	return sftp.ErrSSHFxOpUnsupported
}

func (s *sftpFiles) setAttributes(r *sftp.Request) (err error) {
	given := r.AttrFlags()
	attrs := r.Attributes()
	if attrs == nil {
		return system.EINVAL
	}
	if given.Size {
		if _, err := s.FS.Stat(r.Filepath, true); err != nil {
			return err
		}
		err = s.truncate(r.Filepath, int64(attrs.Size))
	}
	if given.Permissions {
		err = cmp.Or(err, s.FS.Chmod(r.Filepath, system.Perm(attrs.Mode&0o7777)))
	}
	if given.Acmodtime {
		err = cmp.Or(err, s.FS.Chtimes(r.Filepath, system.Stamp{Time: attrs.AccessTime()}, system.Stamp{Time: attrs.ModTime()}))
	}
	if given.UidGid {
		err = cmp.Or(err, s.FS.Chown(s.Real(r.Filepath), int(attrs.UID), int(attrs.GID)))
	}
	return err
}

// truncate needs no access for a size that the file has: scp ends by setting it, through
// a handle to a file whose mode may forbid writing.
func (s *sftpFiles) truncate(name string, size int64) error {
	if info, _ := s.FS.Stat(name, true); info.Size == size {
		return nil
	}
	w, err := s.FS.OpenWriter(name, 0, 0)
	if err != nil {
		return err
	}
	return w.Truncate(size)
}

func (s *sftpFiles) PosixRename(r *sftp.Request) error {
	return sftpError(s.FS.Rename(r.Filepath, r.Target))
}

func (s *sftpFiles) StatVFS(r *sftp.Request) (*sftp.StatVFS, error) {
	mount, err := s.FS.MountOf(r.Filepath)
	space := mount.Space()
	free := uint64(space.BlocksAvailable)
	inodes := uint64(space.InodesFree)
	return &sftp.StatVFS{
		Bsize: vfs.BlockSize, Frsize: vfs.BlockSize, Blocks: uint64(space.Blocks), Bfree: free, Bavail: free,
		Files: uint64(space.Inodes), Ffree: inodes, Favail: inodes, Namemax: 255,
	}, sftpError(err)
}

func (s *sftpFiles) Filelist(r *sftp.Request) (sftp.ListerAt, error) {
	if r.Method != "List" {
		return s.describe(r.Filepath, true)
	}
	names, err := s.FS.List(r.Filepath)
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
	info, err := s.FS.Stat(name, follow)
	return listing{ownedInfo{s.FileInfo(name, info)}}, sftpError(err)
}

func (s *sftpFiles) Readlink(name string) (string, error) {
	target, err := s.FS.Readlink(name)
	return target, sftpError(err)
}

func (s *sftpFiles) RealPath(name string) (string, error) {
	real, err := s.FS.Real(cmp.Or(name, "."))
	return real, sftpError(err)
}

func (s *sftpFiles) LookupUserName(uid string) string {
	return cmp.Or(s.Machine.WithNames(system.Info{UID: simutil.Number(uid)}).Owner, uid)
}

func (s *sftpFiles) LookupGroupName(gid string) string {
	return cmp.Or(s.Machine.WithNames(system.Info{GID: simutil.Number(gid)}).Group, gid)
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

// ownedInfo gives the library the ids of the node.
type ownedInfo struct{ machine.FileInfo }

func (o ownedInfo) Sys() any { return nil }

func (o ownedInfo) Uid() uint32 { return uint32(o.Info.UID) } //nolint:staticcheck // the library's name

func (o ownedInfo) Gid() uint32 { return uint32(o.Info.GID) } //nolint:staticcheck // likewise

type listing []fs.FileInfo

func (l listing) ListAt(into []fs.FileInfo, offset int64) (int, error) {
	n := copy(into, l[min(offset, int64(len(l))):])
	if n < len(into) {
		return n, io.EOF
	}
	return n, nil
}
