package sshconfig

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"shevek/core/filecache"
	"shevek/core/value"
)

// Reader resolves hosts by the files as they are then. It is safe for concurrent use once
// its fields are set.
type Reader struct {
	Home       string // holds .ssh; with "", only a file named by -F is read
	SystemFile string // such as /etc/ssh/ssh_config, or ""
	LocalUser  string
	Env        []string // KEY=value

	files filecache.Cache[[]Line]
}

// LookupEnv is os.LookupEnv for r.Env.
func (r *Reader) LookupEnv(name string) (string, bool) {
	for _, entry := range slices.Backward(r.Env) {
		if text, ok := strings.CutPrefix(entry, name+"="); ok {
			return text, true
		}
	}
	return "", false
}

// Resolve returns the options for "ssh ARGS DESTINATION". It runs the commands of Match exec.
func (r *Reader) Resolve(ctx context.Context, args []string, destination string) (*Config, error) {
	return r.resolve(args, destination, func(p *pass, command string) (bool, error) { return p.succeeds(ctx, command) })
}

// Peek is Resolve, but fails where that would run a command.
func (r *Reader) Peek(args []string, destination string) (*Config, error) {
	return r.resolve(args, destination, func(*pass, string) (bool, error) { return false, errors.New("no command may run") })
}

func (r *Reader) resolve(args []string, destination string, exec func(*pass, string) (bool, error)) (*Config, error) {
	c := &Config{Alias: destination, reader: r}
	if err := c.addFlags(args); err != nil {
		return nil, err
	}
	if at := strings.LastIndexByte(destination, '@'); at >= 0 {
		c.Alias = destination[at+1:]
		c.add(Line{Name: "User", Key: "user", Words: []string{destination[:at]}, Where: CommandLine})
	}
	// Both names can reach a shell, through the tokens of ProxyCommand and Match exec.
	if c.Alias == "" || c.Alias[0] == '-' || strings.ContainsAny(c.Alias, "'`\"$\\;&<>|(){},"+blanks) {
		return nil, fmt.Errorf("hostname contains invalid characters: %q", c.Alias)
	}
	if name := c.Word("user", ""); strings.HasPrefix(name, "-") || strings.ContainsAny(name, "'`\";&<>|(){}\r\n") || strings.Contains(name, " -") {
		return nil, fmt.Errorf("remote username contains invalid characters: %q", name)
	}
	p := &pass{Config: c, exec: exec, host: c.Alias}
	if err := p.readAll(); err != nil || !p.wantsFinal {
		return c, err
	}
	p.final = true
	p.host = c.Host()
	c.add(Line{Name: "HostName", Key: "hostname", Words: []string{"%h"}, Where: CommandLine}) // it is settled
	return c, p.readAll()
}

// pass is one reading of the files for one host. Match final asks for a second.
type pass struct {
	*Config
	exec              func(p *pass, command string) (bool, error)
	host              string // what Host lines are matched against
	final, wantsFinal bool
}

// source says how a file was reached.
type source struct {
	dir     string // of relative Includes
	depth   int
	checked bool // others may not be able to write it
	dormant bool // included from a block that does not apply
}

func (p *pass) readAll() error {
	r := p.reader
	users := source{dir: filepath.Join(r.Home, ".ssh")}
	switch {
	case strings.EqualFold(p.File, "none"):
		return nil
	case p.File != "":
		path := p.File
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join(r.Home, rest)
		}
		err := p.read(path, users)
		if unopened, ok := errors.AsType[*fs.PathError](err); ok {
			return fmt.Errorf("Can't open user config file %s: %w", unopened.Path, unopened.Err)
		}
		return err
	case r.Home == "":
		return nil
	}
	users.checked = true
	if err := p.readIfThere(filepath.Join(users.dir, "config"), users); err != nil || r.SystemFile == "" {
		return err
	}
	return p.readIfThere(r.SystemFile, source{dir: filepath.Dir(r.SystemFile)})
}

func (p *pass) readIfThere(path string, from source) error {
	err := p.read(path, from)
	if unopened, ok := errors.AsType[*fs.PathError](err); ok && unopened.Path == path && (from.depth == 0 || errors.Is(err, fs.ErrNotExist)) {
		return nil
	}
	return err
}

func (p *pass) read(path string, from source) error {
	lines, err := p.reader.files.Get(path, func(path string) ([]Line, error) { return parseFile(path, from.checked) })
	applies := !from.dormant
	for i := 0; i < len(lines) && err == nil; i++ {
		switch l := &lines[i]; {
		case l.Key == "host":
			applies = !from.dormant && MatchAny(l.Words, p.host)
		case l.Key == "match":
			applies, err = p.matches(*l, !from.dormant)
		case l.Key == "include":
			err = p.include(*l, source{dir: from.dir, depth: from.depth + 1, checked: true, dormant: !applies})
		case applies:
			p.add(*l)
		}
	}
	return err
}

func (p *pass) include(l Line, from source) error {
	const maxDepth = 16
	if from.depth > maxDepth {
		return l.Errorf("Too many recursive configuration includes")
	}
	for _, word := range l.Words {
		pattern, err := p.Path(word)
		if err != nil {
			return l.Errorf("%v", err)
		}
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(from.dir, pattern)
		}
		for _, path := range glob(pattern) {
			if err := p.readIfThere(path, from); err != nil {
				return err
			}
		}
	}
	return nil
}

// glob leaves out folders and, as a shell does, the hidden files that a wildcard finds.
func glob(pattern string) []string {
	paths, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	return slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.IsDir() || filepath.Base(path)[0] == '.' && filepath.Base(pattern)[0] != '.'
	})
}

func parseFile(path string, checked bool) ([]Line, error) {
	data, err := value.ReadFile(path)
	if err != nil {
		return nil, err
	}
	// The file can name commands to run. Debian allows a group, which is often the user's own.
	if info, err := os.Stat(path); err == nil && checked && info.Mode().IsRegular() {
		if owner := int(info.Sys().(*syscall.Stat_t).Uid); owner != 0 && owner != os.Getuid() || info.Mode()&0o002 != 0 {
			return nil, fmt.Errorf("Bad owner or permissions on %s", path)
		}
	}
	var lines []Line
	for i, text := range strings.Split(string(data), "\n") {
		l, err := parseLine(text, fmt.Sprintf("%s line %d", path, i+1))
		if err != nil {
			return nil, err
		} else if l.Key != "" {
			lines = append(lines, l)
		}
	}
	return lines, nil
}
