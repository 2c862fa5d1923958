package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"shevek/core/coverage"
)

// TestVerdict is how a step of shevek test ended. Of several, the greatest is that of the whole.
type TestVerdict int

// The verdicts.
const (
	TestPassed TestVerdict = iota
	TestInconclusive
	TestNotRun
	TestNotIdempotent
	TestFailed
)

func (v TestVerdict) String() string {
	return [...]string{"passed", "inconclusive", "could not run", "not idempotent", "failed"}[v]
}

func (v TestVerdict) colour() Colour { return [...]Colour{OK, Warned, Failed, Changed, Failed}[v] }

// TestStep is the result of one step of a scenario.
type TestStep struct {
	Scenario, Step string
	Verdict        TestVerdict
	Took           time.Duration
	Summary        string // a few words
	Detail         string // the tasks that led to the verdict, as they were printed
	Log            string // all that the step printed
}

// TestStep prints a step's line, and then what there is to say of it. With -v its log comes first.
func (c *Console) TestStep(s TestStep) {
	var b strings.Builder
	if c.Verbosity > 0 && s.Log != "" {
		b.WriteString(strings.TrimRight(s.Log, "\n") + "\n\n")
	}
	word := s.Verdict
	if word == TestNotIdempotent { // the step's name says that
		word = TestFailed
	}
	line := fmt.Sprintf("%s: %s %s in %.1f s", s.Scenario, s.Step, word, s.Took.Seconds())
	if s.Summary != "" {
		line += ": " + s.Summary
	}
	b.WriteString(c.paint(s.Verdict.colour(), c.Safe(line)) + "\n")
	if s.Detail != "" {
		for line := range strings.Lines(strings.Trim(s.Detail, "\n") + "\n") {
			b.WriteString(strings.TrimRight("    "+line, " \n") + "\n")
		}
	}
	c.writeRaw(c.Out, c.Secrets.Mask(b.String())) // at once, since scenarios run side by side
}

// TestSummary prints the verdict of each scenario.
func (c *Console) TestSummary(scenarios []TestStep) {
	c.blankLine()
	for _, s := range scenarios {
		c.Print(s.Verdict.colour(), fmt.Sprintf("%s: %s in %.1f s", s.Scenario, s.Verdict, s.Took.Seconds()))
	}
}

// Coverage prints the tasks and handlers that no scenario reached.
func (c *Console) Coverage(files []coverage.File) {
	total := 0
	missed := 0
	for _, file := range files {
		total += file.Total
		missed += len(file.Missed)
	}
	if total == 0 {
		return
	}
	c.blankLine()
	if missed == 0 {
		c.Print(Plain, fmt.Sprintf("Every task and handler was reached (%d).", total))
		return
	}
	c.Print(Plain, fmt.Sprintf("No scenario reached %d of %d tasks and handlers:", missed, total))
	for _, file := range files {
		if len(file.Missed) == file.Total && file.Total > 1 && !file.Missed[0].Handler {
			c.Print(Skipped, fmt.Sprintf("  %s  all %d tasks", file.Path, file.Total))
			continue
		}
		for _, task := range file.Missed {
			kind := "task"
			if task.Handler {
				kind = "handler"
			}
			c.Print(Skipped, strings.TrimRight(fmt.Sprintf("  %s:%d  %s %s", file.Path, task.Line, kind, strings.Join(strings.Fields(task.Name), " ")), " "))
		}
	}
}

// TestJUnit returns a JUnit report with a test case for each step. One that is inconclusive is an error.
func (c *Console) TestJUnit(name string, steps []TestStep) string {
	plain := func(text string) string { return c.Secrets.Mask(colourSequence().ReplaceAllString(text, "")) }
	var cases []*testCase
	for _, s := range steps {
		kind := [...]verdict{passed, erred, erred, failure, failure}[s.Verdict]
		message := strings.TrimSuffix(s.Verdict.String()+": "+s.Summary, ": ")
		cases = append(cases, &testCase{
			name: s.Step, class: plain(s.Scenario), took: s.Took, verdict: kind, message: plain(message), text: plain(cmp.Or(s.Detail, s.Log)),
		})
	}
	return junitXML(name, cases)
}
