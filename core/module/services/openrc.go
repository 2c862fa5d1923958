package services

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

// runOpenRC is the generic service module on a node that has rc-service.
func (s *initService) runOpenRC() (module.Result, error) {
	res := module.Result{Data: module.Fields("name", s.name)}
	a, err := s.Read(system.Query{Commands: []system.Command{module.SbinCommand("rc-update", "show"), module.SbinCommand("rc-service", s.name, "status")}})
	if err != nil {
		return module.Result{}, err
	}
	var commands []system.Command
	if s.Enabled != nil {
		res.Data.Set("enabled", value.Bool(*s.Enabled))
		if levels := strings.Fields(strs.Settings(string(a.Commands[0].Stdout), "|")[s.name]); slices.Contains(levels, s.Runlevel) != *s.Enabled {
			commands = append(commands, module.SbinCommand("rc-update", cmp.Or(strs.If(*s.Enabled, "add"), "delete"), s.name, s.Runlevel))
			if s.Check {
				return module.Result{Changed: true}, nil
			}
		}
	}
	if s.State != "" {
		res.Data.Set("state", value.Str(settledState(s.State)))
		status := a.Commands[1]
		running := strings.Contains(string(status.Stdout), "started")
		action := actionFor(s.State)
		if s.Pattern != "" {
			if running, err = s.inProcessList(s.Pattern); err != nil {
				return module.Result{}, err
			}
		}
		if action == "reload" && !running {
			action = "start"
		}
		if action == "start" && strings.Contains(string(status.Stderr), "crashed") {
			commands = append(commands, module.SbinCommand("rc-service", s.name, "zap"))
		}
		if (action != "start" || !running) && (action != "stop" || running) {
			commands = append(commands, module.SbinCommand(append([]string{"rc-service", s.name, action}, s.extra...)...))
			if s.Check {
				return module.Result{Changed: true, Data: module.Fields("msg", "service state changed")}, nil
			}
		}
	}
	res.Changed = commands != nil
	return res, s.runAll(commands)
}

// runAll runs commands until one fails, unless this is check mode.
func (s *initService) runAll(commands []system.Command) error {
	for _, cmd := range commands {
		if s.Check {
			break
		}
		if out, err := s.Run(cmd); err != nil || !out.OK() {
			return cmp.Or(err, error(module.Failf("%s", cmp.Or(string(out.Stderr), string(out.Stdout)))))
		}
	}
	return nil
}
