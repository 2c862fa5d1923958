package test

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"shevek/commands/internal/cmdutil"
	"shevek/commands/internal/test/scenario"
	"shevek/core/engine"
	"shevek/core/playbook"
	"shevek/core/report"
	"shevek/core/value"
)

// judge gives a step its verdict. hasTasks says that its playbooks are not empty, and err is the run's.
func (r *scenarioRun) judge(step scenario.Step, watch *report.TestWatch, hasTasks bool, err error) stepResult {
	exit := &cmdutil.ExitError{Err: err}
	errors.As(err, &exit)
	inDoubt := exit.Status == cmdutil.ExitInconclusive
	if errors.Is(err, engine.ErrChanged) { // the watch has seen those
		exit = &cmdutil.ExitError{}
		err = nil
	}
	certain := func(result report.TaskResult) bool { return len(result.Doubts)+len(r.Doubts) == 0 }
	provesNothing := func() bool {
		return inDoubt || len(r.Doubts) > 0 || len(watch.Failures) > 0 && allUnusable(watch.Failures)
	}
	var result stepResult
	var shown []report.TaskResult
	switch {
	case exit.Err != nil:
		result = r.notRun(exit.Err)
		if inDoubt {
			result.Verdict = report.TestInconclusive
		} else if exit.Status != cmdutil.ExitOptions && !errors.Is(err, playbook.ErrUnknownAction) { // that may be in a collection that is not installed
			result.Verdict = report.TestFailed
		}
		return result
	case step.Kind == scenario.Syntax:
		return result
	case step.Expect != nil:
		shown = watch.Failures
		result.Summary, result.Verdict = compareFailures(step.Expect, watch.Failures)
		if provesNothing() {
			result.Verdict = report.TestInconclusive
		}
		result.stops = result.Verdict != report.TestPassed
	case len(watch.Failures) > 0 || err != nil && !inDoubt:
		shown = watch.Failures
		result.stops = true
		result.Summary = "on " + hostsOf(shown)
		result.Verdict = report.TestFailed
		if provesNothing() {
			result.Verdict = report.TestInconclusive
			result.Summary = "failed " + result.Summary
		}
	case step.Kind == scenario.Idempotence && len(watch.Changes) > 0:
		shown = watch.Changes
		result.Summary = count(len(shown), "task") + " changed again"
		result.Verdict = report.TestInconclusive
		if slices.ContainsFunc(shown, certain) {
			result.Verdict = report.TestNotIdempotent
		}
	case watch.Considered == 0 && (step.Kind == scenario.Converge || step.Kind == scenario.Verify && hasTasks):
		result.Summary = "no task came to any host"
		result.Verdict = report.TestInconclusive
	default:
		result.Summary = fmt.Sprintf("%s, %d changed", count(watch.Ran, "task"), len(watch.Changes))
		if watch.Worked == 0 && watch.Considered > 0 {
			result.Summary = "every task was skipped"
		}
		if inDoubt {
			result.Verdict = report.TestInconclusive
		}
	}
	if result.Verdict != report.TestPassed || step.Expect != nil {
		result.Detail = r.printed(func(c *report.Console) {
			c.ShowDoubts(watch.Doubted)
			c.ShowResults(shown)
		})
	}
	return result
}

// allUnusable reports whether each failure is that of a module that cannot run here.
func allUnusable(failures []report.TaskResult) bool {
	return !slices.ContainsFunc(failures, func(failure report.TaskResult) bool {
		external := failure.Task.Loaded.External
		return external == nil || external.Unusable == nil
	})
}

// compareFailures holds the failures of a step to the one that is expected.
func compareFailures(expect *scenario.Failure, failures []report.TaskResult) (summary string, verdict report.TestVerdict) {
	for _, failure := range failures {
		switch {
		case !slices.Contains(expect.Hosts, failure.Host):
			return "no failure was expected on " + failure.Host, report.TestFailed
		case failure.Result.Unreachable && !expect.UnderFaults && expect.Task+expect.Message == "":
			return failure.Host + " is unreachable, with no fault to explain that", report.TestFailed
		case !strings.Contains(failure.Task.Name, expect.Task):
			return fmt.Sprintf("%s failed in another task than '%s'", failure.Host, expect.Task), report.TestFailed
		case !strings.Contains(failureText(failure), expect.Message):
			return fmt.Sprintf("the failure on %s does not say '%s'", failure.Host, expect.Message), report.TestFailed
		}
	}
	for _, host := range expect.Hosts {
		if !slices.ContainsFunc(failures, func(failure report.TaskResult) bool { return failure.Host == host }) {
			return "a failure was expected on " + host + ", and none came", report.TestFailed
		}
	}
	return "failed as expected on " + hostsOf(failures), report.TestPassed
}

// failureText returns all that a failure says.
func failureText(failure report.TaskResult) string {
	results := []*value.Map{failure.Result.Data}
	for _, item := range failure.Items {
		results = append(results, item.Result.Data)
	}
	text := cmp.Or(failure.Result.Problem, &value.Problem{}).Message()
	for _, data := range results {
		for _, key := range []string{"msg", "stdout", "stderr", "module_stdout", "module_stderr"} {
			if said, has := data.Get(key); has {
				text += "\n" + value.Text(said)
			}
		}
	}
	return text
}

func hostsOf(results []report.TaskResult) string {
	var hosts []string
	for _, result := range results {
		hosts = append(hosts, result.Host)
	}
	slices.Sort(hosts)
	return strings.Join(slices.Compact(hosts), ", ")
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
