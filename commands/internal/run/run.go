// Package run is the command shevek run, which stands in for ansible.
package run

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"shevek/commands/internal/cmdutil"
	"shevek/core/config"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/python/shlex"
	"shevek/core/report"
	"shevek/core/value"
)

// Options are the command's flags and operands.
type Options struct {
	cmdutil.RunOptions
	Pattern    string
	ModuleName string
	Args       string
	Words      []string // a command and its arguments, in place of a module
	cmdutil.AdHocView
	Background int
	Poll       cmdutil.Optional[int]
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	var opts Options
	return cmdutil.Command{
		Name: "run", Program: "ansible", Usage: "run one module on some hosts", Operands: "PATTERN [-- COMMAND ARG...]",
		Examples: []string{
			"run all -i inventory.ini -m ping",
			"run web -b -a 'systemctl restart nginx' --forks 2",
			"run all --group -- uname -r",
			"run all --json -m setup -a filter=ansible_distribution",
		},
		Flags: append(opts.RunFlags(),
			cmdutil.TextFlag(&opts.ModuleName, "the `MODULE` to run; command by default", "module-name", "m"),
			cmdutil.TextFlag(&opts.Args, "the module's `ARGUMENTS`, as key=value words or JSON", "args", "a"),
			cmdutil.SwitchFlag(&opts.OneLine, "put each result on one line", "one-line", "o"),
			cmdutil.GroupFlag(&opts.Group),
			cmdutil.SwitchFlag(&opts.JSON, "print a line of JSON for each host, as it finishes", "json"),
			cmdutil.TextFlag(&opts.Tree, "also write each host's result to a file in `DIR`", "tree", "t"),
			cmdutil.OptionalIntFlag(&opts.TaskTimeout, "fail the task after `SECONDS`", "task-timeout"),
			opts.PlaybookDirFlag(),
			cmdutil.IntFlag(&opts.Background, "run the task as a job on each host, for at most `SECONDS`", "background", "B"),
			cmdutil.OptionalIntFlag(&opts.Poll, "ask about the job every `SECONDS`; 0 leaves it running", "poll", "P"),
		),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if len(operands) == env.AfterDashes+1 {
				opts.Words = operands[1:]
			}
			if err := cmdutil.NeedOperands(operands, len(opts.Words), "pattern"); err != nil {
				return err
			}
			opts.Pattern = operands[0]
			return Run(ctx, env, opts)
		},
	}
}

// check refuses flags that contradict each other.
func (opts Options) check() error {
	switch {
	case len(opts.Words) > 0 && opts.ModuleName+opts.Args != "":
		return cmdutil.UsageErrorf("a command after -- is not allowed with -m or -a")
	case opts.Group && opts.JSON, opts.OneLine && (opts.Group || opts.JSON):
		return cmdutil.UsageErrorf("give only one of --group, --json and --one-line")
	case opts.JSON && (opts.Stream || opts.ListHosts):
		return cmdutil.UsageErrorf("--json is not allowed with --stream or --list-hosts")
	}
	return nil
}

// Run runs the module.
func Run(ctx context.Context, env *cmdutil.Env, opts Options) error {
	if err := opts.check(); err != nil {
		return err
	}
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{Log: true, Reveal: opts.Reveal, JSON: opts.JSON})
	if err != nil {
		return err
	}
	env.Console.Colour = env.Console.Colour && !opts.JSON
	output, err := env.AdHocOutput(cfg, opts.AdHocView)
	if err != nil {
		return err
	}
	defer output.Close()
	r, err := env.NewRunner(ctx, cfg, opts.RunOptions, output, nil)
	if err != nil {
		return err
	}
	pattern, err := evaluatePattern(r, opts.Pattern)
	if err != nil {
		return err
	}
	opts.Pattern = pattern
	if len(inventory.ParsePattern(pattern)) == 0 {
		return value.Problemf(nil, "The host pattern is empty.").WithRemedy("To take every host, give 'all'.")
	}
	r.WarnOfEmptyInventory(pattern)
	hosts, err := r.CheckLimit(inventory.ParsePattern(pattern))
	if err != nil && r.LimitText != "" {
		return err
	}
	if len(hosts) == 0 && opts.FailOnNoHosts {
		return cmp.Or(err, error(value.Problemf(nil, "No host matches '%s', and --fail-on-no-hosts is set.", pattern)))
	} else if len(hosts) == 0 {
		env.Console.Warnf("No hosts matched, nothing to do")
	}
	if opts.ListHosts {
		env.Console.Print(report.Plain, cmdutil.HostList("  ", hosts))
		return nil
	}
	play, err := adHocPlay(r, opts)
	if err != nil || len(hosts) == 0 {
		return err
	}
	return r.RunPlaybooks(ctx, []string{pattern}, &playbook.Playbook{Plays: []*playbook.Play{play}})
}

// evaluatePattern sees the extra variables, as a play's hosts do.
func evaluatePattern(r *cmdutil.Runner, written string) (string, error) {
	evaluated, err := r.Loader().Static(value.TrustedStr(written), &playbook.Play{Dir: r.BaseDir()}, &playbook.Context{})
	if err != nil {
		return "", err
	}
	var patterns []string
	for _, pattern := range value.Items(evaluated) {
		patterns = append(patterns, value.Text(pattern))
	}
	return strings.Join(patterns, ","), nil
}

// adHocPlay returns the play of one task that the flags describe.
func adHocPlay(r *cmdutil.Runner, opts Options) (*playbook.Play, error) {
	task, err := adHocTask(r, opts)
	if errors.Is(err, cmdutil.ErrNoArgument) && (strings.HasSuffix(opts.Pattern, ".yml") || strings.HasSuffix(opts.Pattern, ".yaml")) {
		return nil, cmdutil.Exit(cmdutil.ExitOptions, value.AsProblem(err).WithRemedy("To run a playbook, use ansible-playbook."))
	} else if err != nil {
		return nil, err
	}
	if opts.Background > 0 {
		task.Set("async", value.NewInt(opts.Background)).Set("poll", value.Null{})
		if opts.Poll.Given {
			task.Set("poll", value.Str(strconv.Itoa(opts.Poll.Value)))
		}
	}
	return r.AdHocPlay(opts.Pattern, task, nil)
}

func adHocTask(r *cmdutil.Runner, opts Options) (*value.Map, error) {
	if len(opts.Words) == 0 {
		return r.AdHocTask(cmp.Or(opts.ModuleName, r.Config.String(config.DefaultModuleName)), cmp.Or(opts.Args, r.Config.String(config.DefaultModuleArgs)))
	}
	const module = "ansible.builtin.command"
	r.AdHoc = &cmdutil.AdHocCall{Module: module, Args: shlex.Join(opts.Words)}
	return value.NewMap(1).Set(module, value.NewMap(2).Set("argv", value.Strs(opts.Words)).Set("expand_argument_vars", value.Bool(false))), nil
}
