package recording

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"unicode"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/system/observe"
	"shevek/core/value"
)

// others is how what a replay has done on one machine bears on its calls to the rest.
type others struct {
	differing map[string]*machine // by name and by address

	unchecked []*entry // calls that may have written on the controller, which a replay does not
	stale     error    // why lookups may find other files than they would have
	wroteHere bool     // the replay has its own writes on the controller
}

// note is told of a recorded call that counts as made.
func (o *others) note(e *entry) {
	if e.isFetch() || e.login.Connection == "local" {
		o.unchecked = append(o.unchecked, e)
	}
	o.noteState(e.machine, e.login)
}

func (o *others) noteRun(a asked, on *machine, wrote bool) {
	o.wroteHere = o.wroteHere || wrote && a.isLocal()
	o.noteState(on, a.login)
}

func (o *others) noteState(on *machine, l Login) {
	if !on.Differs() {
		delete(o.differing, on.name)
		delete(o.differing, l.Address)
		return
	}
	if o.differing == nil {
		o.differing = map[string]*machine{}
	}
	o.differing[on.name] = on
	o.differing[l.Address] = on
}

// check fails if a recorded call may have heard of a machine that the replay has left otherwise.
func (o *others) check(m *matcher, a asked, e *entry) error {
	if o.wroteHere && (!a.isLocal() || a.Call.Upload != nil) {
		return errWroteHere
	}
	if len(o.differing) == 0 {
		return nil
	}
	if other := m.reaches(e, o.differing); other != nil {
		return fmt.Errorf("the call may reach %q, where the replay has written something else than the recording", other.name)
	}
	return nil
}

var errWroteHere = errors.New("an edited task has written on the controller, which a replay leaves as it is, so lookups may have read stale files")

// reaches returns one of some machines that a call to another may have spoken to, or nil.
func (m *matcher) reaches(e *entry, machines map[string]*machine) *machine {
	log := m.logOf(e)
	anywhere := log == nil && (e.request.External || e.request.Kind == JobCall || e.request.Name == "uri" || e.request.Name == "get_url")
	text := ""
	if log == nil && !e.isFetch() {
		text = m.Recording.Text(e.Args)
		log = &observe.Log{}
	}
	for _, step := range stepsOf(log) {
		anywhere = anywhere || step.Dial != "" && !isOwnAddress(step.Dial)
		if c := step.Command; c != nil && c.Skipped == "" && (!c.ReadOnly || c.Probe && e.request.Name != "setup") {
			text += " " + strings.Join(c.Argv, " ") + " " + m.Recording.Text(e.Args)
		}
	}
	for _, other := range machines {
		if !anywhere {
			break
		}
		if other != e.machine {
			return other
		}
	}
	separates := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	for word := range strings.FieldsFuncSeq(text, separates) {
		short, _, _ := strings.Cut(word, ".")
		for _, other := range []*machine{machines[word], machines[short]} {
			if other != nil && other != e.machine && other.name != "localhost" {
				return other
			}
		}
	}
	return nil
}

func stepsOf(log *observe.Log) []observe.Step {
	if log == nil {
		return nil
	}
	return log.Steps
}

func isOwnAddress(dialed string) bool {
	network, address, _ := strings.Cut(dialed, " ")
	host, _, _ := net.SplitHostPort(address) // "" is neither
	return network == "unix" || host == "localhost" || net.ParseIP(host).IsLoopback()
}

// checkEdited fails if a call may differ from the recorded one only because a lookup has read a stale file.
func (o *others) checkEdited(m *matcher, a asked) error {
	if o.wroteHere {
		return errWroteHere
	}
	for len(o.unchecked) > 0 && o.stale == nil {
		if e := o.unchecked[0]; !m.isOnController(e) {
			o.stale = fmt.Errorf("the task %q may have written on the controller, which a replay does not, so lookups may have read stale files", m.Recording.Tasks[e.Task].Name)
		}
		o.unchecked = o.unchecked[1:]
	}
	if a.isLocal() && all.Modules().Of(a.Call).IsCommand {
		return errors.New("only an equal recorded call can answer a command on the controller")
	}
	return o.stale
}

// isOnController reports whether the controller's files are as a recorded call left them.
func (m *matcher) isOnController(e *entry) bool {
	if e.isFetch() {
		data := m.Recording.Map(e.Data)
		sum := value.Field[value.String](data, "checksum").Text
		return e.leftOut == "" && (sum == "" || hasSum(value.Field[value.String](data, "dest").Text, sum))
	}
	log := m.logOf(e)
	if log == nil {
		return m.seededCall(e).Quiet
	}
	sums := map[string]string{}
	for _, step := range log.Steps {
		switch c := step.Change; {
		case step.Command != nil && !step.Command.ReadOnly:
			return false
		case c == nil || c.Err != nil:
		case c.Op == observe.Create || c.Op == observe.Overwrite:
			sums[c.Path] = c.Content.SHA1()
		case c.Op == observe.Rename:
			sums[c.Path] = sums[c.From]
		case slices.Contains([]observe.Op{observe.Remove, observe.Append, observe.MakeLink, observe.HardLink}, c.Op) && !observe.IsTemporary(c.Path):
			return false
		}
	}
	for file, sum := range sums {
		if !observe.IsTemporary(file) && !hasSum(file, sum) {
			return false
		}
	}
	return true
}

func hasSum(file, sum string) bool {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > maxResult {
		return err == nil && info.Size() == 0 && sum == module.HexSum(sha1.New(), nil)
	}
	content, err := os.ReadFile(file)
	return err == nil && module.HexSum(sha1.New(), content) == sum
}

// finish fails if an answer has depended on a recorded call that the replay then did not make.
func (m *matcher) finish() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	missed := map[string]*machine{}
	missedAt := map[string]*entry{}
	missedFor := map[string]*entry{} // by host: a delegated call that may have changed it, or waited for it
	for _, e := range m.entries {
		task := m.Recording.Tasks[e.Task].Name
		if earlier := missedFor[e.Host]; e.made && earlier != nil {
			return fmt.Errorf("the task %q on %q got its recorded answer, which may depend on the task %q that the replay left out", task, e.Host, m.Recording.Tasks[earlier.Task].Name)
		}
		if e.made && len(missed) > 0 {
			other := m.reaches(e, missed)
			if at := missedAt[e.login.place()]; at != nil && at.machine != e.machine {
				other = at.machine
			}
			if other != nil {
				return fmt.Errorf("the task %q on %q got its recorded answer, which may depend on a change to %q that the replay did not make", task, e.Host, other.name)
			}
		}
		if e.made || e.excused || !m.seededCall(e).MayChange() {
			continue
		}
		if e.assumed {
			return fmt.Errorf("answers from %q were recorded after the task %q of %q had changed it, and the replay did not make that change", e.On, task, e.Host)
		}
		if e.On != e.Host && !e.ran && m.isOpaque(e) {
			missedFor[e.Host] = e
		}
		missed[e.On] = e.machine
		missed[e.login.Address] = e.machine
		missedAt[e.login.place()] = e
	}
	return nil
}
