package configdump

import (
	"cmp"
	"fmt"
	"strings"

	"shevek/core/config"
	"shevek/core/python/shlex"
	"shevek/core/value"
)

// Init writes each setting once, under the name of the highest precedence that the format has.
// The formats are ini, env and vars.
func (sel *Selection) Init() string {
	sections := &value.Map{}
	written := map[string]bool{}
	for _, s := range sel.settings {
		names := s.IniKeys()
		off := ";"
		switch sel.Format {
		case "env":
			names = s.EnvNames()
			off = "#"
		case "vars":
			names = s.VarNames()
			off = "#"
		}
		if len(names) == 0 || written[names[len(names)-1]] || names[0][0] == '_' {
			continue
		}
		name := names[len(names)-1]
		written[name] = true
		heading, line := sel.initialLine(s, name)
		if !sel.Disabled && !strings.HasSuffix(line, "=") { // an empty value is not the same as none
			off = ""
		}
		doc := s.Doc
		if !s.Honoured {
			doc += " Shevek does not honour this."
		}
		submap(sections, heading).Set(fmt.Sprintf("# (%s) %s\n%s%s\n", cmp.Or(s.Kind, config.Text), doc, off, line), value.Null{})
	}
	var parts []string
	for heading, entries := range sections.All() {
		parts = append(parts, heading+strings.Join(entries.(*value.Map).Names(), "\n"))
	}
	return strings.Join(parts, "\n")
}

func (sel *Selection) initialLine(s *config.Setting, name string) (heading, line string) {
	usual := sel.Config.DefaultOf(s)
	if s.Kind == config.Untyped && usual == value.Bool(false) { // any text would turn it on
		usual = nil
	}
	text := ""
	if list, ok := usual.(*value.List); ok {
		var items []string
		for _, item := range list.Items {
			items = append(items, value.Text(item))
		}
		text = strings.Join(items, ", ")
	} else if usual != nil {
		text = value.Text(usual)
	}
	switch sel.Format {
	case "vars":
		line, _ = value.YAML{Flow: value.FlowAlways, Width: -1}.Format(usual) // every default has a form in YAML
		return "", name + ": " + strings.TrimSpace(line)
	case "env":
		if usual == value.Bool(true) {
			text = "1"
		} else if usual == value.Bool(false) {
			text = "0"
		} else if text != "" {
			text = shlex.Quote(text)
		}
		return "", name + "=" + text
	}
	section, key := config.SplitIniKey(name)
	return "[" + section + "]\n", key + "=" + text
}
