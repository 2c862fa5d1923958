package module

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"shevek/core/system"
	"shevek/core/value"
)

type deb822Args struct {
	Name     string      `arg:"name"`
	State    string      `arg:"state"`
	SignedBy *string     `arg:"signed_by"`
	Mode     value.Value `arg:"mode"`
}

const keyringsDir = "/etc/apt/keyrings"

var slugPatterns = sync.OnceValues(func() (space, other *regexp.Regexp) {
	return regexp.MustCompile(`[_\s]+`), regexp.MustCompile(`[^a-z0-9-]+`)
})

// slug is the name of the repository's files.
func (a deb822Args) slug() string {
	space, other := slugPatterns()
	return other.ReplaceAllString(space.ReplaceAllString(strings.ToLower(a.Name), "-"), "")
}

func runDeb822(t *task, a deb822Args) (Result, error) {
	dest, keyBase := sourcesDir+a.slug()+".sources", keyringsDir+"/"+a.slug()
	file, answer, err := t.readText(dest, system.Query{Paths: []system.PathQuery{
		contentOf(keyBase + ".asc"), contentOf(keyBase + ".gpg"), {Path: orZero(a.SignedBy)},
	}})
	if err != nil {
		return Result{}, err
	}
	keys := []textFile{{keyBase + ".asc", &answer.Paths[0]}, {keyBase + ".gpg", &answer.Paths[1]}}
	res := Result{Data: fields("repo", nil, "dest", dest, "key_filename", nil)}
	if a.State == "absent" {
		res.Data.Set("key_filename", value.Str(keys[1].path))
		for _, f := range append(keys, file) {
			if res.Changed = res.Changed || f.exists(); f.exists() && !t.Check && err == nil {
				err = t.write(system.Remove{Path: f.path})
			}
		}
		return res, err
	}
	settings := t.invocation.Clone()
	switch signedBy := orZero(a.SignedBy); {
	case answer.Paths[2].Followed() != nil:
		res.Data.Set("key_filename", value.Str(signedBy))
	case isURL(signedBy):
		var path string
		if path, res.Changed, err = t.storeKey(signedBy, keys); err != nil {
			return Result{}, err
		}
		res.Data.Set("key_filename", value.Str(path))
		settings.Set("signed_by", value.Str(path))
	}
	text := formatDeb822(settings)
	res.Data.Set("repo", value.Str(text))
	changed, err := t.ensureText(file, text, fileAttrs{Mode: a.Mode})
	res.Changed = res.Changed || changed
	return res, err
}

func isURL(text string) bool {
	scheme, _, ok := strings.Cut(text, "://")
	return ok && slices.Contains([]string{"http", "https", "ftp", "file"}, scheme)
}

// storeKey downloads a key to the first of two files if it is text, or else to the second.
func (t *task) storeKey(url string, files []textFile) (path string, changed bool, err error) {
	key, err := t.download(url, true)
	if err != nil {
		return "", false, failf("Could not fetch signed_by key: %v", err)
	}
	file := files[1]
	if bytes.Contains(key, []byte(armourStart)) {
		file = files[0]
	}
	if !t.Check {
		if err := t.makeDirs(keyringsDir, withMode(0o755), nil); err != nil {
			return "", false, err
		}
	}
	changed, err = t.ensureText(file, string(key), withMode(0o644))
	return file.path, changed, err
}

// formatDeb822 writes the options that are set, in the order of their names.
func formatDeb822(options *value.Map) string {
	var b strings.Builder
	for _, name := range slices.Sorted(slices.Values(options.Names())) {
		v := get(options, name)
		if v == nil || name == "mode" || name == "state" {
			continue
		}
		text := strings.Join(value.Texts(v), " ")
		if on, isBool := v.(value.Bool); isBool {
			text = yesOrNo(bool(on))
		}
		if !strings.Contains(text, "\n") {
			text = flagIf(text != "", " ") + text
		} else {
			lines := linesOf(strings.TrimSpace(text))
			for i, line := range lines {
				if lines[i] = strings.TrimSpace(line); lines[i] == "" {
					lines[i] = "."
				}
			}
			text = "\n    " + strings.Join(lines, "\n    ")
		}
		b.WriteString(deb822Field(name) + ":" + text + "\n")
	}
	return b.String()
}

func deb822Field(option string) string {
	if field, irregular := map[string]string{"name": "X-Repolib-Name", "uris": "URIs"}[option]; irregular {
		return field
	}
	parts := strings.Split(option, "_")
	for i, part := range parts {
		parts[i] = strings.ToUpper(part[:1]) + part[1:]
	}
	return strings.Join(parts, "-")
}
