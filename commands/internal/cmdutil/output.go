package cmdutil

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/core/config"
	"shevek/core/inventory"
	"shevek/core/report"
	"shevek/core/value"
)

// Output is the formats of a run, and what its settings ask for beyond those.
type Output struct {
	report.Output
	Callbacks
}

// PlaybookOutput returns the formats that the settings choose for a playbook run.
// The caller must close it.
func (env *Env) PlaybookOutput(cfg *config.Config, opts RunOptions) (*Output, error) {
	output := env.BareOutput()
	if opts.runsNothing() {
		return output, nil
	}
	if cfg.Bool(config.RetryFilesEnabled) {
		output.Formats = append(output.Formats, &report.RetryFile{Console: env.Console, Dir: cfg.String(config.RetryFilesSavePath)})
	}
	output.Automatic = true
	chooser := report.Chooser{Console: env.Console, Config: cfg}
	return output, output.choose(chooser, cfg.String(config.DefaultStdoutCallback), cfg.List(config.CallbacksEnabled))
}

// AdHocView is what the flags say of the output of one module.
type AdHocView struct {
	OneLine, Group, JSON bool
	Tree                 string // each host's result is also written to a file in this folder
}

// GroupFlag is --group.
func GroupFlag(group *bool) cli.Flag {
	return SwitchFlag(group, "show each distinct answer once, under the hosts that gave it", "group")
}

// AdHocOutput is PlaybookOutput for one module, where the settings count only with bin_ansible_callbacks.
func (env *Env) AdHocOutput(cfg *config.Config, view AdHocView) (*Output, error) {
	output := env.BareOutput()
	output.Automatic = cfg.Bool(config.DefaultLoadCallbackPlugins)
	stdout := "default"
	var enabled []string
	if output.Automatic {
		stdout = cfg.String(config.DefaultStdoutCallback)
		enabled = cfg.List(config.CallbacksEnabled)
	}
	if view.JSON { // they would print among the objects
		output.Automatic = false
		enabled = nil
	}
	if view.OneLine {
		stdout = "oneline"
	} else if stdout == "default" || view.Group || view.JSON {
		stdout = "minimal"
	}
	chooser := report.Chooser{Console: env.Console, Config: cfg, Group: view.Group, JSON: view.JSON}
	if view.Tree != "" {
		enabled = append(enabled, "tree")
		chooser.TreeDir = cfg.ExpandPath(view.Tree, cfg.Dir())
	}
	return output, output.choose(chooser, stdout, enabled)
}

// BareOutput shows warnings and errors, and no result.
func (env *Env) BareOutput() *Output {
	return &Output{Output: report.Output{Console: env.Console}}
}

func (o *Output) choose(chooser report.Chooser, stdout string, enabled []string) (err error) {
	o.Requested, err = chooser.Choose(&o.Output, stdout, enabled)
	if err != nil {
		return Exit(ExitOptions, err)
	}
	return nil
}

// HostList lays out the hosts of --list-hosts.
func HostList(indent string, hosts []*inventory.Host) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%shosts (%d):\n", indent, len(hosts))
	for _, h := range hosts {
		fmt.Fprintf(&b, "%s  %s\n", indent, h.Name)
	}
	return b.String()
}

// applyExtraVars obeys the one setting of a format that a variable can give.
func (o *Output) applyExtraVars(cfg *config.Config, extra *value.Map) error {
	settings := cfg.ForHost(func(name string) (value.Value, bool, error) {
		v, given := extra.Get(name)
		return v, given, nil
	})
	showSkipped, err := settings.Bool(config.CallbackDisplaySkippedHosts, nil)
	for _, format := range o.Formats {
		if playbook, ok := format.(*report.Playbook); ok {
			playbook.HideSkipped = !showSkipped
		}
	}
	return err
}
