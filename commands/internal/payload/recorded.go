package payload

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/payload"
	"shevek/core/recording"
	"shevek/core/report"
	"shevek/core/secret"
	"shevek/core/value"
)

// RecordedOptions choose one call of a recording.
type RecordedOptions struct {
	cmdutil.KeyOptions
	From       cmdutil.Optional[string]
	Host, Task cmdutil.Optional[string]
	Call       cmdutil.Optional[int]
	Given      []string // the names of those that make no sense without From
}

func (opts *RecordedOptions) flags() []cli.Flag {
	flags := append(opts.KeyFlags(),
		cmdutil.OptionalTextFlag(&opts.Host, "with --from, take a call of `HOST`", "host"),
		cmdutil.OptionalTextFlag(&opts.Task, "with --from, take a call of the task of this `NAME`", "task"),
		cmdutil.OptionalIntFlag(&opts.Call, "with --from, take the call of this `NUMBER` in the list of choices", "call"))
	cmdutil.NoteGiven(&opts.Given, flags...)
	return append(flags, cmdutil.OptionalTextFlag(&opts.From, "take the call from the recording in `FILE`; by default the first that failed", "from"))
}

// recordedCall is a call with its number in the recording, from 1.
type recordedCall struct {
	*recording.Call
	number  int
	task    string
	request recording.Request
	failed  bool
	fatal   bool // its task failed on its host, and that was not ignored
}

func (c recordedCall) String() string {
	return report.Printable(fmt.Sprintf("%s on %s, in the task '%s'", c.request.Name, c.Host, c.task))
}

// matching returns the calls that the flags allow.
func (opts *RecordedOptions) matching(r *recording.Recording) (calls []recordedCall, err error) {
	fatal := map[recording.Place]bool{}
	for _, o := range r.Outcomes {
		fatal[o.Place] = o.Status.IsFailure() && !o.Ignored
	}
	for i, call := range r.Calls {
		c := recordedCall{Call: call, number: i + 1, task: cmp.Or(r.Tasks[call.Task].Name, r.Tasks[call.Task].Action), fatal: fatal[call.Place]}
		if opts.Host.Given && c.Host != opts.Host.Value || opts.Call.Given && c.number != opts.Call.Value ||
			opts.Task.Given && c.task != opts.Task.Value && !strings.HasSuffix(c.task, " : "+opts.Task.Value) {
			continue
		}
		if c.request, err = r.Request(call); err != nil && r.LeftOut(call) == "" {
			return nil, err
		}
		reply, err := r.Reply(call)
		if err != nil && r.LeftOut(call) == "" {
			return nil, err
		}
		c.failed = reply.Failed || reply.Error != nil
		if c.request.Kind != recording.PythonCall {
			calls = append(calls, c)
		}
	}
	return calls, nil
}

// choose prefers a call that ended its host's run to one whose failure was expected.
func (opts *RecordedOptions) choose(r *recording.Recording) (recordedCall, error) {
	calls, err := opts.matching(r)
	if err != nil {
		return recordedCall{}, err
	}
	if i := slices.IndexFunc(calls, func(c recordedCall) bool { return c.failed && c.fatal }); i >= 0 {
		return calls[i], nil
	}
	if len(calls) == 1 {
		return calls[0], nil
	}
	if len(calls) > 1 {
		return recordedCall{}, value.Problemf(nil, "%d calls match, and none of them failed its task:\n%s", len(calls), listCalls(calls)).
			WithRemedy("Choose one with --host and --task, or with --call NUMBER.")
	}
	if calls, err = new(RecordedOptions).matching(r); err != nil {
		return recordedCall{}, err
	}
	if len(calls) == 0 {
		return recordedCall{}, value.Problemf(nil, "The recording %s holds no call to a host.", r.Path)
	}
	return recordedCall{}, value.Problemf(nil, "No call matches. The recording has:\n%s", listCalls(calls)).
		WithRemedy("A task that is skipped, or ends on the controller, makes no call.")
}

func listCalls(calls []recordedCall) string {
	const most = 40
	var lines []string
	for _, c := range calls[:min(len(calls), most)] {
		line := fmt.Sprintf("%6d  %s", c.number, c)
		if c.failed {
			line += " (failed)"
		}
		lines = append(lines, line)
	}
	if len(calls) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(calls)-most))
	}
	return strings.Join(lines, "\n")
}

// payloadOf returns a call's payload, and the content of the file that it sends, if it has a Source.
func payloadOf(r *recording.Recording, c recordedCall, secrets *secret.Set) (*payload.Payload, []byte, error) {
	const keep = "Run the task with ANSIBLE_KEEP_REMOTE_FILES=1, which leaves its payload on the host."
	lacks := func(why, remedy string) (*payload.Payload, []byte, error) {
		return nil, nil, value.Problemf(nil, "Cannot build the call of %s: %s.", c, why).WithRemedy(remedy)
	}
	request := c.request
	args := r.Map(c.Args)
	_, known := all.Modules().Lookup(request.Name)
	switch {
	case c.Withheld != "" || r.Masked(c.Args) || r.Masked(c.Request):
		return lacks("the recording leaves it out, because "+report.Printable(r.LeftOut(c.Call)), "A run with a vault password records secrets too. "+keep)
	case request.Kind != recording.ModuleCall && request.Kind != recording.JobCall:
		return lacks("it is not the call of one module, so it has no payload", "Choose another with --task or --call.")
	case request.External:
		return lacks("a recording does not hold the code of a module that is not Shevek's", keep)
	case !known || args == nil:
		return lacks("the recording is damaged, or is of a later Shevek", "Record the run again.")
	}
	call := module.Call{Name: request.Name, Args: args, Check: request.Check, Diff: request.Diff, Python: request.Python}
	if login, err := r.Login(c.Call); err == nil { // if a secret has spoilt it, the default will do
		call.RemoteTmp = login.RemoteTmp
	}
	p := payload.New(call, request.Env)
	p.NoLog = c.NoLog
	var content []byte
	if request.Upload != "" {
		content = []byte(r.Text(c.Content))
		upload := module.BytesUpload(content)
		if upload.SHA1 != request.Upload {
			return lacks("the recording has only the sum of what it sends, which is a folder, a large file or a key", keep)
		}
		upload.Name = request.Source
		p.Source = &payload.Source{Upload: upload}
	}
	p.NoteVaulted(secrets, content)
	return p, content, nil
}

func (opts *RecordedOptions) open(ctx context.Context, env *cmdutil.Env) (*recording.Recording, error) {
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{JSON: true})
	if err != nil {
		return nil, err
	}
	keys, err := env.LoadKeys(ctx, cfg, opts.KeyOptions, cmdutil.KeyRequest{})
	if err != nil {
		return nil, err
	}
	reader := value.Reader{Secrets: env.Secrets}
	if len(keys.Keys) > 0 {
		reader.Keys = keys
	}
	return recording.Open(opts.From.Value, reader)
}

// buildRecorded writes the payload of a recorded call, and beside it the file that the call sends.
func buildRecorded(ctx context.Context, env *cmdutil.Env, opts BuildOptions) error {
	r, err := opts.Recorded.open(ctx, env)
	if err != nil {
		return err
	}
	c, err := opts.Recorded.choose(r)
	if err != nil {
		return err
	}
	p, content, err := payloadOf(r, c, env.Secrets)
	if err != nil {
		return err
	}
	if err := opts.edit(p); err != nil {
		return err
	}
	path := cmp.Or(opts.Output, p.FileName())
	var files []cmdutil.FileChange
	if p.Source != nil {
		if path == cmdutil.StandardStream {
			return cmdutil.UsageErrorf("argument --output: the call of %s sends a file, which must be written beside the payload", c)
		}
		if p.Source.Path, err = filepath.Abs(path + ".source"); err != nil {
			return err
		}
		files = append(files, cmdutil.FileChange{Path: path + ".source", Data: content, NewMode: 0o600, Private: true})
	}
	text, err := wrap(p)
	if err != nil {
		return err
	}
	warnOfRecorded(env, c, p)
	if path == cmdutil.StandardStream {
		_, err = env.Stdout.Write(text)
		return err
	}
	files = append(files, cmdutil.FileChange{Path: path, Data: text, NewMode: 0o600, Private: true})
	if slices.ContainsFunc(files, func(f cmdutil.FileChange) bool { return isSameFile(f.Path, r.Path) }) {
		return cmdutil.UsageErrorf("argument --output: that would replace the recording")
	}
	if err := cmdutil.ReplaceFiles(files...); err != nil {
		return err
	}
	if p.Source != nil {
		path += " and " + files[0].Path
	}
	env.Console.Print(report.Plain, "Wrote "+path+": "+c.String()+becomeNote(r, c))
	return nil
}

func warnOfRecorded(env *cmdutil.Env, c recordedCall, p *payload.Payload) {
	if c.request.Kind == recording.JobCall {
		env.Console.Warnf("The task had async, and its payload waits for the module.")
	}
	if secrets := p.Secrets(); len(secrets) > 0 {
		env.Console.Warnf("The payload has secrets in clear: %s", report.Printable(strings.Join(secrets, ", ")))
	}
}

func becomeNote(r *recording.Recording, c recordedCall) string {
	login, err := r.Login(c.Call)
	if err != nil || login.BecomeUser == "" {
		return ""
	}
	return ", which became " + report.Printable(login.BecomeUser)
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, err := os.Stat(b)
	return firstErr == nil && err == nil && os.SameFile(first, second)
}
