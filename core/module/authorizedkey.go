package module

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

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
	return l.kind == other.kind && l.comment == other.comment && len(except(l.options, other.options))+len(except(other.options, l.options)) == 0
}

func runAuthorizedKey(t *task, a authorizedKeyArgs) (Result, error) {
	wanted, err := a.keys(t)
	if err != nil {
		return Result{}, err
	}
	user, file, err := a.locate(t)
	if err != nil {
		return Result{}, err
	}
	res := Result{Data: t.invocation.Clone().Set("keyfile", value.Str(file.path))}
	text, changed := a.edit(file.text(), wanted)
	if res.Changed = changed; !changed {
		return res, nil
	}
	if len(wanted) == 0 {
		return Result{}, failf("key has no key in it, so exclusive would empty %s and lock %s out. To remove every key, remove that file.", file.path, a.User)
	}
	if err := refuseForeignLink(t, user, file.path); err != nil {
		return Result{}, err
	}
	named := file.path
	if a.Follow {
		file = file.target()
	}
	if t.Diff {
		res.Data.Set("diff", fields("before_header", named, "after_header", file.path, "before", file.text(), "after", text))
	}
	if t.Check {
		return res, nil
	}
	return res, a.store(t, user, file, text)
}

// refuseForeignLink fails if someone other than root has made the key file or its folder
// a link to what the user does not own. The task would hand that to the user.
func refuseForeignLink(t *task, user *system.User, path string) error {
	for _, path := range []string{ospath.Dir(path), path} {
		f, err := t.lstat(path)
		if err != nil {
			return err
		}
		if user != nil && isLink(f) && f.Info.UID != 0 && f.Target != nil && f.Target.UID != user.UID {
			return failf("%s is a link to %s, which %s does not own. Remove the link.", path, f.Real, user.Name)
		}
	}
	return nil
}

// keys returns those that the task gives.
func (a authorizedKeyArgs) keys(t *task) (keys []keyLine, err error) {
	text := a.Key
	if path, isFile := strings.CutPrefix(text, "file://"); isFile {
		file, _, err := t.readText(path, system.Query{})
		if err != nil || !file.exists() {
			return nil, cmp.Or(err, error(failf("Path to a key file not found: %s", path)))
		}
		text = file.text()
	} else if isURL(text) {
		body, err := t.download(text, a.ValidateCerts)
		if text = string(body); err != nil {
			return nil, failf("Error getting key from: %s", a.Key).because(err)
		}
	}
	if strings.ContainsAny(orZero(a.Options)+orZero(a.Comment), "\r\n") {
		return nil, failf("key_options and comment must each be one line.")
	}
	for _, line := range value.SplitLines(text) {
		if line == "" || line[0] == '#' {
			continue
		}
		key := parseKeyLine(line)
		if key.key == "" {
			return nil, failf("invalid key specified: %s", line)
		}
		if a.Options != nil {
			key.options = keyOptions(*a.Options)
		}
		key.comment = orElse(a.Comment, key.comment)
		keys = append(keys, key)
	}
	return keys, nil
}

func (a authorizedKeyArgs) locate(t *task) (*system.User, textFile, error) {
	const inHome = ".ssh/authorized_keys"
	likely := cmp.Or(a.Path, "/home/"+a.User+"/"+inHome)
	answer, err := t.read(system.Query{Users: []string{a.User}, Paths: []system.PathQuery{contentOf(likely)}})
	if err != nil {
		return nil, textFile{}, err
	}
	user := answer.Users[0]
	switch {
	case user == nil && !t.Check:
		return nil, textFile{}, failf(`Failed to lookup user %s: "getpwnam(): name not found: '%[1]s'"`, a.User)
	case user == nil && a.Path == "":
		return nil, textFile{}, failf("Either user must exist or you must provide full path to key file in check mode")
	case a.Path == "" && ospath.Join(user.Home, inHome) != likely:
		file, _, err := t.readText(ospath.Join(user.Home, inHome), system.Query{})
		return user, file, err
	}
	file, err := asText(likely, &answer.Paths[0])
	return user, file, err
}

// edit returns the file as it should be. A key that changes moves to the end.
func (a authorizedKeyArgs) edit(old string, wanted []keyLine) (text string, changed bool) {
	var lines []keyLine
	for _, text := range value.SplitLines(old) {
		lines = append(lines, parseKeyLine(text))
	}
	for _, key := range wanted {
		same := func(line keyLine) bool { return line.key == key.key }
		at := slices.IndexFunc(lines, same)
		if a.State == "absent" && at < 0 || a.State == "present" && at >= 0 && lines[at].equals(key) {
			continue
		}
		if lines, changed = slices.DeleteFunc(lines, same), true; a.State == "present" {
			lines = append(lines, key)
		}
	}
	for _, line := range lines {
		if a.Exclusive && a.State == "present" && !slices.ContainsFunc(wanted, func(key keyLine) bool { return key.key == line.key }) {
			changed = true
		} else {
			text += line.String() + "\n"
		}
	}
	return text, changed
}

func (a authorizedKeyArgs) store(t *task, user *system.User, file textFile, text string) error {
	dir := ospath.Dir(file.path)
	owned := func(perm system.Perm) fileAttrs {
		attrs := withMode(perm)
		attrs.Owner, attrs.Group = decimal(&user.UID), decimal(&user.GID)
		return attrs
	}
	if err := t.makeDirs(dir, fileAttrs{}, nil); err != nil {
		return failf("Failed to create directory %s : %s", dir, osErrorText(err))
	}
	if a.ManageDir {
		if _, err := t.setAttrs(dir, owned(0o700), nil); err != nil {
			return err
		}
	}
	return t.save(file, text, owned(0o600))
}
