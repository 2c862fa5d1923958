package services

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// runNginx models nginx -t. It reads the included files, and doubts each directive that it
// cannot check in full.
func runNginx(_ context.Context, p machine.Process, o progutil.Options) int {
	if !o.Has('t') {
		return p.NotModelled()
	}
	file := cmp.Or(o.Value('c'), machine.NginxConfig)
	c := &nginxCheck{Process: p, dir: path.Dir(file)}
	top := &nginxBlock{name: "main"}
	err := c.read(file, top, 0)
	if err == nil && !slices.Contains(top.seen, "events") {
		err = errors.New(`no "events" section in configuration`)
	}
	if err != nil {
		p.Failf(1, "[emerg] %v", err)
		return p.Failf(1, "configuration file %s test failed", file)
	}
	if p.FS.UID != 0 {
		p.Doubt("nginx -t did not open its logs and its pid file, which a user other than root seldom can")
	}
	if len(c.unchecked) > 0 {
		p.Doubt("nginx -t did not fully check " + strings.Join(c.unchecked, ", "))
	}
	if !o.Has('q') {
		p.Failf(0, "the configuration file %s syntax is ok", file)
		p.Failf(0, "configuration file %s test is successful", file)
	}
	return 0
}

var (
	nginxToken = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`#.*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:\$\{|[^\s;{}])(?:\$\{|[^\s;{])*|[;{}\n]`)
	})
	nginxVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{?(\w*)`) })
)

// nginxCheck is one reading of a configuration.
type nginxCheck struct {
	machine.Process
	dir       string   // where relative includes start
	unchecked []string // the names of directives
	files     int      // how many have been read
}

// nginxBlock is the inside of a pair of braces, or of the main file.
type nginxBlock struct {
	name   string
	opaque bool     // it holds data or another module's directives, so only its braces are checked
	seen   []string // the directives that may come only once
}

func (c *nginxCheck) read(file string, outer *nginxBlock, depth int) error {
	const deepest, mostFiles = 16, 10_000
	c.files++
	if depth > deepest || c.files > mostFiles {
		return fmt.Errorf("too many included files at %s", file)
	}
	c.DoubtPath(file, false)
	data, err := c.FS.ReadFile(file)
	if err != nil {
		return fmt.Errorf("open() %q failed (%w)", file, err)
	}
	blocks := []*nginxBlock{outer}
	var words []string
	line := 1
	for _, token := range nginxToken().FindAllString(string(data), -1) {
		line += strings.Count(token, "\n")
		switch in := blocks[len(blocks)-1]; {
		case token == "\n" || token[0] == '#':
		case token == "}" && words == nil && len(blocks) > 1:
			blocks = blocks[:len(blocks)-1]
		case token == "}" || words == nil && (token == ";" || token == "{"):
			err = fmt.Errorf("unexpected %q", token)
		case token != ";" && token != "{":
			words = append(words, token)
		case token == ";" && words[0] == "include" && len(words) == 2:
			if err := c.include(strings.Trim(words[1], `"'`), in, depth); err != nil {
				return err
			}
			words = nil
		default:
			err = c.check(words, in, token == "{")
			if token == "{" {
				blocks = append(blocks, &nginxBlock{name: words[0], opaque: in.opaque || !simutil.OneOf(words[0], "events http server location upstream")})
			}
			words = nil
		}
		if err != nil && strings.Contains(blocks[len(blocks)-1].name, "_lua") {
			c.Doubt("nginx -t does not read Lua")
		}
		if err != nil {
			return fmt.Errorf("%w in %s:%d", err, file, line)
		}
	}
	switch {
	case words != nil:
		return fmt.Errorf(`unexpected end of file, expecting ";" or "}" in %s:%d`, file, line)
	case len(blocks) > 1:
		return fmt.Errorf(`unexpected end of file, expecting "}" in %s:%d`, file, line)
	}
	return nil
}

func (c *nginxCheck) include(pattern string, in *nginxBlock, depth int) error {
	if !path.IsAbs(pattern) {
		pattern = path.Join(c.dir, pattern)
	}
	files := []string{pattern}
	if strings.ContainsAny(pattern, "*?[") {
		files = c.Glob(pattern)
	}
	for _, file := range files {
		if err := c.read(file, in, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// check returns what is surely wrong with a directive, and notes one that may be.
func (c *nginxCheck) check(words []string, in *nginxBlock, opens bool) error {
	name := words[0]
	args := strings.Join(words[1:], " ")
	if in.opaque {
		return nil
	}
	rule, known := nginxRuleFor(name, in.name)
	identity := name + simutil.Pick(simutil.OneOf(name, "location listen upstream"), " "+args, "")
	switch {
	case !known:
	case !simutil.OneOf(in.name, rule.within):
		return fmt.Errorf("%q directive is not allowed here", name)
	case rule.opens && !opens:
		return fmt.Errorf(`directive %q has no opening "{"`, name)
	case opens && !rule.opens:
		return fmt.Errorf(`directive %q is not terminated by ";"`, name)
	case rule.once && identity == name && slices.Contains(in.seen, name):
		return fmt.Errorf("%q directive is duplicate", name)
	}
	repeated := rule.once && slices.Contains(in.seen, identity)
	if rule.once {
		in.seen = append(in.seen, identity)
	}
	if (!known || repeated || !c.takes(rule, name, words[1:])) && !slices.Contains(c.unchecked, name) {
		c.unchecked = append(c.unchecked, name)
	}
	return nil
}

// takes reports whether nginx is sure to take a directive's arguments.
func (c *nginxCheck) takes(rule nginxRule, name string, args []string) bool {
	text := strings.Join(args, " ")
	if !rule.pattern.MatchString(text) {
		return false
	}
	for _, use := range nginxVariable().FindAllStringSubmatch(text, -1) {
		if !simutil.OneOf(use[1], nginxVariables) && !strings.HasPrefix(use[1], "http_") {
			return false
		}
	}
	switch {
	case name == "server_name": // a long one needs larger buckets
		return !slices.ContainsFunc(args, func(host string) bool { return len(host) > 46 })
	case name == "user":
		return c.Machine.User(args[0]) != nil && c.Machine.Group(args[len(args)-1]) != nil
	case simutil.OneOf(name, "access_log error_log pid") && args[0] != "off":
		return c.IsDir(path.Dir(args[0])) && !c.IsDir(args[0])
	}
	return true
}
