package payload

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/engine"
	"shevek/core/payload"
	"shevek/core/system"
	"shevek/core/transport"
	"shevek/core/value"
)

// hostLimit keeps a host that hangs from holding up a command that only reads.
const hostLimit = 10 * time.Minute

// HostAccess is the flags of a command that reaches a host only if it is given one.
type HostAccess struct {
	cmdutil.HostOptions
	Given []string // the names of those that make no sense without a host
}

func (opts *HostAccess) flags() []cli.Flag {
	flags := opts.HostFlags()
	for _, flag := range flags {
		if flag.Names()[0] != "reveal" {
			cmdutil.NoteGiven(&opts.Given, flag)
		}
	}
	return flags
}

// refuseGiven fails for the first of some flags, which are not allowed in a situation.
func refuseGiven(given []string, situation string) error {
	if len(given) == 0 {
		return nil
	}
	return cmdutil.UsageErrorf("argument --%s: not allowed %s", given[0], situation)
}

// visit calls use for the hosts of these names. A group or a pattern is not taken for one.
func (opts HostAccess) visit(ctx context.Context, env *cmdutil.Env, names []string, use func(context.Context, *cmdutil.Runner, engine.Route) error) error {
	type outcome struct {
		host string
		err  error
	}
	opts.Pattern = strings.Join(names, ",")
	outcomes, _, err := cmdutil.ForEachHost(ctx, env, opts.HostOptions, false, func(ctx context.Context, r *cmdutil.Runner, host engine.Route) outcome {
		if host.Err != nil || !slices.Contains(names, host.Host.Name) {
			return outcome{host.Host.Name, host.Err}
		}
		return outcome{host.Host.Name, use(ctx, r, host)}
	})
	if err != nil {
		return err
	}
	for _, name := range names {
		i := slices.IndexFunc(outcomes, func(o outcome) bool { return o.host == name })
		switch {
		case i < 0:
			return value.Problemf(nil, "'%s' is not the name of one host.", name).WithRemedy("Name a host of the inventory that --limit leaves in, and not a group or a pattern.")
		case transport.IsUnreachable(outcomes[i].err):
			return cmdutil.Exit(int(engine.HostsUnreachable), value.Because(outcomes[i].err, nil, "Cannot reach "+name))
		case outcomes[i].err != nil:
			return outcomes[i].err
		}
	}
	return nil
}

// location is a file on this machine, or on a host.
type location struct{ host, path string }

// locate reads HOST:PATH, unless a file has that name or a slash comes before the colon.
func locate(operand string) location {
	host, path, found := strings.Cut(operand, ":")
	if bracketed, ok := strings.CutPrefix(operand, "["); ok {
		host, path, found = strings.Cut(bracketed, "]:")
	}
	if _, err := os.Lstat(operand); err == nil || !found || host == "" || path == "" || strings.Contains(host, "/") {
		return location{path: operand}
	}
	return location{host, path}
}

// load reads the payloads that the operands name, each of which is FILE or HOST:PATH.
func (opts HostAccess) load(ctx context.Context, env *cmdutil.Env, operands ...string) (loaded []*payload.Payload, err error) {
	loaded = make([]*payload.Payload, len(operands))
	var places []location
	var hosts []string
	for i, operand := range operands {
		place := locate(operand)
		places = append(places, place)
		if place.host != "" {
			hosts = append(hosts, place.host)
		} else if loaded[i], err = payload.Load(place.path); err != nil {
			return nil, err
		}
	}
	if hosts == nil {
		return loaded, refuseGiven(opts.Given, "unless a file is given as HOST:PATH")
	}
	return loaded, opts.visit(ctx, env, hosts, func(ctx context.Context, r *cmdutil.Runner, host engine.Route) error {
		return r.Pool.Within(ctx, host.Target, hostLimit, func(ctx context.Context) (err error) {
			for i, place := range places {
				if place.host != host.Host.Name {
					continue
				}
				if loaded[i], err = loadFrom(ctx, r, host, place.path); err != nil {
					return fmt.Errorf("Cannot read %s: %w", operands[i], err)
				}
			}
			return nil
		})
	})
}

// loadFrom takes ~/ for the home of the user who logs in, which is where payloads are put.
func loadFrom(ctx context.Context, r *cmdutil.Runner, host engine.Route, path string) (p *payload.Payload, err error) {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		err = r.Pool.Inspect(ctx, host.Target.AsLogin(), func(sys system.System) error {
			found, err := sys.Read(ctx, system.Query{Host: true})
			path = cmp.Or(found.Host.User.Home, ".") + "/" + rest
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	err = r.Pool.Inspect(ctx, host.Target, func(sys system.System) error {
		p, err = payload.LoadFrom(ctx, sys, path)
		return err
	})
	return p, err
}
