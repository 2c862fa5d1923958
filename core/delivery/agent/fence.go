package agent

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"net"
	"path"
	"slices"
	"sync/atomic"
	"time"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/system"
	"shevek/core/value"
)

// CanFence reports whether all that req does would meet the fence.
func (req *Request) CanFence() bool {
	call := req.Call
	return !req.EscapesSystem() && call.Download == nil && call.Watch == nil && call.Observe == module.ObserveNothing && !all.Modules().Of(call).Waits
}

// Key is equal for requests that get the same answer from the same session. The entry for the log is no part of it.
func (req *Request) Key() ([sha256.Size]byte, error) {
	unlogged := *req
	unlogged.Call.Log = nil
	message, err := encodeRequest(unlogged)
	return sha256.Sum256(message), err
}

var errFenced = errors.New("the call was made before its turn, and may only read")

// fence is a System that only reads.
type fence struct {
	system.System
	began   time.Time
	reached atomic.Bool
}

func (f *fence) stop() error {
	f.reached.Store(true)
	return errFenced
}

// RunsOthersCode reports whether q runs the user's own code, such as a script for facts, or may go to a server.
func RunsOthersCode(q system.Query) bool {
	return slices.ContainsFunc(q.Commands, func(cmd system.Command) bool {
		dir, program := path.Split(cmd.Argv[0])
		isStandard := slices.Contains([]string{"", "/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/etc/init.d/"}, dir)
		return !isStandard || program == "git" || program == "svn"
	})
}

// A call whose turn may never come must be light work for its host.
const (
	maxEarlyFile = 8 << 20
	maxEarlySums = 64
	maxEarlyTime = 5 * time.Second
)

// Read also stops at a large file, at the sums of many, and once the call has taken long.
func (f *fence) Read(ctx context.Context, q system.Query) (system.Answer, error) {
	q.Paths = slices.Clone(q.Paths)
	var bounded []int
	sums := 0
	for i := range q.Paths {
		p := &q.Paths[i]
		wantsAll := p.Content && p.Length == 0 && (p.MaxContent <= 0 || p.MaxContent > maxEarlyFile)
		if wantsAll {
			p.MaxContent = maxEarlyFile
		}
		if p.Sum != "" {
			p.MaxSum = maxEarlyFile
			sums++
		}
		if wantsAll || p.Sum != "" {
			bounded = append(bounded, i)
		}
	}
	if RunsOthersCode(q) || sums > maxEarlySums || time.Since(f.began) > maxEarlyTime {
		return system.Answer{}, f.stop()
	}
	a, err := f.System.Read(ctx, q)
	isCut := func(i int) bool {
		info := a.Paths[i].Followed()
		return info != nil && info.Kind == system.KindFile && (info.Size > maxEarlyFile || q.Paths[i].Sum != "" && a.Paths[i].Sum == "")
	}
	if err == nil && slices.ContainsFunc(bounded, isCut) {
		return system.Answer{}, f.stop()
	}
	return a, err
}

// OnDisconnect and Note are for what a call is about to make, and so have nothing to do.
func (f *fence) OnDisconnect(string) func() { return func() {} }
func (f *fence) Note(string) func()         { return func() {} }

func (f *fence) Write(_ context.Context, changes ...system.Change) error {
	if len(changes) == 0 {
		return nil
	}
	return f.stop()
}

// Run answers only for a command that its If or Unless would skip.
func (f *fence) Run(ctx context.Context, cmd system.Command) (system.Output, error) {
	if cmd.If != "" || cmd.Unless != "" {
		guarded := system.Command{Argv: []string{"/bin/sh", "-c", ":"}, Dir: cmd.Dir, If: cmd.If, Unless: cmd.Unless}
		a, err := f.System.Read(ctx, system.Query{Commands: []system.Command{guarded}})
		if err != nil {
			return system.Output{}, err
		}
		if out := a.Commands[0]; out.Skipped != system.NotSkipped {
			return out, nil
		}
	}
	return system.Output{}, f.stop()
}

func (f *fence) Terminal(context.Context, system.Command) (system.Terminal, error) {
	return nil, f.stop()
}

func (f *fence) Dial(context.Context, string, string) (net.Conn, error) { return nil, f.stop() }

// answerFenced also stops a call that wants the content of its upload.
func answerFenced(ctx context.Context, sys system.System, req Request) (Reply, error) {
	guard := &fence{System: sys, began: time.Now()}
	if up := req.Call.Upload; up != nil {
		req.Call.Upload = unopenable(up, guard.stop)
	}
	work := module.NewWorkDir(ctx, all.Modules(), guard, req.Call)
	defer work.Remove()
	result, err := all.Modules().Run(ctx, work.System, req.Call)
	if guard.reached.Load() {
		return Reply{Stopped: true, Result: module.Result{Data: &value.Map{}}}, nil
	}
	return Reply{Result: result, Quiet: true}, err
}

func unopenable(up *module.Upload, refuse func() error) *module.Upload {
	closed := *up
	closed.Open = func() (io.ReadCloser, error) { return nil, refuse() }
	if up.Tree != nil {
		closed.Tree = &module.Tree{Entries: up.Tree.Entries, Open: func([]int) (io.ReadCloser, error) { return nil, refuse() }}
	}
	return &closed
}
