package commands

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/core/report"
)

// usageExamples are command lines, without the program's name. A command's help shows those that start with its words.
func usageExamples() []string {
	return []string{
		"demo",
		"run all -i inventory.ini -m ping", "run web -b -a 'systemctl restart nginx' --forks 2",
		"playbook -i inventory.ini site.yml --check --diff", "playbook -i inventory.ini site.yml --sim-fault requiretty@old --delivery ansible",
		"inventory -i inventory.ini --graph", "inventory --host web1 --explain ansible_user",
		"vault encrypt group_vars/all/vault.yml", "vault view group_vars/all/vault.yml", "vault encrypt_string --name db_password",
		"config dump --only-changed", "doc copy", "doc --list",
		"payload inspect AnsiballZ_ping.py", "payload build ping -a data=hello", "payload scan all -b --older-than 2h --delete",
		"diagnose all -i inventory.ini --save fleet.yml --html fleet.html", "sim serve fleet.yml", "sim diff --brief",
		"link ~/.local/bin", "completion bash",
	}
}

// examplesOf takes the words that lead to a command, such as "vault view".
func examplesOf(path string) (lines []string) {
	for _, line := range usageExamples() {
		if strings.HasPrefix(line+" ", path+" ") {
			lines = append(lines, "shevek "+line)
		}
	}
	return lines
}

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

func (inv *invocation) printHelp(cmd command) {
	var b strings.Builder
	if len(cmd.subcommands) > 0 {
		cmd.operands = "COMMAND ..."
	}
	fmt.Fprintf(&b, "usage: %s [options] %s\n\n%s\n", inv.title, cmd.operands, cmd.usage)
	table := newTable(&b)
	if len(cmd.subcommands) > 0 {
		fmt.Fprintln(table, "\ncommands:")
	}
	for _, sub := range cmd.subcommands {
		if !sub.hidden {
			fmt.Fprintf(table, "  %s\t%s\n", sub.name, sub.usage)
		}
	}
	fmt.Fprintln(table, "\noptions:")
	for _, line := range cmd.flagLines() {
		fmt.Fprintf(table, "  %s\n", line)
	}
	_ = table.Flush() // a strings.Builder cannot fail
	if examples := examplesOf(strings.Join(inv.path, " ")); len(examples) > 0 {
		b.WriteString("\nexamples:\n  " + strings.Join(examples, "\n  ") + "\n")
	}
	inv.console.Print(report.Plain, b.String())
}
