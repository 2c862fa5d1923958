package vaultfile

import (
	"slices"
	"strings"

	"shevek/core/value"
	"shevek/core/vaultfile/internal/yamltext"
	"shevek/vault"
)

// View decrypts a vault file, or the !vault values of another.
func (c *Crypter) View(data []byte, path string) ([]byte, error) {
	if values := taggedValues(data); len(values) > 0 {
		return c.replaceInline(data, path, values, func(v vault.Inline, _ vault.Key, plain []byte) ([]byte, error) { return revealed(data, v, plain), nil })
	}
	plain, _, err := c.Open(data, path, 0)
	return plain, err
}

// Textconv is View for git, which ends at a failure. What does not open stays as it is.
func (c *Crypter) Textconv(data []byte) []byte {
	if plain, _, err := c.Open(data, "", 0); err == nil {
		data = plain
	}
	text, _ := replaceValues(data, taggedValues(data), func(v vault.Inline) ([]byte, error) { // it returns no error
		if plain, err := c.Keys.Decrypt(v.Text); err == nil {
			return revealed(data, v, plain), nil
		}
		return data[v.Start:v.End], nil
	})
	return text
}

// taggedValues returns the !vault values of a file that is not encrypted as a whole.
func taggedValues(data []byte) []vault.Inline {
	if isVaultFile(data) {
		return nil
	}
	return slices.DeleteFunc(vault.FindInline(data), func(v vault.Inline) bool { return !v.Tagged })
}

// replaceInline decrypts values, on all processors, and puts what change makes of each in its place.
func (c *Crypter) replaceInline(data []byte, path string, values []vault.Inline, change func(vault.Inline, vault.Key, []byte) ([]byte, error)) ([]byte, error) {
	return replaceValues(data, values, func(v vault.Inline) ([]byte, error) {
		plain, key, err := c.Open(v.Text, path, v.Line)
		if err != nil {
			return nil, err
		}
		return change(v, key, plain)
	})
}

func replaceValues(data []byte, values []vault.Inline, change func(vault.Inline) ([]byte, error)) ([]byte, error) {
	texts := make([][]byte, len(values))
	err := inParallel(len(values), func(i int) (err error) {
		texts[i], err = change(values[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	var out []byte
	done := 0
	for i, v := range values {
		out = append(append(out, data[done:v.Start]...), texts[i]...)
		done = v.End
	}
	return append(out, data[done:]...), nil
}

// revealed writes plain as a value that can stand where v does.
func revealed(document []byte, v vault.Inline, plain []byte) []byte {
	if document[v.Start] == '{' {
		text, _ := value.JSON{}.Append(nil, value.Str(string(plain))) // text always has a form
		return text
	}
	return []byte(strings.TrimLeft(v.Anchor+" ", " \t") + yamltext.Text(string(plain), v.Comment, v.Break))
}
