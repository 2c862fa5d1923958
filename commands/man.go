package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func manCommand() command {
	return command{name: "man", usage: "write a manual page for each command to DIR", operands: "DIR", hidden: true, run: func(inv *invocation) error {
		if err := inv.needOperands(0, "DIR"); err != nil {
			return err
		}
		if err := os.MkdirAll(inv.Args().First(), 0o777); err != nil {
			return err
		}
		return replaceFiles(manPages(inv.Args().First(), root(), nil)...)
	}}
}

// manPages returns the pages of a command and of all under it. path is the words that lead to it.
func manPages(dir string, cmd command, path []string) (pages []fileChange) {
	words := append([]string{"shevek"}, path...)
	name := strings.Join(words, "-")
	roff := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "~", `\(ti`, "…", "...").Replace
	var b strings.Builder
	item := func(term, text string) { fmt.Fprintf(&b, ".TP\n\\fB%s\\fR\n\\&%s\n", roff(term), roff(text)) }
	if len(cmd.subcommands) > 0 {
		cmd.operands = "COMMAND ..."
	}
	fmt.Fprintf(&b, ".TH %s 1\n.SH NAME\n%s \\- %s\n.SH SYNOPSIS\n.B %s\n[options] %s\n", roff(strings.ToUpper(name)), roff(name), roff(cmd.usage), strings.Join(words, " "), roff(cmd.operands))
	if cmd.program != "" {
		fmt.Fprintf(&b, ".PP\nIt also runs under the name \\fB%s\\fR.\n", roff(cmd.program))
	}
	if len(cmd.subcommands) > 0 {
		b.WriteString(".SH COMMANDS\n")
	}
	for _, sub := range cmd.subcommands {
		if !sub.hidden {
			item(name+"-"+sub.name+"(1)", sub.usage)
			pages = append(pages, manPages(dir, sub, append(path[:len(path):len(path)], sub.name))...)
		}
	}
	b.WriteString(".SH OPTIONS\n")
	for _, line := range cmd.flagLines() {
		term, text, _ := strings.Cut(line, "\t")
		item(term, text)
	}
	if examples := examplesOf(strings.Join(path, " ")); len(examples) > 0 {
		b.WriteString(".SH EXAMPLES\n.nf\n" + roff(strings.Join(examples, "\n")) + "\n.fi\n")
	}
	return append(pages, fileChange{path: filepath.Join(dir, name+".1"), data: []byte(b.String()), newMode: 0o666})
}
