package vaultfile

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"shevek/core/value"
	"shevek/vault"
)

// View decrypts a vault file, or the !vault values of another. With passPlain, content that
// has neither comes back as it is.
func (c *Crypter) View(data []byte, path string, passPlain bool) ([]byte, error) {
	if values := taggedValues(data); len(values) > 0 {
		return c.replaceInline(data, path, values, func(v vault.Inline, _ vault.Key, plain []byte) ([]byte, error) { return revealed(data, v, plain) })
	}
	if passPlain && !isVaultFile(data) {
		return data, nil
	}
	plain, _, err := c.Open(data, path, 0)
	return plain, err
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
	texts := make([][]byte, len(values))
	failures := make([]error, len(values))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, v := range values {
		workers.Go(func() error {
			plain, key, err := c.Open(v.Text, path, v.Line)
			if err == nil {
				texts[i], err = change(v, key, plain)
			}
			failures[i] = err
			return err
		})
	}
	if workers.Wait() != nil {
		return nil, cmp.Or(failures...) // the first in the file
	}
	var out []byte
	done := 0
	for i, v := range values {
		out = append(append(out, data[done:v.Start]...), texts[i]...)
		done = v.End
	}
	return append(out, data[done:]...), nil
}

// revealed writes plain as a value that can stand where v does: in quotes, or as a
// block if it has several lines, so that a diff shows which of them changed.
func revealed(document []byte, v vault.Inline, plain []byte) ([]byte, error) {
	text := value.Str(string(plain))
	if document[v.Start] == '{' {
		return value.JSON{}.Append(nil, text)
	}
	anchor := strings.TrimLeft(v.Anchor+" ", " \t")
	block, err := value.YAML{Style: '|', Width: -1}.Format(text)
	header, lines, _ := strings.Cut(block, "\n")
	if err == nil && v.Break != "" && (header == "|" || header == "|-") && strings.Count(lines, "\n") > 1 {
		lines = strings.ReplaceAll("\n"+strings.TrimSuffix(text.Text, "\n"), "\n", v.Break)
		return []byte(anchor + header + v.Comment + lines), nil
	}
	quoted, err := value.YAML{Style: '"', Width: -1}.Format(text)
	return []byte(anchor + strings.TrimSuffix(quoted, "\n") + v.Comment), err
}
