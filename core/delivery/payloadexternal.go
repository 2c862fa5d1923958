package delivery

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"shevek/core/delivery/agent"
	"shevek/core/module"
	"shevek/core/payload"
	"shevek/core/python/shlex"
	"shevek/core/transport"
)

// runExternal sends a module that is not Shevek's just as Ansible does: the payload is its own.
func (c *payloadCall) runExternal(ctx context.Context, req agent.Request, load *payload.Payload) (module.Result, error) {
	t := c.target
	external := req.Call.External
	program, arguments, err := req.Call.ExternalFiles()
	if err != nil {
		return module.Result{}, err
	}
	var words []string
	for _, entry := range req.Env {
		name, text, _ := strings.Cut(entry, "=")
		words = append(words, shlex.Quote(name)+"="+shlex.Quote(text))
	}
	words = append(words, external.Interpreter)
	how := transport.Exec{Become: t.Become}
	input := program
	if !t.pipelines(req) || external.Style != module.StylePython {
		for i, content := range [][]byte{program, arguments} {
			if content == nil {
				continue
			}
			path, err := c.placeText(ctx, []string{req.Call.ExternalName(), "args"}[i], content, load)
			if err != nil {
				return module.Result{}, err
			}
			words = append(words, shlex.Quote(path))
		}
		input = nil
		if t.Staging.Terminal && t.Place.HasTerminal() {
			how.Pty = transport.CookedPty
		}
	}
	how.Command = strings.Join(words, " ")
	c.hidesCommand = len(req.Env) > 0 && (t.Staging.NoLog || t.Staging.VaultedEnv)
	defer func() { c.hidesCommand = false }()
	out, err := c.feed(ctx, how, bytes.NewReader(input))
	if refused, ok := errors.AsType[*transport.RefusedError](err); ok {
		out = outputOf(refused)
		err = nil
	}
	return external.Result(out.output()), err
}

// placeText puts a file that holds a call in the folder, and returns its path.
func (c *payloadCall) placeText(ctx context.Context, name string, content []byte, load *payload.Payload) (string, error) {
	if err := c.makeDir(ctx); err != nil {
		return "", err
	}
	path := c.dir + "/" + name
	if c.target.Staging.Keep { // noted first, since a transfer that fails may leave part of it
		c.pool.kept.add(Kept{Host: c.target.Name, Path: path, NoLog: load.NoLog, Vaulted: len(load.Vaulted) > 0, Secrets: load.Secrets()})
	}
	return path, c.place(ctx, name, path, int64(len(content)), func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(content)), nil })
}
