package check

import (
	"cmp"
	"maps"
	"slices"

	"shevek/core/value"
)

// Support says how Shevek runs something.
type Support string

// The degrees of support.
const (
	Unsupported Support = "unsupported"
	Bridged     Support = "bridged" // it is not Shevek's own code
	Native      Support = "native"
)

// Kind is a type of plugin, as Ansible names it, or one of these.
type Kind string

// The kinds. Templates add filter, test and lookup.
const (
	Module     Kind = "module"
	Action     Kind = "action"
	Vars       Kind = "vars"
	Inventory  Kind = "inventory"
	Callback   Kind = "callback"
	Cache      Kind = "cache"
	Connection Kind = "connection"
	Become     Kind = "become"
	Shell      Kind = "shell"
	Strategy   Kind = "strategy"
	Keyword    Kind = "keyword"
	Setting    Kind = "setting"
)

// Place is a line of a file. File may also name a flag or the environment, and Line is then 0.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func placeOf(pos *value.Pos) Place {
	if pos == nil || pos.Source == nil {
		return Place{}
	}
	return Place{pos.Source.Name, pos.Line}
}

func comparePlaces(a, b Place) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) }

// Finding is something that a project uses, and how Shevek runs it.
type Finding struct {
	Kind    Kind    `json:"kind"`
	Name    string  `json:"name"`
	Support Support `json:"support"`
	Source  string  `json:"source,omitempty"` // the file or collection of what is bridged
	Why     string  `json:"why,omitempty"`    // it is unsupported
	Remedy  string  `json:"remedy,omitempty"`
}

// NativeUnless returns the finding that something is native, or else that it is unsupported because of why.
func NativeUnless(kind Kind, name string, why error) Finding {
	if why == nil {
		return Finding{Kind: kind, Name: name, Support: Native}
	}
	return Refused(kind, name, value.AsProblem(why))
}

// BridgedUnless is NativeUnless for the plugin in source.
func BridgedUnless(kind Kind, name, source string, why *value.Problem) Finding {
	if why == nil {
		return Finding{Kind: kind, Name: name, Support: Bridged, Source: source}
	}
	return Refused(kind, name, why)
}

// Refused returns the finding that something is unsupported.
func Refused(kind Kind, name string, why *value.Problem) Finding {
	said := noteOf(why)
	return Finding{Kind: kind, Name: name, Support: Unsupported, Why: said.Message, Remedy: said.Remedy}
}

// Use is a Finding, and every place that it applies to.
type Use struct {
	Finding
	Places []Place `json:"places"`
}

// Note is a problem at a place.
type Note struct {
	Place
	Message string `json:"message"`
	Remedy  string `json:"remedy,omitempty"`
}

func noteOf(p *value.Problem) Note {
	n := Note{Message: p.Message()}
	for link := p; link != nil; link = link.Cause {
		n.Place = cmp.Or(placeOf(link.Pos), n.Place)
		n.Remedy = cmp.Or(link.Remedy, n.Remedy)
	}
	return n
}

// Report is all that a check has found. No list in it is nil.
type Report struct {
	Uses      []Use  `json:"uses"`      // the unsupported, the bridged and then the native, each by kind and name
	Errors    []Note `json:"errors"`    // mistakes that would fail a run
	Unchecked []Note `json:"unchecked"` // what could not be looked into
	Ignored   int    `json:"ignored"`   // how many places an ignore list has taken out
}

// Count returns how many findings have a degree of support.
func (r Report) Count(support Support) (n int) {
	for _, use := range r.Uses {
		if use.Support == support {
			n++
		}
	}
	return n
}

type set[T comparable] map[T]bool

// add reports whether item is new.
func (s set[T]) add(item T) bool {
	known := s[item]
	s[item] = true
	return !known
}

// ledger gathers findings and notes, each once however often its file is read.
type ledger struct {
	uses              map[Finding]set[Place]
	errors, unchecked set[exactNote]
	// explained are the positions at which the loader fails for something that is listed as unsupported.
	explained set[string]
}

// exactNote tells apart the problems of one line.
type exactNote struct {
	Note
	pos string
}

// Add records a finding. at may be nil.
func (l *ledger) Add(f Finding, at *value.Pos) {
	if l.uses[f] == nil {
		l.uses[f] = set[Place]{}
	}
	if at != nil {
		l.uses[f].add(placeOf(at))
	}
}

// Fail records each part of err as a mistake in the project.
func (l *ledger) Fail(err error) { record(l.errors, err) }

// skip records each part of err as the reason that something was not looked into.
func (l *ledger) skip(err error) { record(l.unchecked, err) }

func record(notes set[exactNote], err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, part := range joined.Unwrap() {
			record(notes, part)
		}
	} else if err != nil {
		problem := value.AsProblem(err)
		notes.add(exactNote{noteOf(problem), problem.Pos.String()})
	}
}

func (l *ledger) report() Report {
	r := Report{Uses: []Use{}, Errors: l.unexplained(l.errors), Unchecked: l.unexplained(l.unchecked)}
	for finding, places := range l.uses {
		r.Uses = append(r.Uses, Use{finding, append([]Place{}, slices.SortedFunc(maps.Keys(places), comparePlaces)...)})
	}
	rank := func(u Use) int { return slices.Index([]Support{Unsupported, Bridged, Native}, u.Support) }
	slices.SortFunc(r.Uses, func(a, b Use) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Source+a.Why, b.Source+b.Why))
	})
	return r
}

func (l *ledger) unexplained(notes set[exactNote]) []Note {
	list := []Note{}
	for n := range notes {
		if !l.explained[n.pos] {
			list = append(list, n.Note)
		}
	}
	slices.SortFunc(list, func(a, b Note) int {
		return cmp.Or(comparePlaces(a.Place, b.Place), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(list)
}
