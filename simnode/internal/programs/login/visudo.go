package login

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// runVisudo models the check: visudo -c [-f FILE].
func runVisudo(_ context.Context, p machine.Process, o progutil.Options) int {
	if o.Has('V') {
		return p.Println("visudo version " + versions(p).Sudo)
	} else if !o.Has('c') {
		return p.NotModelled()
	}
	c := &sudoersCheck{Process: p, defined: map[string]bool{}}
	if err := c.read(cmp.Or(o.Value('f'), strings.Join(o.Operands, ""), machine.SudoersFile)); err != nil {
		return p.Failf(1, "%v", err)
	}
	for _, alias := range c.used {
		if !c.defined[alias] {
			p.Complain(0, "Alias %q referenced but not defined", alias)
			if o.Has('s') {
				return 1
			}
		}
	}
	installed := !o.Has('f') && len(o.Operands) == 0
	status := 0
	for _, file := range c.files {
		info, _ := p.FS.Stat(file, true) // it has just been read
		switch {
		case installed && (info.UID != 0 || info.GID != 0):
			status = p.Complain(1, "%s: wrong owner (uid, gid) should be (0, 0)", file)
		case installed && info.Perm != 0o440:
			status = p.Complain(1, "%s: bad permissions, should be mode 0440", file)
		case !o.Has('q'):
			p.Printf("%s: parsed OK\n", file)
		}
	}
	return status
}

// sudoersCheck is a sudoers file and what it includes, being checked.
type sudoersCheck struct {
	machine.Process
	files   []string
	defined map[string]bool // aliases
	used    []string
}

func (c *sudoersCheck) read(file string) error {
	const mostFiles = 256
	if len(c.files) >= mostFiles {
		return errors.New("too many levels of includes")
	}
	c.files = append(c.files, file)
	text, err := c.Input(file)
	if err != nil {
		return fmt.Errorf("unable to open %s: %w", file, err)
	} else if err := machine.CheckSudoers(text); err != nil {
		return fmt.Errorf("%s: %w", path.Clean(file), err)
	}
	for _, line := range simutil.SplitLines(strings.ReplaceAll(text, "\\\n", " ")) {
		if err := c.readLine(file, strings.TrimSpace(line)); err != nil {
			return err
		}
	}
	return nil
}

// readLine makes the checks that go beyond those of the node's sudo.
func (c *sudoersCheck) readLine(file, line string) error {
	words := strings.Fields(line)
	if len(words) == 2 && simutil.OneOf(words[0], "@include #include @includedir #includedir") {
		return c.include(words[0], simutil.Pick(path.IsAbs(words[1]), words[1], path.Join(path.Dir(file), words[1])))
	}
	line = strings.TrimSpace(regexp.MustCompile(`#(\D.*)?$`).ReplaceAllString(line, ""))
	var err error
	switch {
	case line == "":
	case regexp.MustCompile(`^Defaults\b`).MatchString(line):
		err = c.checkDefaults(line)
	case strings.HasSuffix(words[0], "_Alias"):
		err = c.define(line)
	default:
		c.checkRule(line)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

func (c *sudoersCheck) include(directive, name string) error {
	if !strings.HasSuffix(directive, "dir") {
		return c.read(name)
	}
	entries, _ := c.FS.List(name) // sudo passes over a folder that is missing
	for _, entry := range entries {
		if strings.Contains(entry, ".") || strings.HasSuffix(entry, "~") {
			continue
		}
		if err := c.read(name + "/" + entry); err != nil {
			return err
		}
	}
	return nil
}

// The plain part of sudoers' grammar. A line that goes beyond it is in doubt.
const (
	sudoName     = `!*%?#?[\w.$-]+`
	sudoNameList = sudoName + `(?:\s*,\s*` + sudoName + `)*`
	sudoCommand  = `!*\s*(?:[A-Z][A-Z0-9_]*|(?:/|sudoedit\s)[\w./*?\[\]@+"\s-]*)`
	sudoItem     = `(?:\(\s*(?:` + sudoNameList + `)?\s*(?::\s*` + sudoNameList + `\s*)?\)\s*)?(?:[A-Z_]+\s*:\s*)*` + sudoCommand
)

func (c *sudoersCheck) doubtUnless(pattern, line string) {
	if !regexp.MustCompile("^(?:" + pattern + ")$").MatchString(line) {
		c.Doubt("visudo only partly checked the line " + line)
	}
}

func (c *sudoersCheck) define(line string) error {
	words := strings.Fields(strings.Replace(line, "=", " = ", 1))
	if !simutil.OneOf(words[0], "User_Alias Runas_Alias Host_Alias Cmnd_Alias Cmd_Alias") || !isAlias(words[1]) {
		return errors.New("syntax error: " + line)
	} else if c.defined[words[0]+words[1]] {
		return fmt.Errorf("Alias %q already defined", words[1])
	}
	c.defined[words[0]+words[1]] = true
	c.defined[words[1]] = true
	member := simutil.Pick(line[0] == 'C', sudoCommand, sudoName)
	c.doubtUnless(`\w+\s+\w+\s*=\s*`+member+`(?:\s*,\s*`+member+`)*`, line)
	return nil
}

func isAlias(word string) bool {
	return word != "ALL" && regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`).MatchString(word)
}

func (c *sudoersCheck) checkRule(line string) {
	c.doubtUnless(sudoNameList+`\s+`+sudoNameList+`\s*=\s*`+sudoItem+`(?:\s*,\s*`+sudoItem+`)*`, line)
	names := regexp.MustCompile(`[A-Z_]+\s*:|/[^,]*`).ReplaceAllString(line, " ") // without tags and commands
	for _, word := range strings.FieldsFunc(names, func(r rune) bool { return strings.ContainsRune(" \t,=()!:", r) }) {
		if isAlias(word) {
			c.used = append(c.used, word)
		}
	}
}
