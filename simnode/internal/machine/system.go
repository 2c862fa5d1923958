package machine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"shevek/core/system"
	"shevek/simnode/internal/vfs"
)

// System implements system.Node: the machine as a module in process p sees it.
func (p Process) System(c system.Context) system.System {
	p.env, p.OnRequest = system.MergeEnv(p.env, c.Env), nil
	return system.InDir(virtualSystem{p}, c.Dir)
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
		Paths: collect(q.Paths, s.inspect), Globs: collect(q.Globs, s.glob), Texts: collect(q.Texts, s.texts),
		Users: collect(q.Users, s.machine.user), Groups: collect(q.Groups, s.machine.group),
		Commands: collect(q.Commands, func(c system.Command) system.Output {
			out, err := s.run(ctx, c)
			flood = cmp.Or(flood, err)
			return out
		}),
		Programs: collect(q.Programs, func(name string) string {
			file, _ := s.find(name, s.getenv("PATH")+":"+system.SbinDirs)
			return file
		}),
	}
	if q.Process {
		a.Process = system.Process{Env: s.env, Dir: s.fs.Dir, Umask: s.umask}
	}
	if q.Host {
		a.Host = s.machine.uname()
		a.Host.Now, a.Host.GID, a.Host.User = time.Now().UTC(), s.fs.GID, system.User{UID: s.fs.UID, GID: s.fs.GID}
		if user := s.machine.user(strconv.Itoa(s.fs.UID)); user != nil {
			a.Host.User = *user
		}
	}
	return a, cmp.Or(ctx.Err(), flood)
}

func (s virtualSystem) inspect(q system.PathQuery) system.File {
	info, err := s.fs.Stat(q.Path, false)
	if err != nil {
		return system.File{Err: refusal("stat", q.Path, err)}
	}
	f := system.File{Info: s.machine.named(info)}
	if info.Kind == system.KindLink || q.Resolve {
		f.Real, _ = s.fs.Real(q.Path)
	}
	if info.Kind == system.KindLink {
		f.Link, _ = s.fs.Readlink(q.Path)
		if target, err := s.fs.Stat(q.Path, true); err == nil {
			f.Target = new(s.machine.named(target))
		}
	}
	if q.Access {
		may := func(want system.Perm) bool { return s.fs.Access(q.Path, want) == nil }
		f.Readable, f.Writable, f.Executable = may(vfs.Read), may(vfs.Write), may(vfs.Execute)
	}
	if q.Space {
		mount, _ := s.fs.MountOf(q.Path)
		f.Space = new(mount.Space())
	}
	f.ReadErr = refusal("read", q.Path, s.readInside(q, &f))
	return f
}

func (s virtualSystem) readInside(q system.PathQuery, f *system.File) (err error) {
	info := f.Followed()
	if info != nil && info.Kind == system.KindDir && q.List {
		f.Names, err = s.fs.List(q.Path)
	}
	if info == nil || info.Kind != system.KindFile || !q.Content && q.Sum == "" {
		return err
	}
	data, err := s.fs.ReadFile(q.Path)
	if err != nil {
		return err
	}
	if q.Sum != "" {
		f.Sum = sum(q.Sum, data)
	}
	if q.Content && q.Length > 0 {
		f.Data = part(data, q.Offset, q.Length)
	} else if q.Content && (q.MaxContent <= 0 || info.Size <= q.MaxContent) {
		if f.Data = append([]byte{}, data...); len(q.Stanzas) > 0 {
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
	for _, path := range s.glob(pattern) {
		if data, err := s.fs.ReadFile(path); err == nil {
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
			return s.fs.Make(c.Path, system.KindDir, 0o700)
		}
		return s.fs.Make(c.Path, system.KindDir, 0o777&^s.umask)
	case system.Symlink:
		return s.fs.Symlink(c.To, c.Path)
	case system.Link:
		return s.fs.Link(c.To, c.Path)
	case system.Rename:
		return s.fs.Rename(c.From, c.Path)
	case system.Remove:
		if err := s.fs.RemoveAll(c.Path); !errors.Is(err, system.ENOENT) && !errors.Is(err, system.ENOTDIR) {
			return err
		}
		return nil
	case system.Rmdir:
		return s.removeFolder(c.Path)
	case system.Chmod:
		if c.Like != "" {
			if err := s.storeACL(c.Path, s.aclOf(c.Like)); err != nil {
				return err
			}
		}
		return s.fs.Chmod(c.Path, c.Perm)
	case system.Chown:
		return s.fs.Chown(c.Path, c.UID, c.GID)
	case system.Chtimes:
		return s.fs.Chtimes(c.Path, c.Atime, c.Mtime)
	}
	return fmt.Errorf("the simulator does not model the change %T", change)
}

func (s virtualSystem) create(c system.Create) error {
	if c.From != "" {
		data, err := s.fs.ReadFile(c.From)
		if err != nil {
			return err
		}
		c.Content = bytes.NewReader(data)
	}
	flag, perm := os.O_EXCL, 0o666&^s.umask
	if c.InPlace {
		flag = os.O_TRUNC
	}
	if c.Append {
		flag = os.O_APPEND
	}
	if c.Private {
		perm = 0o600
	}
	w, err := s.fs.OpenWriter(c.Path, flag, perm)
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
		s.missing(c.Argv[0])
	}
	return out, cmp.Or(ctx.Err(), flood)
}

func (s virtualSystem) run(ctx context.Context, c system.Command) (system.Output, error) {
	if c.Dir != "" {
		real, err := s.fs.Real(c.Dir + "/.")
		if err != nil {
			return system.Output{Err: refusal("chdir", c.Dir, err)}, nil
		}
		s.fs.Dir = real
	}
	if c.Unless != "" && len(s.glob(c.Unless)) > 0 {
		return system.Output{Skipped: system.SkippedUnless}, nil
	}
	if c.If != "" && len(s.glob(c.If)) == 0 {
		return system.Output{Skipped: system.SkippedIf}, nil
	}
	s.env = system.MergeEnv(s.env, c.Env)
	search := s.getenv("PATH")
	if c.Sbin {
		search += ":" + system.SbinDirs
	}
	file, err := s.find(c.Argv[0], search)
	if err != nil {
		return system.Output{Err: refusal("exec", c.Argv[0], err)}, nil
	}
	var stdout, stderr capture
	s.Stdin, s.Stdout, s.Stderr = bytes.NewReader(c.Stdin), &stdout, &stderr
	code := s.start(ctx, file, c.Argv)
	return system.Output{Code: code, Stdout: stdout.bytes(), Stderr: stderr.bytes()}, cmp.Or(stdout.flood(), stderr.flood())
}

// capture gathers output that the commands of a pipeline may write at once.
type capture struct {
	mu   sync.Mutex
	kept system.Capture
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.kept.Write(p)
}

// bytes returns nothing after a flood.
func (c *capture) bytes() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	data, _ := c.kept.Bytes()
	return bytes.Clone(data)
}

func (c *capture) flood() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err := c.kept.Bytes()
	return err
}
