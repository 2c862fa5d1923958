package transport

import (
	"shevek/core/python/shlex"
)

func suMethod() method {
	return method{name: "su", wrap: wrapSu, ansibleWords: suWords, cutPrompt: cutPAMPrompt}
}

func wrapSu(b Become, flags []string, script, _ string) string {
	return b.exec("", append(flags, b.User, "-c", shellCommand(script)))
}

func suWords(b Become, _ []string, command, _ string) []string {
	return []string{b.Exe, b.Flags, b.User, "-c", shlex.Quote(command)}
}
