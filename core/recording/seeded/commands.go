package seeded

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/system/observe"
)

// commandQuestion leaves out the guards, which a command that ran has passed.
func commandQuestion(login, env string, c *observe.Command) question {
	return question{login, "command", fmt.Sprintf("%q %q %v %q %q %s %v", env, c.Argv, c.Sbin, c.Dir, c.Env, c.Stdin.SHA1(), c.Terminal)}
}

func guardsQuestion(login string, c *observe.Command) question {
	return question{login, "guards", fmt.Sprintf("%q %q %q", c.Dir, c.If, c.Unless)}
}

// describe cuts no argument short, since a part of a secret would not be masked.
func describe(c *observe.Command) string {
	const longest = 200
	if line := shlex.Join(c.Argv); len(line) <= longest {
		return fmt.Sprintf("the command %q", line)
	}
	return fmt.Sprintf("the program %q", c.Argv[0])
}

// operands returns all the files that a command reads, if that can be told from its words.
func operands(c *observe.Command) (files []string, told bool) {
	args := c.Argv[1:]
	switch strings.TrimPrefix(strings.TrimPrefix(c.Argv[0], "/usr/bin/"), "/bin/") {
	case "echo", "false", "true", "uname", "whoami", "id":
		return nil, true
	case "getent":
		return nil, len(args) > 0 && (args[0] == "passwd" || args[0] == "group")
	case "file", "lsattr":
		return args[max(len(args)-1, 0):], c.Probe
	case "test":
		return args[max(len(args)-1, 0):], len(args) == 2 && slices.Contains([]string{"-e", "-f", "-d", "-L", "-r", "-w", "-x"}, args[0])
	case "cat", "cmp", "head", "tail", "wc", "md5sum", "sha1sum", "sha256sum", "sha512sum":
		return args, !slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") })
	}
	return nil, false
}

func (c contrast) onCommand(cmd *observe.Command) string {
	found := cmp.Or(c.onPattern(cmd.If), c.onPattern(cmd.Unless))
	if cmd.Dir != "" {
		found = cmp.Or(found, c.onFile(cmd.Dir, false))
	}
	if path.IsAbs(cmd.Dir) {
		c.dir = cmd.Dir
	} else if cmd.Dir != "" {
		c.dir += "/" + cmd.Dir
	}
	if cmd.Skipped != "" {
		return found
	}
	files, told := operands(cmd)
	if !told || !cmd.ReadOnly {
		return c.anything()
	}
	for _, file := range files {
		found = cmp.Or(found, c.onFile(file, false))
	}
	return cmp.Or(found, c.onProgram(cmd.Argv[0]))
}

// canonical returns cmd with the temporary names that the recording would have had.
func (s *session) canonical(cmd system.Command) *observe.Command {
	c := observe.CommandOf(cmd)
	for i, word := range c.Argv {
		c.Argv[i] = s.names.Canonical(word)
	}
	return c
}

// command gives the recorded output of a command, and goes into the next epoch if it began one.
func (s *session) command(cmd system.Command) (system.Output, error) {
	c := s.canonical(cmd)
	for _, f := range s.mine.asked[guardsQuestion(s.login, c)] {
		if s.mine.against(f.theirs, s.login).onCommand(f.Command) == "" {
			return f.Command.Output(), nil
		}
	}
	skipped, guardsErr := s.guards(c)
	if guardsErr == nil && (skipped != system.NotSkipped || slices.Equal(c.Argv, []string{"/bin/sh", "-c", ":"})) {
		return system.Output{Skipped: skipped}, nil
	}
	why := fmt.Errorf("the recording has no output of %s at this point", describe(c))
	for _, f := range s.mine.asked[commandQuestion(s.login, s.envKey, c)] {
		recorded := f.Command
		_, repeats := operands(recorded)
		file := s.mine.against(f.theirs, s.login).onCommand(recorded)
		switch {
		case (f.used || s.host.taken[f.call]) && (!repeats || !recorded.ReadOnly):
			why = fmt.Errorf("the replay has run %s as often as the recording did", describe(c))
		case file != "":
			why = stale(file, describe(c))
		case (recorded.If != c.If || recorded.Unless != c.Unless) && guardsErr != nil:
			why = guardsErr
		case recorded.Stdout.Withheld || recorded.Stderr.Withheld:
			why = fmt.Errorf("the output of %s is left out of the recording", describe(c))
		default:
			return s.take(f, cmd.Timed), nil
		}
	}
	return system.Output{}, why
}

func (s *session) take(f *fact, timed bool) system.Output {
	f.used = true
	s.ran = append(s.ran, f.call)
	if s.mine.end.command == f {
		s.enterNextEpoch()
	}
	out := f.Command.Output()
	if timed {
		out.Start = time.Now().UTC()
		out.End = out.Start
	}
	return out
}

// guards says whether a command's conditions keep it from running.
func (s *session) guards(c *observe.Command) (system.Guard, error) {
	if c.Dir != "" {
		p, err := s.reach(c.Dir+"/.", true)
		if err != nil || !p.node.is(observe.Folder) {
			return 0, notKnown(c.Dir)
		}
	}
	for _, guard := range []struct {
		pattern string
		wanted  bool
		skipped system.Guard
	}{{c.Unless, false, system.SkippedUnless}, {c.If, true, system.SkippedIf}} {
		if guard.pattern == "" {
			continue
		}
		if c.Dir != "" && !path.IsAbs(guard.pattern) {
			return 0, notKnown(guard.pattern)
		}
		matches, err := s.glob(guard.pattern)
		if err != nil || (len(matches) > 0) != guard.wanted {
			return guard.skipped, err
		}
	}
	return system.NotSkipped, nil
}
