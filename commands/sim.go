package commands

import (
	"cmp"
	"fmt"
	"net/netip"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"shevek/core/python/shlex"
	"shevek/core/report"
	"shevek/core/value"
	"shevek/simnode"
)

const defaultSimDir = ".shevek-sim"

func simCommand() command {
	dir := textFlag("the `FOLDER` for the fleet's inventory and keys; "+defaultSimDir+" by default", "dir")
	return command{name: "sim", usage: "keep simulated hosts up for any SSH client", subcommands: []command{
		{
			name: "serve", usage: "serve the hosts of a fleet file, or of the inventory, until Ctrl-C", operands: "[FLEET]", run: runSimServe,
			flags: append(vaultKeyFlags(), dir,
				listFlag("an inventory `SOURCE` to simulate, or with a fleet file to take groups from; repeatable", "inventory", "i"),
				listFlag("give hosts a `FAULT[@PATTERN]`, such as requiretty@old; repeatable", "sim-fault", "fault"),
				textFlag("listen on this IP `ADDRESS`, and not on loopback", "listen"),
				&cli.IntFlag{Name: "port", Usage: "give the first host this `PORT`, and the others those after it", DefaultText: "free ones"},
				switchFlag("let clients in with neither key nor password", "no-auth"),
			),
		},
		{
			name: "diff", usage: "show what has changed on the hosts that are being served", operands: "[HOST...]", run: runSimDiff,
			flags: []cli.Flag{dir,
				switchFlag("list the paths, without their content", "brief"), switchFlag("print JSON", "json"),
				switchFlag("show the temporary and cache folders of Ansible and Shevek too", "all"),
				switchFlag("afterwards, count changes from now", "mark"),
			},
		},
		{name: "schema", usage: "print the JSON Schema of the fleet file", run: func(inv *invocation) error {
			inv.console.Print(report.Plain, simnode.FleetSchema)
			return nil
		}},
	}}
}

func (inv *invocation) simDir() string { return cmp.Or(inv.String("dir"), defaultSimDir) }

func runSimServe(inv *invocation) error {
	listen, err := inv.listenOptions()
	if err != nil {
		return err
	}
	fleet, err := inv.servedFleet()
	if err != nil {
		return err
	}
	dir := inv.simDir()
	if err := claimSimDir(dir); err != nil {
		return err
	}
	server, err := simnode.Boot(fleet)
	if err != nil {
		return err
	}
	defer server.Close()
	if err := server.Listen(listen); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(inv.Context.Context, endingSignals()...)
	defer stop()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	defer releaseSimDir(dir)
	if err := cmp.Or(serveControl(ctx, dir, server), server.WriteAccess(dir)); err != nil {
		return err
	}
	first, shown := server.Hosts[0], func(name string) string { return shlex.Quote(filepath.Join(dir, name)) }
	if !first.Addr.Addr().IsLoopback() && listen.NoAuth {
		inv.console.Warnf("Anyone who can reach %s can log in to these simulated hosts.", first.Addr.Addr())
	}
	inv.console.Print(report.Plain, fmt.Sprintf("Serving %d simulated hosts on %s, until Ctrl-C. Try:\n  ssh -F %s %s\n  ansible all -i %s -m ping\n  shevek sim diff --dir %s",
		len(server.Hosts), first.Addr.Addr(), shown(simnode.SSHConfigFile), shlex.Quote(first.Name), shown(simnode.InventoryFile), shown("")))
	<-ctx.Done()
	for _, summary := range simSummaries(server) {
		inv.console.Warn(summary)
	}
	return nil
}

func (inv *invocation) listenOptions() (o simnode.ListenOptions, err error) {
	if o.Addr, err = netip.ParseAddr(cmp.Or(inv.String("listen"), "127.0.0.1")); err != nil {
		return o, usageErrorf("argument --listen: '%s' is not an IP address", inv.String("listen"))
	}
	o.FirstPort, o.NoAuth = uint16(inv.Int("port")), inv.Bool("no-auth")
	if int(o.FirstPort) != inv.Int("port") {
		return o, usageErrorf("argument --port: %d is not a port", inv.Int("port"))
	}
	return o, nil
}

// servedFleet reads the inventory only if no fleet file is given, or one is named beside it.
func (inv *invocation) servedFleet() (simnode.Fleet, error) {
	file := inv.Args().First()
	if err := inv.needOperands(1); err != nil {
		return simnode.Fleet{}, err
	}
	cfg, err := inv.loadConfig()
	if err != nil {
		return simnode.Fleet{}, err
	}
	if file != "" && !inv.IsSet("inventory") {
		return describeFleet(file, nil, inv.StringSlice("sim-fault"))
	}
	inv.dryRun = "sim serve"
	sources, err := inv.loadSources(cfg)
	if err != nil {
		return simnode.Fleet{}, err
	}
	fleet, err := describeFleet(file, sources.inventory, inv.StringSlice("sim-fault"))
	if err == nil && len(fleet.Nodes) == 0 {
		err = value.Problemf(nil, "There are no hosts to serve.").WithRemedy("Name a fleet file, or an inventory with -i.")
	}
	if err != nil {
		return fleet, err
	}
	return fleet, checkShielded(fleet, sources.inventory, cfg.Dir())
}

func simFiles() []string {
	return []string{simnode.InventoryFile, simnode.KeyFile, simnode.KnownHostsFile, simnode.SSHConfigFile, controlFile}
}

// claimSimDir refuses a folder in which a fleet is being served, or where the user has a file
// that serving would replace.
func claimSimDir(dir string) error {
	if _, _, ours := readControl(dir); ours {
		if _, err := askControl(dir, controlRequest{Hosts: []string{}}); err == nil {
			return value.Problemf(nil, "A fleet is being served from %s already.", dir).WithRemedy("Stop it, or choose another folder with --dir.")
		}
		return nil // its server was killed
	}
	for _, name := range simFiles() {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return value.Problemf(nil, "Serving would replace %s.", filepath.Join(dir, name)).WithRemedy("Choose another folder with --dir.")
		}
	}
	return nil
}

// releaseSimDir leaves no inventory that names ports which others may get.
func releaseSimDir(dir string) {
	for _, name := range simFiles() {
		_ = os.Remove(filepath.Join(dir, name))
	}
	if dir == defaultSimDir {
		_ = os.Remove(dir) // unless the user has put something there
	}
}
