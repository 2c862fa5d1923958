package facts

import (
	"fmt"
	"strings"

	"shevek/core/module"
	"shevek/core/python/configparser"
	"shevek/core/python/fnmatch"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

func localFacts(s *Collector) {
	local := &value.Map{}
	s.set("local", local)
	if s.FactPath == "" {
		return
	}
	for _, path := range s.glob(ospath.Join(fnmatch.Escape(s.FactPath), "*.fact")) {
		fact, complaint := s.localFact(path)
		if complaint != "" {
			s.warn(complaint)
			fact = value.Str(complaint)
		}
		local.Set(strings.TrimSuffix(ospath.Base(path), ".fact"), fact)
	}
}

func (s *Collector) localFact(path string) (fact value.Value, complaint string) {
	file := s.file("content", system.PathQuery{Path: path, Content: true})
	// Asked before the mode is known: a file that is not executable will not start.
	out := s.output(system.Command{Argv: []string{ospath.Join(".", path)}})
	text := string(file.Data)
	switch info := file.Followed(); {
	case info == nil:
		return nil, fmt.Sprintf("Could not stat fact (%s): it is missing", path)
	case info.Perm&0o100 == 0:
	case out.Err != nil:
		return nil, fmt.Sprintf("Could not execute fact script (%s): %s", path, module.OSErrorText(out.Err))
	case !out.OK():
		return nil, fmt.Sprintf("Failure executing fact script (%s), rc: %d, err: %s", path, out.Code, out.Stderr)
	default:
		text = string(out.Stdout)
	}
	if fact, err := value.ParseJSON(text); err == nil {
		return fact, ""
	}
	parsed, bad := configparser.Dialect{}.Parse(value.SplitLines(text))
	if bad != nil {
		return nil, "error loading facts as JSON or ini - please check content: " + path
	}
	sections, err := iniFacts(parsed)
	if err != nil {
		return nil, fmt.Sprintf("error loading facts as ini - please check content: %s (%v)", path, err)
	}
	return sections, ""
}

// iniFacts maps each section to its own settings, and then those that it inherits.
func iniFacts(file *configparser.File) (*value.Map, error) {
	sections := &value.Map{}
	for _, own := range file.Sections {
		if own.Name == configparser.Default {
			continue
		}
		section := configparser.Merge(own, file.Section(configparser.Default), own)
		settings := &value.Map{}
		for _, entry := range section.Entries {
			text, err := section.Interpolate(entry.Value)
			if err != nil {
				return nil, err
			}
			settings.Set(entry.Key, value.Str(text))
		}
		sections.Set(own.Name, settings)
	}
	return sections, nil
}
