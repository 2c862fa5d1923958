package payload

import (
	"slices"
	"strings"

	"shevek/core/module/all"
	"shevek/core/module/argspec"
	"shevek/core/secret"
	"shevek/core/value"
)

// Mask stands in for a secret.
const Mask = "********"

const secretWords = `pass(?:word|wd|phrase)|(?:\b|_)(?:pass|pwd?)(?:\b|_)|secret|token|(?:api|access|private|license|encryption)[_-]?key|credential|authorization|cookie`

// secretName matches a name that suggests a secret, and secretText a text that holds one: after
// such a name, in a URL, or as a private key.
var (
	secretName = value.LazyRegexp(`(?i)` + secretWords)
	secretText = value.LazyRegexp(`(?i)(?:` + secretWords + `)\w*["']?\s*[=:]\s*\S|--[\w-]*(?:` + secretWords + `) \S|://[^/\s:@]*:[^/\s]+@|PRIVATE KEY-----`)
)

// FromVault reports whether any text in v came from a vault.
func FromVault(v value.Value) bool {
	switch v := v.(type) {
	case value.String:
		return v.Is(value.Secret)
	case *value.Encrypted:
		return true
	case *value.List:
		return slices.ContainsFunc(v.Items, FromVault)
	case *value.Map:
		return slices.ContainsFunc(v.Entries(), func(e value.Entry) bool { return FromVault(e.Key) || FromVault(e.Value) })
	}
	return false
}

// NoteVaulted is for a call whose values have lost their marks. It takes all that holds one of the
// secrets to be from a vault. source is the content of its upload.
func (p *Payload) NoteVaulted(secrets *secret.Set, source []byte) {
	for name, v := range p.Args.All() {
		text, _ := value.JSON{}.Format(v) // it was read from JSON
		if secrets.FoundIn(text) || secrets.FoundIn(value.Text(v)) {
			p.Vaulted = append(p.Vaulted, name)
		}
	}
	if slices.ContainsFunc(p.Env, secrets.FoundIn) {
		p.Vaulted = append(p.Vaulted, EnvironmentName)
	}
	if secrets.FoundIn(string(source)) {
		p.Vaulted = append(p.Vaulted, SourceName)
	}
}

// Masked returns the arguments and the environment with Mask in place of each secret, and
// the names of the arguments that hold one. Under no_log that is all of them.
func (p *Payload) Masked() (args *value.Map, env, secrets []string) {
	args = value.NewMap(p.Args.Len())
	for name, v := range p.Args.All() {
		masked := value.Value(value.Str(Mask))
		switch option := p.option(name); {
		case p.NoLog || option.NoLog && !value.IsNull(v) || slices.Contains(p.Vaulted, name):
		case len(option.Choices) > 0 || option.Type == "bool":
			masked = v
		default:
			masked = mask(name, v)
		}
		args.Set(name, masked)
		if !value.Equal(masked, v) {
			secrets = append(secrets, name)
		}
	}
	for _, entry := range p.Env {
		name, text, _ := strings.Cut(entry, "=")
		if p.NoLog || slices.Contains(p.Vaulted, EnvironmentName) {
			text = Mask
		}
		env = append(env, name+"="+value.Text(mask(name, value.Str(text))))
	}
	if !slices.Equal(env, p.Env) {
		secrets = append(secrets, EnvironmentName)
	}
	if p.Source != nil && (p.NoLog || slices.Contains(p.Vaulted, SourceName)) {
		secrets = append(secrets, SourceName)
	}
	return args, env, secrets
}

// Secrets returns the names of the arguments that hold a secret.
func (p *Payload) Secrets() []string {
	_, _, secrets := p.Masked()
	return secrets
}

// option returns what Shevek's module of that name says of an argument, if anything.
func (p *Payload) option(name string) argspec.Option {
	if m, ok := all.Modules().Lookup(p.Module); ok && m.Spec().Option(name) != nil {
		return *m.Spec().Option(name)
	}
	return argspec.Option{}
}

func mask(name string, v value.Value) value.Value {
	switch v.(type) {
	case value.Null, value.Bool:
		return v
	}
	if secretName().MatchString(name) && value.Truth(v) {
		return value.Str(Mask)
	}
	switch v := v.(type) {
	case value.String:
		if secretText().MatchString(v.Text) {
			return value.Str(Mask)
		}
	case *value.List:
		list := &value.List{}
		for i, item := range v.Items {
			flag := "" // in a command's words, a secret follows its option
			if i > 0 && strings.HasPrefix(value.Text(v.Items[i-1]), "--") {
				flag = value.Text(v.Items[i-1])
			}
			list.Items = append(list.Items, mask(flag, item))
		}
		return list
	case *value.Map:
		m := value.NewMap(v.Len())
		for _, e := range v.Entries() {
			m.Put(e.Key, mask(value.Text(e.Key), e.Value))
		}
		return m
	}
	return v
}
