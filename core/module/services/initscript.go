package services

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python/fnmatch"
	"shevek/core/python/ospath"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

type initArgs struct {
	Name      string   `arg:"name"`
	State     string   `arg:"state"`
	Enabled   *bool    `arg:"enabled"`
	Pattern   string   `arg:"pattern"`
	Arguments string   `arg:"arguments"`
	Sleep     int      `arg:"sleep"`
	Runlevels []string `arg:"runlevels"`
	Runlevel  string   `arg:"runlevel"`
}

// initService is a service with a script in /etc/init.d. Ansible has two modules
// for those, sysvinit and the generic service, which differ in many details.
type initService struct {
	*module.Context
	initArgs
	name                  string
	extra                 []string // the words of Arguments
	startLinks, killLinks []string
	service               string // the paths of the tools, or ""
	updateRcD, chkconfig  string
	openRC                bool
}

func initScript(name string) string { return ospath.Join("/etc/init.d", name) }

func initQuery(name string) system.Query {
	link := fnmatch.Escape(name)
	return system.Query{
		Globs:    []string{fnmatch.Escape(initScript(name)), "/etc/rc?.d/S??" + link, "/etc/rc?.d/K??" + link},
		Programs: []string{"service", "update-rc.d", "chkconfig", "rc-service"},
	}
}

// statusProbes returns the usual question about a script's state, to be asked
// ahead of need, unless the task would not ask it that way.
func (a initArgs) statusProbes() []system.Command {
	if a.State == "" || a.Pattern != "" || a.Arguments != "" {
		return nil
	}
	status := module.SbinCommand("service", a.Name, "status")
	status.If = fnmatch.Escape(initScript(a.Name))
	return []system.Command{status}
}

func newInitService(t *module.Context, a initArgs, where string) (*initService, error) {
	q := initQuery(a.Name)
	q.Commands = a.statusProbes()
	answer, err := t.ReadCached(q)
	if err != nil {
		return nil, err
	}
	if len(answer.Globs[0]) == 0 && answer.Programs[3] == "" { // rc-service finds its own scripts
		return nil, noSuchService(a.Name, where)
	}
	s := &initService{
		Context: t, initArgs: a, name: a.Name, startLinks: answer.Globs[1], killLinks: answer.Globs[2],
		service: answer.Programs[0], updateRcD: answer.Programs[1], chkconfig: answer.Programs[2], openRC: answer.Programs[3] != "",
	}
	if a.Enabled != nil && s.updateRcD == "" && s.chkconfig == "" && !s.openRC {
		return nil, module.Failf("Cannot enable or disable service %s: the node has neither update-rc.d nor chkconfig", a.Name)
	}
	if s.extra, err = shlex.Split(a.Arguments); err != nil {
		return nil, module.Crashf("%v", err)
	}
	return s, nil
}

// viaService is a verb given through the service program if there is one.
func (s *initService) viaService(words ...string) system.Command {
	if s.service == "" {
		return initCommand(append([]string{initScript(s.name)}, words...)...)
	}
	return initCommand(append([]string{"service", s.name}, words...)...)
}

// initCommand is left to finish, since the script of sshd or the network may itself cut the connection.
func initCommand(argv ...string) system.Command {
	cmd := module.SbinCommand(argv...)
	cmd.Finish = true
	return cmd
}

func (s *initService) inProcessList(pattern string) (bool, error) {
	out, err := s.Probe(module.SbinCommand("ps", "auxww"))
	return slices.ContainsFunc(value.SplitLines(string(out.Stdout)), func(line string) bool {
		return strings.Contains(line, pattern) && !strings.Contains(line, "pattern=")
	}), err
}

// statusText returns a short answer to status, without the service's name, which
// may have a telling word in it.
func (s *initService) statusText(out system.Output) string {
	if strings.Count(string(out.Stdout), "\n") > 1 {
		return ""
	}
	return strings.ReplaceAll(strings.ToLower(string(out.Stdout)), strings.ToLower(s.name), "")
}

// meansStopped reports whether an exit status is one of those that LSB gives to a
// service that is not running.
func meansStopped(code int) bool { return 1 <= code && code <= 4 || code == 69 }

// bootCommand turns the start at boot on or off. verb is update-rc.d's.
func (s *initService) bootCommand(verb string, levels []string) system.Command {
	if s.updateRcD != "" {
		return module.SbinCommand(append([]string{s.updateRcD, s.name, verb}, levels...)...)
	}
	argv := []string{s.chkconfig}
	if len(levels) > 0 {
		argv = append(argv, "--level", strings.Join(levels, ""))
	}
	return module.SbinCommand(append(argv, s.name, cmp.Or(strs.If(verb == "disable", "off"), "on"))...)
}

func runGenericService(t *module.Context, a initArgs) (module.Result, error) {
	s, err := newInitService(t, a, "host")
	if err != nil {
		return module.Result{}, err
	}
	if s.openRC {
		return s.runOpenRC()
	}
	res := module.Result{Data: module.Fields("name", a.Name)}
	if a.Enabled != nil {
		res.Data.Set("enabled", value.Bool(*a.Enabled))
		res.Changed = *a.Enabled != (len(s.startLinks) > 0)
		if s.updateRcD == "" {
			if res.Changed, err = s.chkconfigDiffers(*a.Enabled); err != nil || res.Changed && t.Check {
				return module.Result{Changed: true}, err
			}
		}
		if res.Changed && !t.Check {
			if err := s.genericEnable(*a.Enabled); err != nil {
				return module.Result{}, err
			}
		}
	}
	if a.State == "" {
		return res, nil
	}
	res.Data.Set("state", value.Str(settledState(a.State)))
	running, known, err := s.genericStatus()
	action := actionFor(a.State)
	switch {
	case err != nil:
		return module.Result{}, err
	case !known && (action == "start" || action == "stop"):
		return module.Result{}, module.Failf("failed determining service state, possible typo of service name?")
	case action == "start" && running, action == "stop" && !running:
		return res, nil
	case t.Check:
		return module.Result{Changed: true, Data: module.Fields("msg", "service state changed")}, nil
	case action == "reload" && !running:
		action = "start"
	}
	res.Changed = true
	return res, s.genericAct(action)
}

// chkconfigDiffers reports whether either of the usual runlevels is not as wanted. A
// script that chkconfig does not know yet differs, and turning it on or off adds it.
func (s *initService) chkconfigDiffers(wanted bool) (bool, error) {
	out, err := s.Probe(module.CLocaleCommand(s.chkconfig, "--list", s.name))
	levels := strings.Fields(string(out.Stdout))
	state := cmp.Or(strs.If(wanted, "on"), "off")
	if err == nil && !slices.Contains(levels, s.name) && !strings.Contains(string(out.Stderr), "chkconfig --add") {
		err = module.Failf("service %s does not support chkconfig", s.name)
	}
	return !slices.Contains(levels, "3:"+state) || !slices.Contains(levels, "5:"+state), err
}

func (s *initService) genericEnable(wanted bool) error {
	verbs := []string{enableVerb(wanted)}
	if wanted && len(s.killLinks) == 0 && s.updateRcD != "" {
		verbs = []string{"defaults", "enable"}
	}
	var commands []system.Command
	for _, verb := range verbs {
		commands = append(commands, s.bootCommand(verb, nil))
	}
	return s.runAll(commands)
}

func (s *initService) genericStatus() (running, known bool, err error) {
	if s.Pattern != "" {
		running, err = s.inProcessList(s.Pattern)
		return running, true, err
	}
	out, err := s.Probe(s.viaService(append([]string{"status"}, s.extra...)...))
	switch text := s.statusText(out); {
	case err != nil || meansStopped(out.Code) || strings.Contains(text, "stop"):
		return false, true, err
	case strings.Contains(text, "run"):
		return !strings.Contains(text, "not "), true, nil
	case strings.Contains(text, "start") && !strings.Contains(text, "not "):
		return true, true, nil
	case strs.ContainsAny(text, "could not access pid file", "is dead and pid file exists", "dead but "):
		return false, true, nil
	}
	return out.OK(), out.OK(), nil
}

func (s *initService) genericAct(action string) error {
	if action == "restart" { // only the start has to succeed
		if _, err := s.Run(s.viaService(append([]string{"stop"}, s.extra...)...)); err != nil {
			return err
		}
		if err := s.WaitSeconds(s.Sleep); err != nil {
			return err
		}
		action = "start"
	}
	out, err := s.Run(s.viaService(append([]string{action}, s.extra...)...))
	if err != nil || out.OK() || strings.Contains(string(out.Stderr), "Job is already running") {
		return err
	}
	return module.Failf("%s", cmp.Or(string(out.Stderr), string(out.Stdout)))
}

func (s *initService) bootDiffers(wanted bool) bool {
	if len(s.Runlevels) == 0 {
		return wanted != (len(s.startLinks) > 0)
	}
	return slices.ContainsFunc(s.Runlevels, func(level string) bool {
		return wanted != slices.ContainsFunc(s.startLinks, func(link string) bool { return strings.HasPrefix(link, "/etc/rc"+level+".d/") })
	})
}

// sysvStep runs commands, with a pause between them, and describes the last.
func (s *initService) sysvStep(commands []system.Command, mustSucceed bool) (*value.Map, error) {
	step := module.Fields("changed", len(commands) > 0, "rc", nil, "stdout", nil, "stderr", nil)
	for i, cmd := range commands {
		if s.Check {
			break
		}
		if i > 0 {
			if err := s.WaitSeconds(s.Sleep); err != nil {
				return nil, err
			}
		}
		out, err := s.Run(cmd)
		if err != nil {
			return nil, err
		}
		output := module.Fields("rc", out.Code, "stdout", out.Stdout, "stderr", out.Stderr)
		step.Update(output)
		if mustSucceed && !out.OK() {
			return nil, module.Failf("Failed to %s service: %s", cmd.Argv[1], s.name).WithAll(output)
		}
	}
	return step, nil
}

func (s *initService) sysvStatus() (running bool, err error) {
	if s.Pattern == "" {
		out, err := s.Probe(s.viaService("status"))
		switch text := s.statusText(out); {
		case err != nil || strs.ContainsAny(text, "stop", "is dead ", "dead but ", "could not access pid file", "inactive"):
			return false, err
		case strs.ContainsAny(text, "run", "start", "active") && !strings.Contains(text, "not "):
			return true, nil
		case out.OK() || meansStopped(out.Code):
			return out.OK(), nil
		}
	}
	running, err = s.inProcessList(cmp.Or(s.Pattern, s.name))
	if !running {
		s.Warnf("Unable to determine if service is up, assuming it is down")
	}
	return running, err
}
