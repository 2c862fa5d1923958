package commands

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/core/payload"
	"shevek/core/report"
	"shevek/core/value"
)

func payloadCommand() command {
	reveal, asJSON := switchFlag("show secrets", "reveal"), switchFlag("write JSON", "json")
	return command{
		name: "payload", usage: "open, build and find the files that carry a module call, Shevek's and Ansible's",
		subcommands: []command{
			{name: "inspect", usage: "show a payload's module, arguments and entries", operands: "FILE", flags: []cli.Flag{reveal, asJSON}, run: runPayloadInspect},
			{name: "extract", usage: "write a payload's arguments and entries to a new folder", operands: "FILE [DIR]", run: runPayloadExtract},
			{name: "diff", usage: "show how two payloads differ; exit with 1 if they do", operands: "FILE FILE", flags: []cli.Flag{reveal, asJSON}, run: runPayloadDiff},
			payloadBuildCommand(), payloadRunCommand(), payloadScanCommand(),
		},
	}
}

// loadPayload reads the file that is the first operand.
func (inv *invocation) loadPayload(optional int) (*payload.Payload, error) {
	if err := inv.needOperands(optional, "FILE"); err != nil {
		return nil, err
	}
	return payload.Load(inv.Args().First())
}

func (inv *invocation) printJSON(v value.Value) error {
	text, err := value.JSON{Indent: "    ", ASCII: true}.Format(v)
	if err == nil {
		inv.console.Print(report.Plain, text)
	}
	return err
}

func runPayloadInspect(inv *invocation) error {
	p, err := inv.loadPayload(0)
	if err != nil {
		return err
	}
	args, env, secrets := p.Masked()
	if inv.Bool("reveal") {
		args, env = p.Args, p.Env
	}
	entries, unpacked := &value.List{}, int64(0)
	for _, e := range p.Entries {
		if _, err := e.Content(); err != nil {
			return fmt.Errorf("The archive in %s is damaged: %s", inv.Args().First(), report.Printable(err.Error()))
		}
		entries.Items, unpacked = append(entries.Items, value.NewMap(2).Set("name", value.Str(e.Name)).Set("size", value.NewInt(e.Size))), unpacked+e.Size
	}
	m := value.NewMap(14).Set("format", value.Str(string(p.Format))).Set("version", value.Str(p.Version)).Set("module", value.Str(p.Module)).
		Set("size", value.NewInt(p.Size)).Set("archive_size", value.NewInt(p.ArchiveSize)).Set("unpacked_size", value.NewInt(unpacked)).
		Set("check", value.Bool(p.Check)).Set("diff", value.Bool(p.Diff)).Set("no_log", value.Bool(p.NoLog)).Set("secrets", value.Strs(secrets))
	if p.Source != nil {
		m.Set("source", value.NewMap(2).Set("path", value.Str(p.Source.Path)).Set("size", value.NewInt(p.Source.Upload.Size)))
	}
	if m.Set("environment", value.Strs(env)).Set("args", args); inv.Bool("json") {
		return inv.printJSON(m.Set("entries", entries))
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
	inv.console.Print(report.Plain, b.String())
	return nil
}

func runPayloadExtract(inv *invocation) error {
	p, err := inv.loadPayload(1)
	if err != nil {
		return err
	}
	name := filepath.Base(inv.Args().First())
	dir := cmp.Or(inv.Args().Get(1), strings.TrimSuffix(name, filepath.Ext(name))+".d")
	if err := p.Extract(dir); err != nil {
		return err
	}
	inv.console.Print(report.Plain, fmt.Sprintf("Wrote %s and %d entries to %s", payload.ArgsFile, len(p.Entries), dir))
	if secrets := p.Secrets(); len(secrets) > 0 {
		inv.console.Warnf("%s has secrets in clear: %s", filepath.Join(dir, payload.ArgsFile), report.Printable(strings.Join(secrets, ", ")))
	}
	return nil
}

// exitTrouble is diff's status for a file that it cannot read, since 1 means that files differ.
const exitTrouble = 2

func runPayloadDiff(inv *invocation) error {
	if err := inv.needOperands(0, "FILE", "FILE"); err != nil {
		return err
	}
	before, firstErr := payload.Load(inv.Args().First())
	after, err := payload.Load(inv.Args().Get(1))
	var found []payload.Difference
	if err = cmp.Or(firstErr, err); err == nil {
		found, err = payload.Diff(before, after, inv.Bool("reveal"))
	}
	if err != nil {
		return exitWith(exitTrouble, err)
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
			if m.Set(side.key, side.value); !inv.Bool("json") {
				shown, _ := value.JSON{ASCII: true}.Format(side.value) // it was read from JSON
				inv.console.Print(side.colour, side.sign+" "+report.Printable(d.What)+": "+shown)
			}
		}
		list.Items = append(list.Items, m)
	}
	if inv.Bool("json") {
		err = inv.printJSON(list)
	}
	if err == nil && len(found) > 0 {
		err = exitWith(exitFailure, nil)
	}
	return err
}
