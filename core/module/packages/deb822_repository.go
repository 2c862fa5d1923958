package packages

import (
	"bytes"
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed deb822_repository.yml
var deb822RepositoryDoc string

// Deb822Repository is the deb822_repository module.
func Deb822Repository() module.Definition { return module.Define(deb822RepositoryDoc, runDeb822) }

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

// readByApt matches the names of the files that apt does not pass over.
var readByApt = value.LazyRegexp(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)

// slug returns the name of the repository's files. That is its own name, unless the host has it
// under the reduced one that ansible-core gave it before 2.21.
func (a deb822Args) slug(t *module.Context) (string, error) {
	space, other := slugPatterns()
	reduced := other.ReplaceAllString(space.ReplaceAllString(strings.ToLower(a.Name), "-"), "")
	own := strings.ReplaceAll(a.Name, " ", "-")
	if own == reduced || !readByApt().MatchString(own) {
		return reduced, nil
	}
	file, err := t.Lstat(sourcesDir + reduced + ".sources")
	if err != nil || file.Err == nil {
		return reduced, err
	}
	return own, nil
}

func runDeb822(t *module.Context, a deb822Args) (module.Result, error) {
	slug, err := a.slug(t)
	if err != nil {
		return module.Result{}, err
	}
	dest := sourcesDir + slug + ".sources"
	keyBase := keyringsDir + "/" + slug
	file, answer, err := t.ReadText(dest, system.Query{Paths: []system.PathQuery{
		module.ContentOf(keyBase + ".asc"), module.ContentOf(keyBase + ".gpg"), {Path: opt.OrZero(a.SignedBy)},
	}})
	if err != nil {
		return module.Result{}, err
	}
	keys := []module.TextFile{{Path: keyBase + ".asc", File: &answer.Paths[0]}, {Path: keyBase + ".gpg", File: &answer.Paths[1]}}
	res := module.Result{Data: module.Fields("repo", nil, "dest", dest, "key_filename", nil)}
	if a.State == "absent" {
		res.Data.Set("key_filename", value.Str(keys[1].Path))
		for _, f := range append(keys, file) {
			res.Changed = res.Changed || f.Exists()
			if f.Exists() && !t.Check && err == nil {
				err = t.Write(system.Remove{Path: f.Path})
			}
		}
		return res, err
	}
	settings := t.Invocation.Clone()
	switch signedBy := opt.OrZero(a.SignedBy); {
	case answer.Paths[2].Followed() != nil:
		res.Data.Set("key_filename", value.Str(signedBy))
	case module.IsURL(signedBy):
		var path string
		if path, res.Changed, err = storeKey(t, signedBy, keys); err != nil {
			return module.Result{}, err
		}
		res.Data.Set("key_filename", value.Str(path))
		settings.Set("signed_by", value.Str(path))
	}
	text := formatDeb822(settings)
	res.Data.Set("repo", value.Str(text))
	changed, err := t.EnsureText(file, text, module.FileAttrs{Mode: a.Mode})
	res.Changed = res.Changed || changed
	return res, err
}

// storeKey downloads a key to the first of two files if it is text, or else to the second.
func storeKey(t *module.Context, url string, files []module.TextFile) (path string, changed bool, err error) {
	key, err := t.ReadURL(url, true)
	if err != nil {
		return "", false, module.Failf("Could not fetch signed_by key: %v", err)
	}
	file := files[1]
	if bytes.Contains(key, []byte(armourStart)) {
		file = files[0]
	}
	if !t.Check {
		if err := t.MakeDirs(keyringsDir, module.WithMode(0o755), nil); err != nil {
			return "", false, err
		}
	}
	changed, err = t.EnsureText(file, string(key), module.WithMode(0o644))
	return file.Path, changed, err
}

// formatDeb822 writes the options that are set, in the order of their names.
func formatDeb822(options *value.Map) string {
	var b strings.Builder
	for _, name := range slices.Sorted(slices.Values(options.Names())) {
		v := argspec.Get(options, name)
		if v == nil || name == "mode" || name == "state" || name == "install_python_debian" {
			continue
		}
		text := strings.Join(value.Texts(v), " ")
		if on, isBool := v.(value.Bool); isBool {
			text = strs.YesNo(bool(on))
		}
		if !strings.Contains(text, "\n") {
			text = strs.If(text != "", " ") + text
		} else {
			lines := strs.Lines(strings.TrimSpace(text))
			for i, line := range lines {
				lines[i] = strings.TrimSpace(line)
				if lines[i] == "" {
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
