package system

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// ErrBlind is the cause when a utility that a Read depends on has failed, so that its silence
// about a file or a user says nothing.
var ErrBlind = errors.New("Shevek cannot see the files of this host")

// statRefusal matches how a stat that works says that it cannot reach a path.
var statRefusal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\S*stat: (?:(?:cannot|can't) stat|['"/.:])`)
})

// brokenTool returns the name of the utility behind a record, if that did not do its work.
func brokenTool(r record) string {
	const notFound, cannotRun = 2, 126 // statuses of getent, and of a shell
	switch r.tag {
	case "missing":
		if !statRefusal().Match(r.data) {
			return "stat"
		}
	case "info", "target":
		if _, ok := parseStat(r.line()); !ok && !statRefusal().Match(r.data) {
			return "stat"
		}
	case "link", "real":
		if r.number() >= cannotRun {
			return "readlink"
		}
	case "entry":
		if r.failed() && r.number() != notFound {
			return "getent"
		}
	}
	return ""
}

// blindness returns the failure that a record shows, or nil.
func (s *Shell) blindness(r record) error {
	tool := brokenTool(r)
	if tool == "" {
		return nil
	}
	said, _, _ := strings.Cut(strings.TrimSpace(r.text()), "\n")
	if s.Kernel == "" || s.Kernel == "Linux" {
		return fmt.Errorf("%w, because its %s does not work: %q. It needs the utilities of GNU or BusyBox.", ErrBlind, tool, said)
	}
	return fmt.Errorf("%w, because it runs %s, which is not supported: its %s said %q. Only raw, script, command and shell work there.",
		ErrBlind, strings.Replace(s.Kernel, "Darwin", "macOS", 1), tool, said)
}
