package sim

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/report"
	"shevek/simnode"
	"shevek/simnode/simserve"
)

// DiffOptions are the flags and operands of diff.
type DiffOptions struct {
	Hosts []string // none for all
	Dir   string
	Brief bool
	JSON  bool
	All   bool
	Mark  bool
}

func diffCommand() cmdutil.Command {
	var opts DiffOptions
	return cmdutil.Command{
		Name: "diff", Usage: "show what has changed on the hosts that are being served", Operands: "[HOST...]",
		Examples: []string{"sim diff --brief"},
		Flags: []cli.Flag{
			dirFlag(&opts.Dir),
			cmdutil.SwitchFlag(&opts.Brief, "list the paths, without their content", "brief"), cmdutil.SwitchFlag(&opts.JSON, "print JSON", "json"),
			cmdutil.SwitchFlag(&opts.All, "show the temporary and cache folders of Ansible and Shevek too", "all"),
			cmdutil.SwitchFlag(&opts.Mark, "afterwards, count changes from now", "mark"),
		},
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			opts.Hosts = operands
			return Diff(ctx, env, opts)
		},
	}
}

// Diff shows what has changed on a served fleet.
func Diff(_ context.Context, env *cmdutil.Env, opts DiffOptions) error {
	hosts, err := simserve.Changes(cmp.Or(opts.Dir, simserve.DefaultDir), opts.Hosts, opts.Mark)
	if err != nil {
		return err
	}
	ours := regexp.MustCompile(`/\.ansible(/tmp(/.*)?)?$|/\.ansible_async(/|$)|/\.cache(/shevek(/.*)?)?$|^/var/(tmp/shevek-\d+|cache/shevek)(/|$)`)
	for i := range hosts {
		hosts[i].Paths = slices.DeleteFunc(hosts[i].Paths, func(c simnode.PathChange) bool { return !opts.All && ours.MatchString(c.Path) })
	}
	if opts.JSON {
		text, err := json.MarshalIndent(hosts, "", "  ")
		env.Console.Print(report.Plain, string(text))
		return err
	}
	for _, alike := range groupAlike(hosts) {
		showChanges(env, opts, alike.names, alike.Changes)
	}
	return nil
}

type alikeHosts struct {
	names []string
	simnode.Changes
}

// groupAlike joins the hosts that changed in the same way, in the order of the first of each.
func groupAlike(hosts []simserve.HostChanges) (groups []*alikeHosts) {
	byChanges := map[string]*alikeHosts{}
	for _, host := range hosts {
		key, _ := json.Marshal(host.Changes) // it came as JSON
		group := byChanges[string(key)]
		if group == nil {
			group = &alikeHosts{Changes: host.Changes}
			byChanges[string(key)] = group
			groups = append(groups, group)
		}
		group.names = append(group.names, host.Host)
	}
	return groups
}

func showChanges(env *cmdutil.Env, opts DiffOptions, names []string, changes simnode.Changes) {
	if len(changes.Paths)+len(changes.Services) == 0 {
		env.Console.Print(report.Plain, strings.Join(names, ", ")+": unchanged")
		return
	}
	env.Console.Print(report.Plain, strings.Join(names, ", ")+":")
	for _, c := range changes.Paths {
		switch path := printable(c.Path); {
		case c.Before == nil:
			env.Console.Print(report.DiffAdded, fmt.Sprintf("  + %s  %s", path, describeState(c.After)))
		case c.After == nil:
			env.Console.Print(report.DiffRemoved, fmt.Sprintf("  - %s  %s", path, describeState(c.Before)))
		case describeState(c.Before) == describeState(c.After):
			env.Console.Print(report.DiffPlace, fmt.Sprintf("  ~ %s  %s", path, describeState(c.After)))
		default:
			env.Console.Print(report.DiffPlace, fmt.Sprintf("  ~ %s  %s, was %s", path, describeState(c.After), describeState(c.Before)))
		}
		before, wasText := textOf(c.Before)
		if after, isText := textOf(c.After); wasText && isText && before != after && !opts.Brief {
			env.Console.ShowTextChange("      ", before, after)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(changes.Services)) {
		state := map[bool]string{true: "started", false: "stopped"}[changes.Services[name]]
		env.Console.Print(report.DiffPlace, fmt.Sprintf("  ~ service %s  %s", printable(name), state))
	}
}

// printable keeps a name from a node from steering the terminal.
func printable(name string) string {
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}

func describeState(s *simnode.PathState) string {
	owner := printable(s.Owner + ":" + s.Group)
	switch {
	case s.Link != "":
		return "link to " + printable(s.Link)
	case s.Directory:
		return fmt.Sprintf("folder %04o %s", uint32(s.Mode), owner)
	}
	return fmt.Sprintf("file %04o %s %d B", uint32(s.Mode), owner, s.Size)
}

// textOf returns a file's content, if all of it is there and it is text.
func textOf(s *simnode.PathState) (string, bool) {
	if s == nil || s.Directory || s.Link != "" {
		return "", true
	}
	isControl := func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' && r != '\r' || r == 0x7f }
	return string(s.Content), int64(len(s.Content)) == s.Size && utf8.Valid(s.Content) && !bytes.ContainsFunc(s.Content, isControl)
}
