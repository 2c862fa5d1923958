package commands

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/core/config"
	"shevek/core/engine"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/report"
	"shevek/core/value"
)

func runCommand() command {
	return command{
		name: "run", program: "ansible", usage: "run one module on some hosts", operands: "PATTERN",
		flags: append(runFlags(),
			textFlag("the `MODULE` to run; command by default", "module-name", "m"),
			textFlag("the module's `ARGUMENTS`, as key=value words or JSON", "args", "a"),
			switchFlag("put each result on one line", "one-line", "o"),
			textFlag("also write each host's result to a file in `DIR`", "tree", "t"),
			&cli.IntFlag{Name: "task-timeout", Usage: "fail the task after `SECONDS`"},
			playbookDirFlag(),
			&cli.IntFlag{Name: "background", Aliases: []string{"B"}, Usage: "run the task as a job on each host, for at most `SECONDS`"},
			&cli.IntFlag{Name: "poll", Aliases: []string{"P"}, Usage: "ask about the job every `SECONDS`; 0 leaves it running"},
		),
		run: runAdHoc,
	}
}

func runAdHoc(inv *invocation) error {
	if err := inv.needOperands(0, "pattern"); err != nil {
		return err
	}
	cfg, err := inv.loadRunConfig()
	if err != nil {
		return err
	}
	output, err := inv.adHocOutput(cfg)
	if err != nil {
		return err
	}
	defer output.Close()
	r, err := inv.newRunner(cfg, output, nil)
	if err != nil {
		return err
	}
	pattern := inv.Args().First()
	if len(inventory.ParsePattern(pattern)) == 0 {
		return value.Problemf(nil, "The host pattern is empty.").WithRemedy("To take every host, give 'all'.")
	}
	r.warnOfEmptyInventory(pattern)
	hosts, err := r.checkLimit(inventory.ParsePattern(pattern))
	if err != nil && r.LimitText != "" {
		return err
	}
	if len(hosts) == 0 && inv.Bool("fail-on-no-hosts") {
		return cmp.Or(err, error(value.Problemf(nil, "No host matches '%s', and --fail-on-no-hosts is set.", pattern)))
	} else if len(hosts) == 0 {
		inv.console.Warnf("No hosts matched, nothing to do")
	}
	if inv.Bool("list-hosts") {
		inv.console.Print(report.Plain, hostList("  ", hosts))
		return nil
	}
	play, err := r.adHocPlay(pattern)
	if err != nil || len(hosts) == 0 {
		return err
	}
	return r.run(&playbook.Playbook{Plays: []*playbook.Play{play}})
}

func hostList(indent string, hosts []*inventory.Host) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%shosts (%d):\n", indent, len(hosts))
	for _, h := range hosts {
		fmt.Fprintf(&b, "%s  %s\n", indent, h.Name)
	}
	return b.String()
}

// adHocPlay returns the play of one task that the flags describe.
func (r *runner) adHocPlay(pattern string) (*playbook.Play, error) {
	name := cmp.Or(r.inv.String("module-name"), r.Config.String(config.DefaultModuleName))
	text := cmp.Or(r.inv.String("args"), r.Config.String(config.DefaultModuleArgs))
	short := playbook.ShortName(name)
	if text == "" && slices.Contains([]string{"command", "shell", "raw"}, short) {
		problem := value.Problemf(nil, "No argument passed to %s module", name)
		if strings.HasSuffix(pattern, ".yml") || strings.HasSuffix(pattern, ".yaml") {
			problem.Remedy = "To run a playbook, use ansible-playbook."
		}
		return nil, exitWith(exitOptions, problem)
	}
	if short == "import_playbook" {
		return nil, optionsErrorf("'%s' is not a valid action for ad-hoc commands", name)
	}
	source := &value.Source{Name: "<CLI option '-a'>", Text: text}
	var args value.Value = value.String{Text: text, Marks: value.Trusted, Pos: &value.Pos{Source: source}}
	if parsed, err := r.Reader.JSON(source); err == nil && parsed.Type() == "dict" {
		args = parsed
	}
	task := value.NewMap(1).Set(name, args)
	if r.inv.Int("background") > 0 {
		task.Set("async", value.NewInt(r.inv.Int("background"))).Set("poll", cmp.Or(r.inv.given("poll"), value.Value(value.Null{})))
	}
	task.Pos = &value.Pos{Source: &value.Source{Name: fmt.Sprintf("<adhoc '%s' task>", name)}}
	m := value.NewMap(4).Set("name", value.Str("Ansible Ad-Hoc")).Set("hosts", value.Str(pattern)).
		Set("gather_facts", value.Bool(false)).Set("tasks", value.NewList(task))
	play, err := r.Loader().Play(m, cmp.Or(r.sources.playbookDir, r.Config.Dir()), playbook.Context{}, nil)
	if errors.Is(err, playbook.ErrUnknownAction) {
		return nil, exitWith(int(engine.HostsFailed), err) // Ansible finds this out host by host
	} else if err != nil {
		return nil, loadError(err)
	}
	return play, nil
}
