package module

import (
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

type debconfArgs struct {
	Name     string      `arg:"name"`
	Question *string     `arg:"question"`
	Type     string      `arg:"vtype"`
	Value    value.Value `arg:"value"`
	Unseen   bool        `arg:"unseen"`
}

func runDebconf(t *task, a debconfArgs) (Result, error) {
	if err := refuseOption("package", a.Name); err != nil {
		return Result{}, err
	}
	show := admin("debconf-show", a.Name)
	if _, err := t.prefetch(system.Query{Programs: show.Argv[:1], Commands: []system.Command{show}}); err != nil {
		return Result{}, err
	}
	if _, err := t.tool("debconf-show"); err != nil {
		return Result{}, err
	}
	shown, err := t.mustProbe(show)
	if err != nil {
		return Result{}, err
	}
	answers := &value.Map{}
	for _, line := range value.SplitLines(shown) {
		question, answer, _ := strings.Cut(line, ":")
		answers.Set(strings.Trim(question, "* "), value.Str(strings.TrimSpace(answer)))
	}
	unchanged := Result{Data: fields("msg", "", "current", answers)}
	if a.Question == nil {
		return unchanged, nil
	}
	if a.Value == nil || a.Type == "" {
		return Result{}, failf("when supplying a question you must supply a valid vtype and value")
	}
	question := *a.Question
	wanted, same, err := a.compare(t, textAt(answers, question))
	if err != nil || same && answers.Has(question) {
		return unchanged, err
	}
	var out system.Output
	if !t.Check {
		if out, err = t.runTool(a.setCommand(wanted)); err == nil && !out.OK() {
			err = failf("%s", out.Stderr)
		}
	}
	current, previous, diff := fields(question, wanted), answers, &value.Map{}
	if answers.Has(question) {
		previous = fields(question, get(answers, question))
	} else {
		previous.Set(question, value.Str(""))
	}
	if t.Diff {
		diff = fields("before", previous, "after", previous.Clone().Update(current))
	}
	return Result{Changed: true, Data: fields("msg", out.Stdout, "current", current, "previous", previous, "diff", diff)}, err
}

// compare returns the answer in the form in which it is compared, and whether
// debconf has it already.
func (a debconfArgs) compare(t *task, stored string) (wanted string, same bool, err error) {
	_, isList := a.Value.(*value.List)
	switch text := value.Text(a.Value); {
	case a.Type == "boolean":
		return strings.ToLower(text), strings.EqualFold(text, stored), nil
	case a.Type == "multiselect" && isList:
		choices := slices.Sorted(slices.Values(value.Texts(a.Value)))
		now := strings.Split(strings.ReplaceAll(stored, ", ", ","), ",")
		return strings.Join(value.Texts(a.Value), ", "), slices.Equal(choices, slices.Sorted(slices.Values(now))), nil
	case a.Type == "password": // debconf-show hides those
		if _, err := t.tool("debconf-get-selections"); err != nil {
			return "", false, err
		}
		all, err := t.mustProbe(admin("debconf-get-selections"))
		return text, slices.Contains(linesOf(all), strings.Join([]string{a.Name, *a.Question, a.Type, text}, "\t")), err
	default:
		return text, text == stored, nil
	}
}

func (a debconfArgs) setCommand(answer string) system.Command {
	argv := words{"debconf-set-selections"}
	argv.addIf(a.Unseen, "-u")
	cmd := admin(argv...)
	cmd.Stdin = []byte(strings.Join([]string{a.Name, *a.Question, a.Type, answer}, " ") + "\n")
	return cmd
}

type selectionArgs struct {
	Name      string `arg:"name"`
	Selection string `arg:"selection"`
}

func runDpkgSelections(t *task, a selectionArgs) (Result, error) {
	out, err := t.mustProbe(plain("dpkg", "--get-selections", "--", a.Name))
	if err != nil {
		return Result{}, err
	}
	parts := strings.Fields(out)
	if len(parts) < 2 {
		return Result{}, failf("Failed to find package '%s' to perform selection '%s'.", a.Name, a.Selection)
	}
	res := Result{Changed: parts[1] != a.Selection, Data: fields("before", parts[1], "after", a.Selection)}
	if res.Changed && !t.Check {
		cmd := plain("dpkg", "--set-selections")
		cmd.Stdin = []byte(a.Name + " " + a.Selection + "\n")
		_, err = t.mustRun(cmd)
	}
	return res, err
}
