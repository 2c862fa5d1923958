package services

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// runNginx models nginx -t. It checks braces, semicolons and where the main blocks
// may stand. It knows no other directive, and follows no include.
func runNginx(_ context.Context, p machine.Process, o progutil.Options) int {
	if !o.Has('t') {
		return p.NotModelled()
	}
	file := cmp.Or(o.Value('c'), machine.NginxConfig)
	data, err := p.FS.ReadFile(file)
	if err == nil {
		err = checkNginx(string(data), file)
	}
	if err != nil {
		p.Failf(1, "[emerg] %v", err)
		return p.Failf(1, "configuration file %s test failed", file)
	}
	if !o.Has('q') {
		p.Failf(0, "the configuration file %s syntax is ok", file)
		p.Failf(0, "configuration file %s test is successful", file)
	}
	return 0
}

func checkNginx(text, file string) error {
	tokens := regexp.MustCompile(`#.*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:\$\{\w+\}|[^\s;{}])+|[;{}\n]`).FindAllString(text, -1)
	parents := map[string][]string{
		"events": {""}, "http": {""}, "server": {"http", "stream", "mail", "upstream"}, "upstream": {"http", "stream"},
		"location": {"server", "location"}, "listen": {"server"},
	}
	blocks := []string{""}
	directive := ""
	line := 1
	hasEvents := false
	fail := func(format string, args ...any) error {
		return fmt.Errorf("%s in %s:%d", fmt.Sprintf(format, args...), file, line)
	}
	for _, token := range tokens {
		line += strings.Count(token, "\n")
		switch {
		case token == "\n" || token[0] == '#':
		case token == "}" && directive == "" && len(blocks) > 1:
			blocks = blocks[:len(blocks)-1]
		case token == "}" || directive == "" && (token == ";" || token == "{"):
			return fail("unexpected %q", token)
		case token != ";" && token != "{":
			directive = cmp.Or(directive, token)
		case parents[directive] != nil && !slices.Contains(parents[directive], blocks[len(blocks)-1]):
			return fail("%q directive is not allowed here", directive)
		case token == "{":
			blocks = append(blocks, directive)
			hasEvents = hasEvents || directive == "events"
			directive = ""
		default:
			directive = ""
		}
	}
	switch {
	case directive != "":
		return fail(`unexpected end of file, expecting ";" or "}"`)
	case len(blocks) > 1:
		return fail(`unexpected end of file, expecting "}"`)
	case !hasEvents:
		return errors.New(`no "events" section in configuration`)
	}
	return nil
}
