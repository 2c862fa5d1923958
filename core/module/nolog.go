package module

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"shevek/core/value"
)

// hideSecrets notes the values of the options that are marked no_log. It takes the
// arguments as given, since a refusal may quote them.
func (t *task) hideSecrets(spec *Spec, given *value.Map) {
	for _, o := range spec.Options {
		if o.NoLog {
			for _, name := range append([]string{o.Name}, o.Aliases...) {
				t.hide(value.Texts(get(given, name))...)
			}
		}
	}
}

// hide keeps texts out of the task's result.
func (t *task) hide(secrets ...string) {
	t.secrets = slices.DeleteFunc(append(t.secrets, secrets...), func(s string) bool { return s == "" })
	slices.SortFunc(t.secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

var urlPassword = value.LazyRegexp(`^[\w+.-]+://[^/:]*:([^/]*)@`)

// hideURLPassword hides the password in a URL, both as it is written there and without its escapes.
func (t *task) hideURLPassword(address string) {
	if m := urlPassword().FindStringSubmatch(address); m != nil {
		unescaped, _ := url.PathUnescape(m[1]) // "" hides nothing
		t.hide(m[1], unescaped)
	}
}

func (t *task) censorResult(res *Result) {
	if len(t.secrets) == 0 {
		return
	}
	res.Data, res.Cause = t.censor(res.Data).(*value.Map), t.censorText(res.Cause)
	if res.Invocation != nil {
		res.Invocation = t.censor(res.Invocation).(*value.Map)
	}
	for i, warning := range res.Warnings {
		res.Warnings[i] = t.censorText(warning)
	}
}

const hiddenValue = "VALUE_SPECIFIED_IN_NO_LOG_PARAMETER"

func (t *task) censorText(text string) string {
	if slices.Contains(t.secrets, text) {
		return hiddenValue
	}
	for _, secret := range t.secrets {
		text = strings.ReplaceAll(text, secret, "********")
	}
	return text
}

func (t *task) censor(v value.Value) value.Value {
	switch v := v.(type) {
	case value.String:
		return value.Str(t.censorText(v.Text))
	case value.Int, value.Float:
		if containsAny(value.Text(v), t.secrets...) {
			return value.Str(hiddenValue)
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
