package commands

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/config"
	"shevek/core/report"
	"shevek/core/value"
)

// playbookOutput returns the formats that the settings choose for a playbook run.
// The caller must close it.
func (inv *invocation) playbookOutput(cfg *config.Config) (*report.Output, error) {
	output := &report.Output{Console: inv.console}
	if inv.runsNothing() {
		return output, nil
	}
	if cfg.Bool(config.RetryFilesEnabled) {
		output.Formats = append(output.Formats, &report.RetryFile{Console: inv.console, Dir: cfg.String(config.RetryFilesSavePath)})
	}
	inv.automaticCallbacks = true
	return output, inv.formatChooser(cfg).choose(output, cfg.String(config.DefaultStdoutCallback), cfg.List(config.CallbacksEnabled))
}

// adHocOutput is playbookOutput for one module, where the settings count only with
// bin_ansible_callbacks.
func (inv *invocation) adHocOutput(cfg *config.Config) (*report.Output, error) {
	stdout, enabled := "default", []string(nil)
	if inv.automaticCallbacks = cfg.Bool(config.DefaultLoadCallbackPlugins); inv.automaticCallbacks {
		stdout, enabled = cfg.String(config.DefaultStdoutCallback), cfg.List(config.CallbacksEnabled)
	}
	if inv.Bool("one-line") {
		stdout = "oneline"
	} else if stdout == "default" {
		stdout = "minimal"
	}
	chooser := inv.formatChooser(cfg)
	if dir := inv.String("tree"); dir != "" {
		enabled, chooser.treeDir = append(enabled, "tree"), cfg.ExpandPath(dir, cfg.Dir())
	}
	output := &report.Output{Console: inv.console}
	return output, chooser.choose(output, stdout, enabled)
}

// formatChooser makes the formats that Ansible's callback names stand for.
type formatChooser struct {
	inv     *invocation
	cfg     *config.Config
	treeDir string
}

func (inv *invocation) formatChooser(cfg *config.Config) formatChooser {
	return formatChooser{inv: inv, cfg: cfg, treeDir: cfg.String(config.TreeDirectory)}
}

// callback is one of Ansible's callback plugins.
type callback struct {
	collection string
	stdout     bool // it is the output, and not an addition to it
	make       func() (report.Format, error)
}

func (c formatChooser) callbacks() map[string]callback {
	const builtin, posix, general = "ansible.builtin", "ansible.posix", "community.general"
	console, cfg, now := c.inv.console, c.cfg, time.Now()
	ready := func(f report.Format) func() (report.Format, error) {
		return func() (report.Format, error) { return f, nil }
	}
	stats := cfg.Bool(config.CallbackShowCustomStats)
	return map[string]callback{
		"default":       {builtin, true, ready(c.playbookFormat(c.style()))},
		"minimal":       {builtin, true, ready(&report.Minimal{Console: console, Style: c.style(), DiffContext: cfg.Int(config.DiffContext)})},
		"oneline":       {builtin, true, ready(report.OneLine{Console: console})},
		"yaml":          {general, true, ready(c.playbookFormat(report.Style{Notation: report.AsGeneralYAML}))},
		"json":          {posix, true, ready(&report.JSON{Console: console, Indent: cfg.Int(config.JSONIndent), CustomStats: stats})},
		"jsonl":         {posix, true, ready(&report.JSON{Console: console, Lines: true, Indent: cfg.Int(config.JSONLinesIndent), CustomStats: stats})},
		"junit":         {builtin, false, ready(c.junit())},
		"tree":          {builtin, false, ready(report.Tree{Console: console, Dir: c.treeDir})},
		"timer":         {posix, false, ready(report.Timer{Console: console, Started: now})},
		"profile_roles": {posix, false, ready(&report.RoleProfile{Console: console, Started: now, SummaryOnly: cfg.Bool(config.ProfileRolesSummaryOnly)})},
		"profile_tasks": {posix, false, c.taskProfile},
	}
}

// nativeCallback returns the short form of a callback's name, and whether it means one of callbacks.
func nativeCallback(callbacks map[string]callback, written string) (name string, known bool) {
	name = written[strings.LastIndexByte(written, '.')+1:]
	found, known := callbacks[name]
	return name, known && slices.Contains([]string{"", "ansible.builtin.", "ansible.legacy.", found.collection + "."}, strings.TrimSuffix(written, name))
}

// choose adds to output the format of standard output, those that are enabled, and
// on a terminal the status line.
func (c formatChooser) choose(output *report.Output, stdout string, enabled []string) error {
	callbacks, chosen := c.callbacks(), map[string]bool{}
	for i, written := range slices.Concat([]string{stdout}, enabled) {
		name, known := nativeCallback(callbacks, written)
		found := callbacks[name]
		names := slices.Sorted(maps.Keys(callbacks))
		remedy := cmp.Or(value.DidYouMean(name, names), "Shevek has these: "+strings.Join(names, ", ")+".")
		switch {
		case !known:
			c.inv.foreignCallbacks = append(c.inv.foreignCallbacks, foreignCallback{written, i == 0, remedy})
		case chosen[name]:
		case found.stdout && i > 0:
			c.inv.console.Verbose(2, "Skipping callback '%s', as we already have a stdout callback.", written)
		default:
			format, err := found.make()
			if err != nil {
				return err
			}
			output.Formats, chosen[name] = append(output.Formats, format), true
		}
	}
	if c.inv.console.Terminal && !chosen["json"] && !chosen["jsonl"] {
		output.Formats = append(output.Formats, &report.Digest{Console: c.inv.console})
	}
	if c.inv.console.Terminal && c.cfg.Bool(config.StatusLine) {
		output.Formats = slices.Insert(output.Formats, 0, report.Format(report.NewStatusLine(c.inv.console)))
	}
	return nil
}

func (c formatChooser) style() (style report.Style) {
	if c.cfg.String(config.CallbackResultFormat) == "yaml" {
		style.Notation = report.AsYAML
	}
	if c.cfg.Bool(config.CallbackPrettyResults) {
		style.Pretty = report.PrettyOn
	} else if c.cfg.IsSet(config.CallbackPrettyResults) {
		style.Pretty = report.PrettyOff
	}
	return style
}

func (c formatChooser) playbookFormat(style report.Style) report.Format {
	on := c.cfg.Bool
	return &report.Playbook{
		Console: c.inv.console, Style: style, DiffContext: c.cfg.Int(config.DiffContext),
		HideOK: !on(config.CallbackDisplayOKHosts), HideSkipped: !on(config.CallbackDisplaySkippedHosts),
		FailuresToStderr: on(config.CallbackDisplayFailedStderr), CheckMarkers: on(config.CallbackCheckModeMarkers),
		CustomStats: on(config.CallbackShowCustomStats), Arguments: on(config.DisplayArgsToStdout),
		HostStarts: on(config.CallbackShowPerHostStart), PathOnFailure: on(config.CallbackShowTaskPathOnFailure),
	}
}

func (c formatChooser) junit() report.Format {
	// These are words and not booleans: to Ansible, "yes" and "1" are not "true".
	is := func(setting config.String, word string) bool { return strings.EqualFold(c.cfg.String(setting), word) }
	given := func(setting config.String) string {
		if !c.cfg.IsSet(setting) {
			return ""
		}
		return c.cfg.String(setting)
	}
	junit := &report.JUnit{
		Console: c.inv.console, Dir: c.cfg.ExpandPath(c.cfg.String(config.JUnitOutputDir), c.cfg.Dir()),
		FailOnChange: is(config.JUnitFailOnChange, "true"), FailOnIgnore: is(config.JUnitFailOnIgnore, "true"),
		HideArguments: is(config.JUnitHideArguments, "true"), HideSetup: is(config.JUnitIncludeSetup, "false"),
		ClassPerFile: is(config.JUnitTaskClass, "true"), Prefix: given(config.JUnitPrefix), OutOfTree: given(config.JUnitOutOfTree),
	}
	if dir := given(config.JUnitRelativePath); dir != "" {
		junit.RelativeTo = c.cfg.ExpandPath(dir, c.cfg.Dir())
	}
	return junit
}

func (c formatChooser) taskProfile() (report.Format, error) {
	profile := &report.TaskProfile{
		Console: c.inv.console, Started: time.Now(), Limit: math.MaxInt,
		SummaryOnly: c.cfg.Bool(config.ProfileTasksSummaryOnly), Order: report.Order(c.cfg.String(config.ProfileTasksOrder)),
	}
	if limit := c.cfg.String(config.ProfileTasksLimit); limit != "all" {
		var err error
		if profile.Limit, err = strconv.Atoi(limit); err != nil || profile.Limit < 0 {
			return nil, exitWith(exitOptions, value.Problemf(c.cfg.Get(config.ProfileTasksLimit).Origin.Pos,
				"The task_output_limit of profile_tasks is '%s'.", limit).WithRemedy("Give a number of tasks, or 'all'."))
		}
	}
	return profile, nil
}
