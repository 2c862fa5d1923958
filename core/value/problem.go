package value

import (
	"errors"
	"fmt"
	"strings"
)

// Source is a file, or other named text, that values were read from.
type Source struct {
	Name   string // an absolute path, or a label such as "<CLI option '-e'>"
	Text   string // empty when the text was not kept
	Secret bool   // decrypted from a vault: its lines are never shown
}

// shown returns a word of the source for a message. In a vault it may be a password
// that lacks its quotes.
func (s *Source) shown(word string) string {
	if s.Secret {
		return "(vaulted)"
	}
	return word
}

// Pos is a place in a Source. Line and Column count from 1; 0 means unknown.
type Pos struct {
	Source       *Source
	Line, Column int

	vault *Encrypted // set in the place of its plain text
}

func (p *Pos) String() string {
	switch {
	case p == nil || p.Source == nil:
		return ""
	case p.Line == 0:
		return p.Source.Name
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.Source.Name, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.Source.Name, p.Line, p.Column)
}

// Problem is a fault in the user's input: an error, or the content of a warning.
type Problem struct {
	Summary string // what is wrong
	Remedy  string // what to do about it, if that is known
	Pos     *Pos
	Cause   *Problem // the problem that led to this one, shown after it
	Err     error    // for errors.Is; its text is not shown
}

// Problemf returns a Problem at pos, which may be nil.
func Problemf(pos *Pos, format string, args ...any) *Problem {
	err := fmt.Errorf(format, args...)
	return &Problem{Summary: err.Error(), Pos: pos, Err: err}
}

// WithRemedy sets the remedy and returns p.
func (p *Problem) WithRemedy(remedy string) *Problem {
	p.Remedy = remedy
	return p
}

// Noted is a problem that a reader has recorded, and so is nobody's error to check.
type Noted struct{ Problem *Problem }

// WithRemedy says what to do about it.
func (n Noted) WithRemedy(remedy string) { n.Problem.Remedy = remedy }

// AsProblem returns err as a Problem. Text that wraps a Problem is kept, as the
// summary of a new one that it caused.
func AsProblem(err error) *Problem {
	var p *Problem
	if !errors.As(err, &p) {
		return &Problem{Summary: err.Error(), Err: err}
	}
	if lead, ok := strings.CutSuffix(err.Error(), ": "+p.Error()); ok {
		return &Problem{Summary: lead, Cause: p, Err: err}
	}
	return p
}

// Because returns a Problem at pos that err caused.
func Because(err error, pos *Pos, summary string) *Problem {
	return &Problem{Summary: summary, Pos: pos, Cause: AsProblem(err), Err: err}
}

// Message joins the summaries of p and its causes into one sentence.
func (p *Problem) Message() string {
	if p.Cause == nil {
		return p.Summary
	}
	return strings.TrimRight(p.Summary, ". ") + ": " + p.Cause.Message()
}

// Error gives the most exact position, the message and the remedy.
func (p *Problem) Error() string {
	var at, remedy string
	for link := p; link != nil; link = link.Cause {
		if link.Pos != nil {
			at = link.Pos.String() + ": "
		}
		if link.Remedy != "" {
			remedy = "\n" + link.Remedy
		}
	}
	return at + p.Message() + remedy
}

func (p *Problem) Unwrap() error { return p.Err }

// DidYouMean returns a remedy that suggests the candidate nearest to name, or ""
// when none is near.
func DidYouMean(name string, candidates []string) string {
	best := ""
	bestDistance := min(len(name)/3+1, 3) + 1
	for _, c := range candidates {
		if c == name || max(len(c)-len(name), len(name)-len(c)) >= bestDistance {
			continue
		}
		if d := editDistance(strings.ToLower(name), strings.ToLower(c)); d < bestDistance && d < len(name) {
			best = c
			bestDistance = d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("Did you mean '%s'?", best)
}

// editDistance counts the letters to add, drop or replace, and the neighbours to swap.
func editDistance(a, b string) int {
	rows := make([][]int, len(a)+1)
	for i := range rows {
		rows[i] = make([]int, len(b)+1)
		for j := range rows[i] {
			if i == 0 || j == 0 {
				rows[i][j] = i + j
				continue
			}
			cost := rows[i-1][j-1]
			if a[i-1] != b[j-1] {
				cost++
			}
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				cost = min(cost, rows[i-2][j-2]+1)
			}
			rows[i][j] = min(cost, rows[i-1][j]+1, rows[i][j-1]+1)
		}
	}
	return rows[len(a)][len(b)]
}
