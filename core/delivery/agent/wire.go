package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"shevek/core/module"
	"shevek/core/module/async"
	"shevek/core/payload"
	"shevek/core/system"
	"shevek/core/value"
)

// A message is a header in JSON, then a line of JSON for each piece of the user's data, which keeps
// its order and its bytes. A request ends with its upload, if that is small. Text in a header that
// may not be UTF-8 is []byte.

type requestHeader struct {
	Name           string             `json:"name"`
	Check          bool               `json:"check,omitempty"`
	Diff           bool               `json:"diff,omitempty"`
	Verbosity      int                `json:"verbosity,omitempty"`
	RemoteTmp      []byte             `json:"tmp,omitempty"`
	OpenFiles      int                `json:"open_files,omitempty"`
	ExactTmp       bool               `json:"exact_tmp,omitempty"`
	Python         []byte             `json:"python,omitempty"`
	Env            [][]byte           `json:"env,omitempty"`
	Dir            []byte             `json:"dir,omitempty"`
	DirUnreadable  bool               `json:"dir_unreadable,omitempty"`
	Wrapper        []byte             `json:"wrapper,omitempty"`
	Source         []byte             `json:"source,omitempty"`
	Terminal       TerminalRule       `json:"terminal,omitempty"`
	Watched        bool               `json:"watched,omitempty"`
	Asks           bool               `json:"asks,omitempty"`
	Fenced         bool               `json:"fenced,omitempty"`
	Finish         bool               `json:"finish,omitempty"`
	Sweep          bool               `json:"sweep,omitempty"`
	CancelCleanups bool               `json:"cancel_cleanups,omitempty"`
	Observe        module.Observation `json:"observe,omitempty"`
	Log            *logHeader         `json:"log,omitempty"`
	External       *externalHeader    `json:"external,omitempty"`
	Job            *jobHeader         `json:"job,omitempty"`
}

type logHeader struct {
	Socket   string `json:"socket"`
	Facility int    `json:"facility"`
	Tag      string `json:"tag"`
	Text     []byte `json:"text"`
}

type externalHeader struct {
	Style       module.Style `json:"style"`
	Interpreter []byte       `json:"interpreter"`
}

type jobHeader struct {
	ID       string `json:"id"`
	Dir      []byte `json:"dir"`
	Limit    int    `json:"limit"`
	Launcher []byte `json:"launcher"`
}

type replyHeader struct {
	Changed      bool                 `json:"changed,omitempty"`
	Failed       bool                 `json:"failed,omitempty"`
	Skipped      bool                 `json:"skipped,omitempty"`
	Quiet        bool                 `json:"quiet,omitempty"`
	Stopped      bool                 `json:"stopped,omitempty"`
	Warnings     [][]byte             `json:"warnings,omitempty"`
	Deprecations []module.Deprecation `json:"deprecations,omitempty"`
	Cause        []byte               `json:"cause,omitempty"`
	Traceback    []byte               `json:"traceback,omitempty"`
	Aborted      bool                 `json:"aborted,omitempty"`
	Job          *module.JobState     `json:"job,omitempty"`
	Script       []byte               `json:"script,omitempty"`
	Observed     string               `json:"observed,omitempty"`
}

var errDamaged = errors.New("a message on the agent's stream is damaged")

// encodeMessage gives an empty line for data that is nil.
func encodeMessage[H requestHeader | replyHeader](header *H, data ...*value.Map) ([]byte, error) {
	message, err := json.Marshal(header)
	for _, m := range data {
		message = append(message, '\n')
		if m != nil && err == nil {
			message, err = value.JSON{}.Append(message, m)
		}
	}
	return append(message, '\n'), err
}

// decodeMessage returns what follows the data.
func decodeMessage[H requestHeader | replyHeader](message []byte, header *H, data ...**value.Map) (rest []byte, err error) {
	line, rest, _ := bytes.Cut(message, []byte{'\n'})
	if json.Unmarshal(line, header) != nil {
		return nil, errDamaged
	}
	for _, m := range data {
		line, rest, _ = bytes.Cut(rest, []byte{'\n'})
		if len(line) == 0 {
			continue
		}
		*m, err = parseFields(string(line))
		if err != nil {
			return nil, err
		}
	}
	return rest, nil
}

func parseFields(text string) (*value.Map, error) {
	v, err := value.ParseJSON(text)
	m, ok := v.(*value.Map)
	if err != nil || !ok {
		return nil, errDamaged
	}
	return m, nil
}

func convertAll[To, From string | []byte](items []From) (converted []To) {
	for _, item := range items {
		converted = append(converted, To(item))
	}
	return converted
}

func encodeRequest(req Request) ([]byte, error) {
	call := req.Call
	if req.Wrapper != "" { // it holds both
		call.Args = &value.Map{}
		req.Env = nil
	}
	h := requestHeader{
		Name: call.Name, Check: call.Check, Diff: call.Diff, Verbosity: call.Verbosity,
		RemoteTmp: []byte(call.RemoteTmp), OpenFiles: call.OpenFiles, ExactTmp: call.ExactTmp, Python: []byte(call.Python), DirUnreadable: call.DirUnreadable,
		Env: convertAll[[]byte](req.Env), Dir: []byte(req.Dir), Wrapper: []byte(req.Wrapper), Source: []byte(req.Source),
		Terminal: req.Terminal, Watched: call.Watch != nil, Asks: req.BeforeChange != nil,
		Fenced: req.Fenced, Finish: req.Finish, Sweep: req.Sweep, CancelCleanups: req.CancelCleanups, Observe: call.Observe,
	}
	if e := call.Log; e != nil {
		h.Log = &logHeader{Socket: e.Socket, Facility: e.Facility, Tag: e.Tag, Text: []byte(e.Text)}
	}
	if job := req.Job; job != nil {
		h.Job = &jobHeader{ID: job.ID, Dir: []byte(job.Dir), Limit: job.Limit, Launcher: []byte(job.Launcher)}
	}
	var internal, upload *value.Map
	if f := call.External; f != nil {
		h.External = &externalHeader{Style: f.Style, Interpreter: []byte(f.Interpreter)}
		internal = f.Internal
	}
	if call.Upload != nil {
		upload = payload.EncodeUpload(call.Upload)
	}
	message, err := encodeMessage(&h, call.Args, internal, upload)
	if err != nil || call.Upload == nil || !travelsInline(req, call.Upload) || req.Source != "" {
		return message, err
	}
	content, err := call.Upload.Bytes()
	return append(message, content...), err
}

// decodeRequest is the reverse. pull opens an upload that did not come along.
func decodeRequest(message []byte, pull puller) (Request, error) {
	var h requestHeader
	var args, internal, upload *value.Map
	inline, err := decodeMessage(message, &h, &args, &internal, &upload)
	if err != nil {
		return Request{}, err
	}
	req := Request{
		Call: module.Call{
			Name: h.Name, Args: args, Check: h.Check, Diff: h.Diff, Verbosity: h.Verbosity,
			RemoteTmp: string(h.RemoteTmp), OpenFiles: h.OpenFiles, ExactTmp: h.ExactTmp, Python: string(h.Python), DirUnreadable: h.DirUnreadable, Observe: h.Observe,
		},
		Env: convertAll[string](h.Env), Dir: string(h.Dir), Wrapper: string(h.Wrapper), Source: string(h.Source),
		Terminal: h.Terminal, watched: h.Watched, asks: h.Asks,
		Fenced: h.Fenced, Finish: h.Finish, Sweep: h.Sweep, CancelCleanups: h.CancelCleanups,
	}
	if e := h.Log; e != nil {
		req.Call.Log = &system.LogEntry{Socket: e.Socket, Facility: e.Facility, Tag: e.Tag, Text: string(e.Text)}
	}
	if job := h.Job; job != nil {
		req.Job = &async.Job{ID: job.ID, Dir: string(job.Dir), Limit: job.Limit, Launcher: string(job.Launcher)}
	}
	if f := h.External; f != nil {
		req.Call.External = &module.External{Style: f.Style, Interpreter: string(f.Interpreter), Internal: internal}
	}
	if upload != nil {
		req.Call.Upload = decodeUpload(req, upload, string(inline), pull)
	}
	return req, nil
}

func encodeReply(r Reply) ([]byte, error) {
	res := r.Result
	h := replyHeader{
		Changed: res.Changed, Failed: res.Failed, Skipped: res.Skipped, Quiet: r.Quiet, Stopped: r.Stopped,
		Warnings: convertAll[[]byte](res.Warnings), Deprecations: res.Deprecations, Cause: []byte(res.Cause), Traceback: []byte(res.Traceback),
		Aborted: res.Aborted, Job: res.Job, Script: []byte(res.Script), Observed: res.Observed,
	}
	return encodeMessage(&h, cmp.Or(res.Data, &value.Map{}), res.Invocation)
}

func decodeReply(message []byte) (Reply, error) {
	var h replyHeader
	var data, invocation *value.Map
	_, err := decodeMessage(message, &h, &data, &invocation)
	if err != nil || data == nil {
		return Reply{}, fmt.Errorf("%w: %w", system.ErrDisconnected, errDamaged)
	}
	return Reply{Quiet: h.Quiet, Stopped: h.Stopped, Result: module.Result{
		Changed: h.Changed, Failed: h.Failed, Skipped: h.Skipped, Data: data, Invocation: invocation,
		Warnings: convertAll[string](h.Warnings), Deprecations: h.Deprecations, Cause: string(h.Cause), Traceback: string(h.Traceback),
		Aborted: h.Aborted, Job: h.Job, Script: string(h.Script), Observed: h.Observed,
	}}, nil
}

// AsSent returns args as a module sees them on any path: after a trip through JSON,
// so with dates and keys as strings, and no marks.
func AsSent(args *value.Map) (*value.Map, error) {
	text, err := value.JSON{}.Format(args)
	if err != nil {
		return nil, err
	}
	return parseFields(text)
}
