package test

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"shevek/commands/internal/cmdutil"
	"shevek/commands/internal/test/scenario"
	"shevek/core/mock"
	"shevek/core/report"
	"shevek/core/template"
	"shevek/simnode/simrun"
)

// scenarioRun takes one scenario through its steps.
type scenarioRun struct {
	*suite
	*scenario.Scenario

	environ   []string // the scenario's, with where roles and collections are found
	cache     string   // the folder for what the scenario requires
	nodes     *simrun.Nodes
	mocks     *mock.Hosts
	passwords template.Passwords
	results   []report.TestStep
}

// stepResult is how a step ended.
type stepResult struct {
	report.TestStep
	stops  bool // the steps after it have nothing to stand on
	silent bool // there was nothing to do
}

func (r *scenarioRun) run(ctx context.Context) {
	if r.PublishesPorts {
		r.ports.Lock()
		defer r.ports.Unlock()
	}
	for _, warning := range r.Warnings {
		r.env.Console.Warn(warning)
	}
	stopped := r.record(ctx, "setup", r.setUp).stops
	for i, step := range r.Steps {
		isLast := !slices.ContainsFunc(r.Steps[i:], func(later scenario.Step) bool {
			return later.Kind != scenario.Cleanup && later.Kind != scenario.Destroy
		})
		switch {
		case ctx.Err() != nil || r.Keep && isLast:
		case step.Kind == scenario.Cleanup && (r.nodes == nil || stopped && !isLast):
		case stopped && step.Kind != scenario.Cleanup:
		case step.Kind == scenario.Destroy:
			r.destroy()
		default:
			stopped = r.step(ctx, step) || stopped
		}
	}
	if !stopped && ctx.Err() == nil {
		r.record(ctx, "test", r.checkSomethingRan)
		for _, warning := range r.mocks.Unused() {
			r.env.Console.Warn(warning)
		}
	}
	if !r.Keep {
		r.destroy()
	}
}

// step starts the nodes first, if the step needs them and the sequence has not.
func (r *scenarioRun) step(ctx context.Context, step scenario.Step) (stops bool) {
	needsNodes := step.Kind != scenario.Dependency && step.Kind != scenario.Syntax
	if needsNodes && r.nodes == nil && r.record(ctx, string(scenario.Create), r.create).stops {
		return true
	}
	return r.record(ctx, string(step.Kind), func(ctx context.Context) stepResult {
		switch {
		case step.Kind == scenario.Create:
			return stepResult{silent: true}
		case step.Kind == scenario.Dependency:
			return r.install(ctx)
		case step.Unsupported != nil:
			return stepResult{TestStep: report.TestStep{Verdict: report.TestInconclusive, Detail: r.describe(step.Unsupported)}}
		}
		return r.play(ctx, step)
	}).stops
}

// record times a step, and reports it unless the command has been interrupted.
func (r *scenarioRun) record(ctx context.Context, name string, do func(context.Context) stepResult) stepResult {
	started := time.Now()
	result := do(ctx)
	result.Scenario = r.Name
	result.Step = name
	result.Detail = r.WithoutLinks(result.Detail)
	result.Log = r.WithoutLinks(result.Log)
	result.Took = time.Since(started)
	if !result.silent && ctx.Err() == nil {
		r.results = append(r.results, result.TestStep)
		r.env.Console.TestStep(result.TestStep)
	}
	return result
}

func (r *scenarioRun) summary() report.TestStep {
	whole := report.TestStep{Scenario: r.Name}
	for _, result := range r.results {
		whole.Verdict = max(whole.Verdict, result.Verdict)
		whole.Took += result.Took
	}
	return whole
}

// printed returns what show prints.
func (r *scenarioRun) printed(show func(*report.Console)) string {
	var text strings.Builder
	show(r.env.Within(nil, "", &text, &text).Console)
	return text.String()
}

func (r *scenarioRun) describe(err error) string {
	return r.printed(func(c *report.Console) { c.Error(err) })
}

// notRun is the result of a step that something other than the project's tasks has stopped.
func (r *scenarioRun) notRun(err error) stepResult {
	return stepResult{TestStep: report.TestStep{Verdict: report.TestNotRun, Detail: r.describe(err)}, stops: true}
}

func (r *scenarioRun) setUp(context.Context) stepResult {
	r.Fleet, r.mocks = simrun.TakeMocks(r.Fleet)
	err := r.Err
	if err == nil {
		err = r.WriteFiles()
	}
	if err == nil {
		r.cache = r.cacheFolder()
		r.environ, err = r.environment()
	}
	if err != nil {
		return r.notRun(err)
	}
	return stepResult{silent: true}
}

func (r *scenarioRun) checkSomethingRan(context.Context) stepResult {
	tests := func(step scenario.Step) bool { return step.Kind == scenario.Converge || step.Kind == scenario.Verify }
	return stepResult{
		TestStep: report.TestStep{Verdict: report.TestInconclusive, Summary: "the sequence has neither converge nor verify"},
		silent:   slices.ContainsFunc(r.Steps, tests),
	}
}

func (r *scenarioRun) create(ctx context.Context) stepResult {
	fleet, err := cmdutil.DescribeFleet(r.Fleet, nil, nil)
	if err == nil {
		err = r.buildImages(ctx, fleet.Nodes)
	}
	if err != nil {
		return r.notRun(err)
	}
	if r.nodes, err = simrun.Up(ctx, fleet, simrun.Options{File: r.File, Home: r.env.Getenv("HOME")}); err != nil {
		return r.notRun(err)
	}
	var names []string
	for _, node := range fleet.Nodes {
		if node.Container != nil {
			names = append(names, node.Name)
		} else {
			names = append(names, node.Name+" (simulated "+cmp.Or(node.Distribution, "debian-13")+")")
		}
	}
	result := stepResult{TestStep: report.TestStep{Summary: strings.Join(names, ", ")}}
	for _, doubt := range r.Doubts {
		result.Verdict = report.TestInconclusive
		result.Detail += r.printed(func(c *report.Console) { c.Print(report.Warned, doubt.Summary) })
	}
	return result
}

func (r *scenarioRun) destroy() {
	if r.nodes != nil {
		r.nodes.Close()
		r.nodes = nil
	}
}

func closeAll(runs []*scenarioRun) {
	for _, run := range runs {
		run.destroy()
	}
}

// warningStream is the standard error of a scenario's steps. It passes each message on once, since the
// steps and the scenarios load the same files.
type warningStream struct{ *scenarioRun }

func (w warningStream) Write(message []byte) (int, error) {
	text := w.WithoutLinks(string(message))
	if _, repeat := w.warned.LoadOrStore(text, true); !repeat {
		w.env.Console.Relay(text)
	}
	return len(message), nil
}
