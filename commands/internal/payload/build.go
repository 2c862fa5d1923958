package payload

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/action"
	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/payload"
	"shevek/core/report"
	"shevek/core/value"
)

// CallOptions are the flags that describe a module's call.
type CallOptions struct {
	Args        string
	Unset       []string
	Check, Diff bool
}

func (opts *CallOptions) callFlags(args string) []cli.Flag {
	return []cli.Flag{
		cmdutil.TextFlag(&opts.Args, args+", as key=value words or JSON", "args", "a"),
		cmdutil.SwitchFlag(&opts.Check, "change nothing, and report what would change", "check", "C"),
		cmdutil.SwitchFlag(&opts.Diff, "give the differences in the files that change", "diff", "D"),
	}
}

func noSuchModule(name string) error {
	return value.Problemf(nil, "Shevek has no module %s that runs on a node.", report.Printable(name)).WithRemedy(value.DidYouMean(name, all.Modules().Names()))
}

// callArguments reads --args for a module. No template is evaluated.
func (opts *CallOptions) callArguments(name string) (*value.Map, error) {
	if parsed, err := value.ParseJSON(opts.Args); err == nil && parsed.Type() == "dict" {
		return parsed.(*value.Map), nil
	}
	var isOption func(string) bool
	if m, ok := all.Modules().Lookup(name); ok {
		if act, _ := action.Lookup(m.Name); act.FreeForm {
			isOption = func(key string) bool { return m.Spec().Option(key) != nil }
		}
	}
	return value.ParseKeyValues(value.Str(opts.Args), isOption)
}

// edit applies the flags to the call of a payload.
func (opts *CallOptions) edit(p *payload.Payload) error {
	changed, err := opts.callArguments(p.Module)
	if err != nil {
		return err
	}
	for _, name := range opts.Unset {
		if !p.Args.Has(name) {
			return value.Problemf(nil, "The payload has no argument '%s'.", name).WithRemedy(value.DidYouMean(name, p.Args.Names()))
		}
		p.Args.Delete(name)
	}
	p.Args.Update(changed)
	p.Check = p.Check || opts.Check
	p.Diff = p.Diff || opts.Diff
	return nil
}

// BuildOptions are the flags and operands of build.
type BuildOptions struct {
	CallOptions
	Module   string
	Output   string
	Sources  cmdutil.SourceOptions // only ModulePath and PlaybookDir count
	Recorded RecordedOptions
}

func buildCommand() cmdutil.Command {
	var opts BuildOptions
	return cmdutil.Command{
		Name: "build", Usage: "write a payload that calls a module, or that of a recorded call", Operands: "[MODULE]",
		Examples: []string{"payload build ping -a data=hello", "payload build --from run.rec --host web3"},
		Flags: append(slices.Concat(opts.callFlags("the module's `ARGUMENTS`"), opts.Recorded.flags()),
			cmdutil.TextFlag(&opts.Output, "write to `FILE`, or - for standard output; by default it has the name that it would on a node", "output", "o"),
			opts.Sources.ModulePathFlag(), opts.Sources.PlaybookDirFlag()),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 1); err != nil {
				return err
			}
			opts.Module = cmdutil.Operand(operands, 0)
			return Build(ctx, env, opts)
		},
	}
}

func (opts *BuildOptions) check() error {
	from := opts.Recorded.From
	switch {
	case !from.Given && opts.Module == "":
		return cmdutil.UsageErrorf("the following arguments are required: MODULE, or --from FILE")
	case !from.Given:
		return refuseGiven(opts.Recorded.Given, "without argument --from")
	case from.Value == "":
		return cmdutil.UsageErrorf("--from needs the name of a file")
	case opts.Module != "":
		return cmdutil.UsageErrorf("argument --from: not allowed with a MODULE, which the recording names")
	case opts.Sources.ModulePath != nil || opts.Sources.PlaybookDir != "":
		return cmdutil.UsageErrorf("--module-path and --playbook-dir are not allowed with argument --from")
	}
	return nil
}

// Build writes a payload.
func Build(ctx context.Context, env *cmdutil.Env, opts BuildOptions) error {
	if err := opts.check(); err != nil {
		return err
	}
	if opts.Recorded.From.Given {
		return buildRecorded(ctx, env, opts)
	}
	args, err := opts.callArguments(opts.Module)
	if err != nil {
		return err
	}
	name, text, err := buildPayload(env, opts, module.Call{Name: opts.Module, Args: args, Check: opts.Check, Diff: opts.Diff})
	if err != nil {
		return err
	}
	path := cmp.Or(opts.Output, name)
	if path == "-" {
		_, err = env.Stdout.Write(text)
		return err
	}
	if err := cmdutil.ReplaceFiles(cmdutil.FileChange{Path: path, Data: text, NewMode: 0o700}); err != nil {
		return err
	}
	env.Console.Print(report.Plain, "Wrote "+path)
	return nil
}

func wrap(p *payload.Payload) ([]byte, error) {
	program, _ := os.Executable() // without it, the payload looks for shevek on the PATH
	return delivery.Build(program, p)
}

// buildPayload returns Shevek's wrapper for a module of its own, and an AnsiballZ file for any other.
func buildPayload(env *cmdutil.Env, opts BuildOptions, call module.Call) (name string, text []byte, err error) {
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{})
	if err != nil {
		return "", nil, err
	}
	b := env.NewBridge(cfg, opts.Sources, &cmdutil.Sources{}, []string{cfg.ExpandPath(cmp.Or(opts.Sources.PlaybookDir, "."), cfg.Dir())})
	found := b.Find(bridge.Modules, call.Name, nil, func(full string) bool { _, ok := all.Modules().Lookup(full); return ok })
	if m, ok := all.Modules().Lookup(found.Name); ok && found.Path == "" {
		if m.NeedsControllerFile(call.Args) {
			return "", nil, value.Problemf(nil, "This call of %s works with a file on the controller, so one payload cannot hold it.", m.Name).
				WithRemedy("Run the task with ANSIBLE_KEEP_REMOTE_FILES=1, which leaves the payload beside its source.")
		}
		if _, err := m.Validate(call.Args); err != nil {
			return "", nil, err
		}
		call.Name = m.Name
		p := payload.New(call, nil)
		text, err = wrap(p)
		return p.FileName(), text, err
	} else if found.Path == "" {
		return "", nil, noSuchModule(call.Name)
	}
	packed, err := b.Pack(found.Name, found.Path)
	if err != nil {
		return "", nil, err
	} else if packed.Style != module.StylePython {
		return "", nil, value.Problemf(nil, "%s imports no module_utils, so it has no payload: it is sent as it is.", found.Path)
	}
	packed.Prepare(&call, bridge.Settings{RemoteTmp: cfg.String(config.ShellRemoteTmp), Config: cfg})
	text, _, err = call.ExternalFiles()
	return call.ExternalName(), text, err
}
