package export

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"shevek/core/secret"
	"shevek/core/template"
	"shevek/core/value"
)

// errSecret is the failure of a template that needs a secret.
var errSecret = errors.New("it is a secret")

type refusal struct{}

func (refusal) Decrypt([]byte) ([]byte, error) { return nil, errSecret }

var (
	secretWords = value.LazyRegexp(`(?i)` + secret.Words + `|(?:auth|signing|master|shared|account|app|client|session)[_-]?key|(?:\b|_)(?:psk|salt)$|webhook|snmp.*community`)
	secretFlag  = value.LazyRegexp(`(?i)(?:^|\s)--?[\w-]*(?:` + secret.Words + `)\s+[^\s-]`)
	lookupCall  = value.LazyRegexp(`\b(?:lookup|query|q)\s*\(`)
	namesAFile  = value.LazyRegexp(`(?i)_(?:file|path|dir)$`)
	mayAssign   = value.LazyRegexp(`=|:\s`)
)

// censor replaces each secret in variables with a vault value that never opens. So a template that
// would use one fails, whatever it would make of it. It is safe for concurrent use.
type censor struct {
	known  *secret.Set // what has come out of vaults, and the text of variables that are named as secrets
	hidden *value.Encrypted
	layers sync.Map // *value.Map to its censored copy
	names  sync.Map // name to whether it suggests a secret
}

func newCensor(known *secret.Set) *censor {
	return &censor{known: known, hidden: value.NewEncrypted("", nil, refusal{})}
}

// layer censors variables that many hosts may share.
func (c *censor) layer(vars *value.Map) *value.Map {
	if done, ok := c.layers.Load(vars); ok {
		return done.(*value.Map)
	}
	censored := c.mapping(vars)
	c.layers.Store(vars, censored)
	return censored
}

func (c *censor) mapping(m *value.Map) *value.Map {
	censored := value.NewMap(m.Len())
	for _, e := range m.Entries() {
		if pos := value.PosOf(e.Key); pos != nil && pos.Source != nil && pos.Source.Secret || value.Text(e.Key) == "value" && c.namesSecret(m) {
			censored.Put(e.Key, c.hidden)
		} else {
			censored.Put(e.Key, c.named(value.Text(e.Key), e.Value))
		}
	}
	return censored
}

// namesSecret reports whether a mapping is a pair such as {name: DB_PASSWORD, value: x}.
func (c *censor) namesSecret(m *value.Map) bool {
	return slices.ContainsFunc([]string{"name", "key", "option"}, func(key string) bool {
		return c.isSecretName(value.Field[value.String](m, key).Text)
	})
}

func (c *censor) isSecretName(name string) bool {
	if is, ok := c.names.Load(name); ok {
		return is.(bool)
	}
	is := secret.IsPasswordVariable(name) || secretWords().MatchString(name) && !namesAFile().MatchString(name)
	c.names.Store(name, is)
	return is
}

// named censors the value of a variable or a key, or of a list's item if name is "".
func (c *censor) named(name string, v value.Value) value.Value {
	switch v.(type) {
	case value.Bool, value.Null:
		return v
	}
	if c.isSecretName(name) {
		return c.hidden
	}
	switch v := v.(type) {
	case *value.Encrypted:
		return c.hidden
	case value.String:
		if c.isSecretText(name, v) {
			return c.hidden
		}
	case *value.Map:
		return c.mapping(v)
	case *value.List:
		list := &value.List{Items: make([]value.Value, len(v.Items))}
		for i, item := range v.Items {
			list.Items[i] = c.named("", item)
		}
		return list
	}
	return v
}

func (c *censor) isSecretText(name string, s value.String) bool {
	var none secret.Set // masks by form alone
	isSSHOptions := strings.HasPrefix(name, "ansible_ssh_") && strings.HasSuffix(name, "args")
	switch {
	case s.Is(value.Secret), s.Is(value.Unsafe) && c.known.FoundIn(s.Text): // constructed may have made it of a secret
		return true
	case !strings.ContainsAny(s.Text, ":=(-"):
		return false
	case none.FoundIn(s.Text), strings.Contains(s.Text, "PRIVATE KEY-----"), strings.Contains(s.Text, " ") && secretFlag().MatchString(s.Text):
		return true
	case isTemplate(s) && lookupCall().MatchString(s.Text) && secretWords().MatchString(s.Text):
		return true
	}
	return !isSSHOptions && mayAssign().MatchString(s.Text) && none.MaskSource(s.Text) != s.Text // they have PasswordAuthentication=no
}

func isTemplate(s value.String) bool { return s.Is(value.Trusted) && template.IsTemplate(s.Text) }

// learn notes the text of each variable that is named as a secret.
func (c *censor) learn(v value.Value) {
	switch v := v.(type) {
	case *value.List:
		for _, item := range v.Items {
			c.learn(item)
		}
	case *value.Map:
		for name, item := range v.All() {
			if text, ok := item.(value.String); ok && c.isSecretName(name) {
				c.known.Add(text.Text)
			}
			c.learn(item)
		}
	}
}

// hides reports whether a censored value has a secret in it.
func (c *censor) hides(v value.Value) bool {
	switch v := v.(type) {
	case *value.List:
		return slices.ContainsFunc(v.Items, c.hides)
	case *value.Map:
		return slices.ContainsFunc(v.Entries(), func(e value.Entry) bool { return c.hides(e.Value) })
	}
	return v == c.hidden
}
