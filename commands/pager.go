package commands

import (
	"os"
	"os/exec"
	"strings"

	"golang.org/x/term"

	"shevek/core/config"
)

// isTerminal reports whether a stream of the process is a terminal.
func isTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// page shows text through the pager when standard output is a terminal.
func (inv *invocation) page(cfg *config.Config, text string) {
	const notFound = 127
	if pager := cfg.String(config.Pager); pager != "" && isTerminal(inv.proc.Stdout) {
		cmd := exec.Command("/bin/sh", "-c", pager)
		cmd.Env = append([]string{"LESS=FRSX"}, inv.proc.Env...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(text), inv.proc.Stdout, inv.proc.Stderr
		if _ = cmd.Run(); cmd.ProcessState != nil && cmd.ProcessState.ExitCode() != notFound { // leaving early is no fault
			return
		}
	}
	inv.console.PrintData(text)
}
