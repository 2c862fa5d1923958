package commands

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"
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
func manPages(dir string, cmd command, path []string) []fileChange {
	pages := []fileChange{{path: filepath.Join(dir, pageName(path)+".1"), data: manPage(cmd, path), newMode: 0o666}}
	for _, sub := range cmd.visible() {
		if !sub.verbatim {
			pages = append(pages, manPages(dir, sub, append(slices.Clip(path), sub.name))...)
		}
	}
	return pages
}

func pageName(path []string) string { return strings.Join(append([]string{"shevek"}, path...), "-") }

func manPage(cmd command, path []string) []byte {
	roff := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "~", `\(ti`, "…", "...").Replace
	var b strings.Builder
	item := func(term, text string) { fmt.Fprintf(&b, ".TP\n\\fB%s\\fR\n\\&%s\n", roff(term), roff(text)) }
	name := pageName(path)
	version, _, _ := strings.Cut(ownVersion(), "-") // that of an untagged commit would overrun the footer
	fmt.Fprintf(&b, ".TH %s 1 %s \"Shevek %s\"\n.nh\n.ad l\n", roff(strings.ToUpper(name)), sourceDate(), roff(version))
	fmt.Fprintf(&b, ".SH NAME\n%s \\- %s\n", roff(name), roff(cmd.usage))
	fmt.Fprintf(&b, ".SH SYNOPSIS\n.B %s\n%s\n", strings.Join(append([]string{"shevek"}, path...), " "), roff(cmd.synopsis()))
	if cmd.program != "" {
		fmt.Fprintf(&b, ".PP\nIt also runs under the name \\fB%s\\fR.\n", roff(cmd.program))
	}
	if len(cmd.subcommands) > 0 {
		b.WriteString(".SH COMMANDS\n")
	}
	for _, sub := range cmd.visible() {
		if sub.verbatim {
			item(sub.name, sub.usage)
		} else {
			item(name+"-"+sub.name+"(1)", sub.usage)
		}
	}
	b.WriteString(".SH OPTIONS\n")
	for _, line := range cmd.flagLines() {
		term, text, _ := strings.Cut(line, "\t")
		item(term, text)
	}
	b.WriteString(".SH EXAMPLES\n.nf\n" + roff(strings.Join(cmd.examples(path), "\n")) + "\n.fi\n.SH SEE ALSO\n")
	if len(path) > 0 {
		fmt.Fprintf(&b, ".BR %s (1).\n", roff(pageName(path[:len(path)-1])))
	}
	b.WriteString("The manual starts at README.md,\nwhich the Debian package puts in /usr/share/doc/shevek.\n")
	return []byte(b.String())
}

// sourceDate is the day of the commit that was built, so that a release can be repeated, or else today.
func sourceDate() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if day, _, _ := strings.Cut(setting.Value, "T"); setting.Key == "vcs.time" {
				return day
			}
		}
	}
	return time.Now().Format(time.DateOnly)
}
