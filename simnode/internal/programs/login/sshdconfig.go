package login

import (
	"errors"
	"fmt"
	"net/netip"
	"path"
	"slices"
	"strings"

	"shevek/core/python/shlex"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/simutil"
)

// sshdConfig is sshd_config and what it includes, being read.
type sshdConfig struct {
	machine.Process
	keywords []sshdKeyword
	values   map[string][]string // outside Match blocks, as sshd -T prints them
	files    int
}

// read stops at the first line that sshd refuses.
func (c *sshdConfig) read(file, text string, inMatch bool, depth int) error {
	for i, line := range simutil.SplitLines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		end := strings.IndexAny(line+" ", " \t=")
		name := line[:end]
		args, err := shlex.Split(withoutComment(strings.TrimPrefix(strings.TrimSpace(line[end:]), "=")))
		place := fmt.Sprintf("%s line %d", file, i+1)
		switch {
		case err != nil:
			err = errors.New("invalid quotes")
		case len(args) == 0:
			err = fmt.Errorf("no argument after keyword %q", name)
		case strings.EqualFold(name, "match"):
			inMatch = true
			err = c.checkMatch(args)
		case strings.EqualFold(name, "include"):
			c.needsVersion(name, 82)
			if err := c.include(args, inMatch, depth); err != nil {
				return err
			}
		default:
			err = c.set(place, name, args, inMatch)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
	}
	return nil
}

func withoutComment(text string) string {
	text, _, _ = strings.Cut(strings.ReplaceAll(" "+text, "\t", " "), " #")
	return text
}

func (c *sshdConfig) include(patterns []string, inMatch bool, depth int) error {
	const deepest, mostFiles = 16, 1000
	for _, pattern := range patterns {
		for _, file := range c.Glob(simutil.Pick(path.IsAbs(pattern), pattern, "/etc/ssh/"+pattern)) {
			c.files++
			if depth >= deepest || c.files > mostFiles {
				return errors.New("Too many recursive configuration includes")
			}
			text, err := c.Input(file)
			if err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
			if err := c.read(file, text, inMatch, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *sshdConfig) checkMatch(args []string) error {
	bad := errors.New("Bad Match condition")
	if len(args) == 1 && strings.EqualFold(args[0], "all") {
		c.Doubt("sshd did not apply the settings after Match all")
		return nil
	}
	for pair := range slices.Chunk(args, 2) {
		attribute := strings.ToLower(pair[0])
		switch {
		case strings.Contains(attribute, "=") || simutil.OneOf(attribute, "invalid-user version"):
			c.Doubt("sshd did not check Match " + strings.Join(args, " "))
			return nil
		case len(pair) == 1 || !simutil.OneOf(attribute, "user group host address localaddress localport rdomain"):
			return bad
		case strings.HasSuffix(attribute, "address") && slices.ContainsFunc(strings.Split(pair[1], ","), isBadPrefix):
			return errors.New("Invalid Match address argument '" + pair[1] + "'")
		}
	}
	return nil
}

// isBadPrefix is true of an address with bits set beyond its mask.
func isBadPrefix(text string) bool {
	prefix, err := netip.ParsePrefix(strings.TrimPrefix(text, "!"))
	return err == nil && prefix != prefix.Masked()
}

// set takes one keyword. The first value counts, unless the keyword gathers them.
func (c *sshdConfig) set(place, name string, args []string, inMatch bool) error {
	lower := strings.ToLower(name)
	if simutil.OneOf(lower, deprecatedKeywords) {
		c.Complain(0, "%s: Deprecated option %s", place, name)
		return nil
	} else if lower == "protocol" {
		return nil
	}
	at := slices.IndexFunc(c.keywords, func(k sshdKeyword) bool { return slices.Contains(k.spellings, lower) })
	if at < 0 {
		if c.Machine.Spec.Distribution.Family != machine.Debian && strings.HasPrefix(lower, "gss") {
			c.Doubt("sshd was taken not to know " + name)
		}
		return errors.New("Bad configuration option: " + name)
	}
	k := c.keywords[at]
	if inMatch && !k.inMatch {
		return fmt.Errorf("Directive '%s' is not allowed within a Match block", name)
	}
	if lower == k.name {
		c.needsVersion(name, k.since)
	}
	values, err := c.parse(k, name, args)
	if err != nil || inMatch {
		return err
	}
	if k.name == "subsystem" && slices.ContainsFunc(c.values[k.name], func(old string) bool { return strings.HasPrefix(old, args[0]+" ") }) {
		if versions(c.Process).SSHNumber() < 95 {
			return fmt.Errorf("Subsystem '%s' already defined.", args[0])
		}
	} else if k.gathers || c.values[k.name] == nil {
		c.values[k.name] = append(c.values[k.name], values...)
	}
	return nil
}

// needsVersion doubts a word that is newer than the node's OpenSSH, since vendors add some to older ones.
func (c *sshdConfig) needsVersion(word string, since int) {
	const everywhere = 82 // in each release whose version is a guess
	if have := c.Machine.Spec.Distribution.Programs(); since > have.SSHNumber() || since > everywhere && have.Guessed {
		c.Doubt("sshd took " + word + ", which this release's OpenSSH may not know")
	}
}
