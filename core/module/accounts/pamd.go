package accounts

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed pamd.yml
var pamdDoc string

// PAMD is the pamd module.
func PAMD() module.Definition { return module.Define(pamdDoc, runPamd) }

type pamdArgs struct {
	Name       string   `arg:"name"`
	Dir        string   `arg:"path"`
	Type       string   `arg:"type"`
	Control    string   `arg:"control"`
	Module     string   `arg:"module_path"`
	State      string   `arg:"state"`
	NewType    string   `arg:"new_type"`
	NewControl string   `arg:"new_control"`
	NewModule  string   `arg:"new_module_path"`
	Arguments  []string `arg:"module_arguments"`
	Backup     bool     `arg:"backup"`
}

// pamLine is a rule of a PAM service or, if it has no kind, any other line.
type pamLine struct {
	text                  string
	kind, control, module string
	arguments             []string
}

type pamPatterns struct{ rule, argument, equals *regexp.Regexp }

var pamSyntax = sync.OnceValue(func() pamPatterns {
	return pamPatterns{
		rule:     regexp.MustCompile(`^\s*(-?(?:auth|account|session|password))\s+(\[[^]]*\]|\S+)\s+(\S+)\s*(.*)$`),
		argument: regexp.MustCompile(`\[[^]]*\]|\S+`),
		equals:   regexp.MustCompile(`\s*=\s*`),
	}
})

func parsePamLine(text string) pamLine {
	m := pamSyntax().rule.FindStringSubmatch(text)
	if m == nil {
		return pamLine{text: text}
	}
	return pamLine{kind: m[1], control: pamControl(m[2]), module: m[3], arguments: pamArguments(m[4])}
}

// pamControl tidies the spaces of a control in brackets.
func pamControl(text string) string {
	if !strings.HasPrefix(text, "[") {
		return text
	}
	return "[" + strings.Join(strings.Fields(pamSyntax().equals.ReplaceAllString(strings.Trim(text, "[]"), "=")), " ") + "]"
}

func pamArguments(texts ...string) []string {
	return pamSyntax().argument.FindAllString(pamSyntax().equals.ReplaceAllString(strings.Join(texts, " "), "="), -1)
}

func (l pamLine) String() string {
	if l.kind == "" {
		return l.text
	}
	return fmt.Sprintf("%-11s%s %s", l.kind, l.control, strings.Join(append([]string{l.module}, l.arguments...), " "))
}

func (l pamLine) sameRule(other pamLine) bool {
	return l.kind == other.kind && l.control == other.control && l.module == other.module
}

func (l pamLine) isNote() bool {
	text := strings.TrimSpace(l.text)
	return l.kind == "" && (text == "" || text[0] == '#')
}

// check refuses a line that could lock everyone out.
func (l pamLine) check() error {
	oneOf := func(word, choices string) bool { return slices.Contains(strings.Fields(choices), word) }
	switch {
	case l.isNote() || strings.HasPrefix(strings.TrimSpace(l.text), "@include"):
		return nil
	case l.kind == "":
		return module.Failf("Rule is not valid %s", l)
	case !strings.HasPrefix(l.control, "[") && !oneOf(l.control, "required requisite sufficient optional include substack definitive"):
		return module.Failf("Rule control, %s, is not valid in rule %s", l.control, l)
	}
	for pair := range strings.FieldsSeq(strs.If(l.control[0] == '[', strings.Trim(l.control, "[]"))) {
		code, action, _ := strings.Cut(pair, "=")
		if !oneOf(code, "success open_err symbol_err service_err system_err buf_err perm_denied auth_err cred_insufficient authinfo_unavail "+
			"user_unknown maxtries new_authtok_reqd acct_expired session_err cred_unavail cred_expired cred_err no_module_data conv_err "+
			"authtok_err authtok_recover_err authtok_lock_busy authtok_disable_aging try_again ignore abort authtok_expired module_unknown "+
			"bad_item conv_again incomplete default") {
			return module.Failf("Rule control value, %s, is not valid in rule %s", code, l)
		}
		if _, err := strconv.ParseUint(action, 10, 32); err != nil && !oneOf(action, "ignore bad die ok done reset") {
			return module.Failf("Rule control action, %s, is not valid in rule %s", action, l)
		}
	}
	return nil
}

func runPamd(t *module.Context, a pamdArgs) (module.Result, error) {
	path := ospath.Join(a.Dir, a.Name)
	file, answer, err := t.ReadText(path, system.Query{Host: true})
	if err != nil {
		return module.Result{}, err
	}
	if !file.Exists() {
		return module.Result{}, module.Failf("Unable to open/read PAM module file %s with error [Errno 2] No such file or directory: '%[1]s'.", path)
	}
	if a.State == "args_present" && slices.ContainsFunc(a.Arguments, func(text string) bool { return strings.HasPrefix(text, "[") }) {
		return module.Result{}, module.Failf("Unable to process bracketed '[' complex arguments with 'args_present'. Please use 'updated'.")
	}
	var lines []pamLine
	for _, text := range value.SplitLines(file.Text()) {
		lines = append(lines, parsePamLine(text))
	}
	lines, count := a.edit(lines)
	var texts []string
	for _, line := range lines {
		if err := line.check(); err != nil {
			return module.Result{}, err
		}
		texts = append(texts, line.String())
	}
	res := module.Result{Changed: count > 0, Data: module.Fields("change_count", count, "backupdest", "")}
	if count == 0 || t.Check {
		return res, nil
	}
	if a.Backup {
		name, err := t.BackUp(path, file.Followed())
		if err != nil {
			return module.Result{}, err
		}
		res.Data.Set("backupdest", value.Str(name))
	}
	const stamp = "# Updated by Ansible"
	if len(texts) <= 1 {
		texts = slices.Insert(texts, 0, "")
	} else if strings.HasPrefix(texts[1], stamp) {
		texts = slices.Delete(texts, 1, 2)
	}
	texts = slices.Insert(texts, 1, stamp+" - "+answer.Host.Now.Format("2006-01-02T15:04:05.000000"))
	return res, t.SaveText(file.Resolved(), strs.JoinLines(texts), module.FileAttrs{})
}

// edit returns the lines as they should be, and how many rules that changes.
func (a pamdArgs) edit(lines []pamLine) (edited []pamLine, count int) {
	sought := pamLine{kind: a.Type, control: pamControl(a.Control), module: a.Module}
	added := pamLine{kind: a.NewType, control: pamControl(a.NewControl), module: a.NewModule, arguments: pamArguments(a.Arguments...)}
	for i, line := range lines {
		if !line.sameRule(sought) {
			edited = append(edited, line)
			continue
		}
		replacement := []pamLine{a.revise(line, added)}
		switch a.State {
		case "absent":
			replacement = nil
		case "before": // and before the comments that belong to the rule
			at := len(edited)
			for at > 0 && edited[at-1].isNote() {
				at--
			}
			if at == 0 {
				at = len(edited)
			} else if edited[at-1].sameRule(added) {
				break
			}
			edited = slices.Insert(edited, at, added)
			count++
		case "after":
			if next := slices.IndexFunc(lines[i+1:], func(l pamLine) bool { return !l.isNote() }); next < 0 || !lines[i+1+next].sameRule(added) {
				replacement = append(replacement, added)
			}
		}
		edited = append(edited, replacement...)
		if len(replacement) != 1 || replacement[0].String() != line.String() {
			count++
		}
	}
	return edited, count
}

// revise applies the states that change a rule in its place.
func (a pamdArgs) revise(line, given pamLine) pamLine {
	switch a.State {
	case "updated":
		line.kind = cmp.Or(given.kind, line.kind)
		line.control = cmp.Or(given.control, line.control)
		line.module = cmp.Or(given.module, line.module)
		if len(a.Arguments) > 0 {
			line.arguments = given.arguments
		}
	case "args_absent":
		line.arguments = strs.Except(line.arguments, given.arguments)
	case "args_present":
		line.arguments = slices.Clone(line.arguments)
		for _, argument := range strs.Except(given.arguments, line.arguments) {
			key, _, hasValue := strings.Cut(argument, "=")
			if at := slices.IndexFunc(line.arguments, func(old string) bool { return hasValue && strings.HasPrefix(old, key+"=") }); at >= 0 {
				line.arguments[at] = argument
			} else {
				line.arguments = append(line.arguments, argument)
			}
		}
	}
	return line
}
