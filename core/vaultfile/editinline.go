package vaultfile

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/value"
	"shevek/core/vaultfile/internal/yamltext"
	"shevek/vault"
)

// encryptTag marks a value in the editor that is encrypted when the file is saved.
const encryptTag = "!encrypt"

// inlineEdit is the edit of a file whose !vault values are shown in clear.
type inlineEdit struct {
	*Editor
	path     string
	original *yamltext.Document
	marks    int             // how often the file had encryptTag as mere text
	clear    map[string]bool // the values that it had in clear
	byPath   map[string]*inlineValue
	byText   map[string][]*inlineValue
}

// inlineDraft leaves alone the values that it cannot open, as long as there is one that it can.
func (e *Editor) inlineDraft(path string, data []byte) (draft, error) {
	doc, err := yamltext.Parse(value.Source{Name: path, Text: string(data)})
	if err != nil {
		return draft{}, err
	}
	edit := &inlineEdit{
		Editor: e, path: path, original: doc, marks: strings.Count(string(data), encryptTag),
		clear: map[string]bool{}, byPath: map[string]*inlineValue{}, byText: map[string][]*inlineValue{},
	}
	for _, leaf := range doc.Leaves() {
		edit.clear[leaf.Text] = true
	}
	var changes []yamltext.Change
	var key vault.Key
	var failure error
	values := e.openValues(doc, path)
	for _, v := range values {
		if v.err != nil {
			failure = cmp.Or(failure, v.err)
			continue
		}
		key = v.key
		edit.byPath[v.Path.String()] = &v
		edit.byText[v.plain] = append(edit.byText[v.plain], &v)
		changes = append(changes, yamltext.Change{Leaf: v.Leaf, To: yamltext.Scalar{Tag: encryptTag, Text: v.plain}})
	}
	if changes == nil {
		return draft{}, cmp.Or(failure, noValuesError(path))
	}
	if failure != nil {
		e.Warnf("%d of the %d values stay encrypted. %v", len(values)-len(changes), len(values), failure)
	}
	text, err := doc.Replace(changes)
	return draft{path: path, before: data, key: key, plain: []byte(text), seal: edit.seal}, err
}

// seal encrypts the marked values. Each keeps its key, and its ciphertext unless it has changed.
func (e *inlineEdit) seal(edited []byte) ([]byte, error) {
	src := value.Source{Name: e.path, Text: string(edited), Secret: true}
	doc, err := yamltext.Parse(src)
	if err != nil {
		return nil, mistake{err}
	}
	doc.JSON = e.original.JSON
	marked, err := e.markedValues(doc)
	if err != nil {
		return nil, mistake{err}
	}
	changes, keys, err := e.match(marked)
	if err != nil {
		return nil, err
	}
	err = inParallel(len(changes), func(i int) (err error) {
		if !changes[i].Restore {
			changes[i].To, err = e.sealScalar(keys[i], marked[i].Text)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if src.Text, err = doc.Replace(changes); err != nil {
		return nil, mistake{err}
	}
	if strings.Count(src.Text, encryptTag) > e.marks {
		return nil, mistake{value.Problemf(nil, "%s has %s in a comment or inside a value, which would be saved in clear.", e.path, encryptTag).
			WithRemedy("Delete a secret instead of commenting it out.")}
	}
	if e.hasSecretInComment(src.Text) {
		return nil, mistake{value.Problemf(nil, "%s has a secret in a comment, which would be saved in clear.", e.path)}
	}
	if e.original.JSON {
		_, err = value.Reader{}.JSON(&src)
	} else {
		_, err = value.Reader{}.YAMLAll(&src)
	}
	if err != nil && (e.original.JSON || parses(e.original.Text())) {
		return nil, mistake{value.Problemf(nil, "%s", value.AsProblem(err).Message())} // its line is not that of the editor
	}
	return []byte(src.Text), nil
}

// markedValues refuses a secret that has lost its mark, as when a whole line is typed anew.
func (e *inlineEdit) markedValues(doc *yamltext.Document) ([]yamltext.Leaf, error) {
	var marked []yamltext.Leaf
	for _, leaf := range doc.Leaves() {
		wasSecret := e.byPath[leaf.Path.String()] != nil || e.byText[leaf.Text] != nil
		switch {
		case leaf.Tag == encryptTag && leaf.IsScalar():
			marked = append(marked, leaf)
		case leaf.Tag == yamltext.VaultTag && !e.clear[leaf.Text] && !vault.IsVaulted([]byte(strings.TrimSpace(leaf.Text))):
			return nil, value.Problemf(doc.Pos(leaf), "'%s' has the tag !vault, but is not encrypted.", leaf.Path).
				WithRemedy("Write " + encryptTag + " in its place.")
		case leaf.Tag == "" && !e.clear[leaf.Text] && !wasSecret && e.quotesSecret(leaf.Text):
			return nil, value.Problemf(doc.Pos(leaf), "'%s' has a secret in it, and would be saved in clear.", leaf.Path).
				WithRemedy("Write " + encryptTag + " before its value, or !!str if it is no secret.")
		case leaf.Tag == "" && leaf.Text != "" && wasSecret && !e.clear[leaf.Text] && !leaf.IsAlias():
			return nil, value.Problemf(doc.Pos(leaf), "'%s' was a secret, and would be saved in clear.", leaf.Path).
				WithRemedy("Write " + encryptTag + " before its value, or !!str if it is no secret.")
		}
	}
	return marked, nil
}

// quotesSecret reports whether new text has one of the file's secrets in it. A short one may be there by
// chance, and one that the file had in clear as well is no news.
func (e *inlineEdit) quotesSecret(text string) bool {
	const shortest = 8
	for secret := range e.byText {
		if secret = strings.TrimSpace(secret); len(secret) >= shortest && strings.Contains(text, secret) && !strings.Contains(e.original.Text(), secret) {
			return true
		}
	}
	return false
}

// hasSecretInComment looks at the text that is to be saved, as when an old password is noted beside the new.
func (e *inlineEdit) hasSecretInComment(text string) bool {
	before := map[string]bool{}
	for line := range strings.Lines(e.original.Text()) {
		before[line] = true
	}
	for line := range strings.Lines(text) {
		if _, comment, _ := strings.Cut(" "+line, " #"); comment != "" && !before[line] && e.quotesSecret(comment) {
			return true
		}
	}
	return false
}

// match finds what each marked value was: that of its key, or else one with its text, which has moved.
func (e *inlineEdit) match(marked []yamltext.Leaf) (changes []yamltext.Change, keys []vault.Key, err error) {
	kept := map[*inlineValue]bool{}
	origins := make([]*inlineValue, len(marked))
	for i, leaf := range marked {
		if was := e.byPath[leaf.Path.String()]; was != nil && was.plain == leaf.Text {
			origins[i] = was
			kept[was] = true
		}
	}
	var newKey vault.Key
	for i, leaf := range marked {
		was := origins[i]
		alike := e.byText[leaf.Text]
		if moved := slices.IndexFunc(alike, func(v *inlineValue) bool { return !kept[v] }); was == nil && moved >= 0 {
			was = alike[moved]
			kept[was] = true
		}
		was = cmp.Or(was, e.byPath[leaf.Path.String()])
		if was != nil {
			changes = append(changes, yamltext.Change{Leaf: leaf, To: was.Scalar, Like: e.original.Place(was.Leaf), Restore: was.plain == leaf.Text})
			keys = append(keys, was.key)
			continue
		}
		if newKey.Password == nil {
			if newKey, err = e.keyForNew(e.original, e.path, e.NewValues); err != nil {
				return nil, nil, err
			}
		}
		changes = append(changes, yamltext.Change{Leaf: leaf})
		keys = append(keys, newKey)
	}
	return changes, keys, nil
}
