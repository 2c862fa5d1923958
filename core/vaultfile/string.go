package vaultfile

import (
	"errors"
	"strings"

	"shevek/core/vaultfile/internal/yamltext"
	"shevek/vault"
)

// SealValue encrypts text as a !vault value for a YAML file, under name unless that is "".
func (c *Crypter) SealValue(key vault.Key, name, text string) ([]byte, error) {
	if vault.IsVaulted([]byte(text)) {
		return nil, errors.New("The text is already encrypted.")
	}
	sealed, err := c.Seal(key, []byte(text))
	if err != nil {
		return nil, err
	}
	var out []byte
	if name != "" {
		out = append(out, yamlKey(name)+": "...)
	}
	out = append(out, "!vault |\n"...)
	for line := range strings.Lines(string(sealed)) {
		out = append(out, "          "+line...)
	}
	return out, nil
}

// yamlKey writes a name so that YAML reads it back as that text. A name may start with the
// spaces that indent it.
func yamlKey(name string) string {
	bare := strings.TrimLeft(name, " ")
	return strings.TrimSuffix(name, bare) + yamltext.Key(bare)
}
