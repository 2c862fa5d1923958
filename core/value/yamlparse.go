package value

import (
	"errors"
	"io"
	"reflect"
	"strings"

	"gopkg.in/yaml.v3"
)

// yaml.v3 rejects two things inside scalars that PyYAML takes. The input is
// repaired by putting characters from a private-use plane in their place, one for
// one so that columns stay true, and they are swapped back in the scalars.
const (
	questionStandIn  = "\U0010FF3F" // a ? inside a plain scalar in a flow collection
	backslashStandIn = "\U0010FF5C" // the backslash of "\/"
	maxRepairs       = 1000
)

var (
	restoreRepairs = strings.NewReplacer(questionStandIn, "?", backslashStandIn, "")
	yamlErrorLead  = LazyRegexp(`^yaml: (line \d+: )?`)
)

// parseYAML returns the root node of each document, and whether the text had to
// be repaired.
func parseYAML(src *Source) (docs []*yaml.Node, repaired bool, err error) {
	text := src.Text
	for repairs := 0; ; repairs++ {
		decoder := yaml.NewDecoder(strings.NewReader(text))
		if docs, err = decodeAll(decoder); err == nil {
			return docs, repairs > 0, nil
		}
		cause := yamlErrorLead().ReplaceAllString(err.Error(), "")
		pos := problemPos(decoder, src)
		fixed, ok := repair(text, cause, pos)
		if !ok || repairs == maxRepairs {
			return nil, false, syntaxProblem(cause, pos)
		}
		text = fixed
	}
}

// YAMLNodes returns the root of each document in src, for code that changes the text in place.
func YAMLNodes(src *Source) ([]*yaml.Node, error) {
	docs, repaired, err := parseYAML(src)
	if repaired {
		restoreNodes(docs)
	}
	return docs, err
}

func restoreNodes(nodes []*yaml.Node) {
	for _, n := range nodes {
		n.Value = restoreRepairs.Replace(n.Value)
		restoreNodes(n.Content)
	}
}

func decodeAll(decoder *yaml.Decoder) ([]*yaml.Node, error) {
	var docs []*yaml.Node
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return docs, nil
		} else if err != nil {
			return nil, err
		}
		docs = append(docs, doc.Content...)
	}
}

// problemPos reads the decoder's private state, because yaml.v3's messages have no
// column and can name the wrong line. TestYAMLSyntaxErrors guards the field names.
func problemPos(decoder *yaml.Decoder, src *Source) *Pos {
	outer := reflect.ValueOf(decoder).Elem().FieldByName("parser").Elem()
	parser := outer.FieldByName("parser")
	mark := parser.FieldByName("problem_mark")
	switch {
	case parser.FieldByName("problem").String() == "": // found above the parser, like an unknown anchor
		mark = outer.FieldByName("event").FieldByName("start_mark")
	case parser.FieldByName("problem_offset").Int() > 0: // a byte that is not text
		before := src.Text[:min(int(parser.FieldByName("problem_offset").Int()), len(src.Text))]
		line := before[strings.LastIndexByte(before, '\n')+1:]
		return &Pos{Source: src, Line: strings.Count(before, "\n") + 1, Column: len([]rune(line)) + 1}
	}
	return &Pos{Source: src, Line: int(mark.FieldByName("line").Int()) + 1, Column: int(mark.FieldByName("column").Int()) + 1}
}

// offsetOf returns the byte offset of pos in text, or -1.
func offsetOf(text string, pos *Pos) int {
	line := 1
	column := 1
	for offset, r := range text {
		switch {
		case line == pos.Line && column == pos.Column:
			return offset
		case r == '\n':
			line++
			column = 1
		default:
			column++
		}
	}
	return -1
}

func repair(text, cause string, pos *Pos) (string, bool) {
	if strings.Contains(cause, "incompatible YAML document") && strings.Contains(text, "%YAML 1.2") {
		return strings.Replace(text, "%YAML 1.2", "%YAML 1.1", 1), true
	}
	at := offsetOf(text, pos)
	switch {
	case at < 0:
	case strings.Contains(cause, "unknown escape character") && strings.HasPrefix(text[at:], `\/`):
		return text[:at] + backslashStandIn + text[at+1:], true
	case strings.Contains(cause, "did not find expected ','") && text[at] == '?':
		return text[:at] + questionStandIn + text[at+1:], true
	}
	return "", false
}

var unquotedTemplate = LazyRegexp(`(:|-)\s+\{\{`)

func syntaxProblem(cause string, pos *Pos) *Problem {
	if anchor, ok := strings.CutPrefix(cause, "unknown anchor "); ok {
		return Problemf(pos, "YAML parsing failed: Unknown anchor %s.", pos.Source.shown(anchor)).
			WithRemedy("Put quotes around a value that starts with '*'.")
	}
	p := Problemf(pos, "YAML parsing failed: %s.", strings.ToUpper(cause[:1])+cause[1:])
	lines := strings.Split(pos.Source.Text, "\n")
	line := lines[min(pos.Line, len(lines))-1]
	switch indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]; {
	case strings.Contains(indent, "\t"):
		p.Remedy = "YAML is indented with spaces: replace the tab."
	case unquotedTemplate().MatchString(line):
		p.Remedy = quoteTemplateRemedy
	case strings.Contains(cause, "mapping values are not allowed"):
		p.Remedy = "Check the indentation, and put quotes around a value that contains ': '."
	case strings.Contains(cause, "unknown escape character"):
		p.Remedy = "Double the backslash, or use single quotes."
	}
	return p
}

const quoteTemplateRemedy = `Put quotes around a value that starts with a template: "{{ name }}".`
