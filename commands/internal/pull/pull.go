// Package pull is the command shevek pull, which stands in for ansible-pull.
package pull

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/commands/internal/playbook"
	"shevek/core/config"
	"shevek/core/pull"
	"shevek/core/report"
)

// Options are the command's flags and operands.
type Options struct {
	Pull       pull.Options // but for what the other fields give
	PrivateKey cmdutil.Optional[string]
	Sleep      string
	Playbook   playbook.Options
	Idle       []string // the flags that were given and have no effect
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	var opts Options
	return cmdutil.Command{
		Name: "pull", Program: "ansible-pull", Usage: "check out a repository, and run its playbook on this machine", Operands: "[PLAYBOOK...]",
		Examples: []string{"pull -U https://example.org/ops/site.git -C main --only-if-changed"},
		Flags:    opts.flags(),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			opts.Pull.Playbooks = operands
			return Run(ctx, env, opts)
		},
	}
}

func (opts *Options) flags() []cli.Flag {
	forPlaybook := slices.DeleteFunc(opts.Playbook.Flags(), func(f cli.Flag) bool {
		return !slices.Contains([]string{"tags", "skip-tags", "list-hosts", "flush-cache", "module-path", "ask-become-pass", "become-password-file", "connection-password-file"}, f.Names()[0])
	})
	return slices.Concat([]cli.Flag{
		cmdutil.TextFlag(&opts.Pull.URL, "the `URL` of the repository", "url", "U"),
		cmdutil.TextFlag(&opts.Pull.Directory, "check out into `DIR`", "directory", "d"),
		cmdutil.TextFlag(&opts.Pull.Checkout, "check out this `REF`: a branch, tag or commit", "checkout", "C"),
		cmdutil.TextFlag(&opts.Pull.ModuleName, "check out with this `MODULE`: git, subversion, hg or bzr", "module-name", "m"),
		cmdutil.OptionalTextFlag(&opts.PrivateKey, "give git the SSH key in `FILE`", "private-key", "key-file"),
		cmdutil.SwitchFlag(&opts.Pull.AcceptHostKey, "accept the repository's host key", "accept-host-key"),
		cmdutil.SwitchFlag(&opts.Pull.Full, "fetch the whole history", "full"),
		cmdutil.SwitchFlag(&opts.Pull.Clean, "discard changes in the checkout", "clean"),
		cmdutil.SwitchFlag(&opts.Pull.TrackSubs, "move submodules to their latest commits", "track-subs"),
		cmdutil.SwitchFlag(&opts.Pull.VerifyCommit, "verify the commit's GPG signature", "verify-commit"),
		cmdutil.SwitchFlag(&opts.Pull.OnlyIfChanged, "run only if the checkout changed", "only-if-changed", "o"),
		cmdutil.SwitchFlag(&opts.Pull.Force, "run even if the checkout failed", "force", "f"),
		cmdutil.SwitchFlag(&opts.Pull.Purge, "remove the checkout after the run", "purge"),
		cmdutil.TextFlag(&opts.Sleep, "first wait for up to `SECONDS`, at random", "sleep", "s"),
		cmdutil.SwitchFlag(&opts.Pull.Check, "change nothing but the checkout, and report what would change", "check"),
		cmdutil.SwitchFlag(&opts.Playbook.Diff, "show the differences in the files that change", "diff"),
	}, opts.Playbook.SourceFlags(), forPlaybook, opts.idleFlags())
}

// idleFlags are those that ansible-pull takes and makes no use of.
func (opts *Options) idleFlags() []cli.Flag {
	const usage = "has no effect, as in ansible-pull"
	text := func(name string, aliases ...string) cli.Flag {
		return &cli.StringFlag{Name: name, Aliases: aliases, Usage: usage, Action: func(_ *cli.Context, given string) error {
			if name != "connection" || given != "local" {
				opts.Idle = append(opts.Idle, name)
			}
			return nil
		}}
	}
	askPass := &cli.BoolFlag{Name: "ask-pass", Aliases: []string{"k"}, Usage: usage, Action: func(*cli.Context, bool) error {
		opts.Idle = append(opts.Idle, "ask-pass")
		return nil
	}}
	return []cli.Flag{
		text("connection", "c"), text("user", "u"), text("timeout", "T"), askPass,
		text("ssh-common-args"), text("ssh-extra-args"), text("scp-extra-args"), text("sftp-extra-args"),
	}
}

// Run checks out the repository, and plays it.
func Run(_ context.Context, env *cmdutil.Env, opts Options) error {
	cfg, err := env.QuietConfig()
	if err != nil {
		return err
	}
	env.ConfigureConsole(cfg)
	p := pull.New(opts.pullOptions(cfg), cfg, env.Process, env.Console)
	longest, badSleep := sleepLimit(opts.Sleep)
	if err := cmp.Or(p.CheckFolder(), badSleep, p.CheckOptions()); err != nil {
		return cmdutil.Exit(cmdutil.ExitOptions, err)
	}
	for _, name := range opts.Idle {
		env.Console.Warnf("--%s has no effect on a pull, which runs on this machine.", name)
	}
	env.Console.Print(report.Plain, "Starting Ansible Pull at "+time.Now().Format(time.DateTime)+"\n"+strings.Join(env.Args, " "))
	if seconds := rand.IntN(longest + 1); seconds > 0 {
		env.Console.Print(report.Plain, fmt.Sprintf("Sleeping for %d seconds...", seconds))
		time.Sleep(time.Duration(seconds) * time.Second)
	}
	err = p.Run()
	if errors.Is(err, pull.ErrNoPlaybook) {
		return cmdutil.Exit(cmdutil.ExitOptions, err)
	}
	return cmdutil.PassStatus(err)
}

func sleepLimit(text string) (seconds int, err error) {
	seconds, err = strconv.Atoi(cmp.Or(text, "0"))
	if err != nil || seconds < 0 {
		return 0, fmt.Errorf("%s is not a number.", text)
	}
	return seconds, nil
}

func (opts *Options) pullOptions(cfg *config.Config) pull.Options {
	o := opts.Pull
	o.PrivateKey = opts.PrivateKey.Pointer()
	o.Inventory = opts.Playbook.Inventory
	o.ExtraVars = opts.Playbook.ExtraVars
	o.VaultPasswordFile = opts.Playbook.VaultPasswordFile
	o.Limit = opts.Playbook.Limit.Pointer()
	o.PlaybookFlags = opts.playbookFlags(cfg)
	return o
}

// playbookFlags writes out again the flags that only the playbook's run has a use for.
func (opts *Options) playbookFlags(cfg *config.Config) (flags []string) {
	addSwitch := func(name string, given bool) {
		if given {
			flags = append(flags, "--"+name)
		}
	}
	addEach := func(name string, texts ...string) {
		for _, text := range texts {
			flags = append(flags, "--"+name+"="+text)
		}
	}
	play := opts.Playbook
	addSwitch("check", opts.Pull.Check)
	addSwitch("diff", play.Diff)
	addSwitch("list-hosts", play.ListHosts)
	addSwitch("flush-cache", play.FlushCache)
	addSwitch("ask-become-pass", play.AskBecomePass)
	addSwitch("ask-vault-password", play.AskVaultPassword)
	addEach("tags", play.Tags...)
	addEach("skip-tags", play.SkipTags...)
	addEach("vault-id", play.VaultID...)
	if folders := cmdutil.ExpandFolders(cfg, play.ModulePath); folders != nil {
		addEach("module-path", strings.Join(folders, ":"))
	}
	if play.BecomePasswordFile.Given {
		addEach("become-password-file", cfg.ExpandSource(play.BecomePasswordFile.Value))
	}
	if play.ConnectionPasswordFile.Given {
		addEach("connection-password-file", cmdutil.ExpandFile(cfg, play.ConnectionPasswordFile.Value))
	}
	return flags
}
