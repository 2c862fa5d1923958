package module

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/value"
)

// Secrets returns the values that a call gives to options marked no_log. It takes the
// arguments as given, since a refusal may quote them.
func (modules *Table) Secrets(c Call) (texts []string) {
	m, ok := modules.Lookup(c.Name)
	if !ok || c.External != nil {
		return nil
	}
	for _, o := range m.Spec().Options {
		if o.NoLog {
			for _, name := range append([]string{o.Name}, o.Aliases...) {
				if given := argspec.Get(c.Args, name); !value.IsNull(given) {
					texts = append(texts, value.Texts(given)...)
				}
			}
		}
	}
	return texts
}

// HideSecrets keeps texts out of the task's result. It is for what the controller cannot know to be secret.
func (t *Context) HideSecrets(secrets ...string) {
	t.secrets = slices.DeleteFunc(append(t.secrets, secrets...), func(s string) bool { return s == "" })
	slices.SortFunc(t.secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

var urlPassword = value.LazyRegexp(`^[\w+.-]+://[^/:]*:([^/]*)@`)

// HideURLPassword hides the password in a URL, both as it is written there and without its escapes.
func (t *Context) HideURLPassword(address string) {
	if m := urlPassword().FindStringSubmatch(address); m != nil {
		unescaped, _ := url.PathUnescape(m[1]) // "" hides nothing
		t.HideSecrets(m[1], unescaped)
	}
}

func (t *Context) censorResult(res *Result) {
	if len(t.secrets) == 0 {
		return
	}
	res.HidSecrets = true
	res.Data = t.censor(res.Data).(*value.Map)
	res.Cause = t.censorText(res.Cause)
	if res.Invocation != nil {
		res.Invocation = t.censor(res.Invocation).(*value.Map)
	}
	for i, warning := range res.Warnings {
		res.Warnings[i] = t.censorText(warning)
	}
}

// HiddenValue is what Ansible's modules leave in a result in place of a secret.
const HiddenValue = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"

func (t *Context) censorText(text string) string {
	if slices.Contains(t.secrets, text) {
		return HiddenValue
	}
	for _, secret := range t.secrets {
		text = strings.ReplaceAll(text, secret, "********")
	}
	return text
}

func (t *Context) censor(v value.Value) value.Value {
	switch v := v.(type) {
	case value.String:
		return value.Str(t.censorText(v.Text))
	case value.Int, value.Float:
		if strs.ContainsAny(value.Text(v), t.secrets...) {
			return value.Str(HiddenValue)
		}
	case *value.List:
		list := &value.List{}
		for _, item := range v.Items {
			list.Items = append(list.Items, t.censor(item))
		}
		return list
	case *value.Map:
		m := value.NewMap(v.Len())
		for _, e := range v.Entries() {
			m.Put(e.Key, t.censor(e.Value))
		}
		return m
	}
	return v
}
