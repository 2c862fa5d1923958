package accounts

import (
	"cmp"
	_ "embed"
	"regexp"
	"strings"
	"sync"

	"shevek/core/module"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed authorized_key.yml
var authorizedKeyDoc string

// AuthorizedKey is the authorized_key module.
func AuthorizedKey() module.Definition { return module.Define(authorizedKeyDoc, runAuthorizedKey) }

type authorizedKeyArgs struct {
	User          string  `arg:"user"`
	Key           string  `arg:"key"`
	State         string  `arg:"state"`
	Options       *string `arg:"key_options"`
	Comment       *string `arg:"comment"`
	Exclusive     bool    `arg:"exclusive"`
	Path          string  `arg:"path"`
	ManageDir     bool    `arg:"manage_dir"`
	Follow        bool    `arg:"follow"`
	ValidateCerts bool    `arg:"validate_certs"`
}

// keyLine is a line of authorized_keys. One that is no key has only its text.
type keyLine struct {
	text               string
	options            []string
	kind, key, comment string
}

var keyLinePatterns = sync.OnceValues(func() (line, option *regexp.Regexp) {
	const quoted = `"(?:\\.|[^"\\])*"`
	return regexp.MustCompile(`^\s*(?:((?:` + quoted + `|[^\s"#])+)\s+)??((?:ssh|ecdsa|sk|rsa|webauthn)-[\w@.-]+)\s+(\S+)(.*)$`),
		regexp.MustCompile(`(?:` + quoted + `|[^,"])+`)
})

func parseKeyLine(text string) keyLine {
	line, _ := keyLinePatterns()
	m := line.FindStringSubmatch(text)
	if m == nil {
		return keyLine{text: text}
	}
	return keyLine{options: keyOptions(m[1]), kind: m[2], key: m[3], comment: strings.Join(strings.Fields(m[4]), " ")}
}

func keyOptions(text string) []string {
	_, option := keyLinePatterns()
	return option.FindAllString(text, -1)
}

func (l keyLine) String() string {
	if l.key == "" {
		return l.text
	}
	return strings.TrimLeft(strings.Join([]string{strings.Join(l.options, ","), l.kind, l.key, l.comment}, " "), " ")
}

func (l keyLine) equals(other keyLine) bool {
	return l.kind == other.kind && l.comment == other.comment && len(strs.Except(l.options, other.options))+len(strs.Except(other.options, l.options)) == 0
}

func runAuthorizedKey(t *module.Context, a authorizedKeyArgs) (module.Result, error) {
	wanted, err := a.keys(t)
	if err != nil {
		return module.Result{}, err
	}
	user, file, err := a.locate(t)
	if err != nil {
		return module.Result{}, err
	}
	res := module.Result{Data: t.Invocation.Clone().Set("keyfile", value.Str(file.Path))}
	text, changed := a.edit(file.Text(), wanted)
	res.Changed = changed
	if !changed {
		return res, nil
	}
	if len(wanted) == 0 {
		return module.Result{}, module.Failf("key has no key in it, so exclusive would empty %s and lock %s out. To remove every key, remove that file.", file.Path, a.User)
	}
	if err := refuseOthersLink(t, user, file.Path); err != nil {
		return module.Result{}, err
	}
	named := file.Path
	if a.Follow {
		file = file.Resolved()
	}
	if t.Diff {
		res.Data.Set("diff", module.Fields("before_header", named, "after_header", file.Path, "before", file.Text(), "after", text))
	}
	if t.Check {
		return res, nil
	}
	return res, a.store(t, user, file, text)
}

// refuseOthersLink fails if someone other than root has made the key file or its folder
// a link to what the user does not own. The task would hand that to the user.
func refuseOthersLink(t *module.Context, user *system.User, path string) error {
	for _, path := range []string{ospath.Dir(path), path} {
		f, err := t.Lstat(path)
		if err != nil {
			return err
		}
		if user != nil && module.IsLink(f) && f.Info.UID != 0 && f.Target != nil && f.Target.UID != user.UID {
			return module.Failf("%s is a link to %s, which %s does not own. Remove the link.", path, f.Real, user.Name)
		}
	}
	return nil
}

// keys returns those that the task gives.
func (a authorizedKeyArgs) keys(t *module.Context) (keys []keyLine, err error) {
	text := a.Key
	if path, isFile := strings.CutPrefix(text, "file://"); isFile {
		file, _, err := t.ReadText(path, system.Query{})
		if err != nil || !file.Exists() {
			return nil, cmp.Or(err, error(module.Failf("Path to a key file not found: %s", path)))
		}
		text = file.Text()
	} else if module.IsURL(text) {
		body, err := t.ReadURL(text, a.ValidateCerts)
		text = string(body)
		if err != nil {
			return nil, module.Failf("Error getting key from: %s", a.Key).Because(err)
		}
	}
	if strings.ContainsAny(opt.OrZero(a.Options)+opt.OrZero(a.Comment), "\r\n") {
		return nil, module.Failf("key_options and comment must each be one line.")
	}
	for _, line := range value.SplitLines(text) {
		if line == "" || line[0] == '#' {
			continue
		}
		key := parseKeyLine(line)
		if key.key == "" {
			return nil, module.Failf("invalid key specified: %s", line)
		}
		if a.Options != nil {
			key.options = keyOptions(*a.Options)
		}
		key.comment = opt.Or(a.Comment, key.comment)
		keys = append(keys, key)
	}
	return keys, nil
}

func (a authorizedKeyArgs) locate(t *module.Context) (*system.User, module.TextFile, error) {
	const inHome = ".ssh/authorized_keys"
	likely := cmp.Or(a.Path, "/home/"+a.User+"/"+inHome)
	answer, err := t.Read(system.Query{Users: []string{a.User}, Paths: []system.PathQuery{module.TextOf(likely)}})
	if err != nil {
		return nil, module.TextFile{}, err
	}
	user := answer.Users[0]
	switch {
	case user == nil && !t.Check:
		return nil, module.TextFile{}, module.Failf(`Failed to lookup user %s: "getpwnam(): name not found: '%[1]s'"`, a.User)
	case user == nil && a.Path == "":
		return nil, module.TextFile{}, module.Failf("Either user must exist or you must provide full path to key file in check mode")
	case a.Path == "" && ospath.Join(user.Home, inHome) != likely:
		file, _, err := t.ReadText(ospath.Join(user.Home, inHome), system.Query{})
		return user, file, err
	}
	file, err := module.AsText(likely, &answer.Paths[0])
	return user, file, err
}

// edit returns the file as it should be. A key that changes moves to the end.
func (a authorizedKeyArgs) edit(old string, wanted []keyLine) (text string, changed bool) {
	var lines []keyLine
	places := map[string][]int{} // of the lines that stay, by their key
	add := func(line keyLine) {
		places[line.key] = append(places[line.key], len(lines))
		lines = append(lines, line)
	}
	for _, text := range value.SplitLines(old) {
		add(parseKeyLine(text))
	}
	given := map[string]bool{}
	for _, key := range wanted {
		given[key.key] = true
		at := places[key.key]
		if a.State == "absent" && at == nil || a.State == "present" && at != nil && lines[at[0]].equals(key) {
			continue
		}
		delete(places, key.key)
		changed = true
		if a.State == "present" {
			add(key)
		}
	}
	var kept strings.Builder
	for i, line := range lines {
		if at := places[line.key]; at == nil || i < at[0] {
			continue // it was removed, or has moved to the end
		}
		if a.Exclusive && a.State == "present" && !given[line.key] {
			changed = true
		} else {
			kept.WriteString(line.String() + "\n")
		}
	}
	return kept.String(), changed
}

func (a authorizedKeyArgs) store(t *module.Context, user *system.User, file module.TextFile, text string) error {
	dir := ospath.Dir(file.Path)
	owned := func(perm system.Perm) module.FileAttrs {
		attrs := module.WithMode(perm)
		attrs.Owner = opt.Decimal(&user.UID)
		attrs.Group = opt.Decimal(&user.GID)
		return attrs
	}
	if err := t.MakeDirs(dir, module.FileAttrs{}, nil); err != nil {
		return module.Failf("Failed to create directory %s : %s", dir, module.OSErrorText(err))
	}
	if a.ManageDir {
		if _, err := t.SetAttrs(dir, owned(0o700), nil); err != nil {
			return err
		}
	}
	return t.SaveText(file, text, owned(0o600))
}
