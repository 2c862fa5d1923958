package async

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"strconv"
	"strings"
	"time"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/commands"
	"shevek/core/system"
	"shevek/core/value"
)

// Job is a call that goes on without the connection, for the keyword async. Its state
// is one JSON file on the node, named by its id.
type Job struct {
	ID    string
	Dir   string // as the user wrote it
	Limit int    // in seconds
	// Launcher is a shell command that gives its standard input, which is Request, to
	// an agent that runs the job, and prints Started. Without one, only a command can be a job.
	Launcher string
	Request  []byte
}

// Started is what a Launcher prints once the job runs.
const Started = "started\n"

// StatusModule is the module that reads a job's file.
const StatusModule = "async_status"

// NewJob returns a job with an id of its own.
func NewJob(dir string, limit int) Job {
	return Job{ID: fmt.Sprintf("j%d.%d", rand.Int64N(1e12), rand.IntN(1e5)), Dir: dir, Limit: limit}
}

func jobFile(t *module.Context, dir, id string) (string, error) {
	expanded, err := t.Expand([]string{dir})
	if err != nil {
		return "", err
	}
	return path.Join(expanded[0], id), nil
}

// saveJob replaces a job's file in one step, so that no reader sees part of it.
func saveJob(t *module.Context, file string, state *value.Map) error {
	text, err := value.JSON{ASCII: true}.Format(state)
	if err != nil {
		return err
	}
	temp := file + ".tmp"
	return t.Write(system.Remove{Path: temp}, system.Create{Path: temp, Content: strings.NewReader(text), Private: true}, system.Rename{From: temp, Path: file})
}

// Start starts call as a job, and returns at once. It fails as Run does.
func Start(ctx context.Context, modules *module.Table, sys system.System, call module.Call, job Job) (module.Result, error) {
	t := module.NewContext(ctx, modules, sys, call)
	file, err := jobFile(t, job.Dir, job.ID)
	state := module.Fields("started", true, "finished", false, "ansible_job_id", job.ID)
	if err == nil {
		_, err = t.Run(system.Command{Argv: []string{"mkdir", "-p", "--", path.Dir(file)}}) // saving says why not
	}
	if err == nil {
		err = saveJob(t, file, state)
	}
	if err == nil && call.Check { // no job changes anything then, so none takes long
		err = Run(ctx, modules, sys, call, job)
	} else if err == nil {
		err = launchJob(t, file, job)
	}
	if err != nil {
		return module.FailedResult(err), t.Fatal
	}
	return module.Result{Changed: true, Data: state.Set("results_file", value.Str(file)), Job: &module.JobState{ID: job.ID}}, nil
}

func launchJob(t *module.Context, file string, job Job) error {
	if job.Launcher != "" {
		out, err := t.Run(system.Command{Argv: []string{"/bin/sh", "-c", job.Launcher}, Stdin: job.Request})
		if err != nil || string(out.Stdout) == Started {
			return err
		}
	}
	if t.Modules.Of(t.Call).IsCommand {
		return detachCommand(t, file, job.Limit)
	}
	if err := t.Write(system.Remove{Path: file}); err != nil {
		return err
	}
	return module.Failf("The job did not start, because the agent on the host is damaged or may not run. Run the task without async.")
}

// Run runs call to its end or its limit, and leaves the result in the job's file.
func Run(ctx context.Context, modules *module.Table, sys system.System, call module.Call, job Job) error {
	limited, cancel := context.WithTimeout(ctx, time.Duration(job.Limit)*time.Second)
	defer cancel()
	work := module.NewWorkDir(ctx, modules, sys, call)
	res, err := modules.Run(limited, work.System, call)
	work.Remove()
	if errors.Is(err, system.ErrFlood) {
		res = module.FailedResult(err)
	} else if err != nil || limited.Err() != nil {
		res = timedOut()
	}
	t := module.NewContext(ctx, modules, sys, module.Call{})
	file, err := jobFile(t, job.Dir, job.ID)
	if err != nil {
		return err
	}
	return saveJob(t, file, storedResult(res))
}

// timeoutMsg is how a job's file says that the job was ended at its limit.
const timeoutMsg = "Timeout exceeded"

func timedOut() module.Result {
	return module.Result{Failed: true, Data: module.Fields("msg", timeoutMsg)}
}

func storedResult(res module.Result) *value.Map {
	state := module.Fields("changed", res.Changed).Update(res.Data)
	if res.Stderr != "" {
		state.Set("stderr", value.Str(res.Stderr))
		module.AddLines(state)
	}
	if res.Failed {
		state.Set("failed", value.Bool(true))
	}
	if res.Skipped {
		state.Set("skipped", value.Bool(true))
	}
	if len(res.Warnings) > 0 {
		state.Set("warnings", value.Strs(res.Warnings))
	}
	if len(res.Deprecations) > 0 {
		state.Set("deprecations", module.DeprecationList(res.Deprecations))
	}
	return state
}

// detachScript runs a command in the background for at most $1 seconds. The file $0 then
// gets the JSON fields in $2, and the outcome in the only form that a shell can write safely.
// $3 is a working folder to remove by then, or is empty.
// The command writes to pipes, as any other does, and a daemon that keeps them gets a second.
// A shell of its own waits for it, since bash remarks on no signal under -c.
const detachScript = `f=$0 limit=$1 head=$2 work=$3; shift 3; exec 3<&0
clock() { date '` + system.ClockFormat + `'; }
keep() { cat >"$f.$1" 3<&- 4>&-; rm -f "$f.$1-open"; }
finish() {
	read -r pid <"$f.pid"; status=$(tail -n 1 "$f.rc")
	[ "$(wc -l <"$f.rc")" -eq 1 ] || status="$status signal"
	[ "$status" != '137 signal' ] || [ $((${ended%% *} - ${began%% *})) -lt "$limit" ] || kill -KILL "-$pid"
	for _ in 1 2 3 4 5 6 7 8 9 10; do [ -e "$f.out-open" ] || [ -e "$f.err-open" ] || break; sleep 0.1; done
	[ -z "$work" ] || rm -rf "$work"
	printf '%s, "status": "%s", "began": "%s", "ended": "%s", "stdout": "%s", "stderr": "%s"}}' "$head" "$status" "$began" "$ended" \
		"$(base64 <"$f.out" | tr -d '\n')" "$(base64 <"$f.err" | tr -d '\n')" >"$f.tmp"
	mv -f "$f.tmp" "$f"; rm -f "$f.out" "$f.err" "$f.out-open" "$f.err-open" "$f.pid" "$f.rc"
}
{
	(umask 077; for part in out err out-open err-open pid rc tmp; do : >"$f.$part"; done)
	{ {
		began=$(clock)
		echo '"$@"; echo $?' | sh -s sh -c 'echo $$ >"$0"; exec "$@" <&3 >&4 2>&5 3<&- 4>&- 5>&-' "$f.pid" \
			$(command -v setsid) timeout -s KILL "$limit" "$@" 5>&1 >"$f.rc" 2>&1
		ended=$(clock); exec >/dev/null 4>&-; finish
	} | keep err; } 4>&1 >/dev/null | keep out
} >/dev/null 2>&1 &`

// rawOutcome is the key under which detachScript leaves what it saw.
const rawOutcome = "shevek_command"

// detachCommand starts a command or shell call on a node where no agent can.
func detachCommand(t *module.Context, file string, limit int) error {
	m, _ := t.Modules.Lookup(t.Name)
	args, err := m.Spec().ValidateAs(t.Name, t.Args, t.Warnf)
	if err == nil {
		err = t.ExpandPaths(m.Spec(), args)
	}
	if err != nil {
		return saveJob(t, file, storedResult(module.FailedResult(err)))
	}
	a := argspec.Bind[commands.Args](args)
	a.UsesShell = a.UsesShell || m.UsesShell
	cmd, data, err := a.Prepare(t)
	if err != nil {
		return saveJob(t, file, storedResult(module.FailedResult(err)))
	}
	head, err := value.JSON{ASCII: true}.Format(module.Fields("cmd", argspec.Get(data, "cmd"), "strip", a.StripEnds, "limit", limit))
	if err != nil {
		return err
	}
	head = `{"` + rawOutcome + `": ` + strings.TrimSuffix(head, "}")
	work := module.NewWorkDir(t.Ctx, t.Modules, t.Sys, t.Call)
	dir, err := work.Keep()
	if err != nil {
		return t.NoteFatal(err)
	}
	cmd.Through = []string{"/bin/sh", "-c", detachScript, file, strconv.Itoa(limit), head, dir}
	inWork := module.NewContext(t.Ctx, t.Modules, work.System, t.Call)
	out, err := inWork.Run(cmd)
	if !out.OK() {
		work.Remove()
	}
	if _, refused := errors.AsType[*module.Failure](err); refused {
		return saveJob(t, file, storedResult(module.FailedResult(err)))
	}
	if res, over := a.NeverRan(data, out, false); err == nil && over {
		return saveJob(t, file, storedResult(res))
	}
	return t.NoteFatal(err)
}

// commandOutcome turns what detachScript left into the result of the command module.
func commandOutcome(raw *value.Map) module.Result {
	out := system.Output{Code: system.ShellStatus(argspec.Text(raw, "status")), Start: system.ParseClock(argspec.Text(raw, "began")), End: system.ParseClock(argspec.Text(raw, "ended"))}
	out.Stdout, _ = base64.StdEncoding.DecodeString(argspec.Text(raw, "stdout"))
	out.Stderr, _ = base64.StdEncoding.DecodeString(argspec.Text(raw, "stderr"))
	limit, _ := value.Field[value.Int](raw, "limit").Int64()
	if out.Code != 0 && out.End.Unix()-out.Start.Unix() >= limit {
		return timedOut()
	}
	if len(out.Stdout) > system.MaxOutput || len(out.Stderr) > system.MaxOutput {
		return module.FailedResult(system.ErrFlood)
	}
	data := commands.ResultFields(argspec.Get(raw, "cmd"))
	res, err := commands.Args{StripEnds: value.Truth(argspec.Get(raw, "strip"))}.Report(data, out)
	if err != nil {
		return module.FailedResult(err)
	}
	return res
}
