package diagnose

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"shevek/core/diagnose/finding"
	"shevek/core/secret"
	"shevek/core/value"
)

// complaint is what a failure says of itself, by which its clues are weighed.
type complaint struct {
	said      string   // the error and the output that came with it, in lower case
	arguments string   // of the task, in lower case
	dest      string   // the file that it was to write
	facts     []string // that the task's text mentions
	unreached bool     // the connection or become failed
}

func newComplaint(message string, result, args *value.Map) complaint {
	given, _ := plain(cmp.Or(args, &value.Map{}))
	return complaint{said: strings.ToLower(errorText(message, result)), arguments: strings.ToLower(given), dest: value.Field[value.String](args, "dest").Text}
}

// errorText returns a message, and the last whole lines of the output that came with it.
func errorText(message string, result *value.Map) string {
	const tail = 4 << 10
	for _, key := range []string{"stderr", "module_stderr", "module_stdout", "stdout"} {
		text := value.Field[value.String](result, key).Text
		if len(text) > tail {
			_, text, _ = strings.Cut(text[len(text)-tail:], "\n")
		}
		message += "\n" + text
	}
	return message
}

// What is added to a clue's weight.
const (
	bonusSign    = 35 // the error points to its topic
	bonusNamed   = 30 // the error names it
	bonusAlarm   = 30
	bonusQuoted  = 25 // the error quotes its value
	bonusInTask  = 8
	penaltyAside = 25 // it is of a file that neither the error nor the task names
	bonusForFact = 45 // the task mentions it
)

func bonusIf(holds bool, bonus int) int {
	if holds {
		return bonus
	}
	return 0
}

func mentions(text, word string) bool {
	return len(word) > 1 && finding.IndexWord(text, strings.ToLower(word)) >= 0
}

// relevance weighs a difference. It is 0 for one that is not worth listing. changed says that the task
// changed the hosts that passed.
func (f complaint) relevance(d difference, changed bool) float64 {
	c := d.clue
	weight := c.weight
	named := mentions(f.said, c.subject)
	if c.kind == KindFinding {
		return f.relevanceOfFinding(d, changed)
	}
	if d.OthersOf == 0 && (c.value != finding.Undefined || !named) {
		return 0
	}
	c.value = strings.Trim(c.value, `"`)
	const shortest, longest = 2, 200
	telling := len(c.value) >= shortest && len(c.value) <= longest && !slices.Contains([]string{c.absent, "True", "False", statusFailed, statusChanged, statusSkipped, statusOK, finding.None}, c.value)
	weight += bonusIf(telling && c.kind != KindGroup && mentions(f.said, c.value), bonusQuoted)
	weight += bonusIf(telling && c.kind != KindGroup && c.kind != KindArgument && mentions(f.arguments, c.value), bonusInTask)
	switch c.kind {
	case KindVariable:
		weight += bonusIf(named, bonusNamed)
		weight += bonusIf(named && c.value == finding.Undefined, bonusAlarm)
	case KindInventory:
		weight += bonusIf(named, bonusNamed)
		weight += bonusIf(f.unreached && strings.HasPrefix(c.subject, "ansible_"), bonusSign)
		weight += bonusIf(strings.HasSuffix(c.subject, "_interpreter") && finding.ContainsAny(f.said, finding.AboutPython.Signs()), bonusSign)
	case KindLogin:
		weight += bonusIf(f.unreached, bonusSign)
	case KindEarlier, KindUpload:
		weight += bonusIf(named && strings.HasPrefix(c.subject, "/"), bonusNamed)
	case KindFact:
		weight += bonusIf(slices.ContainsFunc(f.facts, func(name string) bool { return foldOfFact(name) == c.fold }), bonusForFact)
		weight += bonusIf(c.fold == string(finding.AboutRelease) && finding.ContainsAny(f.said, finding.AboutRelease.Signs()), bonusSign)
	}
	return float64(weight)
}

func (f complaint) relevanceOfFinding(d difference, changed bool) float64 {
	c := d.clue
	t, _ := finding.Split(c.name)
	if t == finding.AboutEntry {
		return relevanceOfEntry(d, changed)
	}
	named := mentions(f.said, c.subject)
	lacking := c.value == finding.Missing && t != finding.AboutProgram || t == finding.AboutPort && c.value == finding.Free
	pointed := finding.ContainsAny(f.said, t.Signs())
	alarming := t.Alarms(c.value)
	switch {
	case c.value == finding.Missing:
		pointed = finding.SaysMissing(f.said)
		alarming = pointed && named
	case t == finding.AboutMount && strings.HasPrefix(c.value, finding.NoExec):
		alarming = pointed && strings.Contains(f.said, "permission denied")
	case t == finding.AboutPort && !lacking:
		pointed = strings.Contains(f.said, finding.InUse)
		alarming = f.isTakenPort(c)
	case strings.HasPrefix(c.value, finding.NearlyFull):
		alarming = pointed
	case t == finding.AboutLogin:
		alarming = c.subject == finding.LoginError
	case t == finding.AboutProcesses && !pointed:
		named = false
	case t == finding.AboutProcesses, t == finding.AboutACL:
		alarming = pointed && c.value != finding.None
	case t == finding.AboutAccess:
		alarming = pointed && c.value != finding.OK
	}
	if c.value == finding.OK || c.value == finding.HasRoom || d.OthersOf == 0 && (!alarming || !pointed && !named && t == finding.AboutMount) {
		return 0
	}
	weight := c.weight
	weight += bonusIf(pointed, bonusSign)
	weight += bonusIf(named, bonusNamed)
	weight += bonusIf(alarming, bonusAlarm)
	weight += bonusIf(mentions(f.arguments, c.subject), bonusInTask)
	if changed && !c.before && (lacking && !pointed || t == finding.AboutContent && c.subject == f.dest) { // that is what the task has done on the others
		return weightIncident
	}
	if changed && !c.before && lacking && !named {
		weight /= 2
	}
	if (t == finding.AboutPath || t == finding.AboutContent || t == finding.AboutAccess || t == finding.AboutACL) && !named && !mentions(f.arguments, path.Base(c.subject)) {
		weight -= penaltyAside
	}
	return float64(weight)
}

// relevanceOfEntry weighs a name in a folder that the error has led to. A task that has changed the
// others may have made it there.
func relevanceOfEntry(d difference, changed bool) float64 {
	switch {
	case d.OthersOf == 0:
		return 0
	case d.clue.value == isThere:
		return float64(d.clue.weight + bonusInTask)
	case changed:
		return weightIncident
	}
	return float64(d.clue.weight)
}

// isTakenPort reports whether a clue is of a port that the task names, and finds in use.
func (f complaint) isTakenPort(c clue) bool {
	t, _ := finding.Split(c.name)
	return c.kind == KindFinding && t == finding.AboutPort && c.value != finding.Free && strings.Contains(f.said, finding.InUse) && mentions(f.said+" "+f.arguments, c.subject)
}

// summaryOf returns a failure in one line: its message, and the last words of its command.
func summaryOf(message string, result *value.Map, secrets *secret.Set) string {
	if lines := value.SplitLines(strings.TrimSpace(value.Field[value.String](result, "stderr").Text)); len(lines) > 0 && !strings.Contains(message, lines[len(lines)-1]) {
		message += " " + lines[len(lines)-1]
	}
	return strings.TrimPrefix(strings.Join(strings.Fields(secrets.Mask(message)), " "), "Task failed: ")
}

// accountOf is summaryOf for a reader. It has more of the command's words, since the last line often only says that it has failed.
func accountOf(message string, result *value.Map, mask func(string) string) string {
	const few = 4
	message = mask(message)
	lines := value.SplitLines(strings.TrimSpace(mask(value.Field[value.String](result, "stderr").Text)))
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(message, strings.TrimSpace(line)) })
	if last := len(lines) - 1; last >= few {
		telling := slices.DeleteFunc(slices.Clone(lines[:last]), func(line string) bool {
			return !finding.ContainsAny(strings.ToLower(line), []string{"error", "emerg", "fatal", "fail", "denied", "cannot", "invalid", "unable", "no such"})
		})
		lines = append(telling[:min(len(telling), few-1)], lines[last])
	}
	return strings.TrimPrefix(strings.Join(strings.Fields(message+" "+strings.Join(lines, " ")), " "), "Task failed: ")
}

var numbers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(finding.TemporaryNames + `|(?:process|pid) \d+|\d+(?:[.:-]\d+)+|\d{4,}`)
})

// causeKey is the same for the hosts that give one cause in their own words: with their name, an
// address, a port or a process id.
func causeKey(summary, host string) string {
	const enough = 2 << 10
	return numbers().ReplaceAllString(finding.ReplaceWord(summary[:min(len(summary), enough)], host, ""), "")
}

const hiddenByNoLog = "hidden by no_log"
