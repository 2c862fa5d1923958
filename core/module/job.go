package module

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
	// an agent that runs the job, and prints JobStarted. Without one, only a command can be a job.
	Launcher string
	Request  []byte
}

// JobStarted is what a Launcher prints once the job runs.
const JobStarted = "started\n"

// JobStatus is the module that reads a job's file.
const JobStatus = "async_status"

// NewJob returns a job with an id of its own.
func NewJob(dir string, limit int) Job {
	return Job{ID: fmt.Sprintf("j%d.%d", rand.Int64N(1e12), rand.IntN(1e5)), Dir: dir, Limit: limit}
}

// IsCommand reports whether a call can be a job with no Launcher.
func (c Call) IsCommand() bool {
	return c.Foreign == nil && (ShortName(c.Name) == "command" || ShortName(c.Name) == "shell")
}

// Waits reports whether a call waits for something else to change the node.
func (c Call) Waits() bool { return ShortName(c.Name) == "wait_for" }

func (t *task) jobFile(dir, id string) (string, error) {
	expanded, err := t.expand([]string{dir})
	if err != nil {
		return "", err
	}
	return path.Join(expanded[0], id), nil
}

// saveJob replaces a job's file in one step, so that no reader sees part of it.
func (t *task) saveJob(file string, state *value.Map) error {
	text, err := value.JSON{ASCII: true}.Format(state)
	if err != nil {
		return err
	}
	temp := file + ".tmp"
	return t.write(system.Remove{Path: temp}, system.Create{Path: temp, Content: strings.NewReader(text), Private: true}, system.Rename{From: temp, Path: file})
}

// StartJob starts call as a job, and returns at once. It fails as Run does.
func StartJob(ctx context.Context, sys system.System, call Call, job Job) (Result, error) {
	t := &task{ctx: ctx, sys: sys, Call: call}
	file, err := t.jobFile(job.Dir, job.ID)
	state := fields("started", true, "finished", false, "ansible_job_id", job.ID)
	if err == nil {
		_, err = t.run(system.Command{Argv: []string{"mkdir", "-p", "--", path.Dir(file)}}) // saving says why not
	}
	if err == nil {
		err = t.saveJob(file, state)
	}
	if err == nil && call.Check { // no job changes anything then, so none takes long
		err = RunJob(ctx, sys, call, job)
	} else if err == nil {
		err = t.launchJob(file, job)
	}
	if err != nil {
		return failedResult(err), t.lost
	}
	return Result{Changed: true, Data: state.Set("results_file", value.Str(file))}, nil
}

func (t *task) launchJob(file string, job Job) error {
	if job.Launcher != "" {
		out, err := t.run(system.Command{Argv: []string{"/bin/sh", "-c", job.Launcher}, Stdin: job.Request})
		if err != nil || string(out.Stdout) == JobStarted {
			return err
		}
	}
	if t.IsCommand() {
		return t.detachCommand(file, job.Limit)
	}
	if err := t.write(system.Remove{Path: file}); err != nil {
		return err
	}
	return failf("The job did not start, because the agent on the host is damaged or may not run. Run the task without async.")
}

// RunJob runs call to its end or its limit, and leaves the result in the job's file.
func RunJob(ctx context.Context, sys system.System, call Call, job Job) error {
	limited, cancel := context.WithTimeout(ctx, time.Duration(job.Limit)*time.Second)
	defer cancel()
	res, err := Run(limited, sys, call)
	if errors.Is(err, system.ErrFlood) {
		res = failedResult(err)
	} else if err != nil || limited.Err() != nil {
		res = timedOut()
	}
	t := &task{ctx: ctx, sys: sys}
	file, err := t.jobFile(job.Dir, job.ID)
	if err != nil {
		return err
	}
	return t.saveJob(file, storedResult(res))
}

// JobTimedOut is the msg of a job that was ended at its limit.
const JobTimedOut = "Timeout exceeded"

func timedOut() Result { return Result{Failed: true, Data: fields("msg", JobTimedOut)} }

func storedResult(res Result) *value.Map {
	state := fields("changed", res.Changed).Update(res.Data)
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
		state.Set("deprecations", DeprecationList(res.Deprecations))
	}
	return state
}

// detachScript runs a command in the background for at most $1 seconds. The file $0 then
// gets the JSON fields in $2, and the outcome in the only form that a shell can write safely.
// The command writes to pipes, as any other does, and a daemon that keeps them gets a second.
// A shell of its own waits for it, since bash remarks on no signal under -c.
const detachScript = `f=$0 limit=$1 head=$2; shift 2; exec 3<&0
clock() { date '` + system.ClockFormat + `'; }
keep() { cat >"$f.$1" 3<&- 4>&-; rm -f "$f.$1-open"; }
finish() {
	read -r pid <"$f.pid"; status=$(tail -n 1 "$f.rc")
	[ "$(wc -l <"$f.rc")" -eq 1 ] || status="$status signal"
	[ "$status" != '137 signal' ] || [ $((${ended%% *} - ${began%% *})) -lt "$limit" ] || kill -KILL "-$pid"
	for _ in 1 2 3 4 5 6 7 8 9 10; do [ -e "$f.out-open" ] || [ -e "$f.err-open" ] || break; sleep 0.1; done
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
func (t *task) detachCommand(file string, limit int) error {
	m, _ := Lookup(t.Name)
	args, err := m.Spec().validate(t.Name, t.Args, t.warnf)
	if err == nil {
		err = t.expandPaths(m.Spec(), args)
	}
	if err != nil {
		return t.saveJob(file, storedResult(failedResult(err)))
	}
	a := bind[commandArgs](args)
	a.UsesShell = a.UsesShell || m.Name == "shell"
	cmd, data, err := a.prepare(t)
	if err != nil {
		return t.saveJob(file, storedResult(failedResult(err)))
	}
	head, err := value.JSON{ASCII: true}.Format(fields("cmd", get(data, "cmd"), "strip", a.StripEnds, "limit", limit))
	if err != nil {
		return err
	}
	head = `{"` + rawOutcome + `": ` + strings.TrimSuffix(head, "}")
	cmd.Through = []string{"/bin/sh", "-c", detachScript, file, strconv.Itoa(limit), head}
	out, err := t.run(cmd)
	if _, refused := errors.AsType[*failure](err); refused {
		return t.saveJob(file, storedResult(failedResult(err)))
	}
	if res, over := a.neverRan(data, out, false); err == nil && over {
		return t.saveJob(file, storedResult(res))
	}
	return err
}

// commandOutcome turns what detachScript left into the result of the command module.
func commandOutcome(raw *value.Map) Result {
	out := system.Output{Code: system.ShellStatus(textAt(raw, "status")), Start: system.ParseClock(textAt(raw, "began")), End: system.ParseClock(textAt(raw, "ended"))}
	out.Stdout, _ = base64.StdEncoding.DecodeString(textAt(raw, "stdout"))
	out.Stderr, _ = base64.StdEncoding.DecodeString(textAt(raw, "stderr"))
	limit, _ := value.Field[value.Int](raw, "limit").Int64()
	if out.Code != 0 && out.End.Unix()-out.Start.Unix() >= limit {
		return timedOut()
	}
	if len(out.Stdout) > system.MaxOutput || len(out.Stderr) > system.MaxOutput {
		return failedResult(system.ErrFlood)
	}
	data := commandFields(get(raw, "cmd"))
	res, err := commandArgs{StripEnds: value.Truth(get(raw, "strip"))}.report(data, out)
	if err != nil {
		return failedResult(err)
	}
	return res
}

type jobStatusArgs struct {
	ID   string `arg:"jid"`
	Mode string `arg:"mode"`
	Dir  string `arg:"_async_dir"`
}

func runJobStatus(t *task, a jobStatusArgs) (Result, error) {
	if strings.Contains(a.ID, "/") || strings.Trim(a.ID, ".") == "" {
		return Result{}, failf("'%s' is not the id of a job", a.ID)
	}
	file, err := t.jobFile(a.Dir, a.ID)
	if err != nil {
		return Result{}, err
	}
	f, err := t.inspect(system.PathQuery{Path: file, Content: true})
	if err != nil {
		return Result{}, err
	}
	data := fields("started", true, "finished", true, "stdout", "", "stderr", "", "stdout_lines", value.NewList(), "stderr_lines", value.NewList(),
		"ansible_job_id", a.ID, "results_file", file)
	if f.Err != nil {
		return Result{Failed: true, Data: data.Set("msg", value.Str("could not find job"))}, nil
	}
	if a.Mode == "cleanup" {
		if !t.Check {
			err = t.write(system.Remove{Path: file})
		}
		data.Delete("results_file")
		return Result{Data: data.Update(fields("started", false, "finished", false, "erased", file))}, err
	}
	parsed, _ := value.ParseJSON(string(f.Data))
	state, ok := parsed.(*value.Map)
	if !ok {
		return Result{Failed: true, Data: data.Set("msg", value.Str("Could not parse job output: "+string(f.Data)))}, nil
	}
	if raw, ok := get(state, rawOutcome).(*value.Map); ok {
		state = storedResult(commandOutcome(raw))
	}
	res := Result{Changed: value.Truth(get(state, "changed")), Failed: value.Truth(get(state, "failed")), Skipped: value.Truth(get(state, "skipped")), Data: data.Update(state)}
	t.warnings = append(t.warnings, value.Texts(get(state, "warnings"))...)
	t.deprecations = ParseDeprecations(get(state, "deprecations"))
	for _, own := range []string{"changed", "failed", "warnings", "deprecations"} {
		data.Delete(own)
	}
	return res, nil
}
