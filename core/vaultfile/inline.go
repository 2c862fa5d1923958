package vaultfile

import (
	"bytes"
	"cmp"
	"runtime"
	"slices"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vaultfile/internal/yamltext"
	"shevek/vault"
)

// inParallel does the work for each of count things on all processors, since a key takes
// milliseconds to derive. It returns the error of the first that has one.
func inParallel(count int, work func(i int) error) error {
	failures := make([]error, count)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		workers.Go(func() error {
			failures[i] = work(i)
			return nil
		})
	}
	_ = workers.Wait() // each returns nil
	return cmp.Or(failures...)
}

// inlineValue is a !vault value, and what came of opening it.
type inlineValue struct {
	yamltext.Leaf
	plain string
	key   vault.Key
	err   error
}

func vaultLeaves(doc *yamltext.Document) []yamltext.Leaf {
	return slices.DeleteFunc(doc.Leaves(), func(l yamltext.Leaf) bool { return l.Tag != yamltext.VaultTag })
}

// openKeeping is Open for what is to be encrypted again: its key has the id of the header.
func (c *Crypter) openKeeping(sealed []byte, path string, line int) ([]byte, vault.Key, error) {
	plain, key, err := c.Open(sealed, path, line)
	key.ID = vault.ID(sealed)
	return plain, key, err
}

func (c *Crypter) openLeaf(leaf yamltext.Leaf, path string) inlineValue {
	plain, key, err := c.openKeeping([]byte(leaf.Text), path, leaf.Line())
	return inlineValue{leaf, string(plain), key, err}
}

// openValues opens the !vault values of a document. One that is not text counts as failed.
func (c *Crypter) openValues(doc *yamltext.Document, path string) []inlineValue {
	leaves := vaultLeaves(doc)
	values := make([]inlineValue, len(leaves))
	_ = inParallel(len(leaves), func(i int) error { // each value keeps its own error
		values[i] = c.openLeaf(leaves[i], path)
		if !utf8.ValidString(values[i].plain) {
			values[i].err = value.Problemf(nil, "'%s' in %s is not UTF-8, so YAML cannot hold it in clear.", leaves[i].Path, path)
		}
		return nil
	})
	return values
}

// inClear is text as a value that Ansible takes as it is, as it does a !vault value.
func inClear(text string) yamltext.Scalar {
	if template.IsTemplate(text) {
		return yamltext.Scalar{Tag: yamltext.UnsafeTag, Text: text}
	}
	return yamltext.Scalar{Text: text}
}

func (c *Crypter) sealScalar(key vault.Key, text string) (yamltext.Scalar, error) {
	sealed, err := c.Seal(key, []byte(text))
	return yamltext.Scalar{Tag: yamltext.VaultTag, Text: string(sealed)}, err
}

// Decrypt returns the plain text of a vault file, or another file with its !vault values in clear.
func (c *Crypter) Decrypt(data []byte, path string) ([]byte, error) {
	if len(taggedValues(data)) == 0 {
		plain, _, err := c.Open(data, path, 0)
		return plain, err
	}
	doc, err := yamltext.Parse(value.Source{Name: path, Text: string(data)})
	if err != nil {
		return nil, err
	}
	var changes []yamltext.Change
	for _, v := range c.openValues(doc, path) {
		if v.err != nil {
			return nil, v.err
		}
		changes = append(changes, yamltext.Change{Leaf: v.Leaf, To: inClear(v.plain)})
	}
	if changes == nil {
		return nil, noValuesError(path)
	}
	text, err := doc.Replace(changes)
	return []byte(text), err
}

func noValuesError(path string) error {
	return value.Problemf(nil, "The vault text in %s is not that of a YAML value.", path)
}

// KeyChoice says which key a new !vault value gets.
type KeyChoice struct {
	ID string // the one that the user has named, or ""
	// Default returns the key of that id or of the settings, or else the only one.
	Default func() (vault.Key, error)
}

// keyForNew prefers the key of a file's other values, so that a mistyped password cannot get in among them.
func (c *Crypter) keyForNew(doc *yamltext.Document, path string, choice KeyChoice) (vault.Key, error) {
	var inUse []vault.Key
	var failure error
	for _, leaf := range vaultLeaves(doc) {
		id := vault.ID([]byte(leaf.Text))
		isKnown := slices.ContainsFunc(inUse, func(k vault.Key) bool { return k.ID == id })
		if isKnown || choice.ID != "" && choice.ID != cmp.Or(id, vault.DefaultID) {
			continue
		}
		if v := c.openLeaf(leaf, path); v.err == nil {
			inUse = append(inUse, v.key)
		} else {
			failure = cmp.Or(failure, v.err)
		}
	}
	switch {
	case len(inUse) == 0 && failure != nil:
		return vault.Key{}, failure
	case len(inUse) == 1 && choice.ID == "":
		return inUse[0], nil
	}
	return choice.Default()
}

func sameKey(a, b vault.Key) bool { return a.ID == b.ID && bytes.Equal(a.Password, b.Password) }
