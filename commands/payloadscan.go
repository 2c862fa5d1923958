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
	"shevek/core/payload"
	"shevek/core/report"
	"shevek/core/system"
	"shevek/core/transport"
	"shevek/core/value"
)

func payloadScanCommand() command {
	return command{
		name: "scan", usage: "find the payloads left on hosts, and say which hold secrets", operands: "PATTERN", run: runPayloadScan,
		flags: append(surveyFlags(), switchFlag("remove the folders that are found", "delete"), switchFlag("write JSON", "json"),
			&cli.DurationFlag{Name: "older-than", Usage: "pass over folders changed within this `TIME`, such as 2h, which a run may be using"}),
	}
}

// scanned is what one host holds.
type scanned struct {
	host    string
	found   []payload.Leftover
	removed int // how many of found, from the first
	err     error
}

func scanHost(ctx context.Context, r *runner, host engine.Reached) scanned {
	s := scanned{host: host.Host.Name, err: host.Err}
	if s.err != nil {
		return s
	}
	s.err = r.Delivery.Within(ctx, host.Target, scanLimit, func(ctx context.Context) error {
		return r.Delivery.Inspect(ctx, host.Target, func(sys system.System) error { return s.scan(ctx, r, sys, host.Target.Staging) })
	})
	return s
}

// scanLimit keeps one host that hangs from hiding what the others hold.
const scanLimit = 10 * time.Minute

func (s *scanned) scan(ctx context.Context, r *runner, sys system.System, staging *delivery.Staging) (err error) {
	s.found, err = payload.Scan(ctx, sys, slices.Concat([]string{staging.RemoteTmp, "~/.ansible/tmp"}, staging.SystemTmps))
	age := r.inv.Duration("older-than")
	s.found = slices.DeleteFunc(s.found, func(left payload.Leftover) bool { return age > 0 && left.Age < age })
	if err != nil || !r.inv.Bool("delete") {
		return err
	}
	var removed, kept []payload.Leftover
	for _, left := range s.found {
		if failed := sys.Write(ctx, system.Remove{Path: left.Dir}); failed == nil {
			removed = append(removed, left)
		} else {
			kept, err = append(kept, left), fmt.Errorf("Cannot remove %s: %w", left.Dir, failed)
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
			line := fmt.Sprintf("%s:%s (%s, %s old)", s.host, report.Printable(left.Dir), report.Printable(left.Owner), max(left.Age, 0).Round(time.Second))
			if i < s.removed {
				line += ": removed"
			} else if left.Err != nil {
				line += ": cannot be read; try with --become"
			}
			inv.console.Print(report.Plain, line)
			for _, file := range left.Files {
				colour, what := report.Plain, fmt.Sprintf("not a payload, %d bytes", file.Size)
				if file.Err != nil {
					colour, what = report.Warned, file.Err.Error()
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
				}
				files.Items = append(files.Items, withError(m, file.Err))
			}
			folders.Items = append(folders.Items, withError(value.NewMap(6).Set("path", value.Str(left.Dir)).Set("owner", value.Str(left.Owner)).
				Set("age_seconds", value.NewInt(int64(left.Age.Seconds()))).Set("removed", value.Bool(i < s.removed)).Set("files", files), left.Err))
		}
		byHost.Set(s.host, withError(value.NewMap(2).Set("folders", folders), s.err))
	}
	return byHost
}
