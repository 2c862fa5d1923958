package check

import (
	"cmp"
	"strings"

	"shevek/core/bridge"
	"shevek/core/template"
	"shevek/core/value"
)

// textKey is equal for the uses of one text that need be parsed only once.
type textKey struct {
	text value.String
	form template.Form
}

// scan notes the plugins that the strings in v name.
func (c *Checker) scan(v value.Value, form template.Form) {
	switch v := v.(type) {
	case value.String:
		c.scanText(v, form)
	case *value.List:
		if form == template.Expression || c.scanned.add(v) {
			for _, item := range v.Items {
				c.scan(item, form)
			}
		}
	case *value.Map:
		if c.scanned.add(v) {
			for _, entry := range v.Entries() {
				if _, isFlag := entry.Value.(value.Bool); isFlag {
					c.flags.add(value.Text(entry.Key))
				}
				c.scan(entry.Key, template.Inline)
				c.scan(entry.Value, template.Inline)
			}
		}
	}
}

// scanOptions is scan for a mapping in which one option holds expressions.
func (c *Checker) scanOptions(options *value.Map, expression string) {
	for name, v := range options.All() {
		if name == expression {
			c.scan(v, template.Expression)
		} else {
			c.scan(v, template.Inline)
		}
	}
}

func (c *Checker) scanText(text value.String, form template.Form) {
	isTemplate := template.IsTemplate(text.Text)
	if !text.Is(value.Trusted) || strings.TrimSpace(text.Text) == "" || form == template.Inline && !isTemplate || !c.texts.add(textKey{text, form}) {
		return
	}
	found, err := c.run.Templates.Mentions(text, form)
	if err != nil && form == template.Expression && strings.HasPrefix(strings.TrimSpace(text.Text), "{") && isTemplate {
		found, err = c.run.Templates.Mentions(text, template.Inline)
	}
	c.mention(found...)
	c.mistake(err)
}

type mention struct {
	template.Mention
	elsewhere bool
}

func (c *Checker) mention(found ...template.Mention) {
	for _, m := range found {
		c.mentions = append(c.mentions, mention{m, c.elsewhere})
	}
}

func (c *Checker) judgeMentions() {
	judged := map[[2]string]Finding{}
	for _, m := range c.mentions {
		key := [2]string{m.Kind, m.Name}
		if _, known := judged[key]; !known {
			judged[key] = c.judge(m.Mention)
		}
		back := c.goElsewhere(m.elsewhere)
		c.use(judged[key], m.Pos)
		back()
	}
}

func (c *Checker) judge(m template.Mention) Finding {
	python := c.run.Bridge
	kind := Kind(m.Kind)
	name := value.PluginName(m.Name)
	switch {
	case python.Has(m.Kind, m.Name, m.Native):
		source := cmp.Or(python.Mentioned(bridge.Kind(kind), name), c.pluginFile(bridge.Kind(kind), m.Name))
		if collection := collectionOf(name); collection != "" {
			source = cmp.Or(source, python.CollectionDir(collection))
		}
		return BridgedUnless(kind, name, source, python.WithoutCore("The "+m.Kind+" '"+name+"'"))
	case m.Native:
		return NativeUnless(kind, name, nil)
	case kind != "lookup" && python.Mentioned(bridge.Kind(kind), name) != "":
		return Refused(kind, name, value.Problemf(nil, "%s names the %s '%s', but does not load or does not define it.", python.Mentioned(bridge.Kind(kind), name), kind, name).
			WithRemedy("Install what that file imports, for the Python that has ansible-core."))
	}
	return Refused(kind, name, c.Absent(m.Kind, m.Name, c.run.Templates.Suggest(m.Kind, m.Name)))
}
