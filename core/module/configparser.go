package module

import (
	"fmt"
	"strings"

	"shevek/core/value"
)

// parseINI maps each section to its settings, as Python's configparser reads them. A section
// that comes again is continued. badLine is the first that makes no sense, from 1, or else 0.
func parseINI(text string) (sections *value.Map, badLine int) {
	sections = &value.Map{}
	var section *value.Map
	var key string
	for i, line := range value.SplitLines(text) {
		content := strings.TrimSpace(line)
		switch at := strings.IndexAny(content, "=:"); {
		case content == "" || content[0] == '#' || content[0] == ';':
		case key != "" && line[0] != content[0]:
			section.Set(key, value.Str(textAt(section, key)+"\n"+content))
		case content[0] == '[' && strings.Contains(content, "]"):
			name := content[1:strings.LastIndexByte(content, ']')]
			if !sections.Has(name) {
				sections.Set(name, &value.Map{})
			}
			section, key = value.Field[*value.Map](sections, name), ""
		case section != nil && at > 0:
			key = strings.ToLower(strings.TrimSpace(content[:at]))
			section.Set(key, value.Str(strings.TrimSpace(content[at+1:])))
		default:
			return nil, i + 1
		}
	}
	return sections, 0
}

// inheritDefaults takes the section DEFAULT out, and gives its settings to the others that lack them.
func inheritDefaults(sections *value.Map) {
	defaults := value.Field[*value.Map](sections, "DEFAULT")
	sections.Delete("DEFAULT")
	for _, v := range sections.All() {
		for name, inherited := range defaults.All() {
			if section := v.(*value.Map); !section.Has(name) {
				section.Set(name, inherited)
			}
		}
	}
}

// interpolateINI replaces %% and %(name)s in each value, as Python's configparser does.
func interpolateINI(sections *value.Map) error {
	for _, v := range sections.All() {
		written := v.(*value.Map).Clone()
		for name, text := range written.All() {
			expanded, err := interpolate(value.Text(text), written, 0)
			if err != nil {
				return err
			}
			v.(*value.Map).Set(name, value.Str(expanded))
		}
	}
	return nil
}

func interpolate(text string, section *value.Map, depth int) (done string, err error) {
	const maxDepth = 10
	for {
		before, rest, found := strings.Cut(text, "%")
		if done += before; !found {
			return done, nil
		}
		name, after, closed := strings.Cut(strings.TrimPrefix(rest, "("), ")s")
		switch name = strings.ToLower(name); {
		case strings.HasPrefix(rest, "%"):
			done, text = done+"%", rest[1:]
		case !strings.HasPrefix(rest, "("):
			return "", fmt.Errorf("'%%' must be followed by '%%' or '(', found: %s", value.Repr(value.Str("%"+rest)))
		case !closed || !section.Has(name) || depth == maxDepth:
			return "", fmt.Errorf("bad interpolation variable reference %s", value.Repr(value.Str("%"+rest)))
		default:
			inner, err := interpolate(textAt(section, name), section, depth+1)
			if err != nil {
				return "", err
			}
			done, text = done+inner, after
		}
	}
}
