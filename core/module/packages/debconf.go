package packages

import (
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed debconf.yml
var debconfDoc string

// Debconf is the debconf module.
func Debconf() module.Definition { return module.Define(debconfDoc, runDebconf) }

type debconfArgs struct {
	Name     string      `arg:"name"`
	Question *string     `arg:"question"`
	Type     string      `arg:"vtype"`
	Value    value.Value `arg:"value"`
	Unseen   bool        `arg:"unseen"`
}

func runDebconf(t *module.Context, a debconfArgs) (module.Result, error) {
	if err := module.RefuseOption("package", a.Name); err != nil {
		return module.Result{}, err
	}
	show := module.SbinCommand("debconf-show", a.Name)
	if _, err := t.Prefetch(system.Query{Programs: show.Argv[:1], Commands: []system.Command{show}}); err != nil {
		return module.Result{}, err
	}
	if _, err := t.FindProgram("debconf-show"); err != nil {
		return module.Result{}, err
	}
	shown, err := t.MustProbe(show)
	if err != nil {
		return module.Result{}, err
	}
	answers := &value.Map{}
	for _, line := range value.SplitLines(shown) {
		question, answer, _ := strings.Cut(line, ":")
		answers.Set(strings.Trim(question, "* "), value.Str(strings.TrimSpace(answer)))
	}
	unchanged := module.Result{Data: module.Fields("msg", "", "current", answers)}
	if a.Question == nil {
		return unchanged, nil
	}
	if a.Value == nil || a.Type == "" {
		return module.Result{}, module.Failf("when supplying a question you must supply a valid vtype and value")
	}
	question := *a.Question
	wanted, same, err := a.compare(t, argspec.Text(answers, question))
	if err != nil || same && answers.Has(question) {
		return unchanged, err
	}
	var out system.Output
	if !t.Check {
		if out, err = t.RunProgram(a.setCommand(wanted)); err == nil && !out.OK() {
			err = module.Failf("%s", out.Stderr)
		}
	}
	current := module.Fields(question, wanted)
	previous := answers
	diff := &value.Map{}
	if answers.Has(question) {
		previous = module.Fields(question, argspec.Get(answers, question))
	} else {
		previous.Set(question, value.Str(""))
	}
	if t.Diff {
		diff = module.Fields("before", previous, "after", previous.Clone().Update(current))
	}
	return module.Result{Changed: true, Data: module.Fields("msg", out.Stdout, "current", current, "previous", previous, "diff", diff)}, err
}

// compare returns the answer in the form in which it is compared, and whether
// debconf has it already.
func (a debconfArgs) compare(t *module.Context, stored string) (wanted string, same bool, err error) {
	_, isList := a.Value.(*value.List)
	switch text := value.Text(a.Value); {
	case a.Type == "boolean":
		return strings.ToLower(text), strings.EqualFold(text, stored), nil
	case a.Type == "multiselect" && isList:
		choices := slices.Sorted(slices.Values(value.Texts(a.Value)))
		now := strings.Split(strings.ReplaceAll(stored, ", ", ","), ",")
		return strings.Join(value.Texts(a.Value), ", "), slices.Equal(choices, slices.Sorted(slices.Values(now))), nil
	case a.Type == "password": // debconf-show hides those
		if _, err := t.FindProgram("debconf-get-selections"); err != nil {
			return "", false, err
		}
		all, err := t.MustProbe(module.SbinCommand("debconf-get-selections"))
		return text, slices.Contains(strs.Lines(all), strings.Join([]string{a.Name, *a.Question, a.Type, text}, "\t")), err
	default:
		return text, text == stored, nil
	}
}

func (a debconfArgs) setCommand(answer string) system.Command {
	argv := module.Argv{"debconf-set-selections"}
	argv.AddIf(a.Unseen, "-u")
	cmd := module.SbinCommand(argv...)
	cmd.Stdin = []byte(strings.Join([]string{a.Name, *a.Question, a.Type, answer}, " ") + "\n")
	return cmd
}
