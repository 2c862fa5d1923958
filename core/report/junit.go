package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"shevek/core/action"
	"shevek/core/engine/event"
	"shevek/core/playbook"
	"shevek/core/value"
)

// JUnit is Ansible's "junit" callback: a file for each playbook, with a test case
// for each task and host.
type JUnit struct {
	*Console
	Dir                        string
	FailOnChange, FailOnIgnore bool
	HideArguments, HideSetup   bool
	Prefix                     string // of the tasks that are reported though they do not fail
	ClassPerFile               bool
	RelativeTo                 string // the absolute folder that class names start from, if any
	OutOfTree                  string // stands for the folder of a file outside RelativeTo

	playbook, play string
	tasks          []*testedTask
	byTask         map[*playbook.Task]*testedTask
}

type testedTask struct {
	title, play, class string
	started            time.Time
	cases              []*testCase
	byHost             map[string]*testCase
}

// verdict is the name of the element that a test case holds.
type verdict string

const (
	passed     verdict = "system-out"
	passedOver verdict = "skipped"
	failure    verdict = "failure"
	erred      verdict = "error"
)

type testCase struct {
	name, class   string
	took          time.Duration
	verdict       verdict
	message, text string
}

func (c *testCase) failed() bool { return c.verdict == failure || c.verdict == erred }

func (c *testCase) inconclusive() bool { return c.verdict == passedOver && c.message != "" }

// Show implements Format.
func (j *JUnit) Show(ev event.Event) {
	switch ev := ev.(type) {
	case event.PlaybookStarted:
		j.playbook = cmp.Or(stem(ev.Path), "__adhoc_playbook__")
	case event.PlayStarted:
		j.play = ev.Name
	case event.TaskStarted:
		j.start(ev.Task)
	case event.TaskFinished:
		if task := j.byTask[ev.Task.Loaded]; task != nil && !ev.Result.Unreachable {
			j.add(task, ev.Host, j.judge(task, &ev))
		}
	case event.Included:
		if task := j.byTask[ev.Task.Loaded]; task != nil {
			j.addInclusion(task, &ev)
		}
	case event.Recap:
		j.save()
	}
}

func (j *JUnit) start(info *event.TaskInfo) {
	if j.byTask[info.Loaded] != nil || j.HideSetup && action.TraitsOf(info.Action).GathersFacts {
		return
	}
	task := &testedTask{title: strings.TrimSpace(info.Name), play: j.play, class: j.class(info.Pos), started: time.Now(), byHost: map[string]*testCase{}}
	if args := writtenArgs(info); args != "" && !j.HideArguments {
		task.title += " " + args
	}
	if j.byTask == nil {
		j.byTask = map[*playbook.Task]*testedTask{}
	}
	j.tasks = append(j.tasks, task)
	j.byTask[info.Loaded] = task
}

func (j *JUnit) class(pos *value.Pos) string {
	class := pathOf(pos)
	if relative, err := filepath.Rel(j.RelativeTo, class); j.RelativeTo != "" && err == nil {
		class = relative
		if j.OutOfTree != "" && !filepath.IsLocal(class) {
			class = j.OutOfTree + filepath.Base(class)
		}
	}
	if j.ClassPerFile && class != "" {
		return strings.TrimSuffix(class, fmt.Sprintf(".yml:%d", pos.Line))
	}
	return class
}

func (j *JUnit) judge(task *testedTask, finished *event.TaskFinished) *testCase {
	o := &finished.Outcome
	fields := resultFields(o, j.Verbosity)
	if len(o.Doubts) > 0 { // it has neither passed nor failed
		return &testCase{verdict: passedOver, message: doubtText(o), text: j.formatResult(Style{}, fields, unindented)}
	}
	if o.Result.Skipped {
		return &testCase{verdict: passedOver, text: textOf(fields, "skip_reason", "skipped")}
	}
	fails := o.Result.Failed && (!finished.Ignored || j.FailOnIgnore) || o.Result.Changed && j.FailOnChange
	if fails && strings.Contains(task.title, "EXPECTED FAILURE") {
		fails = false
	} else if strings.Contains(task.title, "TOGGLE RESULT") {
		fails = !fails
	}
	c := &testCase{verdict: passed, text: j.formatResult(Style{}, fields, unindented.expanded(isAlwaysShown(o), j.Verbosity))}
	if problem := publicProblem(o); fails && problem != nil {
		c.verdict = erred
		c.message = problem.Message()
	} else if fails {
		c.verdict = failure
		c.message = textOf(fields, "msg", "rc="+textOf(fields, "rc", "0"))
	}
	return c
}

// add keeps the first result of a task that a host runs twice, unless only a later one fails
// or is inconclusive.
func (j *JUnit) add(task *testedTask, host string, c *testCase) {
	if !c.failed() && !c.inconclusive() && !strings.HasPrefix(task.title, j.Prefix) {
		return
	}
	c.name = fmt.Sprintf("[%s] %s: %s", host, task.play, task.title)
	c.class = task.class
	c.took = time.Since(task.started)
	if earlier := task.byHost[host]; earlier == nil {
		task.cases = append(task.cases, c)
		task.byHost[host] = c
	} else if (c.failed() || c.inconclusive()) && !earlier.failed() {
		*earlier = *c
	}
}

func (j *JUnit) addInclusion(task *testedTask, in *event.Included) {
	const host = "include"
	variables := &value.Map{}
	if in.Label != nil && !in.NoLog {
		variables.Update(in.LoopVars).Set("_ansible_item_label", in.Label)
	}
	text := fmt.Sprintf("%s (args={} vars=%s): [%s]", in.Name, value.Repr(value.Masked(j.Secrets, variables)), strings.Join(in.Hosts, ", "))
	if earlier := task.byHost[host]; earlier != nil {
		earlier.text += "\n" + text
	} else {
		j.add(task, host, &testCase{verdict: passed, text: text})
	}
}

func (j *JUnit) save() {
	var cases []*testCase
	for _, task := range j.tasks {
		cases = append(cases, task.cases...)
	}
	for _, c := range cases { // only now, since a secret may have been named after it was met
		for _, text := range []*string{&c.name, &c.class, &c.message, &c.text} {
			*text = j.Secrets.Mask(*text)
		}
	}
	now := time.Now()
	path := filepath.Join(j.Dir, fmt.Sprintf("%s-%d.%06d.xml", j.playbook, now.Unix(), now.Nanosecond()/1000))
	if err := j.writeInFolder(path, junitXML(j.playbook, cases)); err != nil {
		j.Warnf("The JUnit report cannot be written: %v.", err)
	}
}
