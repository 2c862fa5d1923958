// Package run is the command shevek run, which stands in for ansible.
package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"shevek/commands/internal/cmdutil"
	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/engine"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/report"
	"shevek/core/template"
	"shevek/core/value"
)

// Options are the command's flags and operands.
type Options struct {
	cmdutil.RunOptions
	Pattern    string
	ModuleName string
	Args       string
	OneLine    bool
	Tree       string
	Background int
	Poll       cmdutil.Optional[int]
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	var opts Options
	return cmdutil.Command{
		Name: "run", Program: "ansible", Usage: "run one module on some hosts", Operands: "PATTERN",
		Examples: []string{
			"run all -i inventory.ini -m ping",
			"run web -b -a 'systemctl restart nginx' --forks 2",
		},
		Flags: append(opts.RunFlags(),
			cmdutil.TextFlag(&opts.ModuleName, "the `MODULE` to run; command by default", "module-name", "m"),
			cmdutil.TextFlag(&opts.Args, "the module's `ARGUMENTS`, as key=value words or JSON", "args", "a"),
			cmdutil.SwitchFlag(&opts.OneLine, "put each result on one line", "one-line", "o"),
			cmdutil.TextFlag(&opts.Tree, "also write each host's result to a file in `DIR`", "tree", "t"),
			cmdutil.OptionalIntFlag(&opts.TaskTimeout, "fail the task after `SECONDS`", "task-timeout"),
			opts.PlaybookDirFlag(),
			cmdutil.IntFlag(&opts.Background, "run the task as a job on each host, for at most `SECONDS`", "background", "B"),
			cmdutil.OptionalIntFlag(&opts.Poll, "ask about the job every `SECONDS`; 0 leaves it running", "poll", "P"),
		),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 0, "pattern"); err != nil {
				return err
			}
			opts.Pattern = operands[0]
			return Run(ctx, env, opts)
		},
	}
}

// Run runs the module.
func Run(ctx context.Context, env *cmdutil.Env, opts Options) error {
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{Log: true, Reveal: opts.Reveal})
	if err != nil {
		return err
	}
	output, err := env.AdHocOutput(cfg, opts.OneLine, opts.Tree)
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
	name := cmp.Or(opts.ModuleName, r.Config.String(config.DefaultModuleName))
	text := cmp.Or(opts.Args, r.Config.String(config.DefaultModuleArgs))
	r.AdHoc = &cmdutil.AdHocCall{Module: name, Args: text}
	short := playbook.ShortName(name)
	if text == "" && action.TraitsOf(short).RunsLine {
		problem := value.Problemf(nil, "No argument passed to %s module", name)
		if strings.HasSuffix(opts.Pattern, ".yml") || strings.HasSuffix(opts.Pattern, ".yaml") {
			problem.Remedy = "To run a playbook, use ansible-playbook."
		}
		return nil, cmdutil.Exit(cmdutil.ExitOptions, problem)
	}
	if short == "import_playbook" {
		return nil, cmdutil.OptionsErrorf("'%s' is not a valid action for ad-hoc commands", name)
	}
	source := &value.Source{Name: "<CLI option '-a'>", Text: text}
	var args value.Value = value.String{Text: text, Marks: value.Trusted, Pos: &value.Pos{Source: source}}
	if parsed, err := r.Reader.JSON(source); err == nil && parsed.Type() == "dict" {
		args = parsed
	}
	task := value.NewMap(1).Set(name, args)
	if template.IsTemplate(name) {
		task = value.NewMap(1).Set("action", value.NewMap(2).Set("module", value.TrustedStr(name)).Set("args", args))
	}
	if opts.Background > 0 {
		task.Set("async", value.NewInt(opts.Background)).Set("poll", value.Null{})
		if opts.Poll.Given {
			task.Set("poll", value.Str(strconv.Itoa(opts.Poll.Value)))
		}
	}
	task.Pos = &value.Pos{Source: &value.Source{Name: fmt.Sprintf("<adhoc '%s' task>", name)}}
	m := value.NewMap(4).Set("name", value.Str("Ansible Ad-Hoc")).Set("hosts", value.Str(opts.Pattern)).
		Set("gather_facts", value.Bool(false)).Set("tasks", value.NewList(task))
	play, err := r.Loader().Play(m, r.BaseDir(), playbook.Context{}, nil)
	if errors.Is(err, playbook.ErrUnknownAction) {
		return nil, cmdutil.Exit(int(engine.HostsFailed), err) // Ansible finds this out host by host
	} else if err != nil {
		return nil, cmdutil.LoadError(err)
	}
	return play, nil
}
