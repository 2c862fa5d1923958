package delivery

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"shevek/core/module"
	"shevek/core/payload"
	"shevek/core/system"
	"shevek/core/value"
)

// request is one module call as a session takes it.
type request struct {
	Call    module.Call
	Env     []string
	Dir     string      // "" for the session's own
	Watched bool        // the call has a Watch at the controller
	Job     *module.Job // nil for a call that is waited for
	// Wrapper and Source are files on the node that hold the call and its upload. The agent
	// reads them. A module that runs on the controller has both already.
	Wrapper, Source string

	Terminal terminalRule

	Finish bool // its commands go on if the session is lost
	Sweep  bool // what dead sessions left is removed first

	// Disown asks for no call, but for system.Warden's method of that name.
	Disown bool

	needsStreams bool // a shell has been tried, and had none to give

	beforeChange func() // if set, the call's first write or command waits for it
	asks         bool   // the call has a beforeChange at the controller
}

// escapesSystem reports whether what req does cannot be seen through its System.
func (req *request) escapesSystem() bool { return req.Job != nil || req.Call.Foreign != nil }

// sweepOnce has req sweep if it is the first of its session that may change the node.
func (req *request) sweepOnce(swept *atomic.Bool) { req.Sweep = !req.Call.Check && !swept.Swap(true) }

type reply struct {
	Result module.Result
	Quiet  bool // the call only read
}

// answer runs a request. The agent and shell delivery differ only in node.
func answer(ctx context.Context, node system.Node, req request) (reply, error) {
	sys := node.System(system.Context{Env: req.Env, Dir: req.Dir})
	if req.Disown {
		sys.Disown()
		_, err := sys.Read(ctx, system.Query{})
		return reply{Result: module.Result{Data: &value.Map{}}}, err
	}
	if req.Sweep {
		_ = payload.Sweep(ctx, sys) // the call meets the same trouble, and reports it
	}
	if req.Call.Log != nil {
		node.Log(*req.Call.Log)
	}
	if req.Job != nil {
		result, err := startJob(ctx, sys, req)
		return reply{Result: result}, err
	}
	if req.Finish {
		sys = system.Finishing(sys)
	}
	watcher := &changeWatcher{System: terminalGiver{sys, req.Terminal}, env: req.Env, prepare: func() {}}
	if req.beforeChange != nil {
		watcher.prepare = sync.OnceFunc(req.beforeChange)
	}
	result, err := module.Run(ctx, watcher, req.Call)
	return reply{Result: result, Quiet: !watcher.changed.Load() && !req.escapesSystem() && !req.Call.Waits()}, err
}

// asSent returns args as a module sees them on any path: after a trip through JSON,
// so with dates and keys as strings, and no marks.
func asSent(args *value.Map) (*value.Map, error) {
	text, err := value.JSON{}.Format(args)
	if err != nil {
		return nil, err
	}
	return parseFields([]byte(text))
}

func parseFields(message []byte) (*value.Map, error) {
	v, err := value.ParseJSON(string(message))
	m, ok := v.(*value.Map)
	if err != nil || !ok {
		return nil, errors.New("a message on the agent's stream is damaged")
	}
	return m, nil
}

func textField(m *value.Map, name string) string { return value.Field[value.String](m, name).Text }

func boolField(m *value.Map, name string) bool { return bool(value.Field[value.Bool](m, name)) }

func intField(m *value.Map, name string) int {
	n, _ := value.Field[value.Int](m, name).Int64()
	return int(n)
}

func textsField(m *value.Map, name string) []string {
	return value.Texts(value.Field[value.Value](m, name))
}

// encodeRequest gives a line of JSON, then the upload if it is small.
func encodeRequest(req request) ([]byte, error) {
	if req.Wrapper != "" {
		req.Call.Args, req.Env = &value.Map{}, nil
	}
	call := req.Call
	m := value.NewMap(8).Set("name", value.Str(call.Name)).Set("args", call.Args).Set("check", value.Bool(call.Check)).
		Set("diff", value.Bool(call.Diff)).Set("verbosity", value.NewInt(call.Verbosity)).
		Set("tmp", value.Str(call.RemoteTmp)).Set("env", value.Strs(req.Env)).Set("asks", value.Bool(req.beforeChange != nil))
	m.Set("watched", value.Bool(call.Watch != nil)).Set("python", value.Str(call.Python))
	if req.Wrapper+req.Source != "" {
		m.Set("wrapper", value.Str(req.Wrapper)).Set("source", value.Str(req.Source)).Set("exact_tmp", value.Bool(call.ExactTmp))
	}
	if req.Terminal != noTerminal {
		m.Set("terminal", value.NewInt(int(req.Terminal)))
	}
	if req.Finish {
		m.Set("finish", value.Bool(true))
	}
	if req.Sweep {
		m.Set("sweep", value.Bool(true))
	}
	if e := call.Log; e != nil {
		m.Set("log", value.NewMap(4).Set("socket", value.Str(e.Socket)).Set("facility", value.NewInt(e.Facility)).
			Set("tag", value.Str(e.Tag)).Set("text", value.Str(e.Text)))
	}
	if req.Disown {
		m.Set("disown", value.Bool(true))
	}
	if req.Dir != "" {
		m.Set("dir", value.Str(req.Dir))
	}
	if f := call.Foreign; f != nil {
		m.Set("foreign", value.NewMap(3).Set("style", value.Str(string(f.Style))).Set("interpreter", value.Str(f.Interpreter)).Set("internal", f.Internal))
	}
	if job := req.Job; job != nil {
		m.Set("job", value.NewMap(4).Set("id", value.Str(job.ID)).Set("dir", value.Str(job.Dir)).
			Set("limit", value.NewInt(job.Limit)).Set("launcher", value.Str(job.Launcher)))
	}
	up := call.Upload
	if up != nil {
		m.Set("upload", payload.EncodeUpload(up))
	}
	message, err := value.JSON{}.Append(nil, m)
	if message = append(message, '\n'); err != nil || up == nil || !travelsInline(req, up) || req.Source != "" {
		return message, err
	}
	content, err := up.Bytes()
	return append(message, content...), err
}

// decodeRequest is the reverse. pull opens an upload that did not come along.
func decodeRequest(message []byte, pull puller) (request, error) {
	head, inline, _ := strings.Cut(string(message), "\n")
	m, err := parseFields([]byte(head))
	if err != nil {
		return request{}, err
	}
	req := request{
		Call: module.Call{
			Name: textField(m, "name"), Args: value.Field[*value.Map](m, "args"), Verbosity: intField(m, "verbosity"),
			Check: boolField(m, "check"), Diff: boolField(m, "diff"), RemoteTmp: textField(m, "tmp"),
			Python: textField(m, "python"),
		},
		Env: textsField(m, "env"), asks: boolField(m, "asks"), Watched: boolField(m, "watched"),
	}
	req.Wrapper, req.Source = textField(m, "wrapper"), textField(m, "source")
	req.Dir, req.Disown = textField(m, "dir"), boolField(m, "disown")
	req.Call.ExactTmp, req.Finish = boolField(m, "exact_tmp"), boolField(m, "finish")
	req.Sweep = boolField(m, "sweep")
	req.Terminal = terminalRule(intField(m, "terminal"))
	if e := value.Field[*value.Map](m, "log"); e != nil {
		req.Call.Log = &system.LogEntry{Socket: textField(e, "socket"), Facility: intField(e, "facility"), Tag: textField(e, "tag"), Text: textField(e, "text")}
	}
	if f := value.Field[*value.Map](m, "foreign"); f != nil {
		req.Call.Foreign = &module.Foreign{
			Style: module.Style(textField(f, "style")), Interpreter: textField(f, "interpreter"),
			Internal: value.Field[*value.Map](f, "internal"),
		}
	}
	if job := value.Field[*value.Map](m, "job"); job != nil {
		req.Job = &module.Job{
			ID: textField(job, "id"), Dir: textField(job, "dir"),
			Limit: intField(job, "limit"), Launcher: textField(job, "launcher"),
		}
	}
	if up := value.Field[*value.Map](m, "upload"); up != nil {
		req.Call.Upload = decodeUpload(req, up, inline, pull)
	}
	return req, nil
}

func encodeReply(r reply) ([]byte, error) {
	res := r.Result
	m := value.NewMap(7).Set("changed", value.Bool(res.Changed)).Set("failed", value.Bool(res.Failed)).
		Set("skipped", value.Bool(res.Skipped)).Set("data", res.Data).
		Set("warnings", value.Strs(res.Warnings)).Set("quiet", value.Bool(r.Quiet)).Set("cause", value.Str(res.Cause))
	if res.Deprecations != nil {
		m.Set("deprecations", module.DeprecationList(res.Deprecations))
	}
	if res.Traceback != "" {
		m.Set("traceback", value.Str(res.Traceback))
	}
	if res.Invocation != nil {
		m.Set("invocation", res.Invocation)
	}
	return value.JSON{}.Append(nil, m)
}

func decodeReply(message []byte) (reply, error) {
	m, err := parseFields(message)
	if err != nil {
		return reply{}, fmt.Errorf("%w: %w", system.ErrDisconnected, err)
	}
	return reply{Quiet: boolField(m, "quiet"), Result: module.Result{
		Changed: boolField(m, "changed"), Failed: boolField(m, "failed"),
		Skipped: boolField(m, "skipped"), Data: value.Field[*value.Map](m, "data"),
		Traceback:  textField(m, "traceback"),
		Invocation: value.Field[*value.Map](m, "invocation"), Warnings: textsField(m, "warnings"), Cause: textField(m, "cause"),
		Deprecations: module.ParseDeprecations(value.Field[value.Value](m, "deprecations")),
	}}, nil
}
