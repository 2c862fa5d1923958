package playbook

import (
	"cmp"

	"shevek/core/value"
)

// Prompt is an entry of vars_prompt. A key that was not given is nil.
type Prompt struct {
	Name, Text               string
	Default                  value.Value
	Private, Confirm, Unsafe bool
	Encrypt, Salt, SaltSize  value.Value
}

func readPrompts(play *fields) []Prompt {
	var prompts []Prompt
	for _, entry := range asList(play.take("vars_prompt")) {
		m, _ := entry.(*value.Map)
		if !m.Has("name") {
			play.fail(play.m.KeyPos("vars_prompt"), "Invalid vars_prompt data structure, missing 'name' key")
			return nil
		}
		f := newFields(promptKind, m)
		name := f.take("name")
		prompts = append(prompts, Prompt{
			Name: value.Text(name), Text: value.Text(cmp.Or(f.take("prompt"), name)), Default: f.take("default"),
			Private: f.flag("private", true), Confirm: f.flag("confirm", false), Unsafe: f.flag("unsafe", false),
			Encrypt: f.take("encrypt"), Salt: f.take("salt"), SaltSize: f.take("salt_size"),
		})
		for _, key := range f.rest() {
			f.fail(m.KeyPos(key), "Invalid vars_prompt data structure, found unsupported key '%s'", key).WithRemedy(value.DidYouMean(key, f.asked))
		}
		play.adopt(f)
	}
	return prompts
}
