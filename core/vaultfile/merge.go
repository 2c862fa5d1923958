package vaultfile

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"shevek/core/python/shlex"
	"shevek/core/value"
	"shevek/core/vaultfile/internal/yamltext"
	"shevek/vault"
)

// Versions are the contents of a file in a merge.
type Versions = yamltext.Versions[[]byte]

// HoldsVault reports whether data is a vault file or has a !vault value.
func HoldsVault(data []byte) bool { return isVaultFile(data) || len(taggedValues(data)) > 0 }

// merged is the result of a merge, before it is encrypted.
type merged struct {
	text      string
	key       vault.Key // with no password if neither side is a vault file
	conflicts []yamltext.Path
}

// Merge joins the changes of both sides, in memory. If they conflict it returns an error, with
// the content that git's users expect only if that has no secret in clear.
func (c *Crypter) Merge(v Versions, path string) ([]byte, error) {
	m, err := c.merge(v, path)
	switch {
	case err != nil:
		return nil, err
	case m.conflicts != nil && m.key.Password != nil:
		return nil, conflictError(path, m.conflicts).WithRemedy("It is left as it was. To resolve that, run: shevek vault edit --merge " + shlex.Quote(path))
	case m.conflicts != nil:
		return []byte(m.text), conflictError(path, m.conflicts).WithRemedy("To compare them, run: shevek vault view " + shlex.Quote(path))
	case m.key.Password != nil:
		return c.sealLike(v.Ours, m.key, []byte(m.text))
	}
	return []byte(m.text), nil
}

func conflictError(path string, conflicts []yamltext.Path) *value.Problem {
	const most = 10
	var names []string
	for _, key := range conflicts[:min(len(conflicts), most)] {
		name := "the same lines"
		if len(key) > 0 {
			name = "'" + key.String() + "'"
		}
		names = append(names, name)
	}
	if len(conflicts) > most {
		names = append(names, "more")
	}
	return value.Problemf(nil, "Both sides have changed %s in %s.", strings.Join(slices.Compact(names), ", "), path)
}

func (c *Crypter) merge(v Versions, path string) (merged, error) {
	type side struct {
		text string
		key  vault.Key
		err  error
	}
	sides := yamltext.Each(v, func(data []byte) side {
		src, key, err := c.content(data, path)
		return side{src.Text, key, err}
	})
	if err := cmp.Or(sides.Ours.err, sides.Theirs.err, sides.Base.err); err != nil {
		return merged{}, value.Because(err, nil, "Cannot merge").WithRemedy("The file is left as it was. Each version needs its password, also after a rekey.")
	}
	key, ok := mergedKey(yamltext.Each(sides, func(s side) vault.Key { return s.key }))
	if !ok {
		return merged{}, value.Problemf(nil, "Cannot merge %s: the two sides have given it different passwords or vault ids.", path).
			WithRemedy("The file is left as it was. Rekey one side to match the other.")
	}
	texts := yamltext.Each(sides, func(s side) string { return s.text })
	if _, ok := yamltext.Changed(texts); !ok && strings.ContainsRune(texts.Base+texts.Ours+texts.Theirs, 0) {
		return merged{}, value.Problemf(nil, "Cannot merge %s: both sides have changed it, and it is not UTF-8 text.", path).WithRemedy("The file is left as it was.")
	}
	m := merged{key: key}
	m.text, m.conflicts = yamltext.Merge(texts, c.mergeValue)
	return m, nil
}

// mergedKey follows a rekey on either side. What is encrypted on one side stays so.
func mergedKey(keys yamltext.Versions[vault.Key]) (vault.Key, bool) {
	switch {
	case keys.Theirs.Password == nil:
		return keys.Ours, true
	case keys.Ours.Password == nil, sameKey(keys.Ours, keys.Base):
		return keys.Theirs, true
	}
	return keys.Ours, sameKey(keys.Theirs, keys.Base) || sameKey(keys.Theirs, keys.Ours)
}

// mergeValue resolves the lines of a !vault value whose ciphertexts conflict but whose texts do not,
// as when one side has rekeyed it.
func (c *Crypter) mergeValue(lines yamltext.Versions[string]) (string, bool) {
	type side struct {
		vault.Inline
		lines []byte
		plain string
		key   vault.Key
		ok    bool
	}
	sides := yamltext.Each(lines, func(text string) side {
		s := side{lines: []byte(text)}
		values := taggedValues(s.lines)
		if len(values) != 1 {
			s.ok = text == "" // both sides have added the key
			return s
		}
		s.Inline = values[0]
		plain, key, err := c.openKeeping(s.Text, "", s.Line)
		s.plain = string(plain)
		s.key = key
		s.ok = err == nil
		return s
	})
	if !sides.Base.ok || !sides.Ours.ok || !sides.Theirs.ok {
		return "", false
	}
	plain, textsAgree := yamltext.Changed(yamltext.Each(sides, func(s side) string { return s.plain }))
	key, keysAgree := mergedKey(yamltext.Each(sides, func(s side) vault.Key { return s.key }))
	around := yamltext.Each(sides, func(s side) string {
		return string(bytes.Join([][]byte{s.lines[:s.Start], []byte(s.Anchor + s.Comment), s.lines[s.End:]}, nil))
	})
	layout, layoutsAgree := yamltext.Changed(around)
	if !textsAgree || !keysAgree || !layoutsAgree {
		return "", false
	}
	into := sides.Ours
	if layout != around.Ours {
		into = sides.Theirs
	}
	if into.plain == plain && sameKey(into.key, key) {
		return string(into.lines), true
	}
	sealed, err := c.Seal(key, []byte(plain))
	return string(into.lines[:into.Start]) + string(into.Rewrite(into.lines, sealed)) + string(into.lines[into.End:]), err == nil
}

// EditMerge has the user resolve the conflicts of a vault file, which holds current.
func (e *Editor) EditMerge(path string, current []byte, v Versions) error {
	m, err := e.merge(v, path)
	if err != nil {
		return err
	}
	if m.key.Password == nil {
		return value.Problemf(nil, "%s is not encrypted as a whole, so its conflicts are marked in the file.", path)
	}
	ours, _, _ := e.content(v.Ours, path) // it has just been opened
	d := e.wholeDraft(path, current, m.key, []byte(ours.Text))
	d.plain = []byte(m.text)
	d.unsaved = true
	parse := d.doubt
	d.doubt = func(edited []byte) error {
		if yamltext.HasConflict(string(edited)) {
			return value.Problemf(nil, "%s still has the marks of a conflict.", path)
		}
		if parse == nil {
			return nil
		}
		return parse(edited)
	}
	return e.edit(d)
}
