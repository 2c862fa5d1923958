package sim

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"os"
	"os/signal"
	"path/filepath"

	"shevek/commands/internal/cmdutil"
	"shevek/core/python/shlex"
	"shevek/core/report"
	"shevek/core/terminal"
	"shevek/core/value"
	"shevek/simnode"
	"shevek/simnode/simrun"
	"shevek/simnode/simserve"
)

// ServeOptions are the flags and operands of serve.
type ServeOptions struct {
	cmdutil.SourceOptions
	Fleet    string // a file; "" for the inventory's hosts
	Dir      string
	SimFault []string
	Listen   string
	Port     int
	NoAuth   bool
}

func serveCommand() cmdutil.Command {
	var opts ServeOptions
	return cmdutil.Command{
		Name: "serve", Usage: "serve the hosts of a fleet file, or of the inventory, until Ctrl-C", Operands: "[FLEET]",
		Examples: []string{
			"sim serve fleet.yml",
			"sim serve -i inventory.ini --sim-fault requiretty@old",
		},
		Flags: append(opts.KeyFlags(), dirFlag(&opts.Dir),
			cmdutil.ListFlag(&opts.Inventory, "an inventory `SOURCE` to simulate, or with a fleet file to take groups from; repeatable", "inventory", "i"),
			cmdutil.ListFlag(&opts.SimFault, "give hosts a `FAULT[@PATTERN]`, such as requiretty@old; repeatable", "sim-fault", "fault"),
			cmdutil.TextFlag(&opts.Listen, "listen on this IP `ADDRESS`, and not on loopback", "listen"),
			cmdutil.IntFlag(&opts.Port, "give the first host this `PORT`, and the others those after it", "port"),
			cmdutil.SwitchFlag(&opts.NoAuth, "let clients in with neither key nor password", "no-auth"),
		),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 1); err != nil {
				return err
			}
			opts.Fleet = cmdutil.Operand(operands, 0)
			return Serve(ctx, env, opts)
		},
	}
}

// Serve serves a fleet until a signal ends it.
func Serve(ctx context.Context, env *cmdutil.Env, opts ServeOptions) error {
	listen, err := listenOptions(opts)
	if err != nil {
		return err
	}
	fleet, err := servedFleet(ctx, env, opts)
	if err != nil {
		return err
	}
	dir := cmp.Or(opts.Dir, simserve.DefaultDir)
	if err := simserve.ClaimDir(dir); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, terminal.EndingSignals()...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	nodes, err := simrun.Up(ctx, fleet, simrun.Options{File: opts.Fleet})
	if err != nil {
		return interruptedOr(ctx, err)
	}
	defer nodes.Close()
	if listen.NoAuth && len(nodes.Containers()) > 0 && !listen.Addr.IsLoopback() {
		return value.Problemf(nil, "With --no-auth, anyone who can reach %s could run real programs in the container of %s.", listen.Addr, nodes.Containers()[0].Host()).
			WithRemedy("Leave out --no-auth or --listen.")
	}
	server := nodes.Server()
	tellDoubts(env, server)
	if err := server.Listen(listen); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	defer simserve.ReleaseDir(dir)
	if err := cmp.Or(simserve.ServeControl(ctx, dir, nodes), server.WriteAccess(dir)); err != nil {
		return interruptedOr(ctx, err)
	}
	first := server.Hosts[0]
	shown := func(name string) string { return shlex.Quote(filepath.Join(dir, name)) }
	if !first.Addr.Addr().IsLoopback() && listen.NoAuth {
		env.Console.Warnf("Anyone who can reach %s can log in to these simulated hosts.", first.Addr.Addr())
	}
	env.Console.Print(report.Plain, fmt.Sprintf("Serving %s on %s, until Ctrl-C. Try:\n  ssh -F %s %s\n  ansible all -i %s -m ping\n  shevek sim diff --dir %s",
		countHosts(nodes), first.Addr.Addr(), shown(simnode.SSHConfigFile), shlex.Quote(first.Name), shown(simnode.InventoryFile), shown("")))
	<-ctx.Done()
	for _, summary := range simrun.Summaries(server) {
		env.Console.Warn(summary)
	}
	return nil
}

func interruptedOr(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return terminal.ErrInterrupted
	}
	return err
}

func countHosts(nodes *simrun.Nodes) string {
	containers := len(nodes.Containers())
	simulated := fmt.Sprintf("%d simulated hosts", len(nodes.Server().Hosts)-containers)
	if containers == 0 {
		return simulated
	}
	return fmt.Sprintf("%s and %d in containers", simulated, containers)
}

func listenOptions(opts ServeOptions) (o simnode.ListenOptions, err error) {
	if o.Addr, err = netip.ParseAddr(cmp.Or(opts.Listen, "127.0.0.1")); err != nil {
		return o, cmdutil.UsageErrorf("argument --listen: '%s' is not an IP address", opts.Listen)
	}
	o.FirstPort = uint16(opts.Port)
	o.NoAuth = opts.NoAuth
	if int(o.FirstPort) != opts.Port {
		return o, cmdutil.UsageErrorf("argument --port: %d is not a port", opts.Port)
	}
	return o, nil
}

// servedFleet reads the inventory only if no fleet file is given, or one is named beside it.
func servedFleet(ctx context.Context, env *cmdutil.Env, opts ServeOptions) (simnode.Fleet, error) {
	file := opts.Fleet
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{})
	if err != nil {
		return simnode.Fleet{}, err
	}
	fleet, err := cmdutil.LoadFleet(file)
	if err != nil {
		return fleet, err
	}
	if file != "" && opts.Inventory == nil {
		return cmdutil.DescribeFleet(fleet, nil, opts.SimFault)
	}
	opts.DryRun = "sim serve"
	sources, err := env.LoadSources(ctx, cfg, opts.SourceOptions)
	if err != nil {
		return simnode.Fleet{}, err
	}
	fleet, err = cmdutil.DescribeFleet(fleet, sources.Inventory, opts.SimFault)
	if err == nil && len(fleet.Nodes) == 0 {
		err = value.Problemf(nil, "There are no hosts to serve.").WithRemedy("Name a fleet file, or an inventory with -i.")
	}
	if err != nil {
		return fleet, err
	}
	return fleet, simserve.CheckShielded(fleet, sources.Inventory, cfg.Dir())
}
