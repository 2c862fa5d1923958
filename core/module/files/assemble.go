package files

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	_ "embed"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/python/re"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed assemble.yml
var assembleDoc string

// Assemble is the assemble module.
func Assemble() module.Definition { return module.Define(assembleDoc, runAssemble) }

type assembleArgs struct {
	Src          string `arg:"src"`
	Dest         string `arg:"dest"`
	Delimiter    string `arg:"delimiter"`
	Regexp       string `arg:"regexp"`
	IgnoreHidden bool   `arg:"ignore_hidden"`
	Backup       bool   `arg:"backup"`
	Validate     string `arg:"validate"`
	Follow       bool   `arg:"follow"`
	module.FileAttrs
}

func runAssemble(t *module.Context, a assembleArgs) (module.Result, error) {
	if t.Upload != nil {
		return a.fromController(t)
	}
	answer, err := t.Read(system.Query{Paths: []system.PathQuery{{Path: a.Src, List: true}, module.ChecksumOf(a.Dest)}})
	if err != nil {
		return module.Result{}, err
	}
	src := &answer.Paths[0]
	dest := &answer.Paths[1]
	switch {
	case src.Followed() == nil:
		return module.Result{}, module.Failf("Source (%s) does not exist", a.Src)
	case !module.IsDir(src):
		return module.Result{}, module.Failf("Source (%s) is not a directory", a.Src)
	case src.ReadErr != nil:
		return module.Result{}, module.Crashf("%s", module.OSErrorText(src.ReadErr))
	}
	content, err := a.gather(t, src.Names)
	if err != nil {
		return module.Result{}, err
	}
	sum := module.HexSum(sha1.New(), content)
	res := module.Result{Changed: dest.Sum != sum, Data: module.Fields("src", a.Src, "dest", a.Dest, "checksum", sum, "md5sum", module.HexSum(md5.New(), content), "msg", "OK")}
	if !res.Changed || t.Check {
		if dest.Followed() == nil {
			return res, nil
		}
		changed, err := t.SetAttrs(a.Dest, a.FileAttrs, nil)
		res.Changed = res.Changed || changed
		return res, err
	}
	r := &module.Replacement{Dest: a.Dest, Old: dest.Followed(), Attrs: a.FileAttrs, Open: module.Opener(content), Validate: a.Validate, Rejected: module.InvalidEdit}
	if a.Backup && r.Old != nil {
		backup, err := t.BackUp(a.Dest, r.Old)
		module.NoteBackup(res.Data, backup)
		if err != nil {
			return module.Result{}, err
		}
	}
	err = t.ReplaceFile(r)
	if a.Validate != "" {
		res.Data.Set("validation", module.Fields("rc", r.Verdict.Code, "stdout", r.Verdict.Stdout, "stderr", r.Verdict.Stderr))
	}
	return res, err
}

// fromController installs what the controller has assembled, with the results of
// Ansible's copy module.
func (a assembleArgs) fromController(t *module.Context) (module.Result, error) {
	content, err := module.ReadAll(t.Upload.Open)
	if err != nil {
		return module.Result{}, t.NoteFatal(err)
	}
	c := &copyTask{Context: t, up: t.Upload, name: "src", Sums: module.Sums{SHA1: t.Upload.SHA1, MD5: module.HexSum(md5.New(), content)}, copyArgs: copyArgs{
		Src: a.Src, Dest: a.Dest, Force: true, Follow: a.Follow, Backup: a.Backup, Validate: a.Validate, FileAttrs: a.FileAttrs,
	}}
	c.content.Open = module.Opener(content)
	dest, err := t.Inspect(module.ChecksumOf(a.Dest))
	if err != nil {
		return module.Result{}, err
	}
	var diff *value.Map
	if t.Diff && dest.Sum != c.SHA1 {
		if diff, err = c.uploadDiff(a.Dest); err != nil {
			return module.Result{}, err
		}
	}
	res, err := c.placeFile()
	if err == nil && diff != nil {
		res.Data.Set("diff", diff)
	}
	return res, err
}

func (a assembleArgs) gather(t *module.Context, names []string) ([]byte, error) {
	names, err := ChooseFragments(names, a.Regexp, a.IgnoreHidden)
	if err != nil {
		return nil, module.Failf("Invalid Regexp (%v) in \"%s\"", err, a.Regexp)
	}
	var q system.Query
	for _, name := range names {
		q.Paths = append(q.Paths, system.PathQuery{Path: ospath.Join(a.Src, name), Content: true})
	}
	answer, err := t.Read(q)
	var fragments [][]byte
	for _, file := range answer.Paths {
		if file.ReadErr != nil {
			return nil, module.Crashf("%s", module.OSErrorText(file.ReadErr))
		}
		if info := file.Followed(); info != nil && info.Kind == system.KindFile {
			fragments = append(fragments, file.Data)
		}
	}
	return JoinFragments(fragments, a.Delimiter), err
}

// ChooseFragments returns the names that assemble takes.
func ChooseFragments(names []string, pattern string, ignoreHidden bool) (chosen []string, err error) {
	compiled, err := re.Compile(pattern, re.OnNode)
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
			joined = append(joined, strings.TrimSuffix(strs.Unescape(delimiter), "\n")+"\n"...)
		}
		joined = append(joined, fragment...)
	}
	return joined
}
