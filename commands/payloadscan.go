package commands

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"shevek/core/delivery"
	"shevek/core/engine"
	"shevek/core/module"
	"shevek/core/payload"
	"shevek/core/report"
	"shevek/core/system"
	"shevek/core/transport"
	"shevek/core/value"
)

func payloadScanCommand() command {
	return command{
		name: "scan", usage: "find the payloads and temporary files left on hosts, and say which hold secrets", operands: "PATTERN", run: runPayloadScan,
		flags: append(surveyFlags(), switchFlag("remove what is found, unless a run is using it", "delete"), switchFlag("write JSON", "json"),
			&cli.DurationFlag{Name: "older-than", Usage: "pass over what changed within this `TIME`, such as 2h"}),
	}
}

// scanned is what one host holds.
type scanned struct {
	host    string
	found   []payload.Leftover
	removed int // how many of found, from the first
	err     error
}

func scanHost(ctx context.Context, r *runner, host engine.Route) scanned {
	s := scanned{host: host.Host.Name, err: host.Err}
	if s.err != nil {
		return s
	}
	s.err = r.pool.Within(ctx, host.Target, scanLimit, func(ctx context.Context) error {
		return r.pool.Inspect(ctx, host.Target, func(sys system.System) error { return s.scan(ctx, r, sys, host.Target.Staging) })
	})
	return s
}

// scanLimit keeps one host that hangs from hiding what the others hold.
const scanLimit = 10 * time.Minute

func (s *scanned) scan(ctx context.Context, r *runner, sys system.System, staging *delivery.Staging) (err error) {
	bases := slices.Concat([]string{staging.RemoteTmp, "~/.ansible/tmp"}, staging.SystemTmps, module.SpareTmps())
	age := r.inv.Duration("older-than")
	if !r.inv.Bool("delete") {
		s.found, err = payload.Scan(ctx, sys, bases, age)
		return err
	}
	if s.found, err = payload.ScanTwice(ctx, sys, bases, age); err != nil {
		return err
	}
	var removed, kept []payload.Leftover
	for _, left := range s.found {
		if left.InUse {
			kept = append(kept, left)
		} else if failed := left.Remove(ctx, sys); failed != nil {
			kept = append(kept, left)
			err = fmt.Errorf("Cannot remove %s: %w", left.Path, failed)
		} else {
			removed = append(removed, left)
		}
	}
	s.found, s.removed = append(removed, kept...), len(removed)
	return err
}

func runPayloadScan(inv *invocation) error {
	hosts, _, err := survey(inv, false, scanHost)
	if err != nil {
		return err
	}
	status := engine.OK
	for _, s := range hosts {
		if transport.IsUnreachable(s.err) {
			status = engine.HostsUnreachable
		} else if s.err != nil {
			status = max(status, engine.HostsFailed)
		}
	}
	if inv.Bool("json") {
		err = inv.printJSON(scanJSON(hosts))
	} else {
		inv.showScan(hosts)
	}
	if err == nil && status != engine.OK {
		err = exitWith(int(status), nil)
	}
	return err
}

func (inv *invocation) showScan(hosts []scanned) {
	var folders, payloads, withSecrets, removed int
	for _, s := range hosts {
		folders, removed = folders+len(s.found), removed+s.removed
		for i, left := range s.found {
			line := fmt.Sprintf("%s:%s (%s, %s old)", s.host, report.Printable(left.Path), report.Printable(left.Owner), max(left.Age, 0).Round(time.Second))
			if i < s.removed {
				line += ": removed"
			} else if left.InUse {
				line += ": in use"
			} else if left.Err != nil {
				line += ": cannot be read; try with --become"
			}
			inv.console.Print(report.Plain, line)
			for _, file := range left.Files {
				colour, what := report.Plain, fmt.Sprintf("not a payload, %d bytes", file.Size)
				if file.Err != nil {
					colour, what = report.Warned, file.Err.Error()
				} else if file.Secret {
					withSecrets++
					colour = report.Failed
					what += ", SECRETS in its text"
				} else if file.Payload != nil {
					payloads, what = payloads+1, file.Payload.Module+", no known secret"
					if secrets := file.Payload.Secrets(); len(secrets) > 0 {
						withSecrets, colour, what = withSecrets+1, report.Failed, file.Payload.Module+", SECRETS in "+strings.Join(secrets, ", ")
					}
				}
				inv.console.Print(colour, "  "+report.Printable(file.Name+": "+what))
			}
		}
		if s.err != nil {
			inv.console.Error(fmt.Errorf("%s: %w", s.host, s.err))
		}
	}
	inv.console.Print(report.Plain, fmt.Sprintf("hosts=%d folders=%d payloads=%d with_secrets=%d removed=%d", len(hosts), folders, payloads, withSecrets, removed))
}

func scanJSON(hosts []scanned) *value.Map {
	withError := func(m *value.Map, err error) *value.Map {
		if err != nil {
			m.Set("error", value.Str(err.Error()))
		}
		return m
	}
	byHost := value.NewMap(len(hosts))
	for _, s := range hosts {
		folders := &value.List{}
		for i, left := range s.found {
			files := &value.List{}
			for _, file := range left.Files {
				m := value.NewMap(5).Set("name", value.Str(file.Name)).Set("size", value.NewInt(file.Size))
				if p := file.Payload; p != nil {
					m.Set("format", value.Str(string(p.Format))).Set("module", value.Str(p.Module)).Set("secrets", value.Strs(p.Secrets()))
				} else if file.Secret {
					m.Set("secrets", value.Strs([]string{payload.SourceName}))
				}
				files.Items = append(files.Items, withError(m, file.Err))
			}
			folders.Items = append(folders.Items, withError(value.NewMap(6).Set("path", value.Str(left.Path)).Set("owner", value.Str(left.Owner)).
				Set("age_seconds", value.NewInt(int64(left.Age.Seconds()))).Set("in_use", value.Bool(left.InUse)).Set("removed", value.Bool(i < s.removed)).Set("files", files), left.Err))
		}
		byHost.Set(s.host, withError(value.NewMap(2).Set("folders", folders), s.err))
	}
	return byHost
}
