package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shevek/core/action"
	"shevek/core/engine/event"
)

// Grouped is the output of run --group. It prints each distinct answer once, when the run is over.
type Grouped struct {
	*Console
	Style       Style
	DiffContext int
	hosts       map[answer][]string
}

// answer is what a host has said, as it may be shown.
type answer struct {
	status string
	colour Colour
	text   string
	diff   string            // of its files, under --diff
	exact  [sha256.Size]byte // tells apart answers that differ only in a secret
}

// Show implements Format.
func (g *Grouped) Show(ev event.Event) {
	switch ev := ev.(type) {
	case event.TaskFinished:
		if g.hosts == nil {
			g.hosts = map[answer][]string{}
		}
		said := g.answerOf(&ev.Outcome)
		g.hosts[said] = append(g.hosts[said], ev.Host)
	case event.CommandOutput:
		g.Print(Plain, streamed(&ev))
	case event.Recap:
		g.showAnswers()
		g.hosts = nil
	}
}

func (g *Grouped) answerOf(o *event.Outcome) answer {
	word, colour := status(o)
	said := answer{status: word + doubtMark(o), colour: colour, diff: g.diffOf(o, g.Style, g.DiffContext)}
	fields := shownFields(o, 0)
	endedJob := o.Result.Job != nil && o.Result.Job.Finished
	if endedJob { // no two jobs share these
		fields = without(fields, "ansible_job_id", "results_file")
	}
	switch {
	case o.Result.Skipped:
	case showsOutput(o), endedJob && action.TraitsOf(o.Task.Action).RunsLine:
		var text string
		for _, name := range []string{"stdout", "stderr", "msg"} {
			text += withLineEnd(textOf(fields, name, ""))
		}
		said.status = strings.TrimSuffix(word, "!") + doubtMark(o) + " | rc=" + textOf(fields, "rc", "-1")
		said.text = g.Secrets.Mask(text)
		said.exact = sha256.Sum256([]byte(text))
	default:
		said.exact = sha256.Sum256([]byte(toJSON(rebuild(fields, redact), oneLine)))
		said.text = withLineEnd(strings.TrimPrefix(g.formatResult(g.Style, fields, indented), "\n"))
	}
	return said
}

func withLineEnd(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func (g *Grouped) showAnswers() {
	folded := make(map[answer]string, len(g.hosts))
	for said, hosts := range g.hosts {
		folded[said] = foldHosts(hosts)
	}
	answers := slices.SortedFunc(maps.Keys(g.hosts), func(a, b answer) int {
		return cmp.Or(len(g.hosts[b])-len(g.hosts[a]), isDown(a)-isDown(b), len(folded[a])-len(folded[b]), strings.Compare(folded[a], folded[b]))
	})
	for i, said := range answers {
		count := len(g.hosts[said])
		heading := fmt.Sprintf("%s | %d host%s | %s >>", folded[said], count, "s"[:min(count-1, 1)], said.status)
		if i > 0 {
			g.blankLine()
		}
		// Why a host is unreachable shares no line with an answer, so a diff would only repeat that answer.
		if i == 0 || said.text == "" || isDown(said) != isDown(answers[0]) {
			g.Print(said.colour, heading+"\n"+said.text)
		} else {
			g.Print(said.colour, heading+sameness(answers[0], said))
			g.showHunks("", answers[0].text, said.text, g.DiffContext)
		}
		if said.diff != "" {
			g.Print(Plain, said.diff)
		}
	}
}

// sameness says how an answer is shown beside the first.
func sameness(first, said answer) string {
	switch {
	case said.text != first.text:
		return " as a diff against the first"
	case said.exact != first.exact:
		return " as the first, but for a secret"
	}
	return " as the first"
}

func isDown(said answer) int {
	if said.colour == Unreachable {
		return 1
	}
	return 0
}
