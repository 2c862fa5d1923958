package cmdutil

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/engine"
	"shevek/core/engine/connection"
	"shevek/core/mock"
	"shevek/core/playbook"
	"shevek/core/value"
	"shevek/simnode/simrun"
)

// RunOptions are the options of a command that reaches hosts.
type RunOptions struct {
	SourceOptions
	Sim            Optional[string] // a fleet file, or "" for the inventory's hosts
	SimFault       []string
	Record, Replay Optional[string] // the file of a recording

	Check, Diff     bool
	Forks           Optional[int]
	ListHosts       bool
	Delivery        Optional[string]
	ExpectNoChanges bool
	Stream          bool
	Reveal          bool

	Connection, User, PrivateKey Optional[string]
	AskPass                      bool
	ConnectionPasswordFile       Optional[string]
	Timeout                      Optional[int]
	SSHCommonArgs, SSHExtraArgs  Optional[string]
	SCPExtraArgs                 Optional[string]
	SFTPExtraArgs                string // has no effect

	Become                   bool
	BecomeUser, BecomeMethod Optional[string]
	AskBecomePass            bool
	BecomePasswordFile       Optional[string]

	// The rest are not among RunFlags.
	Tags, SkipTags      []string
	ForceHandlers       bool
	SyntaxCheck         bool
	ListTasks, ListTags bool
	StartAtTask         string
	Step                bool
	TaskTimeout         Optional[int]
	Nodes               *simrun.Nodes // a fleet that is up already, for every task to go to
	Mocks               *mock.Hosts   // those of Nodes
}

// RunFlags returns the flags that run and playbook share.
func (opts *RunOptions) RunFlags() []cli.Flag {
	return append(opts.SourceFlags(),
		ValueOptionalFlag{&cli.StringFlag{
			Name: "sim", Usage: "reach no real host, but simulate the inventory's, or those of the fleet `[FILE]`", Action: storeOptional(&opts.Sim),
		}},
		ListFlag(&opts.SimFault, "simulate, and give hosts a `FAULT[@PATTERN]`, such as requiretty@old; repeatable", "sim-fault"),
		OptionalTextFlag(&opts.Record, "write what the hosts answer to `FILE`, for --replay and diagnose --from", "record"),
		OptionalTextFlag(&opts.Replay, "reach no host, but take the answers from the recording in `FILE`; exit with 8 if it lacks one", "replay"),
		SwitchFlag(&opts.Check, "change nothing, and report what would change", "check", "C"),
		SwitchFlag(&opts.Diff, "show the differences in the files that change", "diff", "D"),
		OptionalIntFlag(&opts.Forks, "work on at most `N` hosts at once", "forks", "f"),
		SwitchFlag(&opts.ListHosts, "list the hosts that match, and run nothing", "list-hosts"),
		OptionalTextFlag(&opts.Connection, "connect by this `METHOD`: "+strings.Join(connection.KindNames(), ", ")+" or a plugin", "connection", "c"),
		OptionalTextFlag(&opts.User, "log in as `USER`", "user", "u"),
		OptionalTextFlag(&opts.PrivateKey, "log in with the key in `FILE`", "private-key", "key-file"),
		SwitchFlag(&opts.AskPass, "ask for the login password", "ask-pass", "k"),
		OptionalTextFlag(&opts.ConnectionPasswordFile, "read the login password from `FILE`", "connection-password-file", "conn-pass-file"),
		OptionalIntFlag(&opts.Timeout, "give up connecting after `SECONDS`", "timeout", "T"),
		OptionalTextFlag(&opts.SSHCommonArgs, "OpenSSH `OPTIONS` for every connection", "ssh-common-args"),
		OptionalTextFlag(&opts.SSHExtraArgs, "more OpenSSH `OPTIONS`", "ssh-extra-args"),
		SwitchFlag(&opts.Become, "run tasks as another user", "become", "b"),
		OptionalTextFlag(&opts.BecomeUser, "become `USER`, not root", "become-user"),
		OptionalTextFlag(&opts.BecomeMethod, "become by this `METHOD`: sudo, su or doas", "become-method"),
		SwitchFlag(&opts.AskBecomePass, "ask for the become password", "ask-become-pass", "K"),
		OptionalTextFlag(&opts.BecomePasswordFile, "read the become password from `FILE`", "become-password-file", "become-pass-file"),
		SwitchFlag(&opts.FlushCache, "forget the cached facts of every host", "flush-cache"),
		OptionalTextFlag(&opts.Delivery, "deliver modules in this `MODE`: auto, agent, shell, files, pipelined or ansible", "delivery"),
		OptionalTextFlag(&opts.Slice, "keep only the part `I/N` of the inventory's hosts, to spread a run over N jobs", "slice"),
		SwitchFlag(&opts.FailOnNoHosts, "fail if a host pattern matches nothing", "fail-on-no-hosts"),
		SwitchFlag(&opts.ExpectNoChanges, "exit with 6 if any task reports a change", "expect-no-changes"),
		SwitchFlag(&opts.Stream, "show the output of command, shell and script as it comes", "stream"),
		SwitchFlag(&opts.Reveal, "show secrets, and do not mask them", "reveal"),
		opts.ModulePathFlag(),
		OptionalTextFlag(&opts.SCPExtraArgs, "`OPTIONS` for scp; only -O has an effect, under files delivery", "scp-extra-args"),
		TextFlag(&opts.SFTPExtraArgs, "`OPTIONS` for sftp, which Shevek never runs", "sftp-extra-args"),
	)
}

// Lists reports whether one of the --list-* flags is given.
func (opts *RunOptions) Lists() bool { return opts.ListHosts || opts.ListTasks || opts.ListTags }

func (opts *RunOptions) runsNothing() bool { return opts.Lists() || opts.SyntaxCheck }

// simulates reports whether no real host may be reached.
func (opts *RunOptions) simulates() bool {
	return opts.Sim.Given || opts.SimFault != nil || opts.Nodes != nil
}

// sourceOptions adds what the other flags say of the sources.
func (opts *RunOptions) sourceOptions() SourceOptions {
	o := opts.SourceOptions
	o.Simulated = opts.simulates() || opts.Replay.Given
	switch {
	case opts.Replay.Given:
		o.DryRun = "--replay"
	case o.Simulated:
		o.DryRun = "--sim"
	case opts.Check:
		o.DryRun = "--check"
	case opts.SyntaxCheck:
		o.DryRun = "--syntax-check"
	case opts.ListTags:
		o.DryRun = "--list-tags"
	case opts.ListTasks:
		o.DryRun = "--list-tasks"
	case opts.ListHosts:
		o.DryRun = "--list-hosts"
	}
	return o
}

// givenText returns a flag's value, or nil if it was not given.
func givenText[T string | int](flag Optional[T]) value.Value {
	if !flag.Given {
		return nil
	}
	return value.Str(fmt.Sprint(flag.Value))
}

// engineFlags converts the options, and asks for the passwords that they call for.
func (env *Env) engineFlags(ctx context.Context, cfg *config.Config, opts RunOptions) (engine.Flags, error) {
	f := engine.Flags{
		Check: opts.Check, Diff: opts.Diff || cfg.Bool(config.DiffAlways), Forks: cfg.Int(config.DefaultForks),
		Verbosity: env.Console.Verbosity, ForceHandlers: opts.ForceHandlers || cfg.Bool(config.DefaultForceHandlers),
		Tags: splitTags(opts.Tags, cfg.List(config.TagsRun)), SkipTags: splitTags(opts.SkipTags, cfg.List(config.TagsSkip)),
		Step: opts.Step, StartAtTask: opts.StartAtTask, Stream: opts.Stream, FlushCache: opts.FlushCache,
		FailOnNoHosts: opts.FailOnNoHosts, ExpectNoChanges: opts.ExpectNoChanges,
		Listing: opts.runsNothing(),
		Flags: connection.Flags{
			PrivateKey: givenText(opts.PrivateKey), Delivery: givenText(opts.Delivery), SCPExtraArgs: givenText(opts.SCPExtraArgs),
			SSHCommonArgs: givenText(opts.SSHCommonArgs), SSHExtraArgs: givenText(opts.SSHExtraArgs),
		},
	}
	f.Keywords[playbook.Connection] = givenText(opts.Connection)
	f.Keywords[playbook.RemoteUser] = givenText(opts.User)
	f.Keywords[playbook.BecomeUser] = givenText(opts.BecomeUser)
	f.Keywords[playbook.BecomeMethod] = givenText(opts.BecomeMethod)
	f.Keywords[playbook.Timeout] = givenText(opts.TaskTimeout)
	if opts.Become {
		f.Keywords[playbook.Become] = value.Str("true")
	}
	if opts.Timeout.Given {
		f.Timeout = value.NewInt(opts.Timeout.Value)
	}
	if opts.Forks.Given {
		f.Forks = opts.Forks.Value
	}
	if f.Forks < 1 {
		return f, UsageErrorf("The number of processes (--forks) must be >= 1")
	}
	if _, err := delivery.ParseMode(cmp.Or(opts.Delivery.Value, cfg.String(config.Delivery))); err != nil {
		return f, Exit(ExitOptions, err)
	}
	if err := opts.checkRecording(); err != nil {
		return f, err
	}
	if opts.ListTags && len(f.Tags)+len(f.SkipTags) == 0 {
		f.Tags = []string{"all", "never"}
	}
	if f.Listing {
		return f, nil
	}
	err := env.readPasswords(ctx, cfg, opts, &f)
	return f, err
}

func splitTags(given, configured []string) []string {
	var tags []string
	for _, list := range slices.Concat(configured, given) {
		for tag := range strings.SplitSeq(list, ",") {
			tags = append(tags, strings.TrimSpace(tag))
		}
	}
	return tags
}
