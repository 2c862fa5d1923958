package commands

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"shevek/core/diagnose"
	"shevek/core/engine"
	"shevek/core/report"
	"shevek/core/value"
)

func diagnoseCommand() command {
	return command{
		name: "diagnose", usage: "find what differs between the hosts that fail and the rest; changes nothing", operands: "PATTERN", run: runDiagnose,
		flags: append(surveyFlags(), switchFlag("write JSON", "json"),
			textFlag("also write a page with every host and check to `FILE`", "html"),
			textFlag("also write a fleet `FILE` with which --sim reproduces these hosts", "save")),
	}
}

func probeHost(ctx context.Context, r *runner, reached engine.Route) *diagnose.Host {
	h := &diagnose.Host{Name: reached.Host.Name}
	if reached.Err != nil {
		h.Down, h.Detail = diagnose.BadSettings, reached.Err.Error()
		return h
	}
	if overriding := "ansible_ssh_pipelining"; reached.Defines(overriding) {
		h.PipeliningVar = overriding
	}
	diagnose.Probe(ctx, r.pool, reached.Target, h)
	return h
}

func runDiagnose(inv *invocation) error {
	hosts, r, err := survey(inv, true, probeHost)
	if err != nil {
		return err
	}
	for _, h := range hosts {
		h.Groups = slices.DeleteFunc(slices.Clone(r.Inventory.GroupNames(r.Inventory.Host(h.Name))), func(group string) bool { return group == "ungrouped" })
	}
	sizes := map[string]int{}
	for group, members := range r.Inventory.Groups().All() {
		sizes[group] = len(value.Items(members))
	}
	found := diagnose.Explain(hosts, sizes)
	r.aimEdits(found)
	if inv.Bool("json") {
		text, err := json.MarshalIndent(found, "", "    ")
		if err != nil {
			return err
		}
		inv.console.Print(report.Plain, string(text))
	} else {
		inv.console.Diagnosis(found)
	}
	if err := inv.writeDiagnosis(hosts, found); err != nil {
		return err
	}
	switch {
	case slices.ContainsFunc(found.Failing, func(o diagnose.Outcome) bool { return o.Unreachable }):
		return exitWith(int(engine.HostsUnreachable), nil)
	case len(found.Failing) > 0:
		return exitWith(int(engine.HostsFailed), nil)
	}
	return nil
}

// writeDiagnosis writes the files that the flags ask for.
func (inv *invocation) writeDiagnosis(hosts []*diagnose.Host, found diagnose.Report) error {
	var files []fileChange
	if path := inv.String("html"); path != "" {
		files = append(files, fileChange{path: path, data: []byte(report.DiagnosisHTML(found)), newMode: 0o666})
	}
	path := inv.String("save")
	if path != "" {
		text, err := inv.fleetFile(hosts)
		if err != nil {
			return err
		}
		files = append(files, fileChange{path: path, data: text, newMode: 0o666})
	}
	if err := replaceFiles(files...); err != nil || path == "" || inv.Bool("json") {
		return err
	}
	inv.console.Print(report.Plain, fmt.Sprintf("\nSaved these hosts in %s. To see on them what Ansible would do, add to your command:\n      --sim %[1]s --delivery ansible", path))
	return nil
}
