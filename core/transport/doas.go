package transport

import (
	"slices"
)

func doasMethod() method {
	return method{name: "doas", wrap: wrapDoas, ansibleWords: doasWords, cutPrompt: cutPAMPrompt, passwordNeedsTerminal: true}
}

func wrapDoas(b Become, flags []string, script, _ string) string {
	return b.exec("", slices.Concat(flags, addedDoasFlags(b, flags), []string{"-u", b.User, "/bin/sh", "-c", script}))
}

func doasWords(b Become, flags []string, command, _ string) []string {
	return slices.Concat([]string{b.Exe, b.Flags}, addedDoasFlags(b, flags), []string{"-u", b.User, command})
}

// addedDoasFlags keeps doas from asking for a password that was not given.
func addedDoasFlags(b Become, flags []string) []string {
	if b.Password == "" && !slices.Contains(flags, "-n") {
		return []string{"-n"}
	}
	return nil
}
