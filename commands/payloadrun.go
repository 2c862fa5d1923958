package commands

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"shevek/core/action"
	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/engine"
	"shevek/core/module"
	"shevek/core/payload"
	"shevek/core/report"
	"shevek/core/system"
	"shevek/core/value"
)

func callFlags(args string) []cli.Flag {
	return []cli.Flag{
		textFlag(args+", as key=value words or JSON", "args", "a"),
		switchFlag("change nothing, and report what would change", "check", "C"),
		switchFlag("give the differences in the files that change", "diff", "D"),
	}
}

func payloadBuildCommand() command {
	return command{
		name: "build", usage: "write a payload that calls a module", operands: "MODULE", run: runPayloadBuild,
		flags: append(callFlags("the module's `ARGUMENTS`"), textFlag("write to `FILE`, or - for standard output; by default it has the name that it would on a node", "output", "o"),
			listFlag("`FOLDERS` of your own modules", "module-path", "M"), playbookDirFlag()),
	}
}

func payloadRunCommand() command {
	return command{
		name: "run", usage: "make a payload's call on this machine, with Shevek's own module", operands: "FILE", run: runPayloadRun,
		flags: append(callFlags("`ARGUMENTS` to add or replace"), listFlag("leave out the argument `NAME`; repeatable", "unset")),
	}
}

func noSuchModule(name string) error {
	return value.Problemf(nil, "Shevek has no module %s that runs on a node.", report.Printable(name)).WithRemedy(value.DidYouMean(name, module.Names()))
}

// callArguments reads --args for a module. No template is evaluated.
func (inv *invocation) callArguments(name string) (*value.Map, error) {
	if parsed, err := value.ParseJSON(inv.String("args")); err == nil && parsed.Type() == "dict" {
		return parsed.(*value.Map), nil
	}
	var isOption func(string) bool
	if m, ok := module.Lookup(name); ok {
		if act, _ := action.Lookup(m.Name); act.FreeForm {
			isOption = func(key string) bool { return m.Spec().Option(key) != nil }
		}
	}
	return value.ParseKeyValues(value.Str(inv.String("args")), isOption)
}

func runPayloadBuild(inv *invocation) error {
	if err := inv.needOperands(0, "MODULE"); err != nil {
		return err
	}
	args, err := inv.callArguments(inv.Args().First())
	if err != nil {
		return err
	}
	name, text, err := inv.buildPayload(module.Call{Name: inv.Args().First(), Args: args, Check: inv.Bool("check"), Diff: inv.Bool("diff")})
	if err != nil {
		return err
	}
	path := cmp.Or(inv.String("output"), name)
	if path == "-" {
		_, err = inv.proc.Stdout.Write(text)
		return err
	}
	if err := replaceFiles(fileChange{path: path, data: text, newMode: 0o700}); err != nil {
		return err
	}
	inv.console.Print(report.Plain, "Wrote "+path)
	return nil
}

// buildPayload returns Shevek's wrapper for a module of its own, and an AnsiballZ file for any other.
func (inv *invocation) buildPayload(call module.Call) (name string, text []byte, err error) {
	cfg, err := inv.loadConfig()
	if err != nil {
		return "", nil, err
	}
	b := inv.newBridge(cfg, &sources{}, []string{cfg.ExpandPath(cmp.Or(inv.String("playbook-dir"), "."), cfg.Dir())})
	found := b.Find(bridge.Modules, call.Name, nil, func(full string) bool { _, ok := module.Lookup(full); return ok })
	if m, ok := module.Lookup(found.Name); ok && found.Path == "" {
		given, _ := call.Args.Get("remote_src")
		remote, _ := value.ParseBool(given)
		if slices.Contains([]string{"script", "fetch", "synchronize"}, m.Name) || (m.Name == "copy" || m.Name == "unarchive") && !remote {
			return "", nil, value.Problemf(nil, "This call of %s works with a file on the controller, so one payload cannot hold it.", m.Name).
				WithRemedy("Run the task with ANSIBLE_KEEP_REMOTE_FILES=1, which leaves the payload beside its source.")
		}
		if _, err := m.Validate(call.Args); err != nil {
			return "", nil, err
		}
		call.Name = m.Name
		program, _ := os.Executable() // without it, the payload looks for shevek on the PATH
		text, err = delivery.Build(program, call, nil)
		return (&payload.Payload{Module: m.Name}).FileName(), text, err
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
	text, _, err = call.ForeignFiles()
	return call.ForeignName(), text, err
}

func runPayloadRun(inv *invocation) error {
	p, err := inv.loadPayload(0)
	if err != nil {
		return err
	}
	if p.Format == payload.PowerShell {
		return value.Problemf(nil, "A PowerShell payload cannot be run: Windows hosts are not supported.")
	}
	if _, ok := module.Lookup(p.Module); !ok {
		return noSuchModule(p.Module)
	}
	if p.HasOwnCode() {
		return value.Problemf(nil, "The payload holds %s, which is not the module that Shevek has as %s.", report.Printable(p.Origin()), report.Printable(p.Module)).
			WithRemedy("Shevek runs no code from a payload. Run the file with Python, or read it with payload extract.")
	}
	if !p.ShowsOrigin() {
		inv.console.Warnf("Shevek runs its own %s. A payload of ansible-core %s does not show whether it holds another module of that name, from a library folder.",
			report.Printable(p.Module), report.Printable(p.Version))
	}
	changed, err := inv.callArguments(p.Module)
	if err != nil {
		return err
	}
	for _, name := range inv.StringSlice("unset") {
		if !p.Args.Has(name) {
			return value.Problemf(nil, "The payload has no argument '%s'.", name).WithRemedy(value.DidYouMean(name, p.Args.Names()))
		}
		p.Args.Delete(name)
	}
	p.Args.Update(changed)
	ctx, stop := signal.NotifyContext(inv.Context.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if p.Source != nil {
		if beside := filepath.Join(filepath.Dir(inv.Args().First()), filepath.Base(p.Source.Path)); isRegular(beside) {
			p.Source.Path = beside // the folder may have been moved
		}
	}
	node := system.NewOS()
	defer node.Close()
	sys := node.System(system.Context{Env: p.Env})
	call := p.CallOn(ctx, sys)
	call.Check, call.Diff, call.Download = call.Check || inv.Bool("check"), call.Diff || inv.Bool("diff"), io.Discard
	res, err := runWhole(ctx, sys, call)
	if err != nil {
		return err
	}
	shown := action.FromModule(res)
	if shown.Problem = nil; res.Cause != "" {
		inv.console.Warnf("%s", res.Cause)
	}
	if err := inv.printJSON(shown.Fields()); err != nil || !res.Failed {
		return err
	}
	return exitWith(int(engine.HostsFailed), nil)
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// runWhole also runs a script, which its module only puts in place.
func runWhole(ctx context.Context, sys system.System, call module.Call) (module.Result, error) {
	res, err := module.Run(ctx, sys, call)
	if line, staged := res.Data.Get("run"); staged && module.ShortName(call.Name) == "script" {
		return module.Run(ctx, sys, module.Call{Name: "shell", Args: value.NewMap(1).Set("cmd", line)})
	}
	return res, err
}
