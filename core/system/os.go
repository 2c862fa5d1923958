package system

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"shevek/core/nss"
	"shevek/core/value/digest"
)

// OS is the machine that this process runs on.
type OS struct{ cleaner osCleaner }

// NewOS returns the machine that this process runs on.
func NewOS() *OS { return &OS{} }

// System implements Node.
func (o *OS) System(c Context) System { return InDir(osSystem{&o.cleaner, c.Env}, c.Dir) }

// Close has the Cleaner run what it has not been told to forget, and waits for that.
func (o *OS) Close() { o.cleaner.close() }

type osSystem struct {
	*osCleaner
	env []string
}

func (s osSystem) Read(ctx context.Context, q Query) (Answer, error) {
	a := Answer{Commands: make([]Output, len(q.Commands))}
	var probes sync.WaitGroup
	floods := make([]error, len(q.Commands))
	for i, cmd := range q.Commands {
		probes.Go(func() { a.Commands[i], floods[i] = s.run(ctx, cmd, nil) })
	}
	if len(q.Texts) > 0 {
		probes.Go(func() {
			listed := listings{}
			for _, pattern := range q.Texts {
				a.Texts = append(a.Texts, listed.texts(pattern))
			}
		})
	}
	db := &osAccounts{ctx: ctx, sys: s}
	for _, p := range q.Paths {
		a.Paths = append(a.Paths, inspect(p, db))
	}
	if len(q.Paths) > 0 && !slices.ContainsFunc(SELinuxMarkers(), func(path string) bool { return unix.Access(path, unix.F_OK) != nil }) {
		for i, p := range q.Paths {
			addContexts(p.Path, &a.Paths[i])
		}
	}
	listed := listings{}
	for _, pattern := range q.Globs {
		a.Globs = append(a.Globs, listed.glob("", pattern))
	}
	for _, key := range q.Users {
		a.Users = append(a.Users, db.user(key))
	}
	for _, key := range q.Groups {
		a.Groups = append(a.Groups, db.group(key))
	}
	search := searchPath(s.env) + ":" + SbinDirs
	if len(q.Programs) > 2 {
		search = distinctFolders(search)
	}
	for _, name := range q.Programs {
		path, _ := findProgram(name, "", search)
		a.Programs = append(a.Programs, path)
	}
	if q.Process {
		dir, _ := unix.Getwd()
		a.Process = Process{Env: MergeEnv(os.Environ(), s.env), Dir: dir, Umask: umask()}
	}
	if q.Host {
		a.Host = describeHost(db)
	}
	if q.Network {
		a.Network = readNetwork()
	}
	probes.Wait()
	return a, cmp.Or(ctx.Err(), cmp.Or(floods...))
}

func inspect(q PathQuery, db *osAccounts) File {
	var f File
	var st unix.Stat_t
	if err := unix.Lstat(q.Path, &st); err != nil {
		return File{Err: localError("stat", q.Path, err)}
	}
	f.Info = db.describe(&st)
	if f.Info.Kind == KindLink {
		f.Link, _ = os.Readlink(q.Path)
		if unix.Stat(q.Path, &st) == nil {
			f.Target = new(db.describe(&st))
		}
	}
	if q.Resolve || f.Info.Kind == KindLink {
		f.Real = realPath(q.Path)
	}
	if q.Access {
		f.Readable = unix.Access(q.Path, unix.R_OK) == nil
		f.Writable = unix.Access(q.Path, unix.W_OK) == nil
		f.Executable = unix.Access(q.Path, unix.X_OK) == nil
	}
	if q.Space {
		f.Space = space(q.Path)
	}
	if err := readInside(db.ctx, q, &f); err != nil {
		f.ReadErr = localError("read", q.Path, err)
	}
	return f
}

func addContexts(path string, f *File) {
	read := func(getxattr func(path, name string, buf []byte) (int, error)) string {
		var buf [4096]byte
		size, err := getxattr(path, "security.selinux", buf[:])
		if err != nil {
			return "?"
		}
		return unix.ByteSliceToString(buf[:size])
	}
	if f.Err == nil {
		f.Info.Context = read(unix.Lgetxattr)
	}
	if f.Target != nil {
		f.Target.Context = read(unix.Getxattr)
	}
}

// readInside fills Data, Sum and Names.
func readInside(ctx context.Context, q PathQuery, f *File) (err error) {
	info := f.Followed()
	if info != nil && info.Kind == KindDir && q.List {
		f.Names, err = listNames(q.Path)
		return err
	}
	if info == nil || info.Kind != KindFile {
		return nil
	}
	if q.Content && q.Length > 0 {
		if f.Data, err = readPart(q.Path, q.Offset, min(q.Length, max(info.Size-q.Offset, 0))); err != nil {
			return err
		}
	} else if q.Content && (q.MaxContent <= 0 || info.Size <= q.MaxContent) {
		if f.Data, err = os.ReadFile(q.Path); err != nil {
			return err
		}
		if q.Stanzas != nil {
			f.Data = KeepStanzas(f.Data, q.Stanzas)
		}
	}
	if q.Sum != "" && (q.MaxSum <= 0 || info.Size <= q.MaxSum) {
		f.Sum, err = sumFile(ctx, q.Path, q.Sum, info.Size)
	}
	return err
}

func readPart(path string, offset, length int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, length)
	n, err := file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

func sumFile(ctx context.Context, path, algorithm string, size int64) (string, error) {
	h := digest.New(algorithm)
	if h == nil {
		return "", unix.EINVAL
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })() // a huge file must not outlast its call
	// Hiding WriteTo makes the copy use a buffer that fits the file.
	if _, err := io.CopyBuffer(h, struct{ io.Reader }{file}, make([]byte, min(size+512, 256<<10))); err != nil {
		return "", err
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

func listNames(dir string) ([]string, error) {
	file, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	names, err := file.Readdirnames(0)
	slices.Sort(names)
	return names, err
}

// within returns path as seen from dir, without cleaning either.
func within(dir, path string) string {
	if dir == "" || strings.HasPrefix(path, "/") {
		return path
	}
	return dir + "/" + path
}

// realPath is readlink -f: every part but the last must exist.
func realPath(path string) string {
	const maxLinks = 40
	if !strings.HasPrefix(path, "/") {
		dir, _ := unix.Getwd()
		path = dir + "/" + path
	}
	done := ""
	for links := 0; path != ""; {
		var name string
		name, path, _ = strings.Cut(path, "/")
		switch name {
		case "", ".":
			continue
		case "..":
			done = done[:max(strings.LastIndexByte(done, '/'), 0)]
			continue
		}
		link, err := os.Readlink(done + "/" + name)
		switch {
		case os.IsNotExist(err) && strings.Trim(path, "/") != "" || links > maxLinks:
			return ""
		case err != nil:
			done += "/" + name
		default:
			if link[0] == '/' {
				done = ""
			}
			path = link + "/" + path
			links++
		}
	}
	if done == "" {
		return "/"
	}
	return done
}

func umask() Perm {
	status, _ := os.ReadFile("/proc/self/status")
	if _, rest, ok := bytes.Cut(status, []byte("Umask:\t")); ok && len(rest) >= 4 {
		if mask, err := strconv.ParseUint(string(rest[:4]), 8, 32); err == nil {
			return Perm(mask)
		}
	}
	return swappedUmask()
}

// swappedUmask reads the umask by setting it, which races with other
// goroutines, so it is done once and errs on the private side.
var swappedUmask = sync.OnceValue(func() Perm {
	mask := unix.Umask(0o077)
	unix.Umask(mask)
	return Perm(mask)
})

func describeHost(db *osAccounts) Host {
	var name unix.Utsname
	_ = unix.Uname(&name) // it fails only on a bad pointer
	h := Host{
		Sysname:  unix.ByteSliceToString(name.Sysname[:]),
		Nodename: unix.ByteSliceToString(name.Nodename[:]),
		Release:  unix.ByteSliceToString(name.Release[:]),
		Version:  unix.ByteSliceToString(name.Version[:]),
		Machine:  unix.ByteSliceToString(name.Machine[:]),
		Now:      time.Now().In(localZone(db.sys.env)),
		User:     User{UID: os.Geteuid(), GID: os.Getegid()},
		GID:      os.Getegid(),
	}
	if user := db.user(strconv.Itoa(h.User.UID)); user != nil {
		h.User = *user
	}
	return h
}

// osAccounts looks up users and groups for one Read.
type osAccounts struct {
	nss.Accounts
	ctx context.Context
	sys osSystem
}

func (db *osAccounts) user(key string) *User   { return parseUser(db.Entry(db.ctx, "passwd", key)) }
func (db *osAccounts) group(key string) *Group { return parseGroup(db.Entry(db.ctx, "group", key)) }

//nolint:unconvert // the types of the fields differ between platforms
func (db *osAccounts) describe(st *unix.Stat_t) Info {
	info := Info{
		Kind: kindOf(uint32(st.Mode)), Perm: Perm(st.Mode & 0o7777),
		UID: int(st.Uid), GID: int(st.Gid), Size: st.Size,
		Atime: time.Unix(st.Atim.Unix()), Mtime: time.Unix(st.Mtim.Unix()), Ctime: time.Unix(st.Ctim.Unix()),
		Inode: st.Ino, Dev: uint64(st.Dev), Rdev: uint64(st.Rdev), Links: uint64(st.Nlink),
		Blocks: st.Blocks, BlockSize: int64(st.Blksize),
	}
	if user := db.user(strconv.Itoa(info.UID)); user != nil {
		info.Owner = user.Name
	}
	if group := db.group(strconv.Itoa(info.GID)); group != nil {
		info.Group = group.Name
	}
	return info
}

func kindOf(mode uint32) Kind {
	switch mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return KindDir
	case unix.S_IFLNK:
		return KindLink
	case unix.S_IFIFO:
		return KindFIFO
	case unix.S_IFSOCK:
		return KindSocket
	case unix.S_IFCHR:
		return KindChar
	case unix.S_IFBLK:
		return KindBlock
	}
	return KindFile
}
