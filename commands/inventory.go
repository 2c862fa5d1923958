package commands

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/core/config"
	"shevek/core/inventory"
	"shevek/core/report"
	"shevek/core/value"
)

func inventoryCommand() command {
	return command{
		name: "inventory", program: "ansible-inventory", operands: "[GROUP]",
		usage: "show an inventory: give one of --list, --host and --graph",
		flags: append([]cli.Flag{
			switchFlag("show every group and host, in the format of an inventory script", "list"),
			&cli.StringFlag{Name: "host", Usage: "show the variables of `HOST`"},
			switchFlag("show the tree of groups and hosts under GROUP, or under all", "graph"),
			&cli.StringFlag{Name: "explain", Usage: "with --host, show each definition of `VARIABLE` and which one wins"},
			switchFlag("with --graph, show variables too", "vars"),
			switchFlag("leave variables on the group or host that defines them", "export"),
			switchFlag("write YAML instead of JSON", "yaml", "y"),
			switchFlag("write TOML instead of JSON", "toml"),
			&cli.StringFlag{Name: "output", Usage: "write to `FILE` instead of standard output"},
			switchFlag("have inventory plugins ask afresh, and not use their caches", "flush-cache"),
			playbookDirFlag(),
		}, sourceFlags()...),
		run: runInventory,
	}
}

func checkInventoryAction(inv *invocation) error {
	if err := inv.needOperands(1); err != nil {
		return err
	}
	actions := 0
	for _, given := range []bool{inv.Bool("list"), inv.String("host") != "", inv.Bool("graph")} {
		if given {
			actions++
		}
	}
	switch {
	case actions != 1:
		return optionsErrorf("Give exactly one of --list, --host and --graph.")
	case inv.IsSet("explain") && !inv.IsSet("host"):
		return optionsErrorf("--explain needs --host.")
	}
	return nil
}

func runInventory(inv *invocation) error {
	if err := checkInventoryAction(inv); err != nil {
		return err
	}
	cfg, err := inv.loadConfig()
	if err != nil {
		return err
	}
	s, err := inv.loadSources(cfg)
	if err != nil {
		return err
	}
	view := inventory.View{
		Inventory: s.inventory, PlaybookDir: s.playbookDir, Limit: s.limit,
		Export: inv.Bool("export") || cfg.Bool(config.InventoryExport),
	}
	path := inv.String("output")
	if path == "" {
		return showInventory(inv, view, inv.proc.Stdout, "\n")
	}
	if len(s.inventory.Readings()) == 0 {
		return value.Problemf(nil, "No inventory was read, so %s is not written.", path).WithRemedy("Name a source with -i.")
	}
	var text bytes.Buffer
	if err := showInventory(inv, view, &text, ""); err != nil {
		return err
	}
	private := s.reader.Keys != nil || bytes.Contains(text.Bytes(), []byte("_pass")) || inv.secrets.FoundIn(text.String())
	return replaceFiles(fileChange{path: path, data: text.Bytes(), newMode: 0o666, private: private})
}

// showInventory writes the result of the chosen action, then end unless the result ends in it.
func showInventory(inv *invocation, view inventory.View, w io.Writer, end string) error {
	var text string
	var err error
	switch {
	case inv.Bool("graph"):
		if text, err = view.Graph(cmp.Or(inv.Args().First(), inventory.All), inv.Bool("vars")); text == "" {
			return exitWith(exitOptions, value.Problemf(nil, "--graph needs the name of a group, and there is no group '%s'.", inv.Args().First()).
				WithRemedy(value.DidYouMean(inv.Args().First(), view.Groups().Names())))
		}
	case !inv.Bool("list"):
		text, err = showHost(inv, view)
	case inv.Bool("yaml"):
		text, err = formatInventory(inv, view.YAMLDocument)
	case inv.Bool("toml"):
		text, err = formatInventory(inv, view.TOMLDocument)
	default:
		err = view.WriteJSON(w)
	}
	if errors.Is(err, inventory.ErrVarsFile) {
		return exitWith(exitSyntax, err)
	} else if err != nil {
		return err
	}
	if inv.String("output") == "" {
		text = report.Displayed(text)
	}
	_, err = io.WriteString(w, strings.TrimSuffix(text, end)+end)
	return err
}

func formatInventory(inv *invocation, build func() (*value.Map, error)) (string, error) {
	switch document, err := build(); {
	case err != nil:
		return "", err
	case inv.Bool("yaml"):
		return inventory.FormatYAML(document)
	case inv.Bool("toml") && document.Len() == 0:
		return "", errors.New("There is nothing to write as TOML.")
	case inv.Bool("toml"):
		return inventory.FormatTOML(document)
	default:
		return inventory.FormatJSON(document)
	}
}

func showHost(inv *invocation, view inventory.View) (string, error) {
	hosts, err := view.Select(inventory.ParsePattern(inv.String("host")), nil)
	if err != nil {
		return "", err
	}
	if len(hosts) != 1 {
		return "", optionsErrorf("--host needs one host, but '%s' matches %d.", inv.String("host"), len(hosts))
	}
	if inv.IsSet("explain") {
		return explainVariable(view, hosts[0], inv.String("explain"))
	}
	return formatInventory(inv, func() (*value.Map, error) { return view.HostVars(hosts[0]) })
}

func explainVariable(view inventory.View, h *inventory.Host, name string) (string, error) {
	definitions, err := view.Explain(h, name)
	if err != nil {
		return "", err
	}
	if len(definitions) == 0 {
		vars, _ := view.HostVars(h) // its files have just been read
		return "", value.Problemf(nil, "Nothing defines '%s' for %s.", name, h.Name).WithRemedy(value.DidYouMean(name, vars.Names()))
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s for %s, lowest precedence first:\n", name, h.Name)
	table := newTable(&b)
	for i, d := range definitions {
		verdict, place := "overridden", "-"
		if i == len(definitions)-1 {
			verdict = "wins"
		} else if d.Applies {
			verdict = "merged"
		}
		shown, _ := value.JSON{KeepMarks: true}.Format(d.Value) // what was read from a file has a form in JSON
		if d.Pos != nil {
			file := strings.TrimPrefix(d.Pos.Source.Name, view.Config.Dir()+"/")
			place = (&value.Pos{Source: &value.Source{Name: file}, Line: d.Pos.Line}).String()
		}
		if _, sealed := d.Value.(*value.Encrypted); sealed || d.Pos != nil && d.Pos.Source.Secret {
			shown = "(vaulted)"
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n", verdict, d.Owner, place, shown)
	}
	err = table.Flush()
	return b.String(), err
}
