package seeded

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/fnv"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/python/fnmatch"
	"shevek/core/system"
	"shevek/core/system/observe"
	"shevek/core/value/digest"
)

// session is the System of one call of a replay. Once something is unknown, all that it is asked fails.
type session struct {
	host   *Host
	login  string
	env    []string
	envKey string

	mine    view
	names   observe.Names
	ran     []int // the recorded calls whose commands it has been given
	wrote   bool
	unknown error
}

// unknownText stands for a value that is not known. No path has it, and no result may.
const unknownText = "\x00?"

func (s *session) stop(err error) error {
	if s.unknown == nil {
		s.unknown = err
	}
	return s.unknown
}

func (s *session) enterNextEpoch() {
	s.mine = view{epoch: s.host.epochs[s.mine.number+1], layer: newLayer()}
	s.wrote = false
}

// Read implements system.System.
func (s *session) Read(_ context.Context, q system.Query) (a system.Answer, _ error) {
	a.Paths = answerEach(s, q.Paths, s.file)
	a.Globs = answerEach(s, q.Globs, s.glob)
	a.Users = answerEach(s, q.Users, s.user)
	a.Groups = answerEach(s, q.Groups, s.group)
	a.Programs = answerEach(s, q.Programs, s.program)
	a.Commands = answerEach(s, q.Commands, s.command)
	self := s.mine.selves[s.login]
	switch {
	case len(q.Texts) > 0 || q.Network:
		return system.Answer{}, s.stop(errors.New("the recording lacks the state of the kernel"))
	case self == nil && (q.Process || q.Host):
		return system.Answer{}, s.stop(errNoSelf)
	case s.unknown != nil:
		return system.Answer{}, s.unknown
	case self == nil:
		return a, nil
	}
	own := slices.Clone(self.Env)
	for i, pair := range own {
		if !strings.Contains(pair, "=") {
			own[i] = pair + "=" + unknownText
		}
	}
	a.Process = system.Process{Env: system.MergeEnv(own, s.env), Dir: self.Dir, Umask: self.Umask}
	a.Host = system.Host{
		Sysname: self.Kernel, Nodename: unknownText, Release: unknownText, Version: unknownText, Machine: unknownText,
		Now: time.Now().UTC(), User: system.User(self.User), GID: self.GID,
	}
	return a, nil
}

var errNoSelf = errors.New("nothing is known of what this user sees at this point")

func answerEach[Q, A any](s *session, questions []Q, answer func(Q) (A, error)) []A {
	answers := make([]A, len(questions))
	for i := 0; i < len(questions) && s.unknown == nil; i++ {
		answers[i], s.unknown = answer(questions[i])
	}
	return answers
}

// reach is resolve for the session's user. The place has a node, or else an errno.
func (s *session) reach(given string, follow bool) (place, error) {
	self := s.mine.selves[s.login]
	if self == nil {
		return place{}, errNoSelf
	}
	p, err := s.mine.resolve(self.Dir, s.names.Canonical(given), follow)
	if err != nil || p.errno == 0 && (p.node == nil || p.node.unsure) || !s.mine.mayPass(s.login, p) {
		return p, notKnown(s.names.Canonical(given))
	}
	if p.errno == 0 && p.node.absent {
		p.errno = system.ENOENT
	}
	return p, nil
}

func (s *session) file(q system.PathQuery) (f system.File, err error) {
	p, err := s.reach(q.Path, false)
	if err != nil || p.errno != 0 {
		return system.File{Err: &system.Error{Op: "stat", Path: q.Path, Errno: p.errno}}, err
	}
	if f.Info, err = s.info(p); err != nil {
		return f, err
	}
	if p.node.Kind == observe.Symlink {
		f.Link = p.node.link
		if p, err = s.reach(q.Path, true); err != nil {
			return f, err
		}
		f.Real = p.real
		if p.errno != 0 {
			return f, nil
		}
		target, err := s.info(p)
		if err != nil {
			return f, err
		}
		f.Target = &target
	}
	if q.Resolve {
		f.Real = p.real
	}
	return f, s.lookInside(q, p, &f)
}

func (s *session) info(p place) (system.Info, error) {
	n := p.node
	owner, knownOwner := s.mine.users.names[n.UID]
	group, knownGroup := s.mine.groups.names[n.GID]
	kind, knownKind := map[observe.Kind]system.Kind{observe.Regular: system.KindFile, observe.Folder: system.KindDir, observe.Symlink: system.KindLink}[n.Kind]
	if n.onlyKind || n.Linked || n.Context == unknownContext || !knownOwner || !knownGroup || !knownKind {
		return system.Info{}, fmt.Errorf("the attributes of %q are not all known", p.real)
	}
	inode := fnv.New64()
	inode.Write([]byte(p.real))
	info := system.Info{Kind: kind, Perm: n.Perm, UID: n.UID, GID: n.GID, Owner: owner, Group: group, Size: n.Size, Context: n.Context, Links: 1, Inode: inode.Sum64()}
	if size, known := s.mine.sizes[p.real]; known && kind == system.KindDir {
		info.Size = size
	}
	return info, nil
}

// lookInside answers the optional parts of q. p is where the path leads in the end.
func (s *session) lookInside(q system.PathQuery, p place, f *system.File) error {
	if q.Space || q.List && p.node.Kind == observe.Folder && !p.node.isFresh() {
		return fmt.Errorf("it is not known what is in %q", q.Path)
	}
	for right, granted := range map[byte]*bool{'r': &f.Readable, 'w': &f.Writable, 'x': &f.Executable} {
		known := true
		if q.Access {
			*granted, known = s.mine.may(s.login, p.real, right)
		}
		if !known {
			return fmt.Errorf("the user's rights to %q are not known", q.Path)
		}
	}
	lists := q.List && p.node.Kind == observe.Folder
	reads := (q.Content || q.Sum != "") && p.node.Kind == observe.Regular
	readable, known := s.mine.may(s.login, p.real, 'r')
	switch {
	case !lists && !reads:
		return nil
	case !known:
		return fmt.Errorf("it is not known whether the user may read %q", q.Path)
	case !readable:
		f.ReadErr = &system.Error{Op: "read", Path: q.Path, Errno: system.EACCES}
		return nil
	case reads:
		return readContent(q, s.mine.contentOf(p.node), f)
	}
	for file, n := range s.mine.written {
		if path.Dir(file) == p.real && !n.absent {
			f.Names = append(f.Names, path.Base(file))
		}
	}
	slices.Sort(f.Names)
	return nil
}

func readContent(q system.PathQuery, content *observe.Content, f *system.File) error {
	wantsData := q.Content && (q.MaxContent <= 0 || q.Length > 0 || f.Followed().Size <= q.MaxContent)
	switch {
	case !wantsData && q.Sum == "":
		return nil
	case content == nil:
		return fmt.Errorf("the content of %q is not known", q.Path)
	case content.Withheld && (wantsData || content.Sums[q.Sum] == ""):
		return fmt.Errorf("the recording has only a sum of %q, which is large or private", q.Path)
	case content.Withheld:
		f.Sum = content.Sums[q.Sum]
		return nil
	}
	data := slices.Clone(content.Bytes())
	if sum := digest.New(q.Sum); sum != nil {
		sum.Write(data)
		f.Sum = hex.EncodeToString(sum.Sum(nil))
	}
	switch size := int64(len(data)); {
	case !wantsData:
	case q.Length > 0:
		f.Data = data[min(q.Offset, size):min(q.Offset+q.Length, size)]
	case q.Stanzas != nil:
		f.Data = system.KeepStanzas(data, q.Stanzas)
	default:
		f.Data = data
	}
	return nil
}

func (s *session) glob(pattern string) ([]string, error) {
	for _, f := range s.mine.asked[question{s.login, "glob", pattern}] {
		if s.mine.against(f.theirs, s.login).onPattern(pattern) == "" {
			return slices.Clone(f.Glob.Matches), nil
		}
	}
	if s.mine.noLabels && slices.Contains(system.SELinuxMarkers(), pattern) {
		return nil, nil
	}
	if fnmatch.HasWildcard(pattern) {
		return nil, fmt.Errorf("it is not known what matches %q", pattern)
	}
	p, err := s.reach(pattern, false)
	if err != nil || p.errno != 0 {
		return nil, err
	}
	return []string{pattern}, nil
}

func (s *session) program(name string) (string, error) {
	for _, f := range s.mine.asked[question{s.login, "program", s.envKey + name}] {
		if s.mine.against(f.theirs, s.login).onProgram(name) == "" {
			return f.Program.Path, nil
		}
	}
	return "", fmt.Errorf("it is not known whether the host has the program %q", name)
}

// find also knows an account by a file that it owns, and then only its name and id.
func (a accounts) find(key string) (found *observe.User, whole, known bool) {
	if entry, ok := a.entries[key]; ok {
		return entry, true, true
	}
	for id, name := range a.names {
		if name != "" && (name == key || strconv.Itoa(id) == key) {
			return &observe.User{Name: name, UID: id, GID: id}, false, true
		}
	}
	return nil, false, false
}

func (s *session) user(key string) (*system.User, error) {
	found, whole, known := s.mine.users.find(key)
	switch {
	case !known:
		return nil, fmt.Errorf("it is not known whether the user %q exists", key)
	case found == nil:
		return nil, nil
	case !whole:
		return &system.User{Name: found.Name, UID: found.UID, GID: -1, Gecos: unknownText, Home: unknownText, Shell: unknownText}, nil
	}
	return new(system.User(*found)), nil
}

func (s *session) group(key string) (*system.Group, error) {
	found, _, known := s.mine.groups.find(key)
	switch {
	case !known:
		return nil, fmt.Errorf("it is not known whether the group %q exists", key)
	case found == nil:
		return nil, nil
	}
	return &system.Group{Name: found.Name, GID: found.GID}, nil
}

// Write implements system.System.
func (s *session) Write(_ context.Context, changes ...system.Change) error {
	for i := 0; i < len(changes) && s.unknown == nil; i++ {
		c := observe.ChangeOf(changes[i])
		if c.Op == observe.Sync {
			continue
		}
		c.Path = s.names.Canonical(c.Path)
		c.From = s.names.Canonical(c.From)
		if create, ok := changes[i].(system.Create); ok && create.Content != nil {
			var err error
			if c.Content, err = observe.ReadContent(create.Content); err != nil {
				return s.stop(fmt.Errorf("the content for %q cannot be read: %w", c.Path, err))
			}
		}
		refusal, err := s.change(c)
		if err != nil {
			return s.stop(err)
		}
		if refusal != nil {
			return &system.Error{Op: "write", Path: changes[i].Target(), Errno: refusal.Errno, Detail: refusal.Detail, Index: i}
		}
	}
	return s.unknown
}

func (s *session) change(c *observe.Change) (*observe.Error, error) {
	w, err := s.mine.locate(s.login, c)
	if err != nil {
		return nil, err
	}
	refusal, err := s.mine.judge(w)
	switch {
	case err != nil:
		return nil, err
	case refusal == nil:
		s.wrote = s.wrote || !observe.IsTemporary(c.Path)
		return nil, s.mine.apply(w, "in the replay")
	case !s.mine.refuse(w, refusal.Errno):
		return nil, w.unknown()
	}
	return refusal, nil
}

// Run implements system.System.
func (s *session) Run(_ context.Context, cmd system.Command) (system.Output, error) {
	outputs := answerEach(s, []system.Command{cmd}, s.command)
	return outputs[0], s.unknown
}

// Dial implements system.System.
func (s *session) Dial(_ context.Context, _, address string) (net.Conn, error) {
	return nil, s.stop(fmt.Errorf("it is not known what %q would answer", address))
}

// Terminal implements system.System.
func (s *session) Terminal(_ context.Context, cmd system.Command) (system.Terminal, error) {
	return nil, s.stop(fmt.Errorf("it is not known what %q would say on a terminal", cmd.Argv[0]))
}

// OnDisconnect implements system.System. The session is never lost.
func (*session) OnDisconnect(string) func() { return func() {} }

// Note implements system.System.
func (*session) Note(string) func() { return func() {} }

// CancelCleanups implements system.System.
func (*session) CancelCleanups() {}
