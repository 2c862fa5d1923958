// Package payload is the command shevek payload.
package payload

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"shevek/commands/internal/cmdutil"
	"shevek/core/payload"
	"shevek/core/report"
	"shevek/core/value"
)

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	return cmdutil.Command{
		Name: "payload", Usage: "open, build and find the files that carry a module call, Shevek's and Ansible's",
		Subcommands: []cmdutil.Command{inspectCommand(), extractCommand(), diffCommand(), buildCommand(), runCommand(), scanCommand()},
	}
}

func printJSON(env *cmdutil.Env, v value.Value) error {
	text, err := value.JSON{Indent: "    ", ASCII: true}.Format(v)
	if err == nil {
		env.Console.Print(report.Plain, text)
	}
	return err
}

// InspectOptions are the flags and operands of inspect.
type InspectOptions struct {
	HostAccess
	File string // or HOST:PATH
}

func inspectCommand() cmdutil.Command {
	var opts InspectOptions
	return cmdutil.Command{
		Name: "inspect", Usage: "show a payload's module, arguments and entries", Operands: "[HOST:]FILE",
		Examples: []string{"payload inspect AnsiballZ_ping.py", "payload inspect -i hosts web1:/tmp/AnsiballZ_ping.py"},
		Flags:    append(opts.flags(), cmdutil.SwitchFlag(&opts.JSON, "write JSON", "json")),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 0, "FILE"); err != nil {
				return err
			}
			opts.File = operands[0]
			return Inspect(ctx, env, opts)
		},
	}
}

// Inspect shows what a payload holds.
func Inspect(ctx context.Context, env *cmdutil.Env, opts InspectOptions) error {
	loaded, err := opts.load(ctx, env, opts.File)
	if err != nil {
		return err
	}
	p := loaded[0]
	args, environ, secrets := p.Masked()
	if opts.Reveal {
		args = p.Args
		environ = p.Env
	}
	entries := &value.List{}
	unpacked := int64(0)
	for _, e := range p.Entries {
		if _, err := e.Content(); err != nil {
			return fmt.Errorf("The archive in %s is damaged: %s", opts.File, report.Printable(err.Error()))
		}
		entries.Items = append(entries.Items, value.NewMap(2).Set("name", value.Str(e.Name)).Set("size", value.NewInt(e.Size)))
		unpacked += e.Size
	}
	m := value.NewMap(14).Set("format", value.Str(string(p.Format))).Set("version", value.Str(p.Version)).Set("module", value.Str(p.Module)).
		Set("size", value.NewInt(p.Size)).Set("archive_size", value.NewInt(p.ArchiveSize)).Set("unpacked_size", value.NewInt(unpacked)).
		Set("check", value.Bool(p.Check)).Set("diff", value.Bool(p.Diff)).Set("no_log", value.Bool(p.NoLog)).Set("secrets", value.Strs(secrets))
	if p.Source != nil {
		m.Set("source", value.NewMap(2).Set("path", value.Str(p.Source.Path)).Set("size", value.NewInt(p.Source.Upload.Size)))
	}
	m.Set("environment", value.Strs(environ)).Set("args", args)
	if opts.JSON {
		return printJSON(env, m.Set("entries", entries))
	}
	var b strings.Builder
	for name, v := range m.All() {
		shown, _ := value.JSON{Indent: "    ", ASCII: true}.Format(v) // it was read from JSON
		if text, ok := v.(value.String); ok {
			shown = report.Printable(text.Text)
		} else if name == "secrets" {
			shown = report.Printable(strings.Join(secrets, ", "))
		}
		if value.Truth(v) || name == "args" {
			fmt.Fprintf(&b, "%-14s %s\n", name+":", shown)
		}
	}
	if len(p.Entries) > 0 {
		fmt.Fprintf(&b, "%-14s %d\n", "entries:", len(p.Entries))
	}
	for _, e := range p.Entries {
		fmt.Fprintf(&b, "%12d   %s\n", e.Size, report.Printable(e.Name))
	}
	env.Console.Print(report.Plain, b.String())
	return nil
}

// ExtractOptions are the flags and operands of extract.
type ExtractOptions struct {
	File string
	Dir  string // "" for one that is named after File
}

func extractCommand() cmdutil.Command {
	var opts ExtractOptions
	return cmdutil.Command{
		Name: "extract", Usage: "write a payload's arguments and entries to a new folder", Operands: "FILE [DIR]",
		Examples: []string{"payload extract AnsiballZ_ping.py ping"},
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 1, "FILE"); err != nil {
				return err
			}
			opts.File = operands[0]
			opts.Dir = cmdutil.Operand(operands, 1)
			return Extract(ctx, env, opts)
		},
	}
}

// Extract unpacks a payload.
func Extract(_ context.Context, env *cmdutil.Env, opts ExtractOptions) error {
	p, err := payload.Load(opts.File)
	if err != nil {
		return err
	}
	name := filepath.Base(opts.File)
	dir := cmp.Or(opts.Dir, strings.TrimSuffix(name, filepath.Ext(name))+".d")
	if err := p.Extract(dir); err != nil {
		return err
	}
	env.Console.Print(report.Plain, fmt.Sprintf("Wrote %s and %d entries to %s", payload.ArgsFile, len(p.Entries), dir))
	if secrets := p.Secrets(); len(secrets) > 0 {
		env.Console.Warnf("%s has secrets in clear: %s", filepath.Join(dir, payload.ArgsFile), report.Printable(strings.Join(secrets, ", ")))
	}
	return nil
}

// DiffOptions are the flags and operands of diff.
type DiffOptions struct {
	HostAccess
	Before, After string // each a file, or HOST:PATH
}

func diffCommand() cmdutil.Command {
	var opts DiffOptions
	return cmdutil.Command{
		Name: "diff", Usage: "show how two payloads differ; exit with 1 if they do", Operands: "[HOST:]FILE [HOST:]FILE",
		Examples: []string{"payload diff good/AnsiballZ_apt.py bad/AnsiballZ_apt.py", "payload diff -i hosts good/AnsiballZ_apt.py web3:/tmp/AnsiballZ_apt.py"},
		Flags:    append(opts.flags(), cmdutil.SwitchFlag(&opts.JSON, "write JSON", "json")),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 0, "FILE", "FILE"); err != nil {
				return err
			}
			opts.Before = operands[0]
			opts.After = operands[1]
			return Diff(ctx, env, opts)
		},
	}
}

// exitTrouble is diff's status for a file that it cannot read, since 1 means that files differ.
const exitTrouble = 2

// Diff compares two payloads.
func Diff(ctx context.Context, env *cmdutil.Env, opts DiffOptions) error {
	loaded, err := opts.load(ctx, env, opts.Before, opts.After)
	if err != nil {
		return cmdutil.Exit(exitTrouble, err)
	}
	found, err := payload.Diff(loaded[0], loaded[1], opts.Reveal)
	if err != nil {
		return cmdutil.Exit(exitTrouble, err)
	}
	list := &value.List{}
	for _, d := range found {
		m := value.NewMap(3).Set("what", value.Str(d.What))
		for _, side := range []struct {
			key, sign string
			colour    report.Colour
			value     value.Value
		}{{"before", "-", report.DiffRemoved, d.Before}, {"after", "+", report.DiffAdded, d.After}} {
			if side.value == nil {
				continue
			}
			m.Set(side.key, side.value)
			if !opts.JSON {
				shown, _ := value.JSON{ASCII: true}.Format(side.value) // it was read from JSON
				env.Console.Print(side.colour, side.sign+" "+report.Printable(d.What)+": "+shown)
			}
		}
		list.Items = append(list.Items, m)
	}
	if opts.JSON {
		err = printJSON(env, list)
	}
	if err == nil && len(found) > 0 {
		err = cmdutil.Exit(cmdutil.ExitFailure, nil)
	}
	return err
}
