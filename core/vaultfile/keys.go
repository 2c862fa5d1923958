package vaultfile

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"shevek/core/value"
	"shevek/core/vaultfile/internal/yamltext"
	"shevek/vault"
)

// content returns the text of a file, and its key if it is a vault.
func (c *Crypter) content(data []byte, path string) (src value.Source, key vault.Key, err error) {
	src = value.Source{Name: path, Secret: isVaultFile(data)}
	if src.Secret {
		data, key, err = c.openKeeping(data, path, 0)
	}
	src.Text = string(data)
	return src, key, err
}

// Get returns the value of a key, such as db.password: text as it is, and anything else as YAML.
// It opens no !vault value but those that it returns.
func (c *Crypter) Get(data []byte, path, name string) (string, error) {
	steps, err := yamltext.ParsePath(name)
	if err != nil {
		return "", err
	}
	src, _, err := c.content(data, path)
	if err != nil {
		return "", err
	}
	v, err := value.Reader{Keys: c.Keys}.Data(&src)
	if err != nil {
		return "", err
	}
	if _, isText := v.(value.String); isText {
		return "", value.Problemf(nil, "%s holds text with no keys.", path).WithRemedy("If it should be a vault file, $ANSIBLE_VAULT must start its first line.")
	}
	for i, step := range steps {
		next, found := item(v, step)
		if !found {
			m, _ := v.(*value.Map)
			if err := steps.CheckDots(i, path, m.Has); err != nil {
				return "", err
			}
			return "", value.Problemf(nil, "%s has no key '%s'.", path, steps[:i+1]).WithRemedy(value.DidYouMean(step, m.Names()))
		}
		v = next
	}
	if v, err = value.Decrypted(v); err != nil {
		return "", err
	}
	if text, ok := v.(value.String); ok {
		return text.Text, nil
	}
	asBlock := func(text string) (string, bool) { return text, strings.Contains(text, "\n") }
	text, err := value.YAML{Width: -1, Literal: asBlock}.Format(v)
	return strings.TrimSuffix(text, "\n...\n"), err
}

func item(v value.Value, step string) (value.Value, bool) {
	switch v := v.(type) {
	case *value.List:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(v.Items) {
			return v.Items[i], true
		}
	case *value.Map:
		for name, item := range v.All() {
			if name == step {
				return item, true
			}
		}
		if flag, ok := value.ParseBool(value.Str(step)); ok { // YAML reads the keys on and no so
			return v.Lookup(value.Bool(flag))
		}
	}
	return nil, false
}

// CheckKey fails unless name has the form of a key.
func CheckKey(name string) error {
	_, err := yamltext.ParsePath(name)
	return err
}

// Set returns the file with text as the value of a key. In a file that is no vault, the value is
// encrypted. A value that is encrypted already keeps its key, unless choice names another.
func (c *Crypter) Set(data []byte, path, name, text string, choice KeyChoice) ([]byte, error) {
	steps, err := yamltext.ParsePath(name)
	switch {
	case err != nil:
		return nil, err
	case !utf8.ValidString(text):
		return nil, value.Problemf(nil, "The value is not UTF-8 text.").WithRemedy("Encode it with base64, or keep it in a vault file of its own.")
	case vault.IsVaulted([]byte(text)):
		return nil, value.Problemf(nil, "The value is already encrypted.")
	}
	src, fileKey, err := c.content(data, path)
	if err != nil {
		return nil, err
	}
	doc, err := yamltext.Parse(src)
	if err != nil {
		return nil, err
	}
	old, err := doc.Find(steps)
	if err != nil {
		return nil, err
	}
	scalar := inClear(text)
	if !src.Secret || old.Tag == yamltext.VaultTag {
		if scalar, err = c.sealInPlaceOf(old, doc, path, text, choice); err != nil || scalar == old.Scalar {
			return data, err
		}
	}
	changed, err := doc.Set(steps, scalar)
	switch {
	case err != nil || changed == src.Text:
		return data, err
	case src.Secret:
		return c.sealLike(data, fileKey, []byte(changed))
	}
	return []byte(changed), nil
}

// sealInPlaceOf returns old itself if that has the text and the key already.
func (c *Crypter) sealInPlaceOf(old yamltext.Leaf, doc *yamltext.Document, path, text string, choice KeyChoice) (yamltext.Scalar, error) {
	var was inlineValue
	if old.Tag == yamltext.VaultTag {
		if was = c.openLeaf(old, path); was.err != nil {
			return yamltext.Scalar{}, was.err
		}
	}
	key := was.key
	if old.Tag != yamltext.VaultTag || choice.ID != "" {
		var err error
		if key, err = c.keyForNew(doc, path, choice); err != nil {
			return yamltext.Scalar{}, err
		}
	}
	if was.plain == text && sameKey(was.key, key) {
		return old.Scalar, nil
	}
	return c.sealScalar(key, text)
}

// sealLike encrypts, with the byte order mark and the line ends of a vault file's earlier content.
func (c *Crypter) sealLike(before []byte, key vault.Key, plain []byte) ([]byte, error) {
	const bom = "\ufeff"
	sealed, err := c.Seal(key, plain)
	if bytes.Contains(before, []byte("\r\n")) {
		sealed = bytes.ReplaceAll(sealed, []byte("\n"), []byte("\r\n"))
	}
	if bytes.HasPrefix(before, []byte(bom)) {
		sealed = append([]byte(bom), sealed...)
	}
	return sealed, err
}
