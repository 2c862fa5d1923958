package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/diagnose/finding"
)

// maxCompared bounds the hosts on each side of a comparison.
const maxCompared = 100

// sample returns at most maxCompared of the hosts, spread evenly, and all that are wanted beside those.
func sample[T any](hosts []T, wanted func(T) bool) (some []T) {
	step := (len(hosts) + maxCompared - 1) / maxCompared
	for i, h := range hosts {
		if i%step == 0 || wanted(h) {
			some = append(some, h)
		}
	}
	return some
}

// side is the evidence of some hosts, by the name of each clue.
type side struct {
	columns map[string]*column
	order   []*column
	scopes  map[string]int // how many hosts have each
	changed bool           // the task changed one of them
}

// column is the clues of one name.
type column struct {
	name  string
	cells []cell
	tally *tally // nil until it is needed
}

type cell struct {
	*clue
	of *evidence
}

func newSide(hosts []*evidence) *side {
	s := &side{columns: map[string]*column{}, scopes: map[string]int{}}
	for _, e := range hosts {
		s.changed = s.changed || e.changed
		slices.Sort(e.scopes)
		for _, scope := range slices.Compact(e.scopes) {
			s.scopes[scope]++
		}
		for _, part := range e.clues {
			for i := range part {
				s.add(cell{&part[i], e})
			}
		}
	}
	return s
}

// add keeps the first of a host's clues that share a name.
func (s *side) add(c cell) {
	names := []string{c.name}
	if c.kind == KindFinding && strings.Contains(c.subject, c.of.host) {
		t, _ := finding.Split(c.name)
		names = append(names, t.Of(finding.ReplaceWord(c.subject, c.of.host, ownName)))
	}
	for _, name := range names {
		col := s.columns[name]
		if col == nil {
			col = &column{name: name}
			s.columns[name] = col
			s.order = append(s.order, col)
		}
		if n := len(col.cells); n == 0 || col.cells[n-1].of != c.of {
			col.cells = append(col.cells, c)
		}
	}
}

// ownName stands for a host's own name or address.
const ownName = "\x00"

// gist is the cell's value without what is the host's own, or is there by chance.
func (c cell) gist() string {
	text := c.value
	for _, name := range c.of.names {
		text = finding.ReplaceWord(text, name, ownName)
	}
	if strings.ContainsAny(text, "0123456789") {
		text = finding.ByChance().ReplaceAllLiteralString(text, ownName)
	}
	return text
}

// tally counts the values of a column.
type tally struct {
	gists   []string // of each cell
	byGist  map[string]int
	byValue map[string]int
	usual   int // the first cell of the commonest gist
}

func (col *column) counts() *tally {
	if col.tally != nil {
		return col.tally
	}
	t := &tally{byGist: map[string]int{}, byValue: map[string]int{}}
	for _, c := range col.cells {
		t.byValue[c.value]++
	}
	for i, c := range col.cells {
		if i > 0 && len(t.byValue) == 1 {
			t.gists = append(t.gists, t.gists[0])
		} else {
			t.gists = append(t.gists, c.gist())
		}
		t.byGist[t.gists[i]]++
	}
	for i, gist := range t.gists {
		if t.byGist[gist] > t.byGist[t.gists[t.usual]] {
			t.usual = i
		}
	}
	col.tally = t
	return t
}

// answers is what one side says to one question.
type answers struct {
	*column
	absent int // how many hosts are known to lack the clue
}

func (s *side) answers(name, scope string) answers {
	a := answers{column: s.columns[name]}
	if a.column == nil {
		a.column = &column{}
	}
	if scope != "" {
		a.absent = max(0, s.scopes[scope]-len(a.cells))
	}
	return a
}

func (a answers) size() int { return len(a.cells) + a.absent }

// difference is a clue that may explain a failure.
type difference struct {
	Trait
	clue     clue
	cells    []cell  // of both sides
	strength float64 // its share of the failing hosts, less its share of the others
	score    float64
	// usualHost is a name in Usual that stands where host does in the value. A diff need not show that.
	usualHost, host string
}

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// differ returns the value that most sets the failing hosts apart, if one does.
func differ(like clue, failing, passed answers) (d difference, found bool) {
	if passed.size() > 0 && failing.absent+passed.absent == 0 && allAre(like.value, failing.cells) && allAre(like.value, passed.cells) {
		return d, false
	}
	d.clue = like
	consider := func(c clue, affected, others int) {
		if strength := share(affected, failing.size()) - share(others, passed.size()); strength > d.strength {
			d = difference{clue: c, strength: strength, Trait: Trait{Affected: affected, Others: others}}
		}
	}
	ours := failing.counts()
	theirs := passed.counts()
	var unlike []cell
	for i, c := range failing.cells {
		others := max(theirs.byGist[ours.gists[i]], theirs.byValue[c.value])
		consider(*c.clue, ours.byGist[ours.gists[i]], others)
		if others == 0 {
			unlike = append(unlike, c)
		}
	}
	usual := passed.absent
	if len(passed.cells) > 0 {
		usual = max(usual, theirs.byGist[theirs.gists[theirs.usual]], theirs.byValue[passed.cells[theirs.usual].value])
	}
	if len(unlike) > 0 && usual > 1 && share(usual, passed.size()) >= 0.8 { // each is odd in its own way
		consider(*unlike[0].clue, len(unlike), 0)
	}
	eachItsOwn := len(passed.cells) > 1 && share(usual, passed.size()) <= 0.5 && len(theirs.byGist) > len(passed.cells)/2 ||
		passed.size() == 1 && len(passed.cells) == 1 && len(failing.cells) > 1
	if eachItsOwn && d.Affected == 1 && !standsOut(d.clue, passed.cells) {
		d.strength = 0
	}
	like.value = like.absent
	consider(like, failing.absent, passed.absent)
	d.AffectedOf = failing.size()
	d.OthersOf = passed.size()
	switch {
	case passed.absent > 0 && passed.absent == usual && d.clue.value != like.absent:
		d.Usual = like.absent
	case len(passed.cells) > 0:
		d.Usual = passed.cells[theirs.usual].value
		if len(failing.cells) > 0 && strings.Contains(d.Usual, "\n") && len(theirs.byValue) > len(theirs.byGist) {
			d.usualHost = passed.cells[theirs.usual].of.host
			d.host = failing.cells[0].of.host
		}
	}
	d.cells = slices.Concat(failing.cells, passed.cells)
	const weakest = 0.25
	return d, d.strength >= weakest && share(d.Others, d.OthersOf) <= 0.5
}

func allAre(text string, cells []cell) bool {
	return !slices.ContainsFunc(cells, func(c cell) bool { return c.value != text })
}

// standsOut reports whether a value is odd even among others that all differ.
func standsOut(c clue, others []cell) bool {
	if !strings.Contains(others[0].value, "\n") {
		return c.kind == KindFinding || c.value == finding.Undefined || c.value == "" || c.fold == string(finding.AboutRelease)
	}
	lines := strings.Count(others[0].value, "\n")
	if lines != strings.Count(c.value, "\n") && !slices.ContainsFunc(others, func(o cell) bool { return strings.Count(o.value, "\n") != lines }) {
		return true
	}
	const maxLines = 500
	for _, line := range strings.SplitAfterN(others[0].value, "\n", maxLines) {
		if !strings.Contains(c.value, line) && !slices.ContainsFunc(others, func(o cell) bool { return !strings.Contains(o.value, line) }) {
			return true
		}
	}
	return false
}

// differences returns all that sets one side apart from the other.
func differences(f complaint, failing, passed *side) (found []difference) {
	for _, col := range failing.order {
		first := col.cells[0]
		if first.kind == KindFinding && failing.isAskedOtherwise(col, passed) {
			continue
		}
		ours := failing.answers(col.name, first.scope)
		d, ok := differ(*first.clue, ours, passed.answers(col.name, first.scope))
		if !ok && f.isTakenPort(*first.clue) { // the others were asked once the task had taken it there
			d, ok = differ(*first.clue, ours, answers{column: &column{}})
		}
		if ok {
			found = append(found, d)
		}
	}
	for _, col := range passed.order {
		like := *col.cells[0].clue
		if failing.columns[col.name] != nil || failing.scopes[like.scope] == 0 || like.value == finding.Undefined {
			continue
		}
		if d, ok := differ(like, failing.answers(col.name, like.scope), passed.answers(col.name, like.scope)); ok {
			found = append(found, d)
		}
	}
	return found
}

// isAskedOtherwise chooses between the two columns of a finding whose subject has its host's name.
// The one without the name counts if the other hosts have it too.
func (s *side) isAskedOtherwise(col *column, passed *side) bool {
	first := col.cells[0]
	t, _ := finding.Split(first.name)
	general := t.Of(finding.ReplaceWord(first.subject, first.of.host, ownName))
	return general != first.name && (passed.columns[general] != nil) != (col.name == general)
}

// explain ranks what sets the hosts of a failure apart from those that passed.
func explain(f complaint, failing []*evidence, passed *side, p privacy) []Trait {
	found := differences(f, newSide(failing), passed)
	for i := range found {
		d := &found[i]
		d.score = d.strength * d.strength * f.relevance(*d, passed.changed)
	}
	found = slices.DeleteFunc(found, func(d difference) bool { return d.score == 0 })
	slices.SortStableFunc(found, func(a, b difference) int { return cmp.Compare(b.score, a.score) })
	traits := []Trait{}
	folded := map[string]int{}
	entries := 0
	for _, d := range found {
		const maxAlike, maxEntries, trifle = 5, 2, 0.2
		if d.score < trifle*found[0].score {
			break
		}
		if t, _ := finding.Split(d.clue.name); t == finding.AboutEntry {
			entries++
			if entries > maxEntries { // a crowded folder would leave no room for anything else
				continue
			}
		}
		at, known := folded[d.clue.fold]
		switch {
		case !known && len(traits) < maxSeparators:
			folded[d.clue.fold] = len(traits)
			traits = append(traits, d.trait(p))
		case known && len(traits[at].Alike) < maxAlike && d.strength == found[0].strength && d.clue.subject != "" && !strings.HasSuffix(traits[at].Name, " "+d.clue.subject):
			traits[at].Alike = append(traits[at].Alike, p.mask(d.clue.name))
		}
	}
	return traits
}

func (d difference) trait(p privacy) Trait {
	t := d.Trait
	t.Kind = d.clue.kind
	t.Name = d.clue.name
	t.Value = d.clue.value
	if t.Kind == KindGroup {
		t.Name = "group"
		t.Usual = ""
	}
	if d.usualHost != "" && !p.secrets.FoundIn(t.Usual) && !p.learnt.FoundIn(t.Usual) { // or a secret with the name in it would no longer be found
		t.Usual = finding.ReplaceWord(t.Usual, d.usualHost, d.host)
	}
	return p.shown(t, d)
}
