package recording

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shevek/core/module/all"
	"shevek/core/payload"
	"shevek/core/value"
)

// sent parses arguments that format has written.
func sent(args string) *value.Map {
	parsed, _ := value.ParseJSON(args) // which gives nil with its error
	m, _ := parsed.(*value.Map)
	return m
}

func (m *matcher) isOfTask(e *entry, a asked) bool {
	return a.info != nil && m.Recording.Tasks[e.Task].Name == a.info.Name && e.request.Name == a.request.Name
}

// nearest returns the recorded call that a is most likely an edit of, or nil.
func (m *matcher) nearest(a asked, q *queue) *entry {
	ahead := q.entries[q.next:]
	for _, near := range []func(*entry) bool{
		func(e *entry) bool { return m.isOfTask(e, a) },
		func(e *entry) bool { return e.request.Name == a.request.Name && e.request.Kind == a.Kind },
	} {
		if i := slices.IndexFunc(ahead, func(e *entry) bool { return !e.made && near(e) }); i >= 0 {
			return ahead[i]
		}
	}
	return nil
}

// explain says how a call differs from the nearest recorded one, and what is not known.
func (m *matcher) explain(a asked, q *queue, unknown error) error {
	r := m.Recording
	e := m.nearest(a, q)
	hidden := a.noLog || e != nil && e.NoLog
	var text string
	switch {
	case e != nil && e.leftOut != "":
		return fmt.Errorf("The recorded call is left out: %s.", e.leftOut)
	case e != nil && hidden:
		text = "It has no_log, so how it differs from the recorded call is not shown."
	case e != nil:
		text = fmt.Sprintf("It is the same as the recorded call of the task %q.", r.Tasks[e.Task].Name)
		if differences := m.differences(a, e); len(differences) > 0 {
			text = fmt.Sprintf("It differs from the recorded call of the task %q: %s.", r.Tasks[e.Task].Name, strings.Join(differences, "; "))
		}
	case q.next < len(q.entries):
		text = fmt.Sprintf("The recording has no such call here: the host's next one is of the task %q.", r.Tasks[q.entries[q.next].Task].Name)
	case !r.Complete:
		text = "The recording ends before the host got this far."
	default:
		text = "The host never got this far in the recording."
	}
	if i := slices.IndexFunc(q.entries, func(e *entry) bool { return e.leftOut != "" && !e.excused }); i >= 0 && i <= q.next {
		text += fmt.Sprintf(" An earlier call is left out: %s.", q.entries[i].leftOut)
	}
	if hidden || a.holdsSecret() {
		return errors.New(text)
	}
	return fmt.Errorf("%s Unknown: %w.", text, unknown)
}

// holdsSecret reports whether the recorded values, which nothing may know as secrets, could be old ones.
func (a asked) holdsSecret() bool {
	return a.Call.Args != nil && (payload.FromVault(a.Call.Args) || len(all.Modules().Secrets(a.Call)) > 0) || a.Call.Upload != nil && a.Call.Upload.Secret
}

func (m *matcher) differences(a asked, e *entry) (found []string) {
	compare := func(what string, was, is map[string]string, hide bool) {
		names := slices.Concat(slices.Collect(maps.Keys(was)), slices.Collect(maps.Keys(is)))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			switch {
			case was[name] == is[name]:
			case hide:
				found = append(found, fmt.Sprintf("%s %q has another value", what, name))
			default:
				found = append(found, fmt.Sprintf("%s %q was %s and is %s", what, name, shown(was[name]), shown(is[name])))
			}
		}
	}
	recordedArgs := m.Recording.Map(e.Args)
	recorded := a
	recorded.Call.Args = recordedArgs
	hide := a.holdsSecret() || recorded.holdsSecret()
	compare("the argument", m.recordedProject().arguments(e.request, e.login, recordedArgs), m.Project.arguments(a.request, a.login, sent(a.args)), hide)
	compare("the environment's", variables(e.request.Env), variables(a.request.Env), true)
	compare("the setting", settings(e.On, e.request, e.login), settings(a.Target.Name, a.request, a.login), false)
	if !e.gotThrough() && e.login.Credentials != a.login.Credentials {
		found = append(found, "the password, the key or the SSH options are others")
	}
	switch old := m.Recording.Text(e.Content); {
	case e.request.Upload == a.request.Upload:
	case hide || old == "" || m.Recording.Masked(e.Content) || smallUpload(a.Call) == "":
		found = append(found, "it sends other content")
	default:
		found = append(found, "its content differs "+contentDiff(old, smallUpload(a.Call)))
	}
	return found
}

func variables(env []string) map[string]string {
	byName := map[string]string{}
	for _, pair := range env {
		name, _, _ := strings.Cut(pair, "=")
		byName[name] = pair
	}
	return byName
}

// settings returns what a call depends on besides its arguments, each as JSON.
func settings(on string, r Request, l Login) map[string]string {
	r = Request{Check: r.Check, Diff: r.Diff, Python: r.Python, Source: r.Source, Timing: strings.TrimSpace(r.Timing)}
	texts := map[string]string{"host": encode(on)}
	for _, fields := range []*value.Map{sent(encode(r)), sent(encode(l))} {
		for name, field := range fields.All() {
			texts[name] = format(field)
		}
	}
	delete(texts, "credentials")
	return texts
}

// shown never cuts a value short, since a part of a secret would not be masked.
func shown(json string) string {
	const longest = 200
	switch {
	case json == "":
		return "not set"
	case len(json) > longest:
		return fmt.Sprintf("a text of %d bytes", len(json))
	}
	return strings.Map(func(r rune) rune {
		if r < ' ' || r >= 0x7f && r < 0xa0 {
			return '?'
		}
		return r
	}, json)
}

// contentDiff gives the first lines that two texts do not share.
func contentDiff(old, current string) string {
	const most = 3
	was, is := slices.Collect(strings.Lines(old)), slices.Collect(strings.Lines(current))
	line := 0
	for line < min(len(was), len(is)) && was[line] == is[line] {
		line++
	}
	text := fmt.Sprintf("from line %d:", line+1)
	for i, sides := range [][2][]string{{was[line:], is[line:]}, {is[line:], was[line:]}} {
		own := slices.DeleteFunc(slices.Clone(sides[0]), func(line string) bool { return slices.Contains(sides[1], line) })
		for _, line := range own[:min(len(own), most)] {
			text += " " + "-+"[i:i+1] + shown(fmt.Sprintf("%q", strings.TrimSuffix(line, "\n")))
		}
	}
	return strings.TrimSuffix(text, ":")
}
