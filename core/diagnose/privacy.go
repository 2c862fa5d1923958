package diagnose

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"shevek/core/diagnose/finding"
	"shevek/core/secret"
	"shevek/core/value"
)

// privacy says what may not be shown.
type privacy struct {
	secrets *secret.Set     // the command's
	learnt  *secret.Set     // the values of names such as password, and the private files that tasks have read
	guarded map[string]bool // the variables that tasks with no_log have read
	reveal  bool            // only those are hidden
}

func (p privacy) mask(text string) string {
	if p.reveal {
		return text
	}
	return p.learnt.MaskLines(p.secrets.MaskLines(text))
}

// learn takes the values of names such as password from some variables or arguments, and those of
// the variables that such a value is made of.
func (p privacy) learn(named *value.Map, lookup func(string) (value.Value, bool)) {
	followed := map[string]bool{}
	var walk func(name string, v value.Value, isSecret bool)
	walk = func(name string, v value.Value, isSecret bool) {
		const shortestNumber = 6
		switch v := v.(type) {
		case *value.Map:
			for key, item := range v.All() {
				walk(key, item, isSecret && !namesNoValue(key) || namesSecret(key))
			}
		case *value.List:
			for _, item := range v.Items {
				walk(name, item, isSecret)
			}
		case value.Int:
			if isSecret && len(value.Text(v)) >= shortestNumber {
				p.learnt.Add(value.Text(v))
			}
		case value.String:
			if !isSecret || namesNoValue(name) {
				return
			}
			p.learnt.Add(v.Text)
			for _, word := range templateWords(v.Text) {
				if part, found := lookup(word); found && !followed[word] && !isMagic(word) {
					followed[word] = true
					walk(word, part, true)
				}
			}
		}
	}
	if named != nil {
		walk("", named, false)
	}
}

func namesSecret(name string) bool {
	return finding.SecretName().MatchString(name) || strings.HasSuffix(name, "shadow")
}

// namesNoValue is true for a name that only says where a secret is, whose it is, or what to do with it.
func namesNoValue(name string) bool {
	last := name[strings.LastIndex(name, "_")+1:]
	return name == "update_password" || slices.Contains([]string{"file", "path", "dir", "name", "user", "username", "owner", "group", "mode", "state"}, last)
}

func isMagic(name string) bool {
	return strings.HasPrefix(name, "ansible_") || strings.HasPrefix(name, "inventory_") || name == "groups" || name == "hostvars"
}

var templateTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`) })

// templateWords returns the words in a text's expressions, any of which may be a variable.
func templateWords(text string) []string {
	return wordsOf(strings.Join(templateTag().FindAllString(text, -1), " "))
}

// slurped returns the content of the file in a result of slurp.
func slurped(result *value.Map) (content string, ok bool) {
	if value.Field[value.String](result, "encoding").Text != "base64" || !result.Has("content") {
		return "", false
	}
	data, err := base64.StdEncoding.DecodeString(value.Field[value.String](result, "content").Text)
	return string(data), err == nil
}

// commandOf returns the command line in a task's arguments, and its folder.
func commandOf(args *value.Map) (line, dir string) {
	for _, option := range []string{"_raw_params", "cmd", "argv", "line"} {
		given, _ := args.Get(option)
		finding.EachText(option, given, func(_ string, word value.String) { line += word.Text + " " })
	}
	return line, value.Field[value.String](args, "chdir").Text
}

// isFileText is true for the options whose values a module writes into a file.
func isFileText(option string) bool {
	return slices.Contains([]string{"content", "line", "block", "value", "values", "replace", "regexp", "search_string"}, option)
}

// exposure says which parts of a task not every user of its host may read.
type exposure struct {
	arguments bool // all of them, since they are made of something private
	written   bool // what it writes into a file
	output    bool
}

// markArguments and markOutput apply an exposure to the clues of those parts.
func (x exposure) markArguments(list []clue, args *value.Map) {
	writes := args.Has("dest") || args.Has("path")
	for i, c := range list {
		list[i].private = x.arguments || x.written && writes && isFileText(c.subject)
	}
}

func (x exposure) markOutput(list []clue) {
	for i, c := range list {
		list[i].private = x.output && c.subject != "rc"
	}
}

// overlaps reports whether a text holds one of the private ones, or is a part of one.
func overlaps(text string, private []string) bool {
	const shortest = 6
	text = strings.Trim(text, "\" \t\r\n")
	return text != "" && slices.ContainsFunc(private, func(whole string) bool {
		return text == whole || len(whole) >= shortest && strings.Contains(text, whole) || len(text) >= shortest && strings.Contains(whole, text)
	})
}

func (c cell) isPrivate() bool {
	mayQuote := c.kind == KindVariable || c.kind == KindArgument || c.kind == KindUpload || c.kind == KindOutput || c.kind == KindEarlier && c.subject != ""
	return c.private || mayQuote && overlaps(c.value, c.of.private)
}

// hides reports whether only the name of a clue may be shown.
func (p privacy) hides(c clue) bool {
	if name, isVariable := strings.CutPrefix(c.fold, "variable "); isVariable && p.guarded[name] {
		return true
	}
	last := c.name[strings.LastIndex(c.name, " ")+1:]
	return !p.reveal && c.kind != KindFinding && c.kind != KindGroup && c.subject != "" && (namesSecret(last) || strings.Contains(last, "shadow."))
}

// shown takes from a trait what may not be shown of its difference.
func (p privacy) shown(t Trait, d difference) Trait {
	isValue := func(text string) bool { return text != "" && text != d.clue.absent && text != finding.Undefined }
	replace := func(with string) {
		for _, text := range []*string{&t.Value, &t.Usual} {
			if isValue(*text) {
				*text = with
			}
		}
	}
	t.Name = p.mask(t.Name)
	switch {
	case p.hides(d.clue):
		replace(secret.Placeholder)
	case p.reveal:
	case !slices.ContainsFunc(d.cells, cell.isPrivate):
		t.Value = p.learnt.MaskLines(t.Value)
		t.Usual = p.learnt.MaskLines(t.Usual)
		if t.Value == t.Usual && strings.Contains(t.Value, "\n") { // a diff would be empty
			t.Value = "differs in a secret"
			t.Usual = ""
		}
	case isValue(t.Value) && isValue(t.Usual):
		t.Private = true
		t.Value = whereDiffers(t.Value, t.Usual)
		t.Usual = ""
	default:
		t.Private = true
		replace("something private")
	}
	return t
}

// whereDiffers names the lines of a text that the usual one lacks, or else the reverse.
func whereDiffers(text, usual string) string {
	if !strings.Contains(strings.TrimSpace(text)+strings.TrimSpace(usual), "\n") {
		return "differs"
	}
	if own := linesNotIn(text, usual); own != "" {
		return "differs in " + own
	}
	if lacking := linesNotIn(usual, text); lacking != "" {
		return "lacks the others' " + lacking
	}
	return "differs"
}

func linesNotIn(text, other string) string {
	const few = 5
	known := map[string]bool{}
	for line := range strings.Lines(other) {
		known[line] = true
	}
	var numbers []string
	for i, line := range slices.Collect(strings.Lines(text)) {
		if !known[line] {
			numbers = append(numbers, fmt.Sprint(i+1))
		}
	}
	switch {
	case len(numbers) == 0:
		return ""
	case len(numbers) == 1:
		return "line " + numbers[0]
	case len(numbers) > few:
		return fmt.Sprintf("lines %s and %d more", strings.Join(numbers[:few], ", "), len(numbers)-few)
	}
	return "lines " + strings.Join(numbers, ", ")
}
