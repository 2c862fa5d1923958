package engine

import (
	"cmp"
	"context"

	"shevek/core/engine/event"
	"shevek/core/engine/keyword"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// prompted returns the play with the answers to its vars_prompt among its variables.
func (e *Engine) prompted(ctx context.Context, play *playbook.Play) (*playbook.Play, error) {
	answered := *play
	answered.Vars = play.Vars.Clone()
	for _, prompt := range play.Prompts {
		if e.ExtraVars.Has(prompt.Name) {
			continue
		}
		scope, err := e.staticScope(ctx, &answered, &play.Context)
		if err != nil {
			return nil, err
		}
		e.Notify(event.VariablePrompted{Prompt: prompt})
		answer, err := e.answer(ctx, prompt, scope)
		if err != nil {
			return nil, err
		}
		if answer != nil {
			answered.Vars.Set(prompt.Name, answer)
		}
	}
	return &answered, nil
}

// answer returns nil if there is nobody to ask, and no default.
func (e *Engine) answer(ctx context.Context, p playbook.Prompt, scope *template.Scope) (value.Value, error) {
	ev := &keyword.Evaluator{Scope: scope}
	question := ev.Text("prompt", value.TrustedStr(p.Text), "")
	otherwise := ev.Value("default", p.Default)
	if ev.Err != nil {
		return nil, ev.ErrAt(value.PosOf(p.Default))
	}
	if otherwise != nil {
		question += " [" + value.Text(otherwise) + "]"
	}
	answer := value.Str("None") // stands in while plays are only listed, as in Ansible
	asked := !e.Flags.Listing && e.Prompter.Present()
	var err error
	if asked {
		e.tasks.Converse(func() { answer.Text, err = e.askTwice(ctx, question+": ", p) })
	} else if !e.Flags.Listing {
		e.warn(value.Problemf(nil, "Not prompting as we are not in interactive mode"))
		if otherwise == nil {
			return nil, nil
		}
	}
	if otherwise != nil && (!asked || answer.Text == "") {
		answer.Text = value.Text(otherwise)
	}
	if err == nil && p.Encrypt != nil {
		return e.hash(ctx, answer, p, ev)
	}
	if !p.Unsafe {
		answer.Marks |= value.Trusted
	}
	if p.Private && asked {
		answer.Marks |= value.Secret
	}
	return answer, err
}

// askTwice asks once, unless the prompt wants the answer confirmed.
func (e *Engine) askTwice(ctx context.Context, question string, p playbook.Prompt) (string, error) {
	for {
		answer, err := e.Prompter.Ask(ctx, question, !p.Private)
		if err != nil || !p.Confirm {
			return answer, err
		}
		if again, err := e.Prompter.Ask(ctx, "confirm "+question, !p.Private); err != nil || again == answer {
			return answer, err
		}
		e.Notify(event.Message{Text: "***** VALUES ENTERED DO NOT MATCH ****"})
	}
}

func (e *Engine) hash(ctx context.Context, answer value.String, p playbook.Prompt, ev *keyword.Evaluator) (value.Value, error) {
	given := value.NewMap(4).Set("answer", answer)
	for name, v := range map[string]value.Value{"encrypt": p.Encrypt, "salt": p.Salt, "salt_size": p.SaltSize} {
		given.Set(name, cmp.Or[value.Value](ev.Value(name, v), value.Null{}))
	}
	if ev.Err != nil {
		return nil, ev.Err
	}
	return e.Templates.Scope(ctx, template.MapVars{Map: given}, template.Paths{}).
		Expression(value.TrustedStr("answer | password_hash(encrypt, salt, salt_size)"))
}
