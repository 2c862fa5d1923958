package services

import (
	"cmp"
	_ "embed"
	"slices"

	"shevek/core/module"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed sysvinit.yml
var sysvinitDoc string

// Sysvinit is the sysvinit module.
func Sysvinit() module.Definition { return module.Define(sysvinitDoc, runSysvinit) }

func runSysvinit(t *module.Context, a initArgs) (module.Result, error) {
	s, err := newInitService(t, a, "")
	if err != nil {
		return module.Result{}, err
	}
	var verbs []string
	if a.State != "" {
		running, err := s.sysvStatus()
		if err != nil {
			return module.Result{}, err
		}
		switch action := actionFor(a.State); {
		case action == "restart":
			verbs = []string{"stop", "start"}
		case action == "reload" || running != (action == "start"):
			verbs = []string{action}
		}
	}
	var boot, control []system.Command
	if a.Enabled != nil && s.bootDiffers(*a.Enabled) {
		verb := enableVerb(*a.Enabled)
		if *a.Enabled && len(a.Runlevels) == 0 {
			verb = "defaults"
		}
		boot = append(boot, s.bootCommand(verb, a.Runlevels))
	}
	for _, verb := range verbs {
		control = append(control, initCommand(slices.Concat([]string{initScript(s.name), verb}, s.extra)...))
	}
	enabled, err := s.sysvStep(boot, false)
	if err != nil {
		return module.Result{}, err
	}
	if a.Enabled != nil && len(a.Runlevels) > 0 {
		enabled.Set("runlevels", value.Strs(a.Runlevels))
	}
	driven, err := s.sysvStep(control, true)
	return module.Result{
		Changed: len(boot)+len(control) > 0,
		Data:    module.Fields("name", a.Name, "status", module.Fields("enabled", enabled, cmp.Or(a.State, "null"), driven)),
	}, err
}
