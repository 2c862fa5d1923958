package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/config"
	"shevek/core/value"
)

// Chooser makes the formats that Ansible's callback names stand for.
type Chooser struct {
	Console *Console
	Config  *config.Config
	TreeDir string // for the tree format, in place of its setting
	// Group and JSON each put one of Shevek's own formats in the place of minimal.
	Group, JSON bool
}

// PluginRequest is a callback in the settings that is none of Shevek's formats, and so may be a Python plugin.
type PluginRequest struct {
	Name   string
	Stdout bool   // it is to be the output, and not an addition to it
	Remedy string // if there is no such plugin either
}

// callback is one of Ansible's callback plugins.
type callback struct {
	collection string
	stdout     bool // it is the output, and not an addition to it
	make       func() (Format, error)
}

func (c Chooser) callbacks() map[string]callback {
	const builtin, posix, general = "ansible.builtin", "ansible.posix", "community.general"
	console := c.Console
	cfg := c.Config
	now := time.Now()
	ready := func(f Format) func() (Format, error) {
		return func() (Format, error) { return f, nil }
	}
	stats := cfg.Bool(config.CallbackShowCustomStats)
	return map[string]callback{
		"default":       {builtin, true, ready(c.playbookFormat(c.style()))},
		"minimal":       {builtin, true, ready(c.adHocFormat())},
		"oneline":       {builtin, true, ready(OneLine{Console: console})},
		"yaml":          {general, true, ready(c.playbookFormat(Style{Notation: AsGeneralYAML}))},
		"json":          {posix, true, ready(&JSON{Console: console, Indent: cfg.Int(config.JSONIndent), CustomStats: stats})},
		"jsonl":         {posix, true, ready(&JSON{Console: console, Lines: true, Indent: cfg.Int(config.JSONLinesIndent), CustomStats: stats})},
		"junit":         {builtin, false, ready(c.junit())},
		"tree":          {builtin, false, ready(Tree{Console: console, Dir: cmp.Or(c.TreeDir, cfg.String(config.TreeDirectory))})},
		"timer":         {posix, false, ready(Timer{Console: console, Started: now})},
		"profile_roles": {posix, false, ready(&RoleProfile{Console: console, Started: now, SummaryOnly: cfg.Bool(config.ProfileRolesSummaryOnly)})},
		"profile_tasks": {posix, false, c.taskProfile},
	}
}

// Native returns the short form of a callback's name, and whether it is one of Shevek's formats.
func (c Chooser) Native(written string) (name string, known bool) {
	return nativeCallback(c.callbacks(), written)
}

// nativeCallback returns the short form of a callback's name, and whether it means one of callbacks.
func nativeCallback(callbacks map[string]callback, written string) (name string, known bool) {
	name = written[strings.LastIndexByte(written, '.')+1:]
	found, known := callbacks[name]
	return name, known && slices.Contains([]string{"", "ansible.builtin.", "ansible.legacy.", found.collection + "."}, strings.TrimSuffix(written, name))
}

// Choose adds to output the format of standard output, those that are enabled, and
// on a terminal the status line. It returns the names that are none of Shevek's.
func (c Chooser) Choose(output *Output, stdout string, enabled []string) (plugins []PluginRequest, err error) {
	callbacks := c.callbacks()
	chosen := map[string]bool{}
	for i, written := range slices.Concat([]string{stdout}, enabled) {
		name, known := nativeCallback(callbacks, written)
		found := callbacks[name]
		names := slices.Sorted(maps.Keys(callbacks))
		remedy := cmp.Or(value.DidYouMean(name, names), "Shevek has these: "+strings.Join(names, ", ")+".")
		switch {
		case !known:
			plugins = append(plugins, PluginRequest{Name: written, Stdout: i == 0, Remedy: remedy})
		case chosen[name]:
		case found.stdout && i > 0:
			c.Console.Verbose(2, "Skipping callback '%s', as we already have a stdout callback.", written)
		default:
			format, err := found.make()
			if err != nil {
				return nil, err
			}
			output.Formats = append(output.Formats, format)
			chosen[name] = true
		}
	}
	if len(plugins) > 0 && plugins[0].Stdout { // the terminal is the plugin's, and may be ansible-runner's record
		return plugins, nil
	}
	if c.Console.Terminal && !c.Group && !c.JSON && !chosen["json"] && !chosen["jsonl"] {
		output.Formats = append(output.Formats, &Digest{Console: c.Console})
	}
	if c.Console.Watched && c.Config.Bool(config.StatusLine) {
		output.Formats = slices.Insert(output.Formats, 0, Format(NewStatusLine(c.Console)))
	}
	return plugins, nil
}

func (c Chooser) adHocFormat() Format {
	switch {
	case c.Group:
		return &Grouped{Console: c.Console, Style: c.style(), DiffContext: c.Config.Int(config.DiffContext)}
	case c.JSON:
		return HostLines{c.Console}
	}
	return &Minimal{Console: c.Console, Style: c.style(), DiffContext: c.Config.Int(config.DiffContext)}
}

func (c Chooser) style() (style Style) {
	if c.Config.String(config.CallbackResultFormat) == "yaml" {
		style.Notation = AsYAML
	}
	style.Indent = c.Config.Int(config.CallbackResultIndentation)
	switch c.Config.String(config.CallbackResultYAMLLineWidth) {
	case "no-break":
		style.Width = -1
	case "terminal-width":
		style.Width = c.Console.columns()
	}
	if c.Config.Bool(config.CallbackPrettyResults) {
		style.Pretty = PrettyOn
	} else if c.Config.IsSet(config.CallbackPrettyResults) {
		style.Pretty = PrettyOff
	}
	return style
}

func (c Chooser) playbookFormat(style Style) Format {
	on := c.Config.Bool
	return &Playbook{
		Console: c.Console, Style: style, DiffContext: c.Config.Int(config.DiffContext),
		HideOK: !on(config.CallbackDisplayOKHosts), HideSkipped: !on(config.CallbackDisplaySkippedHosts), HideIncluded: !on(config.CallbackDisplayIncludedHosts),
		FailuresToStderr: on(config.CallbackDisplayFailedStderr), CheckMarkers: on(config.CallbackCheckModeMarkers),
		CustomStats: on(config.CallbackShowCustomStats), Arguments: on(config.DisplayArgsToStdout),
		HostStarts: on(config.CallbackShowPerHostStart), PathOnFailure: on(config.CallbackShowTaskPathOnFailure),
	}
}

func (c Chooser) junit() Format {
	// These are words and not booleans: to Ansible, "yes" and "1" are not "true".
	is := func(setting config.String, word string) bool {
		return strings.EqualFold(c.Config.String(setting), word)
	}
	given := func(setting config.String) string {
		if !c.Config.IsSet(setting) {
			return ""
		}
		return c.Config.String(setting)
	}
	junit := &JUnit{
		Console: c.Console, Dir: c.Config.ExpandPath(c.Config.String(config.JUnitOutputDir), c.Config.Dir()),
		FailOnChange: is(config.JUnitFailOnChange, "true"), FailOnIgnore: is(config.JUnitFailOnIgnore, "true"),
		HideArguments: is(config.JUnitHideArguments, "true"), HideSetup: is(config.JUnitIncludeSetup, "false"),
		ClassPerFile: is(config.JUnitTaskClass, "true"), Prefix: given(config.JUnitPrefix), OutOfTree: given(config.JUnitOutOfTree),
	}
	if dir := given(config.JUnitRelativePath); dir != "" {
		junit.RelativeTo = c.Config.ExpandPath(dir, c.Config.Dir())
	}
	return junit
}

func (c Chooser) taskProfile() (Format, error) {
	profile := &TaskProfile{
		Console: c.Console, Started: time.Now(), Limit: math.MaxInt,
		SummaryOnly: c.Config.Bool(config.ProfileTasksSummaryOnly), Order: Order(c.Config.String(config.ProfileTasksOrder)),
	}
	if limit := c.Config.String(config.ProfileTasksLimit); limit != "all" {
		var err error
		if profile.Limit, err = strconv.Atoi(limit); err != nil || profile.Limit < 0 {
			return nil, value.Problemf(c.Config.Get(config.ProfileTasksLimit).Origin.Pos,
				"The task_output_limit of profile_tasks is '%s'.", limit).WithRemedy("Give a number of tasks, or 'all'.")
		}
	}
	return profile, nil
}
