package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/engine"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// notification is a handler's name or topic, as a task gives it.
type notification struct {
	name        string
	at          *value.Pos
	excused     bool // only another platform reaches it, or its play may have handlers that are not known
	play        *playbook.Play
	ofRoleAlone bool
	suggestion  string
}

func (c *Checker) noteNotifications(play *playbook.Play, t *playbook.Task) {
	for _, written := range value.Items(t.Keywords[playbook.Notify]) {
		if text, isText := written.(value.String); isText && text.Text != "" && !template.IsTemplate(text.Text) {
			c.notified[play] = append(c.notified[play], notification{name: text.Text, at: cmp.Or(text.Pos, t.Pos), excused: c.elsewhere, play: play})
		}
	}
}

// matchHandlers is called once all of a play has been read. The handlers that an include has brought
// to an earlier play count too, since it is not followed again.
func (c *Checker) matchHandlers(play *playbook.Play, ofRoleAlone bool) {
	names := c.answered[play]
	delete(c.answered, play)
	for _, handler := range slices.Concat(play.Handlers, c.includedHandlers) {
		names = append(names, engine.Notifications(handler)...)
	}
	known := set[string]{}
	var templated []*regexp.Regexp
	for _, name := range names {
		c.anyAnswered.add(name)
		if known.add(name) && template.IsTemplate(name) {
			templated = append(templated, fitting(name))
		}
	}
	for _, n := range c.notified[play] {
		if known[n.name] || slices.ContainsFunc(templated, func(name *regexp.Regexp) bool { return name.MatchString(n.name) }) {
			continue
		}
		n.excused = n.excused || c.hasUnknownRole || ofRoleAlone && len(names) == 0
		n.ofRoleAlone = ofRoleAlone
		n.suggestion = value.DidYouMean(n.name, names)
		c.unanswered = append(c.unanswered, n)
	}
}

// judgeNotifications is called once all handlers are known. A role that no playbook uses may count on any of them.
func (c *Checker) judgeNotifications() {
	for _, n := range c.unanswered {
		problem := value.Problemf(n.at, "No handler has the name '%s', or listens to it.", n.name).WithRemedy(n.suggestion)
		if c.anyAnswered[n.name] && !n.ofRoleAlone {
			at := placeOf(n.play.Pos)
			problem.Remedy = fmt.Sprintf("Another play has it, but not that at %s:%d.", strings.TrimPrefix(at.File, c.run.Config.Dir()+"/"), at.Line)
		}
		if n.excused || n.ofRoleAlone && c.anyAnswered[n.name] || !c.run.Config.Bool(config.ErrorOnMissingHandler) {
			c.skip(problem)
		} else {
			c.Fail(problem)
		}
	}
}

// fitting matches what a template may give.
func fitting(name string) *regexp.Regexp {
	parts := unknownPart().Split(strings.ToValidUTF8(name, ""), -1)
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	return regexp.MustCompile("^(?s)" + strings.Join(parts, ".*") + "$")
}
