package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"shevek/core/diagnose/finding"
)

// Report is the diagnosis of a fleet. Its JSON form is that of shevek diagnose --json.
type Report struct {
	Working  []string     `json:"working"`  // hosts on which Ansible would run tasks
	Failing  []Outcome    `json:"failing"`  // by the first cause that Ansible would meet, most hosts first
	Warnings []Outcome    `json:"warnings"` // what is wrong beside that
	Hosts    []HostReport `json:"hosts"`
	// CutShort says that the recording ends before its run did. The hosts on which nothing had failed
	// by then are Unfinished, and none is Working.
	CutShort   bool     `json:"cut_short,omitempty"`
	Unfinished []string `json:"unfinished,omitempty"`
	// Recording is the file that was read, or "" if the hosts were probed.
	Recording string `json:"recording,omitempty"`
}

// HostReport is what one host answered.
type HostReport struct {
	Name   string   `json:"name"`
	Groups []string `json:"groups"`
	Cause  Cause    `json:"cause,omitempty"` // "" if it works
	Checks []Check  `json:"checks"`
}

// Outcome is the hosts that share a cause.
type Outcome struct {
	Cause       Cause    `json:"cause"`
	Task        string   `json:"task,omitempty"` // that failed, in a run
	Title       string   `json:"title"`
	Effect      string   `json:"effect"`
	Message     string   `json:"message,omitempty"` // what the first of the hosts said
	Unreachable bool     `json:"unreachable"`       // Ansible would say so, and not that a task failed
	AutoCopes   bool     `json:"auto_delivery_copes"`
	Hosts       []string `json:"hosts"`
	Separators  []Trait  `json:"separators"` // best first
	Remedy      string   `json:"remedy"`
	Edits       []Edit   `json:"edits"` // that mend just these hosts

	program string // that has failed, in a recording
}

// Trait is a check's value, or a group, that is more common among an Outcome's hosts than among
// the working ones.
type Trait struct {
	Name       string `json:"name"` // of a check, or "group"
	Value      string `json:"value"`
	Affected   int    `json:"affected"`    // how many of the Outcome's hosts have it
	AffectedOf int    `json:"affected_of"` // of those for which it is known
	Others     int    `json:"others"`      // and how many of those that they are compared with
	OthersOf   int    `json:"others_of"`

	// The rest are of a run's failure.
	Kind  Kind     `json:"kind,omitempty"`
	Usual string   `json:"usual,omitempty"` // what the others have
	Diff  string   `json:"diff,omitempty"`  // from Usual to Value; package report fills it in
	Alike []string `json:"alike,omitempty"` // the names of others that say the same
	// Private says that its values are left out, since not every user of the hosts may read them.
	Private bool `json:"private,omitempty"`
}

// Edit is a line to add to a file beside the inventory.
type Edit struct {
	File string `json:"file"`
	Line string `json:"line"`
}

// Explain compares the hosts. sizes has the number of hosts that each group of the
// inventory has, whether or not they were probed.
func Explain(hosts []*Host, sizes map[string]int) Report {
	r := Report{Working: []string{}, Failing: []Outcome{}, Warnings: []Outcome{}}
	first := map[Cause][]*Host{}
	further := map[Cause][]*Host{}
	var working []*Host
	for _, h := range hosts {
		failing, troubling := h.causes()
		report := HostReport{Name: h.Name, Groups: append([]string{}, h.Groups...), Checks: h.checks()}
		if len(failing) == 0 {
			working = append(working, h)
			r.Working = append(r.Working, h.Name)
		} else {
			report.Cause = failing[0]
			troubling = slices.Concat(failing[1:], troubling)
			first[report.Cause] = append(first[report.Cause], h)
		}
		for _, cause := range troubling {
			further[cause] = append(further[cause], h)
		}
		r.Hosts = append(r.Hosts, report)
	}
	for _, cause := range slices.Sorted(maps.Keys(first)) {
		o := outcome(cause, first[cause], sizes)
		o.Message = first[cause][0].messageOf(cause)
		o.Separators = separators(first[cause], working)
		r.Failing = append(r.Failing, o)
	}
	for _, cause := range slices.Sorted(maps.Keys(further)) {
		o := outcome(cause, further[cause], sizes)
		if h := further[cause][0]; cause == FullMount || cause == ReadOnlyMount || cause == PackageLock {
			failing, _ := h.causes()
			o.Message = strings.Join(h.obstructed(cause, failing), ", ")
		}
		r.Warnings = append(r.Warnings, o)
	}
	slices.SortStableFunc(r.Failing, func(a, b Outcome) int { return cmp.Compare(len(b.Hosts), len(a.Hosts)) })
	return r
}

func (h *Host) messageOf(cause Cause) string {
	if cause == SudoersList {
		return strings.Join(h.Become.Rules, finding.RuleSeparator)
	}
	if cause == h.Down || cause == h.Become.Plain || h.Become.Plain == "" && cause == h.Become.WithTTY {
		return h.Detail
	}
	return ""
}

func outcome(cause Cause, hosts []*Host, sizes map[string]int) Outcome {
	about := cause.about()
	o := Outcome{
		Cause: cause, Title: about.title, Effect: about.effect, Unreachable: about.unreachable, AutoCopes: about.autoCopes,
		Remedy: about.remedy, Separators: []Trait{}, Edits: []Edit{},
	}
	line := about.setting
	for _, h := range hosts {
		o.Hosts = append(o.Hosts, h.Name)
		line = strings.Replace(line, pipeliningVar, cmp.Or(h.PipeliningVar, pipeliningVar), 1)
		if cause == RequireTTY && !h.Terminal {
			line = ""
			o.Remedy = "Remove 'Defaults requiretty' from sudoers, or turn use_tty on and pipelining off."
		}
		if strings.Contains(line, "/tmp/") && (!h.canUse("/tmp") || h.Become.Unprivileged) {
			line = ""
		}
	}
	if line != "" {
		for _, file := range varsFiles(hosts, sizes) {
			o.Edits = append(o.Edits, Edit{File: file, Line: line})
		}
	}
	return o
}

func (h *Host) canUse(dir string) bool {
	return slices.ContainsFunc(h.Folders, func(f Folder) bool { return f.Path == dir && h.causeAt(f) == "" })
}

// varsFiles returns few files whose variables reach these hosts and no other: those of
// groups that have no other host, largest first, and then those of the hosts that are left.
func varsFiles(hosts []*Host, sizes map[string]int) (files []string) {
	members := map[string][]*Host{"all": hosts}
	for _, h := range hosts {
		for _, group := range h.Groups {
			members[group] = append(members[group], h)
		}
	}
	groups := slices.Sorted(maps.Keys(members))
	slices.SortStableFunc(groups, func(a, b string) int { return cmp.Compare(len(members[b]), len(members[a])) })
	covered := map[*Host]bool{}
	for _, group := range groups {
		if len(members[group]) == sizes[group] && slices.ContainsFunc(members[group], func(h *Host) bool { return !covered[h] }) {
			files = append(files, "group_vars/"+group+".yml")
			for _, h := range members[group] {
				covered[h] = true
			}
		}
	}
	for _, h := range hosts {
		if !covered[h] {
			files = append(files, "host_vars/"+h.Name+".yml")
		}
	}
	return files
}

const maxSeparators = 6

// separators ranks traits by how much more common they are among affected than among others.
// Among equals, a check that failed comes first, and a group last.
func separators(affected, others []*Host) []Trait {
	var traits []Trait
	index := map[[2]string]int{}
	failed := map[[2]string]bool{}
	for i, h := range slices.Concat(affected, others) {
		checks := h.checks()
		for _, group := range h.Groups {
			checks = append(checks, Check{Name: "group", Value: group})
		}
		for _, check := range checks {
			key := [2]string{check.Name, check.Value}
			at, known := index[key]
			switch {
			case i >= len(affected) && known:
				traits[at].Others++
			case i >= len(affected), check.Value == "ok": // that a check has passed explains nothing
			case known:
				traits[at].Affected++
			default:
				index[key] = len(traits)
				failed[key] = check.Level == Bad
				traits = append(traits, Trait{Name: check.Name, Value: check.Value, Affected: 1, AffectedOf: len(affected), OthersOf: len(others)})
			}
		}
	}
	score := func(t Trait) int { return t.Affected*len(others) - t.Others*len(affected) }
	rank := func(t Trait) int {
		return slices.Index([]bool{failed[[2]string{t.Name, t.Value}], t.Name != "group", true}, true)
	}
	traits = slices.DeleteFunc(traits, func(t Trait) bool { return score(t) <= 0 })
	slices.SortStableFunc(traits, func(a, b Trait) int { return cmp.Or(cmp.Compare(score(b), score(a)), cmp.Compare(rank(a), rank(b))) })
	return traits[:min(len(traits), maxSeparators)]
}
