package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"shevek/core/delivery/agent"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/payload"
	"shevek/core/python/shlex"
	"shevek/core/transport"
	"shevek/core/value"
)

// payloadCall is one call that goes to its node in Ansible's steps: make a folder, put files
// in it, let the become user read them, run, and remove the folder. A pipelined call with no
// upload needs only to run. No step works around a fault.
type payloadCall struct {
	*node
	target Target
	python string // must start, before each payload runs; "" if none is asked for
	dir    string // once it is made

	hidesCommand bool // from the trace
}

type warningsKey struct{}

// WithWarnings returns a context whose calls also tell note each warning about how their payloads were sent.
func WithWarnings(ctx context.Context, note func(text string)) context.Context {
	return context.WithValue(ctx, warningsKey{}, note)
}

func (c *payloadCall) warn(ctx context.Context, text string) {
	c.pool.Warn(text)
	if note, ok := ctx.Value(warningsKey{}).(func(string)); ok {
		note(text)
	}
}

// sendStaged takes req with the marks of its arguments, and args as a module sees them.
func (n *node) sendStaged(ctx context.Context, t Target, req agent.Request, args *value.Map) (res module.Result, err error) {
	c := &payloadCall{node: n, target: t}
	load := payload.New(req.Call, req.Env)
	load.Args = args
	req.Call.Args = args
	load.NoLog = t.Staging.NoLog
	if t.Staging.VaultedEnv {
		load.Vaulted = append(load.Vaulted, payload.EnvironmentName)
	}
	defer c.removeDir(ctx)
	if req.Call.External != nil {
		res, err = c.runExternal(ctx, req, load)
		return res, unreachable(err)
	}
	if err := c.prepare(ctx, req); err != nil {
		return res, unreachable(err)
	}
	res, err = c.deliver(ctx, req, load)
	if failure, ok := errors.AsType[*runFailure](err); ok {
		return module.NoResult(failure.output(), failure.python, ""), nil
	}
	return res, unreachable(err)
}

// prepare finds the node's Python where Ansible would need one, and puts the agent there
// if the call cannot do without it.
func (c *payloadCall) prepare(ctx context.Context, req agent.Request) (err error) {
	t := c.target
	if t.Mode == Ansible && !all.Modules().Of(req.Call).StagesScript && (!t.Place.Local || t.Staging.Python != "") { // Ansible would not be here without one
		if c.python, err = c.findPython(ctx); err != nil {
			return err
		}
	}
	if t.Staging.Keep && t.Become.User != "" { // whoever logs in can then run what was kept
		err = c.provideAgent(ctx, t.AsLogin())
	}
	if err == nil && (t.Staging.Keep || c.pool.wantsAgent(req)) {
		err = c.provideAgent(ctx, t)
	}
	return err
}

// provideAgent leaves it to the call to report all but a failure to connect or a refused password.
func (c *payloadCall) provideAgent(ctx context.Context, t Target) error {
	if c.lacksAgent.Load() {
		return nil
	}
	t.Mode = Agent
	s, err := c.acquire(ctx, t)
	switch {
	case err == nil:
		c.release(s, nil)
	case errors.Is(err, errNoAgent):
		if !c.lacksAgent.Swap(true) && t.Staging.Keep {
			c.pool.Warn(fmt.Sprintf("The payloads kept on %s will run there only with shevek on the PATH, because its agent cannot run there.", t.Name))
		}
	case transport.IsUnreachable(err), errors.Is(err, transport.ErrWrongPassword), ctx.Err() != nil:
		return err
	}
	return nil
}

func (c *payloadCall) deliver(ctx context.Context, req agent.Request, load *payload.Payload) (module.Result, error) {
	if up := req.Call.Upload; up != nil {
		if err := c.makeDir(ctx); err != nil {
			return module.Result{}, err
		}
		load.Source = &payload.Source{Upload: up}
		if needed, err := c.needsSource(ctx, req); err != nil {
			return module.Result{}, err
		} else if needed {
			req.Source = c.dir + "/.source"
			load.Source.Path = req.Source
			if err := c.place(ctx, cmp.Or(up.Label, "content"), req.Source, up.Size, func() (io.ReadCloser, error) { return payload.SourceContent(up) }); err != nil {
				return module.Result{}, err
			}
		}
	}
	if all.Modules().Of(req.Call).StagesScript { // Ansible runs it from the login user's folder
		req.Call.RemoteTmp = path.Dir(c.dir)
		req.Call.ExactTmp = true
		load.RemoteTmp = req.Call.RemoteTmp
	}
	return c.run(ctx, req, load)
}

// needsSource reports whether Ansible would transfer the upload: copy first compares checksums.
func (c *payloadCall) needsSource(ctx context.Context, req agent.Request) (bool, error) {
	call := req.Call
	dest := value.Field[value.String](call.Args, "dest").Text
	if all.Modules().Of(call).Transfer != module.SendsIfChanged || call.Upload.Tree != nil || c.target.Staging.Keep {
		return !call.Check || c.target.Staging.Keep, nil
	}
	if strings.HasSuffix(dest, "/") {
		dest += call.Upload.Name
	}
	args := value.NewMap(4).Set("path", value.Str(dest)).Set("follow", value.Bool(true)).
		Set("get_mime", value.Bool(false)).Set("get_attributes", value.Bool(false))
	stat := module.Call{Name: "ansible.legacy.stat", Args: args}
	res, err := c.run(ctx, agent.Request{Call: stat, Env: req.Env}, payload.New(stat, req.Env))
	if failure, ok := errors.AsType[*runFailure](err); ok {
		return false, fmt.Errorf("Failed to get information on remote file (%s): %s", dest, failure.Error())
	}
	have := value.Field[value.String](value.Field[*value.Map](res.Data, "stat"), "checksum").Text
	return have != call.Upload.SHA1 && !call.Check, err
}

// run sends one payload, and has it make the call.
func (c *payloadCall) run(ctx context.Context, req agent.Request, load *payload.Payload) (module.Result, error) {
	res, err := c.runOnce(ctx, req, load)
	if errors.Is(err, errBrokenAgent) { // nothing has run, and the next payload does without it
		return c.runOnce(ctx, req, load)
	}
	return res, err
}

func (c *payloadCall) runOnce(ctx context.Context, req agent.Request, load *payload.Payload) (module.Result, error) {
	if c.target.pipelines(req) {
		return c.execute(ctx, req)
	}
	wrapper, err := load.Wrap(c.bootstrap(c.target).Wrapper())
	if err == nil {
		req.Wrapper, err = c.placeText(ctx, load.FileName(), wrapper, load)
	}
	if err != nil {
		return module.Result{}, err
	}
	return c.execute(ctx, req)
}

// place puts a file in the folder, where the become user can read it.
func (c *payloadCall) place(ctx context.Context, label, path string, size int64, open func() (io.ReadCloser, error)) error {
	if err := c.put(ctx, transfer{label: label, path: path, size: size, open: open}); err != nil {
		return err
	}
	return c.share(ctx, path)
}

// findPython asks the node once, as Ansible's interpreter discovery does.
func (c *payloadCall) findPython(ctx context.Context) (string, error) {
	t := c.target
	if t.Staging.Python != "" {
		return t.Staging.Python, nil
	}
	if known := c.foundPython.Load(); known != nil {
		return *known, nil
	}
	search := "echo FOUND; "
	for _, name := range t.Staging.Pythons {
		search += "command -v '" + strings.ReplaceAll(name, "'", `'\''`) + "'; "
	}
	out, err := c.step(ctx, search+"echo ENDFOUND")
	if err != nil {
		return "", err
	}
	_, listed, _ := strings.Cut(out.Stdout, "FOUND")
	python := "/usr/bin/python3"
	lines := value.SplitLines(listed)
	if i := slices.IndexFunc(lines, path.IsAbs); i >= 0 {
		python = shlex.Quote(lines[i])
	}
	c.foundPython.Store(&python)
	return python, nil
}

// Build returns a wrapper for a call, to be run by hand on a host that has the agent of
// program, or has shevek on its PATH.
func Build(program string, load *payload.Payload) ([]byte, error) {
	return load.Wrap(agent.Bootstrap{Builds: agent.FindBuilds(program).All}.Wrapper())
}
