package observe

import (
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"shevek/core/system"
)

// Session keeps what is the same for all the calls that one process serves. The zero value is ready.
type Session struct {
	self   atomic.Pointer[Self]
	bounds atomic.Pointer[bounds]
}

// Options say what an Observer keeps.
type Options struct {
	// Private keeps the content of files that not everybody may read, and the input of commands.
	Private bool
	// Brief leaves out the output of commands, for a call whose result has it all.
	Brief bool
	// OnlyReads reports whether a command is sure to change nothing.
	OnlyReads func(system.Command) bool
	Env       []string // the call's
	Session   *Session // may be nil
}

// Observer is a System that logs what passes through it. It adds no round trip.
type Observer struct {
	system.System
	options Options

	mu      sync.Mutex
	log     Log
	untried []*Change         // what was to follow a write that failed
	folders map[string]bool   // those that the log has, as they are now
	reals   map[string]string // where folders lead
	lost    bool              // something happened that the log lacks
}

// New returns an Observer of one call.
func New(sys system.System, o Options) *Observer {
	if o.Session == nil {
		o.Session = &Session{}
	}
	return &Observer{System: sys, options: o, folders: map[string]bool{}, reals: map[string]string{}}
}

// Finish returns the log, or "" if it would not be whole.
func (o *Observer) Finish() string {
	const maxSteps = 20_000
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.lost || len(o.log.Steps) > maxSteps {
		return ""
	}
	o.withhold()
	return o.log.format()
}

func (o *Observer) add(step Step) { o.log.Steps = append(o.log.Steps, step) }

// Read implements system.System.
func (o *Observer) Read(ctx context.Context, q system.Query) (system.Answer, error) {
	o.mu.Lock()
	wider := q
	wider.Paths = widen(q.Paths, o.folders)
	o.mu.Unlock()
	self := o.options.Session.self.Load()
	needsSelf := len(q.Paths) > 0 || q.Process || q.Host
	if needsSelf && self == nil {
		wider.Process = true
		wider.Host = true
	}
	known := o.options.Session.bounds.Load()
	if needsSelf && known == nil {
		wider.Texts = append(slices.Clip(q.Texts), mountsFile, limitsFile)
	}
	a, err := o.System.Read(ctx, wider)

	o.mu.Lock()
	defer o.mu.Unlock()
	if err != nil {
		o.lost = true
		a.Paths = a.Paths[:min(len(a.Paths), len(q.Paths))]
		return a, err
	}
	if needsSelf && known == nil {
		known = boundsOf(a.Texts[len(q.Texts):])
		o.options.Session.bounds.Store(known)
		a.Texts = a.Texts[:len(q.Texts)]
	}
	if needsSelf && self == nil {
		self = selfOf(a, o.options.Env)
		self.MaxFile = known.maxFile
		if len(o.options.Env) == 0 {
			o.options.Session.self.Store(self)
		}
	}
	if needsSelf {
		o.log.Self = self
	}
	o.addFiles(wider.Paths, a.Paths, len(q.Paths), known)
	o.addRest(q, a)
	a.Paths = narrow(q.Paths, a.Paths)
	return a, nil
}

func (o *Observer) addRest(q system.Query, a system.Answer) {
	for i, pattern := range q.Globs {
		o.add(Step{Glob: &Glob{Pattern: pattern, Matches: slices.Clone(a.Globs[i])}})
	}
	for _, pattern := range q.Texts {
		o.add(Step{Texts: pattern})
	}
	for i, key := range q.Users {
		account := &Account{Key: key}
		if user := a.Users[i]; user != nil {
			account.Found = new(User(*user))
		}
		o.add(Step{User: account})
	}
	for i, key := range q.Groups {
		account := &Account{Key: key}
		if group := a.Groups[i]; group != nil {
			account.Found = &User{Name: group.Name, GID: group.GID}
		}
		o.add(Step{Group: account})
	}
	for i, name := range q.Programs {
		o.add(Step{Program: &Program{Name: name, Path: a.Programs[i]}})
	}
	for i, cmd := range q.Commands {
		o.addCommand(cmd, a.Commands[i], true)
	}
}

func (o *Observer) addCommand(cmd system.Command, out system.Output, probe bool) {
	c := CommandOf(cmd)
	c.Probe = probe
	c.ReadOnly = probe || out.Err != nil || out.Skipped != system.NotSkipped || o.options.OnlyReads(cmd)
	c.Err = errorOf(out.Err)
	c.Skipped = skippedBy(out.Skipped)
	c.Code = out.Code
	c.Stdout = o.outputOf(out.Stdout)
	c.Stderr = o.outputOf(out.Stderr)
	o.add(Step{Command: c})
	if !c.ReadOnly {
		clear(o.folders)
		o.options.Session.bounds.Store(nil)
	}
}

func (o *Observer) outputOf(data []byte) Content {
	if len(data) > MaxContent || o.options.Brief && len(data) > 0 {
		return Content{Withheld: true}
	}
	return ContentOf(slices.Clone(data))
}

// Run implements system.System.
func (o *Observer) Run(ctx context.Context, cmd system.Command) (system.Output, error) {
	out, err := o.System.Run(ctx, cmd)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lost = o.lost || err != nil
	o.addCommand(cmd, out, false)
	return out, err
}

// Write implements system.System.
func (o *Observer) Write(ctx context.Context, changes ...system.Change) error {
	changes = slices.Clone(changes)
	taps := make([]*tap, len(changes))
	for i, change := range changes {
		if create, ok := change.(system.Create); ok && create.Content != nil {
			taps[i] = &tap{Reader: create.Content, sum: sha1.New()}
			create.Content = taps[i]
			changes[i] = create
		}
	}
	err := o.System.Write(ctx, changes...)
	refusal, refused := errors.AsType[*system.Error](err)

	o.mu.Lock()
	defer o.mu.Unlock()
	o.lost = o.lost || err != nil && !refused
	for i, change := range changes {
		c := ChangeOf(change)
		delete(o.folders, c.Path)
		if refused && i > refusal.Index {
			o.untried = append(o.untried, c)
			continue
		}
		if taps[i] != nil {
			c.Content = taps[i].content()
		}
		if refused && i == refusal.Index {
			c.Err = errorOf(refusal)
		}
		o.add(Step{Change: c})
	}
	return err
}

// tap keeps what is read through it, or its sum if that is much.
type tap struct {
	io.Reader

	mu   sync.Mutex // a shell may still be reading when its Write has failed
	sum  hash.Hash
	size int64
	data []byte
}

func (t *tap) Read(p []byte) (int, error) {
	n, err := t.Reader.Read(p)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sum.Write(p[:n])
	t.size += int64(n)
	if t.size <= MaxContent {
		t.data = append(t.data, p[:n]...)
	}
	return n, err
}

func (t *tap) content() Content {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.size <= MaxContent {
		return ContentOf(t.data)
	}
	return Content{Withheld: true, Size: t.size, Sums: map[string]string{"sha1": hex.EncodeToString(t.sum.Sum(nil))}}
}

// ReadContent reads to the end, and returns what a log would have of that.
func ReadContent(r io.Reader) (Content, error) {
	t := &tap{Reader: r, sum: sha1.New()}
	_, err := io.Copy(io.Discard, t)
	return t.content(), err
}

// Dial implements system.System.
func (o *Observer) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	o.mu.Lock()
	o.add(Step{Dial: network + " " + address})
	o.mu.Unlock()
	return o.System.Dial(ctx, network, address)
}

// Terminal implements system.System.
func (o *Observer) Terminal(ctx context.Context, cmd system.Command) (system.Terminal, error) {
	c := CommandOf(cmd)
	c.Terminal = true
	o.mu.Lock()
	o.add(Step{Command: c})
	o.mu.Unlock()
	return o.System.Terminal(ctx, cmd)
}
