package check

import (
	"cmp"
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
	name      string
	at        *value.Pos
	elsewhere bool
}

func (c *Checker) noteNotifications(play *playbook.Play, t *playbook.Task) {
	for _, written := range value.Items(t.Keywords[playbook.Notify]) {
		if text, isText := written.(value.String); isText && text.Text != "" && !template.IsTemplate(text.Text) {
			c.notified[play] = append(c.notified[play], notification{text.Text, cmp.Or(text.Pos, t.Pos), c.elsewhere})
		}
	}
}

// missingHandlers is called once all of a play has been read. The handlers that an include has brought
// to an earlier play count too, since it is not followed again.
func (c *Checker) missingHandlers(play *playbook.Play) {
	var names []string
	for _, handler := range slices.Concat(play.Handlers, c.includedHandlers) {
		names = append(names, engine.Notifications(handler)...)
	}
	known := set[string]{}
	var templated []*regexp.Regexp
	for _, name := range names {
		if known.add(name) && template.IsTemplate(name) {
			templated = append(templated, fitting(name))
		}
	}
	for _, n := range c.notified[play] {
		if known[n.name] || slices.ContainsFunc(templated, func(name *regexp.Regexp) bool { return name.MatchString(n.name) }) {
			continue
		}
		problem := value.Problemf(n.at, "No handler has the name '%s', or listens to it.", n.name).WithRemedy(value.DidYouMean(n.name, names))
		if n.elsewhere || c.hasUnknownRole || !c.run.Config.Bool(config.ErrorOnMissingHandler) {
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
