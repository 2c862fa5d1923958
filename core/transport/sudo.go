package transport

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"shevek/core/python/shlex"
)

func sudoMethod() method {
	return method{
		name:          "sudo",
		wrap:          wrapSudo,
		ansibleWords:  sudoWords,
		cutPrompt:     cutSudoPrompt,
		noPromptFlag:  "-n",
		pipelines:     true,
		mayLogStreams: true,
	}
}

// prompt is what sudo is told to print when it wants the password.
func prompt(key string) string { return "[sudo via shevek, key=" + key + "] password:" }

func wrapSudo(b Become, flags []string, script, key string) string {
	if b.Password != "" {
		flags = append(allowPrompt(flags), "-p", prompt(key))
		// Without -S and a terminal, sudo-rs counts three failures and asks nothing.
		if !slices.ContainsFunc(flags, namesPasswordSource) {
			flags = append(flags, "-S")
		}
	}
	script = showStreams(key) + script
	if slices.ContainsFunc(flags, startsShell) {
		// sudo -i and -s pass the command through one more shell, with $ unescaped.
		script = `eval "` + "`" + `printf '` + octal(script, "$`\\\"'%\n") + `'` + "`" + `"`
	}
	return b.exec(showStreams(key), append(flags, "-u", b.User, "/bin/sh", "-c", script))
}

func sudoWords(b Become, flags []string, command, prompt string) []string {
	written := b.Flags
	promptFlag := ""
	if b.Password != "" {
		written = shlex.Join(allowPrompt(flags))
		promptFlag = `-p "` + prompt + `"`
	}
	words := []string{b.Exe, written, promptFlag, "-u", b.User, command}
	if b.Dir != "" {
		words = append([]string{"cd", shlex.Quote(b.Dir), "&&"}, words...)
	}
	return words
}

func cutSudoPrompt(h *handshake, stream int) bool {
	if h.become.Password == "" { // its own prompt, for flags without -n
		last := h.seen[stream][bytes.LastIndexByte(h.seen[stream], '\n')+1:]
		return h.become.User != "" && bytes.Contains(last, []byte("[sudo"))
	}
	before, after, found := bytes.Cut(h.seen[stream], []byte(h.prompt))
	h.seen[stream] = append(before, after...)
	return found
}

func isShortFlags(flag string) bool {
	return len(flag) > 1 && flag[0] == '-' && strings.Trim(flag[1:], "AbEHiknPSs") == ""
}

func startsShell(flag string) bool {
	return flag == "--login" || flag == "--shell" || isShortFlags(flag) && strings.ContainsAny(flag, "is")
}

func namesPasswordSource(flag string) bool {
	return flag == "--stdin" || flag == "--askpass" || isShortFlags(flag) && strings.ContainsAny(flag, "SA")
}

// octal writes the given characters of text as printf escapes, within back quotes.
func octal(text, special string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		if strings.IndexByte(special, c) >= 0 {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

// allowPrompt removes the flag that forbids sudo to ask for a password.
func allowPrompt(flags []string) []string {
	var kept []string
	for _, flag := range flags {
		if isShortFlags(flag) {
			flag = strings.ReplaceAll(flag, "n", "")
		}
		if flag != "-" && flag != "--non-interactive" {
			kept = append(kept, flag)
		}
	}
	return kept
}
