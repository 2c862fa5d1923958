package recording

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"shevek/core/delivery"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/async"
	"shevek/core/value"
)

// Question is a call in the form in which it is recorded and looked for.
type Question struct {
	Kind   Kind
	Target delivery.Target
	Call   module.Call
	Env    []string
}

// asker is what a Recorder and a Replayer do with each call. live makes it on the host.
type asker interface {
	ask(ctx context.Context, q Question, live liveCall) (module.Result, error)
}

type liveCall func(context.Context, module.Call) (module.Result, error)

// questions turns the methods of task.Delivery that give an answer into Questions.
type questions struct {
	asker asker
	pool  *delivery.Pool // nil in a replay
}

// Call implements task.Delivery.
func (qs questions) Call(ctx context.Context, t delivery.Target, call module.Call, env []string) (module.Result, error) {
	return qs.asker.ask(ctx, Question{ModuleCall, t, call, env}, func(ctx context.Context, call module.Call) (module.Result, error) {
		return qs.pool.Call(ctx, t, call, env)
	})
}

// StartJob implements task.Delivery.
func (qs questions) StartJob(ctx context.Context, t delivery.Target, call module.Call, env []string, job async.Job) (module.Result, error) {
	return qs.asker.ask(ctx, Question{JobCall, t, call, env}, func(ctx context.Context, call module.Call) (module.Result, error) {
		return qs.pool.StartJob(ctx, t, call, env, job)
	})
}

// Raw implements task.Delivery.
func (qs questions) Raw(ctx context.Context, t delivery.Target, cmd delivery.RawCommand) (delivery.RawOutput, error) {
	args := module.Fields("line", cmd.Line, "executable", cmd.Executable, "terminal", cmd.Terminal, "stdin", string(cmd.Stdin))
	q := Question{Kind: RawCall, Target: t, Call: module.Call{Name: "raw", Args: args}}
	res, err := qs.asker.ask(ctx, q, func(ctx context.Context, _ module.Call) (module.Result, error) {
		out, err := qs.pool.Raw(ctx, t, cmd)
		return module.Result{Data: module.Fields("rc", out.Status, "stdout", out.Stdout, "stderr", out.Stderr)}, err
	})
	status, _ := value.Field[value.Int](res.Data, "rc").Int64()
	return delivery.RawOutput{
		Status: int(status), Stdout: value.Field[value.String](res.Data, "stdout").Text, Stderr: value.Field[value.String](res.Data, "stderr").Text,
	}, err
}

// DiscoverPython implements task.Delivery.
func (qs questions) DiscoverPython(ctx context.Context, t delivery.Target) (string, error) {
	res, err := qs.asker.ask(ctx, Question{Kind: PythonCall, Target: t}, func(ctx context.Context, _ module.Call) (module.Result, error) {
		path, err := qs.pool.DiscoverPython(ctx, t)
		return module.Result{Data: module.Fields("python", path)}, err
	})
	return value.Field[value.String](res.Data, "python").Text, err
}

// Whole implements task.Witness.
func (qs questions) Whole(ctx context.Context, t delivery.Target, call module.Call, run func(context.Context) (module.Result, error)) (module.Result, error) {
	return qs.asker.ask(ctx, Question{Kind: WholeCall, Target: t, Call: call}, func(ctx context.Context, _ module.Call) (module.Result, error) {
		return run(context.WithValue(ctx, withinWhole{}, true))
	})
}

// withinWhole marks the context of the calls that a WholeCall stands for.
type withinWhole struct{}

func (q Question) request(timing string) Request {
	call := q.Call
	r := Request{Kind: q.Kind, Name: all.Modules().ShortName(call.Name), Check: call.Check, Diff: call.Diff, Env: q.Env, Python: call.Python, Timing: timing}
	if call.External != nil {
		r.External = true
		r.Python = call.External.Interpreter
	}
	if up := call.Upload; up != nil {
		r.Upload = up.SHA1
		r.Source = up.Name
		if up.Tree != nil {
			r.Upload = digest(fmt.Sprint(up.Tree.Entries))
		}
	}
	return r
}

// login describes the target as the inventory has it, also in a simulated run.
func (q Question) login(withPasswords bool) Login {
	t := q.Target
	place := t.Place
	if t.Meant != nil {
		place = *t.Meant
	}
	ssh := place.SSH
	l := Login{
		Connection: cmp.Or(place.Container.Program, "ssh"), Address: ssh.Host + place.Container.Name, Port: ssh.Port, User: place.User(),
		Delivery: t.Mode, RemoteTmp: q.Call.RemoteTmp,
	}
	if place.Local {
		l.Connection = "local"
	}
	if b := t.Become; b.User != "" {
		l.BecomeUser = b.User
		l.BecomeMethod = b.Method.String()
		l.BecomeExe = b.Exe
		l.BecomeFlags = b.Flags
	}
	if s := t.Staging; s != nil && t.Mode.Staged() {
		l.Pipelining = s.Pipelining
		l.RemoteTmp = cmp.Or(l.RemoteTmp, s.RemoteTmp)
		l.Staging = Staging{
			Terminal: s.Terminal, Shell: s.Shell, SystemTmps: strings.Join(s.SystemTmps, ","), Admins: strings.Join(s.Admins, ","),
			CommonGroup: s.CommonGroup, WorldReadable: s.WorldReadable, Transfer: s.Transfer, Interpreter: s.Python,
		}
	}
	if place.IsSSH() {
		l.Credentials.Options = fmt.Sprint(
			strings.Fields(ssh.KeyFile+" "+ssh.PKCS11Provider+" "+ssh.LeadArgs+" "+ssh.Args+" "+ssh.Executable),
			" host_key_checking=", ssh.HostKeyChecking, " timeout=", ssh.Timeout)
	}
	if ssh.Password+t.Become.Password != "" {
		l.Credentials.Passwords = hiddenPasswords
		if withPasswords {
			l.Credentials.Passwords = digest(ssh.Password + "\n" + t.Become.Password)
		}
	}
	return l
}

// isLocal reports whether the call is for the controller.
func (q Question) isLocal() bool {
	return q.Target.Place.Local || q.Target.Meant != nil && q.Target.Meant.Local
}

func digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

// encode is for this package's own structs, which always can be.
func encode[T any](record T) string {
	text, _ := json.Marshal(record)
	return string(text)
}

// format returns "" for a value that has no JSON.
func format(v value.Value) string {
	if m, isMap := v.(*value.Map); v == nil || isMap && m == nil {
		return ""
	}
	text, err := value.JSON{}.Format(v)
	if err != nil {
		return ""
	}
	return text
}
