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

func (f *fence) Read(ctx context.Context, q system.Query) (system.Answer, error) {
	if RunsOthersCode(q) {
		return system.Answer{}, f.stop()
	}
	return f.System.Read(ctx, q)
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

// answerFenced also stops a call that wants an upload which has not come with it.
func answerFenced(ctx context.Context, sys system.System, req Request) (Reply, error) {
	guard := &fence{System: sys}
	if up := req.Call.Upload; up != nil && !travelsInline(req, up) {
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
