package vault

import (
	"bufio"
	"fmt"
	"regexp"
	"strings"

	"shevek/commands/internal/cmdutil"
	"shevek/core/report"
	"shevek/core/value"
)

// The exit statuses of grep.
const (
	exitNoMatch     = 1
	exitNotSearched = 2
)

func (r *vaultRun) grep() error {
	pattern, paths, err := r.grepOperands()
	if err != nil {
		return cmdutil.Exit(exitNotSearched, err)
	}
	out := bufio.NewWriter(r.env.Stdout) // keeps its first error for Flush
	found := false
	complete := true
	for _, file := range r.Grep(pattern, paths) {
		if file.Err != nil {
			r.env.Console.Error(file.Err)
			complete = false
		}
		for _, match := range file.Matches {
			found = true
			if r.opts.NamesOnly {
				fmt.Fprintln(out, report.Inert(file.Path))
				break
			}
			fmt.Fprintln(out, report.Inert(report.Displayed(fmt.Sprintf("%s:%d:%s", file.Path, match.Line, match.Text))))
		}
	}
	switch err := out.Flush(); {
	case err != nil:
		return cmdutil.Exit(exitNotSearched, err)
	case !complete:
		return cmdutil.Exit(exitNotSearched, nil)
	case !found:
		return cmdutil.Exit(exitNoMatch, nil)
	}
	return nil
}

func (r *vaultRun) grepOperands() (pattern *regexp.Regexp, paths []string, err error) {
	paths = r.opts.Operands
	var patterns []string
	if r.opts.PatternFile.Given {
		data, err := r.read(r.opts.PatternFile.Value)
		if err != nil {
			return nil, nil, err
		}
		patterns = strings.FieldsFunc(value.DecodeText(string(data)), func(r rune) bool { return r == '\n' || r == '\r' })
	} else {
		patterns = []string{paths[0]}
		paths = paths[1:]
	}
	if len(patterns) == 0 {
		return nil, nil, value.Problemf(nil, "%s has no pattern.", r.opts.PatternFile.Value)
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for i := 0; r.opts.FixedText && i < len(patterns); i++ {
		patterns[i] = regexp.QuoteMeta(patterns[i])
	}
	expression := strings.Join(patterns, "|")
	if r.opts.IgnoreCase {
		expression = "(?i)" + expression
	}
	if pattern, err = regexp.Compile(expression); err != nil {
		return nil, nil, value.Problemf(nil, "The pattern is not a regular expression: %s.", strings.Split(err.Error(), ": ")[1]).
			WithRemedy("To search for the text as it is, add -F.")
	}
	return pattern, paths, nil
}
