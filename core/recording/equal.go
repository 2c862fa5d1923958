package recording

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"shevek/core/delivery"
	"shevek/core/module/all"
	"shevek/core/system/observe"
	"shevek/core/value"
)

// timing is Request.Timing in parts.
type timing struct {
	timeout      int
	delay, async string
}

func timingOf(r Request) (t timing) {
	for field := range strings.FieldsSeq(r.Timing) {
		switch name, text, _ := strings.Cut(field, "="); name {
		case "timeout":
			t.timeout, _ = strconv.Atoi(text) // 0 is none
		case "delay":
			t.delay = text
		default:
			t.async += field
		}
	}
	return t
}

// hasTimeFor reports whether a's keywords give the host the time that the recorded call had.
func (a asked) hasTimeFor(e *entry) bool {
	was, is := timingOf(e.request), timingOf(a.request)
	switch {
	case was.async != is.async || e.retried && was.delay != is.delay:
		return false
	case e.reply.Error != nil && e.reply.Error.TimedOut:
		return was.timeout == is.timeout
	}
	return is.timeout == 0 || was.timeout > 0 && is.timeout >= was.timeout
}

// onlyLooks reports whether a module does the same in check mode.
func onlyLooks(name string) bool {
	return slices.Contains([]string{"find", "getent", "package_facts", "ping", "service_facts", "setup", "slurp", "stat"}, name)
}

// essence returns r less what has no bearing on its answer, and less its Timing.
func essence(r Request) Request {
	r.Timing = ""
	m, ours := all.Modules().Lookup(r.Name)
	if !ours || r.External || r.Kind != ModuleCall {
		return r
	}
	if onlyLooks(m.Name) {
		r.Check = false
	}
	if onlyLooks(m.Name) || m.IsCommand || slices.Contains([]string{"group", "script", "service", "systemd", "systemd_service", "uri", "user", "wait_for"}, m.Name) {
		r.Diff = false
	}
	return r
}

func sameRequest(a, b Request) bool {
	a, b = essence(a), essence(b)
	if a.Name == "setup" && (a.Python == "" || b.Python == "") { // not every recording of version 1 has its interpreter
		a.Python = b.Python
	}
	return a.Kind == b.Kind && a.Name == b.Name && a.Check == b.Check && a.Diff == b.Diff && slices.Equal(a.Env, b.Env) &&
		a.Python == b.Python && a.External == b.External && a.Upload == b.Upload && a.Source == b.Source
}

// logsInAs reports whether a is sure to get the session that a recorded call had.
func (m *matcher) logsInAs(a asked, e *entry) bool {
	was, is := e.login.Delivery, a.login.Delivery
	switch {
	case !e.gotThrough():
		return a.login == e.login
	case a.login.session() != e.login.session():
		return false
	case was == is || was == delivery.Agent && is == delivery.Auto:
		return true
	case is == delivery.Agent: // it may not run there
		return false
	}
	log := m.logOf(e)
	return log != nil && !slices.ContainsFunc(log.Steps, func(s observe.Step) bool { return s.Dial != "" || s.Command != nil && s.Command.Terminal })
}

// recordedProject returns the project where it lay in the recorded run.
func (m *matcher) recordedProject() Project {
	if len(m.Recording.Playbooks) == 0 || len(m.Project.Playbooks) == 0 {
		return m.Project
	}
	return Project{Dir: filepath.Dir(m.Recording.Playbooks[0])}
}

// namesProject reports whether an argument's paths are the controller's. Any other is the host's,
// and stays where it is when the project moves.
func namesProject(r Request, l Login, argument string) bool {
	switch {
	case l.Connection == "local":
		return true
	case r.Kind == WholeCall:
		return argument == "dest" && r.Name == "fetch"
	}
	return r.Upload != "" && !r.External && argument == "src"
}

// arguments returns each as JSON that is the same wherever the project lies.
func (p Project) arguments(r Request, l Login, args *value.Map) map[string]string {
	texts := map[string]string{}
	for name, given := range args.All() {
		texts[name] = format(given)
		if namesProject(r, l, name) {
			texts[name] = p.portable(texts[name])
		}
	}
	return texts
}

// keyOf is the same for calls that go to one host, with one module and the same arguments in any order.
func (p Project) keyOf(on string, r Request, l Login, args *value.Map) string {
	return fmt.Sprintf("%q %q %q", on, r.Name, p.arguments(r, l, args))
}

func (m *matcher) keyOf(e *entry) string {
	return m.recordedProject().keyOf(e.On, e.request, e.login, m.Recording.Map(e.Args))
}

// equals reports whether a recorded call with the same arguments is the one that is asked for.
func (m *matcher) equals(a asked, e *entry) bool {
	return e.leftOut == "" && e.On == a.Target.Name && sameRequest(a.request, e.request) && a.hasTimeFor(e) && m.logsInAs(a, e)
}

// answerOf gives the recorded answer, with the project's paths where they are now.
func (m *matcher) answerOf(e *entry) (answer, error) {
	if edited := m.Project.firstEdited(m.Recording.Map(e.Files)); edited != "" {
		return answer{}, fmt.Errorf("It names %s, which has changed since the recording.", edited)
	}
	if failure := e.reply.Error; e.login.Credentials.Passwords == hiddenPasswords && (failure.mentions("password") || failure.mentions("permission denied")) {
		return answer{}, fmt.Errorf("The host refused the recorded run's password (%q), and a recording that is made with no vault password has "+
			"nothing of it to compare with this run's.", failure.Summary)
	}
	found, err := m.Recording.answerOf(e.Call)
	old := m.recordedProject().Dir
	if err != nil || found.err != nil || old == m.Project.Dir || strings.Count(old, "/") < 2 || e.login.Connection != "local" && !e.isFetch() {
		return found, err
	}
	moved, _ := value.ParseJSON(strings.ReplaceAll(m.Recording.Text(e.Data), old+"/", m.Project.Dir+"/")) // nil if a name needs escapes
	data, _ := moved.(*value.Map)
	found.result.Data = cmp.Or(data, found.result.Data)
	return found, nil
}
