// Package console is the command shevek console, which stands in for ansible-console.
package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/config"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/report"
	"shevek/core/terminal"
	"shevek/core/value"
)

// Options are the command's flags and operands.
type Options struct {
	cmdutil.RunOptions
	Pattern string
	Group   bool
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	var opts Options
	flags := slices.DeleteFunc(opts.RunFlags(), func(f cli.Flag) bool {
		return slices.Contains([]string{"record", "replay", "fail-on-no-hosts", "expect-no-changes"}, f.Names()[0])
	})
	return cmdutil.Command{
		Name: "console", Program: "ansible-console", Usage: "run modules and commands on some hosts, a line at a time", Operands: "[PATTERN]",
		Examples: []string{"console -i inventory.ini", "console web -b --group"},
		Flags: append(flags, opts.PlaybookDirFlag(), cmdutil.GroupFlag(&opts.Group),
			cmdutil.OptionalIntFlag(&opts.TaskTimeout, "fail a task after `SECONDS`", "task-timeout"),
			cmdutil.SwitchFlag(&opts.Step, "ask before each task", "step")),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 1); err != nil {
				return err
			}
			opts.Pattern = "all"
			if len(operands) > 0 {
				opts.Pattern = operands[0]
			}
			return Run(ctx, env, opts)
		},
	}
}

// session is what the lines so far have chosen.
type session struct {
	*cmdutil.Runner
	env      *cmdutil.Env
	pattern  string
	hosts    []*inventory.Host
	keywords *value.Map // of each line's play
	forks    int
}

// Run reads lines and obeys them, until the input ends.
func Run(ctx context.Context, env *cmdutil.Env, opts Options) error {
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{Log: true, Reveal: opts.Reveal})
	if err != nil {
		return err
	}
	output, err := env.AdHocOutput(cfg, cmdutil.AdHocView{Group: opts.Group})
	if err != nil {
		return err
	}
	defer output.Close()
	r, err := env.NewRunner(ctx, cfg, opts.RunOptions, output, nil)
	if err != nil {
		return err
	}
	r.WarnOfEmptyInventory(opts.Pattern)
	s := &session{Runner: r, env: env, keywords: &value.Map{}, forks: r.Flags.Forks}
	if err := s.choose(opts.Pattern); err != nil {
		return err
	}
	if opts.ListHosts {
		env.Console.Print(report.Plain, cmdutil.HostList("  ", s.hosts))
		return nil
	}
	return r.Converse(ctx, []string{opts.Pattern}, s.readLines)
}

func (s *session) readLines(ctx context.Context) error {
	lines := terminal.NewLineEditor(s.env.Process, s.choices)
	s.say("Welcome to the ansible console. Type help or ? to list commands.\n\n")
	for number := 1; ctx.Err() == nil; number++ {
		s.env.Console.Forget()
		line, err := lines.Read(s.env.Console.Safe(s.prompt()))
		if err == nil {
			err = s.obey(ctx, strings.TrimSpace(line))
		}
		switch {
		case errors.Is(err, io.EOF):
			s.say("\nAnsible-console was exited.")
			return nil
		case err != nil && !lines.Interactive: // the next line would run on other hosts, or in another way, than was meant
			return value.Because(err, nil, fmt.Sprintf("Stopped at line %d of the input.", number))
		case errors.Is(err, terminal.ErrNoInput), errors.Is(err, cmdutil.ErrTerminated):
			return err
		case err != nil:
			s.env.Console.Error(err)
		}
	}
	return context.Cause(ctx)
}

func (s *session) say(text string) { s.env.Console.Print(report.Plain, text) }

// setting returns the value that a line, a flag or the configuration has given to a keyword.
func (s *session) setting(keyword playbook.Keyword, key config.Key) value.Value {
	chosen, _ := s.keywords.Get(keyword.String())
	return cmp.Or(chosen, s.Flags.Keywords[keyword], s.Config.Get(key).Value)
}

func (s *session) prompt() string {
	user := s.LocalUser
	if chosen := s.setting(playbook.RemoteUser, config.DefaultRemoteUser); value.Truth(chosen) {
		user = value.Text(chosen)
	}
	mark := "$"
	if value.Truth(s.setting(playbook.Become, config.DefaultBecome)) && value.Text(s.setting(playbook.BecomeUser, config.SudoUser)) == "root" {
		mark = "#"
	}
	return fmt.Sprintf("%s@%s (%d)[f:%d]%s ", user, s.pattern, len(s.hosts), s.forks, mark)
}

// obey returns io.EOF for a line that ends the session.
func (s *session) obey(ctx context.Context, line string) error {
	word := line
	var rest string
	if end := strings.IndexAny(line, " \t"); end >= 0 {
		word = line[:end]
		rest = strings.TrimSpace(line[end:])
	}
	if own := slices.IndexFunc(commands(), func(c command) bool { return slices.Contains(c.names, word) }); own >= 0 {
		return commands()[own].run(s, rest)
	}
	switch {
	case line == "" || line[0] == '#':
		return nil
	case line[0] == '!':
		return s.runTask(ctx, "shell", line[1:])
	case s.Loader().HasAction(word):
		return s.runTask(ctx, word, rest)
	}
	return s.runTask(ctx, "shell", line)
}

func (s *session) runTask(ctx context.Context, module, args string) error {
	task, err := s.AdHocTask(module, args)
	if err != nil {
		return err
	}
	play, err := s.AdHocPlay(s.pattern, task, s.keywords)
	if err != nil {
		return err
	}
	return s.RunAgain(ctx, play, s.forks)
}
