package commands

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"shevek/core/report"
)

// allFlags adds those that every command has.
func (cmd command) allFlags() []cli.Flag {
	return append(slices.Clone(cmd.flags),
		&cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Usage: "say more; repeat for more still", DisableDefaultText: true},
		&cli.BoolFlag{Name: "version", Usage: "print the version", DisableDefaultText: true},
		&cli.BoolFlag{Name: "help", Aliases: []string{"h"}, Usage: "print this help", DisableDefaultText: true},
	)
}

// flagLines describes each flag that is not hidden: its names, a tab, and its use.
func (cmd command) flagLines() (lines []string) {
	for _, flag := range cmd.allFlags() {
		if visible, ok := flag.(cli.VisibleFlag); !ok || visible.IsVisible() {
			lines = append(lines, helpLine(flag))
		}
	}
	return lines
}

// synopsis is what follows the command's name.
func (cmd command) synopsis() string {
	if len(cmd.subcommands) > 0 {
		return "[options] COMMAND ..."
	}
	return strings.TrimSpace("[options] " + cmd.operands)
}

func (inv *invocation) printHelp(cmd command) {
	var b strings.Builder
	fmt.Fprintf(&b, "usage: %s %s\n\n%s\n", inv.title, cmd.synopsis(), cmd.usage)
	table := newTable(&b)
	if len(cmd.subcommands) > 0 {
		fmt.Fprintln(table, "\ncommands:")
	}
	for _, sub := range cmd.visible() {
		fmt.Fprintf(table, "  %s\t%s\n", sub.name, sub.usage)
	}
	fmt.Fprintln(table, "\noptions:")
	for _, line := range cmd.flagLines() {
		fmt.Fprintf(table, "  %s\n", line)
	}
	_ = table.Flush() // a strings.Builder cannot fail
	if examples := cmd.examples(inv.path); len(examples) > 0 {
		b.WriteString("\nexamples:\n  " + strings.Join(examples, "\n  ") + "\n")
	}
	inv.console.Print(report.Plain, b.String())
}

// helpLine gives a flag's names and usage, with a tab between. A word in back
// quotes in the usage names the flag's value.
func helpLine(flag cli.Flag) string {
	names := slices.Clone(flag.Names())
	slices.SortStableFunc(names, func(a, b string) int { return min(len(a), 2) - min(len(b), 2) })
	for i, name := range names {
		names[i] = "--"[:min(len(name), 2)] + name
	}
	line, usage := strings.Join(names, ", "), ""
	if documented, ok := flag.(cli.DocGenerationFlag); ok {
		usage = documented.GetUsage()
	}
	if parts := strings.Split(usage, "`"); len(parts) == 3 {
		line += " " + parts[1]
	} else if takesValue(flag) {
		line += " VALUE"
	}
	return line + "\t" + strings.ReplaceAll(usage, "`", "")
}

func newTable(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }
