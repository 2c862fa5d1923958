package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shevek/core/diagnose/finding"
	"shevek/core/module"
	"shevek/core/recording"
	"shevek/core/secret"
	"shevek/core/system/observe"
	"shevek/core/value"
)

// History is a recording, arranged by host.
type History struct {
	rec     *recording.Recording
	hosts   []*recordedHost
	labels  []string // of the tasks; no two are alike
	parts   map[part]clues
	logs    map[recording.Blob]*observe.Log
	privacy privacy
}

type recordedHost struct {
	*recording.Host
	visits []*visit

	facts    clues // once hasFacts
	names    []string
	hasFacts bool

	modes   map[string]finding.Modes // its own and its delegates'; nil until findExposures
	private []string
}

// visit is one run of a task on a host.
type visit struct {
	*recording.Outcome
	host     *recordedHost
	index    int // in its host's visits
	calls    []*recording.Call
	findings []recording.Blob
	exposure exposure
	earlier  *clues // what it says to later tasks; nil until needed
}

// part names the clues that were made of a blob, which many hosts share.
type part struct {
	kind Kind
	task recording.TaskID
	blob recording.Blob
}

// NewHistory keeps the hosts that are wanted. What tasks with no_log sent and got is added to secrets.
// With reveal, its report also has what is private.
func NewHistory(rec *recording.Recording, wanted func(host string) bool, secrets *secret.Set, reveal bool) *History {
	h := &History{rec: rec, parts: map[part]clues{}, logs: map[recording.Blob]*observe.Log{}}
	h.privacy = privacy{secrets: secrets, learnt: &secret.Set{}, guarded: map[string]bool{}, reveal: reveal}
	h.learnSecrets()
	named := map[string]*recordedHost{}
	for _, host := range rec.Hosts {
		if named[host.Name] == nil && wanted(host.Name) {
			named[host.Name] = &recordedHost{Host: host}
			h.hosts = append(h.hosts, named[host.Name])
		}
	}
	visits := make(map[recording.Place]*visit, len(rec.Outcomes))
	for _, o := range rec.Outcomes {
		for _, name := range o.Guarded {
			h.privacy.guarded[name] = true
		}
		if host := named[o.Host]; host != nil {
			visits[o.Place] = &visit{Outcome: o, host: host, index: len(host.visits)}
			host.visits = append(host.visits, visits[o.Place])
		}
	}
	hidden := map[recording.Blob]bool{}
	for _, c := range rec.Calls {
		if c.NoLog {
			hidden[c.Args] = true
			hidden[c.Data] = true
			hide(value.Str(rec.Text(c.Content)), secrets)
		} else if v := visits[c.Place]; v != nil && !v.NoLog {
			v.calls = append(v.calls, c)
		}
	}
	for blob := range hidden {
		hide(rec.Map(blob), secrets)
	}
	for _, f := range rec.Findings {
		if v := visits[f.Place]; v != nil && !v.NoLog {
			v.findings = append(v.findings, f.Answers)
		}
	}
	seen := map[string]int{}
	for _, t := range rec.Tasks {
		h.labels = append(h.labels, uniqueLabel(cmp.Or(t.Name, t.Action), seen))
	}
	return h
}

func uniqueLabel(name string, seen map[string]int) string {
	seen[name]++
	if n := seen[name]; n > 1 {
		return fmt.Sprintf("%s #%d", name, n)
	}
	return name
}

// hide passes over short texts, such as an owner or a mode, which would be found everywhere.
func hide(v value.Value, secrets *secret.Set) {
	const shortest = 8
	finding.EachText("", v, func(_ string, text value.String) {
		if len(text.Text) >= shortest {
			secrets.Add(text.Text)
		}
	})
}

func (v *visit) failed() bool { return v.Status.IsFailure() && !v.Ignored }

func (v *visit) wasAsked() bool { return v.findings != nil }

// answers returns the findings of a visit.
func (h *History) answers(v *visit) *value.Map {
	all := &value.Map{}
	for _, blob := range slices.Backward(v.findings) { // the first were nearest to the failure
		all.Update(h.rec.Map(blob))
	}
	return all
}

// failedCall returns the place of the call that a failure is about, or -1 if there was none.
func (h *History) failedCall(v *visit) int {
	for i, c := range v.calls {
		reply, _ := h.rec.Reply(c) // one that cannot be read says nothing
		retried := i+1 < len(v.calls) && v.calls[i+1].Args == c.Args
		if (reply.Failed || reply.Error != nil) && !retried {
			return i
		}
	}
	return len(v.calls) - 1
}

// counterpart returns the call of a visit that is most like the one at a place in another.
func counterpart(v, failed *visit, at int) *recording.Call {
	if at < 0 || len(v.calls) == 0 {
		return nil
	}
	wanted := failed.calls[at]
	if i := slices.IndexFunc(v.calls, func(c *recording.Call) bool { return c.Args == wanted.Args }); i >= 0 {
		return v.calls[i]
	}
	if at < len(v.calls) && v.calls[at].Request == wanted.Request {
		return v.calls[at]
	}
	return v.calls[len(v.calls)-1]
}

func (h *History) cached(key part, fill func(*clues)) clues {
	made, known := h.parts[key]
	if !known {
		fill(&made)
		h.parts[key] = made
	}
	return made
}

// readFacts takes those that any task returned, the first of each.
func (h *History) readFacts(host *recordedHost) {
	if host.hasFacts {
		return
	}
	host.hasFacts = true
	host.names = ownNames(host.Name, h.rec.Map(host.Vars), host.facts.addFacts(h.factsOf(host)))
}

func (h *History) gathersFacts(c *recording.Call) bool {
	return strings.Contains(h.rec.Text(c.Data), `"ansible_facts"`)
}

func (v *visit) wasDelegated() bool { return len(v.calls) > 0 && v.calls[len(v.calls)-1].On != v.Host }

func (h *History) factsOf(host *recordedHost) *value.Map {
	facts := &value.Map{}
	for _, v := range slices.Backward(host.visits) {
		for _, c := range v.calls {
			if c.On == host.Name && h.gathersFacts(c) {
				facts.Update(value.Field[*value.Map](h.rec.Map(c.Data), "ansible_facts"))
			}
		}
	}
	return facts
}

// evidence gathers what is known of a visit. call may be nil.
func (h *History) evidence(v *visit, call *recording.Call) *evidence {
	const maxEarlier = 100
	h.readFacts(v.host)
	h.findExposures(v.host)
	e := &evidence{host: v.Host, names: v.host.names, private: v.host.private, changed: v.Status == recording.Changed}
	var own clues
	own.addGroups(v.host.Groups)
	own.scopes = append(own.scopes, "earlier")
	if call != nil {
		h.addCall(e, v, call)
	}
	if !v.NoLog { // or the inventory's variables may be what it hides
		own.addUndefined(v.Undefined)
		own.addFindings(h.answers(v))
		e.take(h.cached(part{kind: KindVariable, blob: v.Vars}, func(c *clues) { c.addVariables(KindVariable, h.rec.Map(v.Vars)) }))
		if variables := h.rec.Text(v.host.Vars); variables != "" {
			e.take(h.cached(part{kind: KindInventory, blob: v.host.Vars}, func(c *clues) {
				if m := h.rec.Map(v.host.Vars); m != nil {
					c.addVariables(KindInventory, m)
				}
			}))
		}
	}
	e.take(own)
	for _, before := range slices.Backward(v.host.visits[max(0, v.index-maxEarlier):v.index]) {
		if before.Task != v.Task {
			e.take(h.asEarlier(before))
		}
	}
	e.take(v.host.facts)
	return e
}

func (h *History) addCall(e *evidence, v *visit, call *recording.Call) {
	var c clues
	args := h.rec.Map(call.Args)
	c.addArguments(args)
	v.exposure.markArguments(c.list, args)
	c.addUpload(clue{kind: KindUpload, name: "uploaded content", fold: "upload", weight: weightTask + 1, private: v.exposure.written}, args, h.rec.Text(call.Content))
	setting := func(name, text string) {
		c.list = append(c.list, clue{kind: KindLogin, name: name, value: cmp.Or(text, finding.None), fold: name, weight: weightSetting})
	}
	if login, err := h.rec.Login(call); err == nil {
		setting("connection type", login.Connection)
		setting("login user", login.User)
		setting("login port", fmt.Sprint(cmp.Or(login.Port, 22)))
		setting("become user", login.BecomeUser)
		setting("become method", login.BecomeMethod)
		setting("delivery", fmt.Sprint(login.Delivery))
		setting("pipelining", fmt.Sprint(login.Pipelining))
		setting("delegate", call.On)
	}
	if request, err := h.rec.Request(call); err == nil && call.Withheld == "" {
		c.scopes = append(c.scopes, "environment")
		for _, pair := range request.Env {
			name, text, _ := strings.Cut(pair, "=")
			c.list = append(c.list, clue{kind: KindArgument, name: "environment " + name, subject: name, value: text, fold: "environment", scope: "environment", absent: "not given", weight: weightTask, private: v.exposure.arguments})
		}
	}
	if reply, err := h.rec.Reply(call); err == nil && !reply.Failed && reply.Error == nil { // then a condition has failed it, on what it gave
		first := len(c.list)
		c.addValue(clue{kind: KindOutput, name: "result", fold: "result", weight: weightRead}, outputOf(h.rec.Map(call.Data)), 2)
		v.exposure.markOutput(c.list[first:])
	}
	if !h.gathersFacts(call) {
		c.addObserved(h.observed(call), h.rec.Map(call.Data).Has("delta"), v.host.modes[call.On])
	}
	e.take(c)
}

// outputOf keeps of a command's result what it printed.
func outputOf(data *value.Map) *value.Map {
	if data.Has("rc") && data.Has("stdout") {
		return module.Fields("rc", value.Field[value.Int](data, "rc"), "stdout", value.Field[value.String](data, "stdout"), "stderr", value.Field[value.String](data, "stderr"))
	}
	return cmp.Or(data, &value.Map{})
}

// addUpload adds the content of a file that was sent, unless that is a key.
func (c *clues) addUpload(like clue, args *value.Map, content string) {
	if content == "" || strings.Contains(content, "PRIVATE KEY") {
		return
	}
	like.subject = value.Field[value.String](args, "dest").Text
	like.value = content
	c.list = append(c.list, like)
}

// asEarlier returns what a visit says to the later ones of its host.
func (h *History) asEarlier(v *visit) clues {
	if v.earlier != nil {
		return *v.earlier
	}
	c := &clues{}
	label := h.labels[v.Task]
	c.addStatus(label, string(v.Status))
	if len(v.calls) > 0 {
		call := v.calls[len(v.calls)-1]
		args := h.rec.Map(call.Args)
		name := "earlier task [" + label + "]"
		c.addUpload(clue{kind: KindEarlier, name: name + " content", fold: name, weight: weightSetting + 1, private: v.exposure.written}, args, h.rec.Text(call.Content))
		first := len(c.list)
		c.list = append(c.list, h.cached(part{KindArgument, v.Task, call.Args}, func(c *clues) {
			if args != nil {
				c.addEarlier(label, "argument", withoutKeys(args, "checksum", "_original_basename"))
			}
		}).list...)
		v.exposure.markArguments(c.list[first:], args)
		if !h.gathersFacts(call) {
			first = len(c.list)
			c.list = append(c.list, h.cached(part{KindOutput, v.Task, call.Data}, func(c *clues) {
				data := h.rec.Map(call.Data)
				if _, isFile := slurped(data); isFile {
					source := value.Field[value.String](data, "source").Text
					like := clue{kind: KindEarlier, name: name + " read " + source, subject: source, fold: name, weight: weightSetting + 1}
					c.addValue(like, value.Field[value.String](decoded(data), "content"), 0)
				}
				if data.Len() > 0 {
					c.addEarlier(label, "result", withoutKeys(outputOf(data), "checksum", "size", "msg", "content"))
				}
			}).list...)
			v.exposure.markOutput(c.list[first:])
		}
	}
	v.earlier = c
	return *c
}

func withoutKeys(m *value.Map, keys ...string) *value.Map {
	m = m.Clone()
	for _, key := range keys {
		m.Delete(key)
	}
	return m
}
