package machine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"shevek/core/system"
	"shevek/core/value/digest"
	"shevek/simnode/internal/simutil"
	"shevek/simnode/internal/vfs"
)

// System implements system.Node: the machine as a module in process p sees it.
func (p Process) System(c system.Context) system.System {
	p.setEnv(c.Env)
	p.OnRequest = nil
	return system.InDir(virtualSystem{p}, c.Dir)
}

func (p *Process) setEnv(pairs []string) {
	p.Env = slices.Clip(p.Env) // other calls share it
	if len(pairs) > 0 {
		p.Env = system.MergeEnv(p.Env, pairs)
	}
}

type virtualSystem struct{ Process }

// refusal returns a failure of the file system as a *system.Error, or nil.
func refusal(op, path string, err error) *system.Error {
	var errno system.Errno
	if !errors.As(err, &errno) {
		return nil
	}
	return &system.Error{Op: op, Path: path, Errno: errno}
}

func (s virtualSystem) Read(ctx context.Context, q system.Query) (system.Answer, error) {
	var flood error
	a := system.Answer{
		Paths: simutil.Collect(q.Paths, s.inspect), Globs: simutil.Collect(q.Globs, s.Glob), Texts: simutil.Collect(q.Texts, s.texts),
		Users: simutil.Collect(q.Users, s.Machine.User), Groups: simutil.Collect(q.Groups, s.Machine.Group),
		Commands: simutil.Collect(q.Commands, func(c system.Command) system.Output {
			out, err := s.run(ctx, c)
			flood = cmp.Or(flood, err)
			return out
		}),
		Programs: simutil.Collect(q.Programs, func(name string) string {
			file, _ := s.Find(name, s.Getenv("PATH")+":"+system.SbinDirs)
			return file
		}),
	}
	if q.Process {
		a.Process = system.Process{Env: s.Env, Dir: s.FS.Dir, Umask: s.Umask}
	}
	if q.Host {
		a.Host = s.Machine.Uname()
		a.Host.Now = time.Now().UTC()
		a.Host.GID = s.FS.GID
		a.Host.User = system.User{UID: s.FS.UID, GID: s.FS.GID}
		if user := s.Machine.User(strconv.Itoa(s.FS.UID)); user != nil {
			a.Host.User = *user
		}
	}
	return a, cmp.Or(ctx.Err(), flood)
}

func (s virtualSystem) inspect(q system.PathQuery) system.File {
	info, err := s.FS.Stat(q.Path, false)
	if err != nil {
		return system.File{Err: refusal("stat", q.Path, err)}
	}
	f := system.File{Info: s.Machine.WithNames(info)}
	if info.Kind == system.KindLink || q.Resolve {
		f.Real, _ = s.FS.Real(q.Path)
	}
	if info.Kind == system.KindLink {
		f.Link, _ = s.FS.Readlink(q.Path)
		if target, err := s.FS.Stat(q.Path, true); err == nil {
			f.Target = new(s.Machine.WithNames(target))
		}
	}
	if q.Access {
		may := func(want system.Perm) bool { return s.FS.Access(q.Path, want) == nil }
		f.Readable = may(vfs.Read)
		f.Writable = may(vfs.Write)
		f.Executable = may(vfs.Execute)
	}
	if q.Space {
		mount, _ := s.FS.MountOf(q.Path)
		f.Space = new(mount.Space())
	}
	f.ReadErr = refusal("read", q.Path, s.readInside(q, &f))
	return f
}

func (s virtualSystem) readInside(q system.PathQuery, f *system.File) (err error) {
	info := f.Followed()
	if info != nil && info.Kind == system.KindDir && q.List {
		f.Names, err = s.FS.List(q.Path)
	}
	if info == nil || info.Kind != system.KindFile || !q.Content && q.Sum == "" {
		return err
	}
	data, err := s.FS.ReadFile(q.Path)
	if err != nil {
		return err
	}
	if q.Sum != "" {
		f.Sum = Checksum(q.Sum, data)
	}
	if q.Content && q.Length > 0 {
		f.Data = part(data, q.Offset, q.Length)
	} else if q.Content && (q.MaxContent <= 0 || info.Size <= q.MaxContent) {
		f.Data = append([]byte{}, data...)
		if len(q.Stanzas) > 0 {
			f.Data = system.KeepStanzas(data, q.Stanzas)
		}
	}
	return nil
}

// part returns a copy of at most length bytes from offset.
func part(data []byte, offset, length int64) []byte {
	size := int64(len(data))
	return bytes.Clone(data[min(offset, size):min(offset+length, size)])
}

func (s virtualSystem) texts(pattern string) (texts []system.Text) {
	for _, path := range s.Glob(pattern) {
		if data, err := s.FS.ReadFile(path); err == nil {
			texts = append(texts, system.Text{Path: path, Data: strings.ReplaceAll(string(data), "\x00", "")})
		}
	}
	return texts
}

func (s virtualSystem) Write(ctx context.Context, changes ...system.Change) error {
	for i, change := range changes {
		err := cmp.Or(ctx.Err(), s.apply(change))
		if refused := refusal("write", change.Target(), err); refused != nil {
			refused.Index = i
			return refused
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (s virtualSystem) apply(change system.Change) error {
	switch c := change.(type) {
	case system.Create:
		return s.create(c)
	case system.Sync:
		return nil
	case system.Mkdir:
		if c.Private {
			return s.FS.Make(c.Path, system.KindDir, 0o700)
		}
		return s.FS.Make(c.Path, system.KindDir, 0o777&^s.Umask)
	case system.Symlink:
		return s.FS.Symlink(c.To, c.Path)
	case system.Link:
		return s.FS.Link(c.To, c.Path)
	case system.Rename:
		return s.FS.Rename(c.From, c.Path)
	case system.Remove:
		if err := s.FS.RemoveAll(c.Path); !errors.Is(err, system.ENOENT) && !errors.Is(err, system.ENOTDIR) {
			return err
		}
		return nil
	case system.Rmdir:
		return s.RemoveFolder(c.Path)
	case system.Chmod:
		if c.Like != "" {
			if err := s.StoreACL(c.Path, s.ACLOf(c.Like)); err != nil {
				return err
			}
		}
		return s.FS.Chmod(c.Path, c.Perm)
	case system.Chown:
		return s.FS.Chown(c.Path, c.UID, c.GID)
	case system.Chtimes:
		return s.FS.Chtimes(c.Path, c.Atime, c.Mtime)
	}
	return fmt.Errorf("the simulator does not model the change %T", change)
}

func (s virtualSystem) create(c system.Create) error {
	if c.From != "" {
		data, err := s.FS.ReadFile(c.From)
		if err != nil {
			return err
		}
		c.Content = bytes.NewReader(data)
	}
	flag := os.O_EXCL
	perm := 0o666 &^ s.Umask
	if c.InPlace {
		flag = os.O_TRUNC
	}
	if c.Append {
		flag = os.O_APPEND
	}
	if c.Private {
		perm = 0o600
	}
	w, err := s.FS.OpenWriter(c.Path, flag, perm)
	if err == nil && c.Content != nil {
		_, err = io.CopyBuffer(w, c.Content, make([]byte, 4<<10))
	}
	return err
}

func (s virtualSystem) Run(ctx context.Context, c system.Command) (system.Output, error) {
	running, release := s.mortal(ctx) // a job's context has no end of its own
	defer release()
	out, flood := s.run(running, c)
	if out.Err != nil && out.Err.Op == "exec" && out.Err.Errno == system.ENOENT {
		s.Missing(c.Argv[0])
	}
	return out, cmp.Or(ctx.Err(), flood)
}

func (s virtualSystem) run(ctx context.Context, c system.Command) (system.Output, error) {
	if c.Dir != "" {
		real, err := s.FS.Real(c.Dir + "/.")
		if err != nil {
			return system.Output{Err: refusal("chdir", c.Dir, err)}, nil
		}
		s.FS.Dir = real
	}
	if c.Unless != "" && len(s.Glob(c.Unless)) > 0 {
		return system.Output{Skipped: system.SkippedUnless}, nil
	}
	if c.If != "" && len(s.Glob(c.If)) == 0 {
		return system.Output{Skipped: system.SkippedIf}, nil
	}
	s.setEnv(c.Env)
	search := s.Getenv("PATH")
	if c.Sbin {
		search += ":" + system.SbinDirs
	}
	file, err := s.Find(c.Argv[0], search)
	if err != nil {
		return system.Output{Err: refusal("exec", c.Argv[0], err)}, nil
	}
	s.doubtOperands(c.Argv)
	var stdout, stderr Capture
	s.Stdin = bytes.NewReader(c.Stdin)
	s.Stdout = &stdout
	s.Stderr = &stderr
	code := s.Start(ctx, file, c.Argv)
	return system.Output{Code: code, Stdout: stdout.Bytes(), Stderr: stderr.Bytes()}, cmp.Or(stdout.Flood(), stderr.Flood())
}

// Capture gathers output that the commands of a pipeline may write at once.
type Capture struct {
	mu   sync.Mutex
	kept system.Capture
}

func (c *Capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.kept.Write(p)
}

// Bytes returns nothing after a flood.
func (c *Capture) Bytes() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	data, _ := c.kept.Bytes()
	return bytes.Clone(data)
}

// Flood returns an error if more was written than is kept.
func (c *Capture) Flood() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.kept.Bytes()
	return err
}

// Checksum returns the hash of data in hexadecimal.
func Checksum(algorithm string, content []byte) string {
	h := digest.New(algorithm)
	h.Write(content)
	return hex.EncodeToString(h.Sum(nil))
}

// RemoveFolder removes a folder that is empty.
func (p Process) RemoveFolder(dir string) error {
	if _, err := p.FS.Stat(dir+"/.", true); err != nil {
		return err
	}
	return p.FS.Remove(dir)
}
