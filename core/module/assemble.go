package module

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"strconv"
	"strings"

	"shevek/core/python/ospath"
	"shevek/core/python/re"
	"shevek/core/system"
	"shevek/core/value"
)

type assembleArgs struct {
	Src          string `arg:"src"`
	Dest         string `arg:"dest"`
	Delimiter    string `arg:"delimiter"`
	Regexp       string `arg:"regexp"`
	IgnoreHidden bool   `arg:"ignore_hidden"`
	Backup       bool   `arg:"backup"`
	Validate     string `arg:"validate"`
	Follow       bool   `arg:"follow"`
	fileAttrs
}

func runAssemble(t *task, a assembleArgs) (Result, error) {
	if t.Upload != nil {
		return a.fromController(t)
	}
	answer, err := t.read(system.Query{Paths: []system.PathQuery{{Path: a.Src, List: true}, examine(a.Dest)}})
	if err != nil {
		return Result{}, err
	}
	src, dest := &answer.Paths[0], &answer.Paths[1]
	switch {
	case src.Followed() == nil:
		return Result{}, failf("Source (%s) does not exist", a.Src)
	case !isDir(src):
		return Result{}, failf("Source (%s) is not a directory", a.Src)
	case src.ReadErr != nil:
		return Result{}, crashf("%s", osErrorText(src.ReadErr))
	}
	content, err := a.gather(t, src.Names)
	if err != nil {
		return Result{}, err
	}
	sum := hexSum(sha1.New(), content)
	res := Result{Changed: dest.Sum != sum, Data: fields("src", a.Src, "dest", a.Dest, "checksum", sum, "md5sum", hexSum(md5.New(), content), "msg", "OK")}
	if !res.Changed || t.Check {
		if dest.Followed() == nil {
			return res, nil
		}
		changed, err := t.setAttrs(a.Dest, a.fileAttrs, nil)
		res.Changed = res.Changed || changed
		return res, err
	}
	r := &replacement{dest: a.Dest, old: dest.Followed(), attrs: a.fileAttrs, open: opener(content), validate: a.Validate, rejected: invalidEdit}
	if a.Backup && r.old != nil {
		backup, err := t.backUp(a.Dest, r.old)
		if noteBackup(res.Data, backup); err != nil {
			return Result{}, err
		}
	}
	if err = t.replace(r); a.Validate != "" {
		res.Data.Set("validation", fields("rc", r.verdict.Code, "stdout", r.verdict.Stdout, "stderr", r.verdict.Stderr))
	}
	return res, err
}

// fromController installs what the controller has assembled, with the results of
// Ansible's copy module.
func (a assembleArgs) fromController(t *task) (Result, error) {
	content, err := readAll(t.Upload.Open)
	if err != nil {
		return Result{}, t.note(err)
	}
	c := &copyTask{task: t, up: t.Upload, name: "src", sums: sums{t.Upload.SHA1, hexSum(md5.New(), content)}, copyArgs: copyArgs{
		Src: a.Src, Dest: a.Dest, Force: true, Follow: a.Follow, Backup: a.Backup, Validate: a.Validate, fileAttrs: a.fileAttrs,
	}}
	c.content.open = opener(content)
	dest, err := t.inspect(examine(a.Dest))
	if err != nil {
		return Result{}, err
	}
	var diff *value.Map
	if t.Diff && dest.Sum != c.sha1 {
		if diff, err = c.uploadDiff(a.Dest); err != nil {
			return Result{}, err
		}
	}
	res, err := c.placeFile()
	if err == nil && diff != nil {
		res.Data.Set("diff", diff)
	}
	return res, err
}

func (a assembleArgs) gather(t *task, names []string) ([]byte, error) {
	names, err := ChooseFragments(names, a.Regexp, a.IgnoreHidden)
	if err != nil {
		return nil, failf("Invalid Regexp (%v) in \"%s\"", err, a.Regexp)
	}
	var q system.Query
	for _, name := range names {
		q.Paths = append(q.Paths, system.PathQuery{Path: ospath.Join(a.Src, name), Content: true})
	}
	answer, err := t.read(q)
	var fragments [][]byte
	for _, file := range answer.Paths {
		if file.ReadErr != nil {
			return nil, crashf("%s", osErrorText(file.ReadErr))
		}
		if info := file.Followed(); info != nil && info.Kind == system.KindFile {
			fragments = append(fragments, file.Data)
		}
	}
	return JoinFragments(fragments, a.Delimiter), err
}

// ChooseFragments returns the names that assemble takes.
func ChooseFragments(names []string, pattern string, ignoreHidden bool) (chosen []string, err error) {
	compiled, err := re.Compile(pattern, 0)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if matched, err := compiled.Matches(name); err != nil {
			return nil, err
		} else if matched && (name[0] != '.' || !ignoreHidden) {
			chosen = append(chosen, name)
		}
	}
	return chosen, nil
}

// JoinFragments puts fragments together, each on a new line. The delimiter, which may
// have backslash escapes, goes on a line between them.
func JoinFragments(fragments [][]byte, delimiter string) []byte {
	var joined []byte
	for i, fragment := range fragments {
		if i > 0 && !bytes.HasSuffix(fragments[i-1], []byte("\n")) {
			joined = append(joined, '\n')
		}
		if i > 0 && delimiter != "" {
			joined = append(joined, strings.TrimSuffix(unescape(delimiter), "\n")+"\n"...)
		}
		joined = append(joined, fragment...)
	}
	return joined
}

// unescape reads the backslash escapes of a Python bytes literal, and keeps unknown ones.
func unescape(text string) string {
	var out []byte
	for text != "" {
		c, rest := rune(text[0]), text[1:]
		if c == '\\' && rest != "" && !strings.ContainsAny(rest[:1], "uU") {
			if escaped, _, tail, err := strconv.UnquoteChar(text, rest[0]); err == nil {
				c, rest = escaped, tail
			}
		}
		out, text = append(out, byte(c)), rest
	}
	return string(out)
}
