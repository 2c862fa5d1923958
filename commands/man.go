package commands

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"shevek/commands/internal/cmdutil"
)

func manCommand() cmdutil.Command {
	return cmdutil.Command{Name: "man", Usage: "write a manual page for each command to DIR", Operands: "DIR", Hidden: true, Run: writeManPages}
}

func writeManPages(_ context.Context, _ *cmdutil.Env, operands []string) error {
	if err := cmdutil.NeedOperands(operands, 0, "DIR"); err != nil {
		return err
	}
	if err := os.MkdirAll(operands[0], 0o777); err != nil {
		return err
	}
	return cmdutil.ReplaceFiles(manPages(operands[0], root(), nil)...)
}

// manPages returns the pages of a command and of all under it. path is the words that lead to it.
func manPages(dir string, cmd cmdutil.Command, path []string) []cmdutil.FileChange {
	pages := []cmdutil.FileChange{{Path: filepath.Join(dir, pageName(path)+".1"), Data: manPage(cmd, path), NewMode: 0o666}}
	for _, sub := range visible(cmd) {
		if !sub.Verbatim {
			pages = append(pages, manPages(dir, sub, append(slices.Clip(path), sub.Name))...)
		}
	}
	return pages
}

func pageName(path []string) string { return strings.Join(append([]string{"shevek"}, path...), "-") }

func manPage(cmd cmdutil.Command, path []string) []byte {
	roff := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "~", `\(ti`, "…", "...").Replace
	var b strings.Builder
	item := func(term, text string) { fmt.Fprintf(&b, ".TP\n\\fB%s\\fR\n\\&%s\n", roff(term), roff(text)) }
	name := pageName(path)
	version, _, _ := strings.Cut(ownVersion(), "-") // that of an untagged commit would overrun the footer
	fmt.Fprintf(&b, ".TH %s 1 %s \"Shevek %s\"\n.nh\n.ad l\n", roff(strings.ToUpper(name)), sourceDate(), roff(version))
	fmt.Fprintf(&b, ".SH NAME\n%s \\- %s\n", roff(name), roff(cmd.Usage))
	fmt.Fprintf(&b, ".SH SYNOPSIS\n.B %s\n%s\n", strings.Join(append([]string{"shevek"}, path...), " "), roff(synopsis(cmd)))
	if cmd.Program != "" {
		fmt.Fprintf(&b, ".PP\nIt also runs under the name \\fB%s\\fR.\n", roff(cmd.Program))
	}
	if len(cmd.Subcommands) > 0 {
		b.WriteString(".SH COMMANDS\n")
	}
	for _, sub := range visible(cmd) {
		if sub.Verbatim {
			item(sub.Name, sub.Usage)
		} else {
			item(name+"-"+sub.Name+"(1)", sub.Usage)
		}
	}
	b.WriteString(".SH OPTIONS\n")
	for _, line := range flagLines(cmd) {
		term, text, _ := strings.Cut(line, "\t")
		item(term, text)
	}
	b.WriteString(".SH EXAMPLES\n.nf\n" + roff(strings.Join(examples(cmd), "\n")) + "\n.fi\n.SH SEE ALSO\n")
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
			day, _, _ := strings.Cut(setting.Value, "T")
			if setting.Key == "vcs.time" {
				return day
			}
		}
	}
	return time.Now().Format(time.DateOnly)
}
