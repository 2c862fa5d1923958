package commands

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/engine"
	"shevek/core/engine/connection"
	"shevek/core/playbook"
	"shevek/core/value"
)

// runFlags are the flags that run and playbook share.
func runFlags() []cli.Flag {
	return append(slices.Concat(sourceFlags(), simFlags()),
		switchFlag("change nothing, and report what would change", "check", "C"),
		switchFlag("show the differences in the files that change", "diff", "D"),
		&cli.IntFlag{Name: "forks", Aliases: []string{"f"}, Usage: "work on at most `N` hosts at once"},
		switchFlag("list the hosts that match, and run nothing", "list-hosts"),
		textFlag("connect by this `METHOD`: ssh, local, docker, podman or a plugin", "connection", "c"),
		textFlag("log in as `USER`", "user", "u"),
		textFlag("log in with the key in `FILE`", "private-key", "key-file"),
		switchFlag("ask for the login password", "ask-pass", "k"),
		textFlag("read the login password from `FILE`", "connection-password-file", "conn-pass-file"),
		&cli.IntFlag{Name: "timeout", Aliases: []string{"T"}, Usage: "give up connecting after `SECONDS`"},
		textFlag("OpenSSH `OPTIONS` for every connection", "ssh-common-args"),
		textFlag("more OpenSSH `OPTIONS`", "ssh-extra-args"),
		switchFlag("run tasks as another user", "become", "b"),
		textFlag("become `USER`, not root", "become-user"),
		textFlag("become by this `METHOD`: sudo, su or doas", "become-method"),
		switchFlag("ask for the become password", "ask-become-pass", "K"),
		textFlag("read the become password from `FILE`", "become-password-file", "become-pass-file"),
		switchFlag("forget the cached facts of every host", "flush-cache"),
		textFlag("deliver modules in this `MODE`: auto, agent, shell, files, pipelined or ansible", "delivery"),
		textFlag("keep only the part `I/N` of the inventory's hosts, to spread a run over N jobs", "slice"),
		switchFlag("fail if a host pattern matches nothing", "fail-on-no-hosts"),
		switchFlag("exit with 6 if any task reports a change", "expect-no-changes"),
		switchFlag("show the output of command, shell and script as it comes", "stream"),
		switchFlag("show secrets, and do not mask them", "reveal"),
		listFlag("`FOLDERS` of your own modules", "module-path", "M"),
		textFlag("`OPTIONS` for scp; only -O has an effect, under files delivery", "scp-extra-args"),
		textFlag("`OPTIONS` for sftp, which Shevek never runs", "sftp-extra-args"),
	)
}

// lists reports whether one of the --list-* flags is given.
func (inv *invocation) lists() bool {
	return slices.ContainsFunc([]string{"list-hosts", "list-tasks", "list-tags"}, inv.Bool)
}

func (inv *invocation) runsNothing() bool { return inv.lists() || inv.Bool("syntax-check") }

// engineFlags reads runFlags, and asks for the passwords that they call for.
func (inv *invocation) engineFlags(cfg *config.Config) (engine.Flags, error) {
	f := engine.Flags{
		Check: inv.Bool("check"), Diff: inv.Bool("diff") || cfg.Bool(config.DiffAlways), Forks: cfg.Int(config.DefaultForks),
		Verbosity: inv.console.Verbosity, ForceHandlers: inv.Bool("force-handlers") || cfg.Bool(config.DefaultForceHandlers),
		Tags: inv.tags("tags", cfg.List(config.TagsRun)), SkipTags: inv.tags("skip-tags", cfg.List(config.TagsSkip)),
		Step: inv.Bool("step"), StartAtTask: inv.String("start-at-task"), Stream: inv.Bool("stream"), FlushCache: inv.Bool("flush-cache"),
		FailOnNoHosts: inv.Bool("fail-on-no-hosts"), ExpectNoChanges: inv.Bool("expect-no-changes"),
		Listing: inv.runsNothing(),
		Flags: connection.Flags{
			PrivateKey: inv.given("private-key"), Delivery: inv.given("delivery"), SCPExtraArgs: inv.given("scp-extra-args"),
			SSHCommonArgs: inv.given("ssh-common-args"), SSHExtraArgs: inv.given("ssh-extra-args"),
		},
	}
	for keyword, flag := range map[playbook.Keyword]string{
		playbook.Connection: "connection", playbook.RemoteUser: "user", playbook.Become: "become",
		playbook.BecomeUser: "become-user", playbook.BecomeMethod: "become-method", playbook.Timeout: "task-timeout",
	} {
		f.Keywords[keyword] = inv.given(flag)
	}
	if inv.IsSet("timeout") {
		f.Timeout = value.NewInt(inv.Int("timeout"))
	}
	if inv.IsSet("forks") {
		f.Forks = inv.Int("forks")
	}
	if f.Forks < 1 {
		return f, usageErrorf("The number of processes (--forks) must be >= 1")
	}
	if _, err := delivery.ParseMode(cmp.Or(inv.String("delivery"), cfg.String(config.Delivery))); err != nil {
		return f, exitWith(exitOptions, err)
	}
	if inv.Bool("list-tags") && len(f.Tags)+len(f.SkipTags) == 0 {
		f.Tags = []string{"all", "never"}
	}
	if f.Listing {
		return f, nil
	}
	return f, inv.readPasswords(cfg, &f)
}

func (inv *invocation) tags(flag string, configured []string) []string {
	var tags []string
	for _, list := range slices.Concat(configured, inv.StringSlice(flag)) {
		for tag := range strings.SplitSeq(list, ",") {
			tags = append(tags, strings.TrimSpace(tag))
		}
	}
	return tags
}
