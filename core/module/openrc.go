package module

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

// runOpenRC is the generic service module on a node that has rc-service.
func (s *initService) runOpenRC() (Result, error) {
	res := Result{Data: fields("name", s.name)}
	a, err := s.read(system.Query{Commands: []system.Command{admin("rc-update", "show"), admin("rc-service", s.name, "status")}})
	if err != nil {
		return Result{}, err
	}
	var commands []system.Command
	if s.Enabled != nil {
		res.Data.Set("enabled", value.Bool(*s.Enabled))
		if levels := strings.Fields(settings(string(a.Commands[0].Stdout), "|")[s.name]); slices.Contains(levels, s.Runlevel) != *s.Enabled {
			commands = append(commands, admin("rc-update", cmp.Or(flagIf(*s.Enabled, "add"), "delete"), s.name, s.Runlevel))
			if s.Check {
				return Result{Changed: true}, nil
			}
		}
	}
	if s.State != "" {
		res.Data.Set("state", value.Str(settledState(s.State)))
		status := a.Commands[1]
		running, action := strings.Contains(string(status.Stdout), "started"), actionFor(s.State)
		if s.Pattern != "" {
			if running, err = s.inProcessList(s.Pattern); err != nil {
				return Result{}, err
			}
		}
		if action == "reload" && !running {
			action = "start"
		}
		if action == "start" && strings.Contains(string(status.Stderr), "crashed") {
			commands = append(commands, admin("rc-service", s.name, "zap"))
		}
		if (action != "start" || !running) && (action != "stop" || running) {
			commands = append(commands, admin(append([]string{"rc-service", s.name, action}, s.extra...)...))
			if s.Check {
				return Result{Changed: true, Data: fields("msg", "service state changed")}, nil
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
		if out, err := s.run(cmd); err != nil || !out.OK() {
			return cmp.Or(err, error(failf("%s", cmp.Or(string(out.Stderr), string(out.Stdout)))))
		}
	}
	return nil
}
