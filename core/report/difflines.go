package report

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/secret"
)

const defaultContext = 3 // lines

// hunks returns the lines of a unified diff, without its header. The texts are compared
// as they are and shown masked, so a line whose secret has changed is still a change.
func hunks(before, after string, contextLines int, secrets *secret.Set) (lines []string) {
	old := diffLines(secrets.MaskLines(before))
	updated := diffLines(secrets.MaskLines(after))
	leads := leadsOf(updated)
	if contextLines < 0 {
		contextLines = defaultContext
	}
	for _, group := range changedGaps(matchLines(diffLines(before), diffLines(after)), contextLines) {
		first := group[0]
		last := group[len(group)-1]
		above := min(contextLines, first.afterFrom)
		below := min(contextLines, len(updated)-last.afterTo)
		lines = append(lines, fmt.Sprintf("@@ -%s +%s @@\n",
			lineRange(first.beforeFrom-above, last.beforeTo+below), lineRange(first.afterFrom-above, last.afterTo+below)))
		shown := first.afterFrom - above
		for _, g := range group {
			added := updated[g.afterFrom:g.afterTo]
			lines = appendMarked(lines, " ", updated[shown:g.afterFrom])
			lines = appendMarked(lines, "-", maskFormer(old[g.beforeFrom:g.beforeTo], added, leads, secrets))
			lines = appendMarked(lines, "+", added)
			shown = g.afterTo
		}
		lines = appendMarked(lines, " ", updated[shown:shown+below])
	}
	return lines
}

func appendMarked(lines []string, mark string, more []string) []string {
	for _, line := range more {
		lines = append(lines, mark+line)
	}
	return lines
}

func lineRange(from, to int) string {
	switch to - from {
	case 0:
		return fmt.Sprintf("%d,0", from)
	case 1:
		return fmt.Sprint(to)
	}
	return fmt.Sprintf("%d,%d", from+1, to-from)
}

// leadsOf returns what leads up to a secret in the lines of a text. The empty lead, which
// every line has, is among them only if the text is nothing but a secret.
func leadsOf(lines []string) (leads []string) {
	if len(lines) > 0 && !slices.ContainsFunc(lines, func(line string) bool { return !isAllSecret(line) }) {
		return []string{""}
	}
	for _, line := range lines {
		if lead, _, found := strings.Cut(line, secret.Placeholder); found && squeezed(lead) != "" {
			leads = append(leads, squeezed(lead))
		}
	}
	return leads
}

// maskFormer masks what stood where a secret is now. Nobody has named the old password, and
// it may well be in use on other hosts. A line is matched by one of leads. If none is, though
// the lines that take their place hold a secret, the values of all are masked.
func maskFormer(removed, added, leads []string, secrets *secret.Set) []string {
	masked := slices.Clone(removed)
	for i, line := range removed {
		if strings.TrimSpace(line) != "" {
			masked[i] = maskAfterLead(line, leads)
		}
	}
	hasSecret := func(line string) bool { return strings.Contains(line, secret.Placeholder) }
	unmatched := slices.ContainsFunc(added, hasSecret) && !slices.ContainsFunc(masked, hasSecret)
	for i, line := range masked {
		if unmatched && strings.TrimSpace(line) != "" {
			name := line[:max(strings.IndexAny(line, "=:"), 0)]
			masked[i] = maskAfterLead(line, []string{squeezed(name)})
		} else if leads != nil && !hasSecret(line) {
			masked[i] = secrets.MaskSource(line)
		}
	}
	return masked
}

func isAllSecret(line string) bool { return strings.HasPrefix(line, secret.Placeholder+"\n") }

// punctuation is what may differ between two ways of writing one setting.
const punctuation = " \t\"'=:#;"

func squeezed(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(punctuation, r) {
			return -1
		}
		return r
	}, text)
}

// maskAfterLead masks a line from the end of the longest of leads that it starts with.
func maskAfterLead(line string, leads []string) string {
	words := squeezed(line)
	longest := -1
	for _, lead := range leads {
		if strings.HasPrefix(words, lead) {
			longest = max(longest, len(lead))
		}
	}
	if longest < 0 {
		return line
	}
	rest := strings.TrimLeft(line, punctuation)
	for range longest {
		rest = strings.TrimLeft(rest[min(1, len(rest)):], punctuation)
	}
	_, note, _ := strings.Cut(rest, "\n")
	lead := line[:len(line)-len(rest)]
	openQuote := lead[len(strings.TrimRight(lead, `"'`)):]
	return lead + secret.Placeholder + openQuote + "\n" + note
}

func diffLines(text string) []string {
	lines := slices.Collect(strings.Lines(text))
	if text != "" && !strings.HasSuffix(text, "\n") {
		lines[len(lines)-1] += "\n\\ No newline at end of file\n"
	}
	return lines
}
