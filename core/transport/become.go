package transport

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/python/shlex"
)

// Become says how to run a command as another user. The zero value stays the login user.
type Become struct {
	Method   Method
	User     string
	Password string
	Exe      string // the program, as shell words
	Flags    string // as shell words
	Dir      string // where sudo is started
	Prompts  string // further words for "password" in the prompt of su or doas, one on each line
}

// Method is a program that runs commands as another user.
type Method uint8

// The become methods. Sudo covers sudo-rs.
const (
	Sudo Method = iota
	Su
	Doas
)

func (m Method) String() string { return [...]string{"sudo", "su", "doas"}[m] }

// NeedsTerminal reports whether b cannot work without a terminal, whatever the node's
// settings: doas reads a password from nothing else.
func (b Become) NeedsTerminal() bool { return b.Method == Doas && b.Password != "" }

func (b Become) usesSudo() bool { return b.User != "" && b.Method == Sudo }

// prompt is what sudo is told to print when it wants the password.
func prompt(key string) string { return "[sudo via shevek, key=" + key + "] password:" }

func (b Become) flags() ([]string, error) {
	flags, err := shlex.Split(b.Flags)
	if err != nil {
		return nil, fmt.Errorf("Cannot read become_flags: %w", err)
	}
	return flags, nil
}

// wrap returns the command line that runs script, a POSIX shell script, as b.User.
// The password is never part of it.
func (b Become) wrap(script, key string) (string, error) {
	command := shellCommand(script)
	if b.User == "" {
		return command, nil
	}
	flags, err := b.flags()
	if err != nil {
		return "", err
	}
	switch b.Method {
	case Su:
		return b.exec("", append(flags, b.User, "-c", command)), nil
	case Doas:
		if b.Password == "" && !slices.Contains(flags, "-n") {
			flags = append(flags, "-n")
		}
		return b.exec("", append(flags, "-u", b.User, "/bin/sh", "-c", script)), nil
	}
	if b.Password != "" {
		// Without -S and a terminal, sudo-rs counts three failures and asks nothing.
		if flags = append(allowPrompt(flags), "-p", prompt(key)); !slices.ContainsFunc(flags, namesPasswordSource) {
			flags = append(flags, "-S")
		}
	}
	script = showStreams(key) + script
	if slices.ContainsFunc(flags, startsShell) {
		// sudo -i and -s pass the command through one more shell, with $ unescaped.
		script = `eval "` + "`" + `printf '` + octal(script, "$`\\\"'%\n") + `'` + "`" + `"`
	}
	return b.exec(showStreams(key), append(flags, "-u", b.User, "/bin/sh", "-c", script)), nil
}

// exec returns the command line that runs the shell in first, and gives args to the become program.
func (b Become) exec(first string, args []string) string {
	words := []string{"exec", b.Exe}
	if b.Dir != "" {
		words = append([]string{"cd", shlex.Quote(b.Dir), "&&"}, words...)
	}
	for _, arg := range args {
		words = append(words, shlex.Quote(arg))
	}
	return shellCommand(first + strings.Join(words, " "))
}

// shellCommand returns a command line that gives script to /bin/sh, whichever shell reads it.
// Within single quotes csh expands an exclamation mark, and fish a backslash.
func shellCommand(script string) string {
	return "/bin/sh -c '" + strings.NewReplacer(`'`, `'"'"'`, `!`, `'\!'`, `\`, `'\\'`).Replace(script) + "'"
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
