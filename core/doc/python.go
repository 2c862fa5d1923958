package doc

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"shevek/core/value"
)

// read fills the page from the strings in a Python file, or else from the YAML file beside it.
func (p *Page) read() error {
	source, err := value.ReadFile(p.File)
	if err != nil {
		return err
	}
	text := pythonString(string(source), "DOCUMENTATION")
	if text == "" {
		return p.readCompanion()
	}
	if p.Doc, err = parse(p.File, text); err != nil {
		return err
	}
	if examples := pythonString(string(source), "EXAMPLES"); examples != "" {
		p.Examples = value.Str(examples)
	}
	returns, err := value.Reader{}.YAML(&value.Source{Name: p.File, Text: pythonString(string(source), "RETURN")})
	p.Returns = cmp.Or(returns, p.Returns)
	return err
}

func (p *Page) readCompanion() error {
	for _, extension := range []string{".yml", ".yaml"} {
		path := strings.TrimSuffix(p.File, filepath.Ext(p.File)) + extension
		text, err := value.ReadFile(path)
		if err != nil {
			continue
		}
		parts, err := parse(path, string(text))
		p.Doc = mapAt(parts, "DOCUMENTATION")
		p.Examples = cmp.Or(at(parts, "EXAMPLES"), p.Examples)
		p.Returns = cmp.Or(at(parts, "RETURN"), p.Returns)
		if err != nil || p.Doc != nil {
			return err
		}
	}
	return errors.New(p.Name + " cannot contain DOCUMENTATION nor does it have a companion documentation file")
}

// pythonString returns the string literal that is assigned to a variable, or "".
func pythonString(source, variable string) string {
	opening := regexp.MustCompile(`(?m)^[ \t]*` + regexp.QuoteMeta(variable) + `(?:\s*:\s*str)?\s*=\s*\(?\s*([rRuU]?)('''|"""|'|")`).FindStringSubmatchIndex(source)
	if opening == nil {
		return ""
	}
	raw := strings.EqualFold(source[opening[2]:opening[3]], "r")
	quotes := source[opening[4]:opening[5]]
	var text strings.Builder
	for rest := source[opening[1]:]; rest != "" && !strings.HasPrefix(rest, quotes); {
		if rest[0] != '\\' || len(rest) == 1 {
			text.WriteByte(rest[0])
			rest = rest[1:]
			continue
		}
		switch escaped, _, tail, err := strconv.UnquoteChar(rest, rest[1]); {
		case !raw && rest[1] == '\n':
			rest = rest[2:]
		case !raw && err == nil:
			text.WriteRune(escaped)
			rest = tail
		default:
			text.WriteString(rest[:2])
			rest = rest[2:]
		}
	}
	return text.String()
}
