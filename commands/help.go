package commands

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/report"
)

// allFlags adds those that every command has.
func allFlags(cmd cmdutil.Command) []cli.Flag {
	return append(slices.Clone(cmd.Flags),
		&cli.BoolFlag{Name: "verbose", Aliases: []string{"v"}, Usage: "say more; repeat for more still", DisableDefaultText: true},
		&cli.BoolFlag{Name: "version", Usage: "print the version", DisableDefaultText: true},
		&cli.BoolFlag{Name: "help", Aliases: []string{"h"}, Usage: "print this help", DisableDefaultText: true},
	)
}

// flagLines describes each flag that is not hidden: its names, a tab, and its use.
func flagLines(cmd cmdutil.Command) (lines []string) {
	for _, flag := range allFlags(cmd) {
		if visible, ok := flag.(cli.VisibleFlag); !ok || visible.IsVisible() {
			lines = append(lines, helpLine(flag))
		}
	}
	return lines
}

// synopsis is what follows the command's name.
func synopsis(cmd cmdutil.Command) string {
	if len(cmd.Subcommands) > 0 {
		return "[options] COMMAND ..."
	}
	return strings.TrimSpace("[options] " + cmd.Operands)
}

func helpCommand() cmdutil.Command {
	return cmdutil.Command{
		Name: "help", Usage: "describe a command", Operands: "[COMMAND...]", Examples: []string{"help vault edit"},
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			env.Title = strings.TrimSuffix(env.Title, " help")
			return dispatch(ctx, env, root(), append(operands, "--help"))
		},
	}
}

func printHelp(env *cmdutil.Env, cmd cmdutil.Command) {
	var b strings.Builder
	fmt.Fprintf(&b, "usage: %s %s\n\n%s\n", env.Title, synopsis(cmd), cmd.Usage)
	table := report.NewTable(&b)
	if len(cmd.Subcommands) > 0 {
		fmt.Fprintln(table, "\ncommands:")
	}
	for _, sub := range visible(cmd) {
		fmt.Fprintf(table, "  %s\t%s\n", sub.Name, sub.Usage)
	}
	fmt.Fprintln(table, "\noptions:")
	for _, line := range flagLines(cmd) {
		fmt.Fprintf(table, "  %s\n", line)
	}
	_ = table.Flush() // a strings.Builder cannot fail
	if lines := examples(cmd); len(lines) > 0 {
		b.WriteString("\nexamples:\n  " + strings.Join(lines, "\n  ") + "\n")
	}
	env.Console.Print(report.Plain, b.String())
}

// helpLine gives a flag's names and usage, with a tab between. A word in back
// quotes in the usage names the flag's value.
func helpLine(flag cli.Flag) string {
	names := slices.Clone(flag.Names())
	slices.SortStableFunc(names, func(a, b string) int { return min(len(a), 2) - min(len(b), 2) })
	for i, name := range names {
		names[i] = "--"[:min(len(name), 2)] + name
	}
	line := strings.Join(names, ", ")
	usage := ""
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

// examples returns those of a command. One with subcommands gets the first of each.
func examples(cmd cmdutil.Command) (lines []string) {
	for _, sub := range visible(cmd) {
		if own := examples(sub); own != nil {
			lines = append(lines, own[0])
		}
	}
	for _, line := range cmd.Examples {
		lines = append(lines, "shevek "+line)
	}
	return lines
}
