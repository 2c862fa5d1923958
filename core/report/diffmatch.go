package report

import (
	"cmp"
	"container/heap"
	"slices"
)

// match is lines that two texts share: size of them, from before and after on.
type match struct{ before, after, size int }

// gap is the lines of two texts between two matches.
type gap struct{ beforeFrom, beforeTo, afterFrom, afterTo int }

// matcher finds the matches that Python's difflib does, since Ansible's diffs are made of those: the
// longest, and then the longest on each side of it, and so on. difflib searches each side anew, which
// takes the square of the time when changes are scattered. Here runs of alike lines are queued by length.
type matcher struct {
	before, after []int   // a number for each distinct line
	places        [][]int // where each is in after; nil for one so common that it only lengthens a match
	gaps          []*gap  // for each line of before; nil once it is matched
	matches       []match
}

// matchLines returns the matches in order, and then an empty one at the end of both texts.
func matchLines(before, after []string) []match {
	m := newMatcher(before, after)
	// Short runs can be very many, and few are left once the long ones have narrowed the gaps.
	for _, shortest := range []int{16, 4, 2, 1} {
		m.takeRuns(shortest)
	}
	for i, g := range m.gaps {
		if g != nil && g.beforeFrom == i {
			m.matches = append(m.matches, m.widened(match{i, g.afterFrom, 0}, g))
		}
	}
	m.matches = slices.DeleteFunc(m.matches, func(found match) bool { return found.size == 0 })
	slices.SortFunc(m.matches, func(a, b match) int { return a.before - b.before })
	return append(m.matches, match{len(before), len(after), 0})
}

func newMatcher(before, after []string) *matcher {
	numbers := make(map[string]int, len(after))
	number := func(lines []string) []int {
		numbered := make([]int, len(lines))
		for i, line := range lines {
			n, known := numbers[line]
			if !known {
				n = len(numbers)
				numbers[line] = n
			}
			numbered[i] = n
		}
		return numbered
	}
	m := &matcher{before: number(before), after: number(after)}
	m.gaps = slices.Repeat([]*gap{{0, len(before), 0, len(after)}}, len(before))
	m.places = make([][]int, len(numbers))
	for j, line := range m.after {
		m.places[line] = append(m.places[line], j)
	}
	for line, places := range m.places {
		if len(after) >= 200 && len(places) > len(after)/100+1 {
			m.places[line] = nil
		}
	}
	return m
}

// takeRuns makes all the matches that have a run of at least shortest lines.
func (m *matcher) takeRuns(shortest int) {
	queue := m.runs(shortest)
	heap.Init(&queue)
	for len(queue) > 0 {
		run := heap.Pop(&queue).(match)
		if left := m.leftOf(run); left == run {
			m.take(run)
		} else if left.size >= shortest {
			heap.Push(&queue, left)
		}
	}
}

// runs returns the longest possible runs of lines that are alike and not common, within each gap.
func (m *matcher) runs(shortest int) (runs runQueue) {
	for i, g := range m.gaps {
		if g == nil {
			continue
		}
		places := m.places[m.before[i]]
		first, _ := slices.BinarySearch(places, g.afterFrom)
		for _, j := range places[first:] {
			if j >= g.afterTo {
				break
			}
			if m.alike(i-1, j-1, g) && m.places[m.before[i-1]] != nil {
				continue
			}
			size := 1
			for m.alike(i+size, j+size, g) && m.places[m.before[i+size]] != nil {
				size++
			}
			if size >= shortest {
				runs = append(runs, match{i, j, size})
			}
		}
	}
	return runs
}

// alike reports whether line i of before and line j of after are both in g, and the same.
func (m *matcher) alike(i, j int, g *gap) bool {
	return g != nil && g.beforeFrom <= i && i < g.beforeTo && g.afterFrom <= j && j < g.afterTo && m.before[i] == m.after[j]
}

// leftOf returns the part of a run that is still in a gap. It cannot be in two, or it would have
// been longer than the match between them.
func (m *matcher) leftOf(run match) (left match) {
	for n := range run.size {
		i := run.before + n
		if j := run.after + n; m.alike(i, j, m.gaps[i]) {
			left = match{i - left.size, j - left.size, left.size + 1}
		}
	}
	return left
}

func (m *matcher) widened(run match, g *gap) match {
	for m.alike(run.before-1, run.after-1, g) {
		run = match{run.before - 1, run.after - 1, run.size + 1}
	}
	for m.alike(run.before+run.size, run.after+run.size, g) {
		run.size++
	}
	return run
}

// take makes a match of a run, and splits its gap.
func (m *matcher) take(run match) {
	g := m.gaps[run.before]
	found := m.widened(run, g)
	m.matches = append(m.matches, found)
	clear(m.gaps[found.before : found.before+found.size])
	larger := gap{g.beforeFrom, found.before, g.afterFrom, found.after}
	smaller := gap{found.before + found.size, g.beforeTo, found.after + found.size, g.afterTo}
	if smaller.beforeTo-smaller.beforeFrom > larger.beforeTo-larger.beforeFrom {
		smaller, larger = larger, smaller
	}
	*g = larger
	for i := smaller.beforeFrom; i < smaller.beforeTo; i++ {
		m.gaps[i] = &smaller
	}
}

// runQueue is a heap with the longest run on top, and of those the earliest.
type runQueue []match

func (q runQueue) Len() int      { return len(q) }
func (q runQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *runQueue) Push(run any) { *q = append(*q, run.(match)) }

func (q runQueue) Less(i, j int) bool {
	return cmp.Or(q[j].size-q[i].size, q[i].before-q[j].before, q[i].after-q[j].after) < 0
}

func (q *runQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// changedGaps returns the gaps that a list from matchLines leaves, in groups that are too near each
// other to have their own lines of context.
func changedGaps(matches []match, contextLines int) (groups [][]gap) {
	var previous match
	lastChange := 0
	for _, found := range matches {
		g := gap{previous.before + previous.size, found.before, previous.after + previous.size, found.after}
		previous = found
		if g.beforeFrom == g.beforeTo && g.afterFrom == g.afterTo {
			continue
		}
		if groups == nil || g.beforeFrom-lastChange > 2*contextLines {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], g)
		lastChange = g.beforeTo
	}
	return groups
}
