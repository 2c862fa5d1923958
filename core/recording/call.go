package recording

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"shevek/core/delivery"
	"shevek/core/module"
	"shevek/core/transport"
	"shevek/core/value"
)

// Kind is what sort of thing was asked of a host.
type Kind string

// The kinds of Call.
const (
	ModuleCall Kind = "module"
	JobCall    Kind = "job"    // the start of an async job
	RawCall    Kind = "raw"    // its arguments are line and executable
	PythonCall Kind = "python" // the search for an interpreter
	WholeCall  Kind = "whole"  // an action, such as reboot, whose own calls depend on the clock
	LookCall   Kind = "look"   // of no task: a last look at a host that failed, which has only Observed
)

// Call is one thing that a task asked of a host, and the answer.
type Call struct {
	Place
	On    string `json:"on"` // the host that it went to: Host, or its delegate
	NoLog bool   `json:"no_log,omitempty"`
	// Withheld says why its arguments or its answer are left out, if they are.
	Withheld string        `json:"withheld,omitempty"`
	Paused   time.Duration `json:"paused,omitempty"` // for how long the run had left Host alone until then

	Request Blob `json:"request"` // see Recording.Request
	Login   Blob `json:"login"`   // see Recording.Login
	Args    Blob `json:"args,omitempty"`
	Content Blob `json:"content,omitempty"` // of a small upload
	Files   Blob `json:"files,omitempty"`   // as a Memo's, for a command on the controller

	Reply      Blob `json:"reply,omitempty"` // see Recording.Reply
	Data       Blob `json:"data,omitempty"`  // the result's keys. A RawCall has rc, stdout and stderr
	Invocation Blob `json:"invocation,omitempty"`
	Observed   Blob `json:"observed,omitempty"` // module.Result's field of that name
}

// Request is what a call's answer depends on, besides its arguments and its Login.
type Request struct {
	Kind     Kind     `json:"kind"`
	Name     string   `json:"name,omitempty"` // of the module; short if it is Shevek's
	Check    bool     `json:"check,omitempty"`
	Diff     bool     `json:"diff,omitempty"`
	Env      []string `json:"env,omitempty"`
	Python   string   `json:"python,omitempty"`
	External bool     `json:"external,omitempty"`
	Upload   string   `json:"upload,omitempty"` // the SHA-1 of a file or an external module, or a digest of a tree
	Source   string   `json:"source,omitempty"` // the upload's base name
	Timing   string   `json:"timing,omitempty"` // the task's timeout, delay and async limit
}

// Login is how a call reached its host. It has no password.
type Login struct {
	Connection string `json:"connection"` // ssh, local, docker or podman
	Address    string `json:"address,omitempty"`
	Port       int    `json:"port,omitempty"`
	User       string `json:"user,omitempty"`

	BecomeUser   string `json:"become_user,omitempty"`
	BecomeMethod string `json:"become_method,omitempty"`
	BecomeExe    string `json:"become_exe,omitempty"`
	BecomeFlags  string `json:"become_flags,omitempty"`

	Delivery   delivery.Mode `json:"delivery"`
	RemoteTmp  string        `json:"remote_tmp,omitempty"`
	Pipelining bool          `json:"pipelining,omitempty"`
	Staging

	Credentials Credentials `json:"credentials"`
}

// Staging is the other settings of the modes that send payloads, under the names that a user knows.
type Staging struct {
	Terminal      bool   `json:"use_tty,omitempty"`
	Shell         string `json:"executable,omitempty"`
	SystemTmps    string `json:"system_tmpdirs,omitempty"`
	Admins        string `json:"admin_users,omitempty"`
	CommonGroup   string `json:"common_remote_group,omitempty"`
	WorldReadable bool   `json:"world_readable_temp,omitempty"`
	Transfer      string `json:"ssh_transfer_method,omitempty"`
	Interpreter   string `json:"python_interpreter,omitempty"`
}

// Credentials bear on whether a login works, and not on what it then meets.
type Credentials struct {
	Options string `json:"options,omitempty"` // the key file, OpenSSH's options and the like
	// Passwords is "" if there are none. It is a digest of them in an encrypted recording, and
	// hiddenPasswords in any other.
	Passwords string `json:"passwords,omitempty"`
}

const hiddenPasswords = "given"

// Reply is the rest of a call's answer.
type Reply struct {
	Changed      bool          `json:"changed,omitempty"`
	Failed       bool          `json:"failed,omitempty"`
	Skipped      bool          `json:"skipped,omitempty"`
	Aborted      bool          `json:"aborted,omitempty"`
	Warnings     []string      `json:"warnings,omitempty"`
	Deprecations []deprecation `json:"deprecations,omitempty"`
	Cause        string        `json:"cause,omitempty"`
	Traceback    string        `json:"traceback,omitempty"`
	Job          *jobState     `json:"job,omitempty"`
	Script       string        `json:"script,omitempty"`

	Error *Error `json:"error,omitempty"` // the call gave no result

	DeliveryWarnings []string `json:"delivery_warnings,omitempty"` // about how its payload was sent
}

type deprecation struct {
	Msg        string `json:"msg"`
	Version    string `json:"version,omitempty"`
	Date       string `json:"date,omitempty"`
	Module     string `json:"module,omitempty"`
	Collection string `json:"collection,omitempty"`
	Shown      bool   `json:"shown,omitempty"`
}

type jobState struct {
	ID       string `json:"id"`
	Finished bool   `json:"finished,omitempty"`
	TimedOut bool   `json:"timed_out,omitempty"`
}

// Error is why a call gave no result.
type Error struct {
	Summary     string `json:"summary"`
	Remedy      string `json:"remedy,omitempty"`
	Cause       *Error `json:"cause,omitempty"`
	Unreachable bool   `json:"unreachable,omitempty"`
	TimedOut    bool   `json:"timed_out,omitempty"`
}

func decode[T Request | Login | Reply](r *Recording, b Blob) (decoded T, err error) {
	if err := json.Unmarshal([]byte(r.Text(b)), &decoded); err != nil {
		return decoded, fmt.Errorf("a part of the recording cannot be read: %w", err)
	}
	return decoded, nil
}

// Request returns what was asked.
func (r *Recording) Request(c *Call) (Request, error) { return decode[Request](r, c.Request) }

// Login returns how the host was reached.
func (r *Recording) Login(c *Call) (Login, error) { return decode[Login](r, c.Login) }

// Reply returns the answer but for its data.
func (r *Recording) Reply(c *Call) (Reply, error) { return decode[Reply](r, c.Reply) }

// LeftOut says why the recording lacks some of a call's request or answer, or returns "".
func (r *Recording) LeftOut(c *Call) string {
	for _, b := range []Blob{c.Request, c.Login, c.Args, c.Reply, c.Data, c.Invocation} {
		if c.Withheld == "" && r.Masked(b) {
			return heldSecret
		}
	}
	return c.Withheld
}

// The reasons for leaving something out.
const (
	heldSecret  = "it holds a secret, and the recording was made with no vault password"
	heldNoLog   = "it has no_log, and the recording was made with no vault password"
	heldPrivate = "its result shows a file that may be private, and the recording was made with no vault password"
	heldLarge   = "it is too large"
)

func replyOf(res module.Result, err error) Reply {
	reply := Reply{
		Changed: res.Changed, Failed: res.Failed, Skipped: res.Skipped, Aborted: res.Aborted,
		Warnings: res.Warnings, Cause: res.Cause, Traceback: res.Traceback, Job: (*jobState)(res.Job), Script: res.Script,
	}
	for _, d := range res.Deprecations {
		reply.Deprecations = append(reply.Deprecations, deprecation(d))
	}
	if err != nil {
		reply.Error = errorOf(value.AsProblem(err))
		reply.Error.Unreachable = transport.IsUnreachable(err)
	}
	return reply
}

func errorOf(p *value.Problem) *Error {
	if p == nil {
		return nil
	}
	return &Error{Summary: p.Summary, Remedy: p.Remedy, Cause: errorOf(p.Cause)}
}

// Problem returns the error as the call gave it.
func (e *Error) Problem() *value.Problem {
	if e == nil {
		return nil
	}
	p := &value.Problem{Summary: e.Summary, Remedy: e.Remedy, Cause: e.Cause.Problem()}
	if e.Unreachable {
		p.Err = &transport.UnreachableError{Reason: e.Summary}
	}
	if e.TimedOut {
		p.Err = errors.Join(context.DeadlineExceeded, delivery.ErrTimedOut)
	}
	return p
}

// answer is what a call returns.
type answer struct {
	result module.Result
	err    error

	deliveryWarnings []string
}

// answerOf fails if the recording is damaged.
func (r *Recording) answerOf(c *Call) (answer, error) {
	reply, err := r.Reply(c)
	if err != nil {
		return answer{}, err
	}
	if reply.Error != nil {
		return answer{err: reply.Error.Problem(), deliveryWarnings: reply.DeliveryWarnings}, nil
	}
	res := module.Result{
		Changed: reply.Changed, Failed: reply.Failed, Skipped: reply.Skipped, Aborted: reply.Aborted, Data: r.Map(c.Data),
		Warnings: reply.Warnings, Cause: reply.Cause, Traceback: reply.Traceback, Job: (*module.JobState)(reply.Job), Script: reply.Script,
	}
	if res.Data == nil {
		return answer{}, errors.New("a result in the recording cannot be read")
	}
	if c.Invocation != 0 {
		res.Invocation = r.Map(c.Invocation)
	}
	for _, d := range reply.Deprecations {
		res.Deprecations = append(res.Deprecations, module.Deprecation(d))
	}
	return answer{result: res, deliveryWarnings: reply.DeliveryWarnings}, nil
}
