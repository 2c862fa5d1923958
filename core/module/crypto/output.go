package crypto

import (
	"cmp"

	"shevek/core/module"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

// maker decides on and makes one kind of content, for a file or a pipe.
type maker interface {
	// stale reports whether content, which is nil if there is none, must be replaced.
	stale(content []byte) (bool, error)
	make() (string, error)
	// describe gives one side of the diff, which holds nothing private.
	describe(content []byte) *value.Map
	// report gives the keys of the result.
	report(content []byte) *value.Map
}

// outcome is what became of some content. In check mode, after is still what was there before.
type outcome struct {
	module.Result
	before, after []byte
}

// renew makes new content if the old is stale.
func renew(t *module.Context, m maker, before []byte, force bool) (outcome, error) {
	o := outcome{before: before, after: before}
	o.Changed = force
	if !force {
		var err error
		if o.Changed, err = m.stale(before); err != nil {
			return o, err
		}
	}
	if o.Changed && !t.Check {
		text, err := m.make()
		if err != nil {
			return o, err
		}
		o.after = []byte(text)
	}
	o.Data = m.report(o.after)
	o.addDiff(t, m)
	return o, nil
}

func (o outcome) addDiff(t *module.Context, m maker) {
	side := func(content []byte) *value.Map {
		if content == nil {
			return &value.Map{}
		}
		return m.describe(content)
	}
	if t.Diff {
		o.Data.Set("diff", module.Fields("before", side(o.before), "after", side(o.after)))
	}
}

// text returns the content that there is now, or None.
func (o outcome) text() value.Value {
	if o.after == nil {
		return value.Null{}
	}
	return module.ValueOf(o.after)
}

// bytesOf returns an option's text, or nil if it is unset.
func bytesOf(option *string) []byte {
	if option == nil {
		return nil
	}
	return append([]byte{}, *option...)
}

// fileArgs are the options of the modules that keep a file.
type fileArgs struct {
	Path          string `arg:"path"`
	State         string `arg:"state"`
	Force         bool   `arg:"force"`
	Backup        bool   `arg:"backup"`
	ReturnContent bool   `arg:"return_content"`
	module.FileAttrs
}

func (a fileArgs) absent() bool { return a.State == "absent" }

// read returns the file, whose Data is nil only if it is missing. The refusal of a missing folder has it between quotes.
func (a fileArgs) read(t *module.Context, quote string) (module.TextFile, error) {
	dir := cmp.Or(ospath.Dir(a.Path), ".")
	file, answer, err := t.ReadText(a.Path, system.Query{Paths: []system.PathQuery{{Path: dir}}})
	if err != nil {
		return file, err
	}
	if !module.IsDir(&answer.Paths[0]) {
		return file, module.Failf("The directory %s does not exist or the file is not a directory", quote+dir+quote).With("name", dir)
	}
	if file.Exists() && file.Data == nil {
		file.Data = []byte{}
	}
	return file, nil
}

// keep brings the file into the wanted state.
func (a fileArgs) keep(t *module.Context, m maker, file module.TextFile) (o outcome, err error) {
	if a.absent() {
		o = outcome{Result: module.Result{Changed: file.Exists(), Data: m.report(nil)}, before: file.Data, after: file.Data}
		o.addDiff(t, m) // as in Ansible, a removal shows no difference
		o.after = nil
	} else if o, err = renew(t, m, file.Data, a.Force); err != nil {
		return o, err
	}
	o.Data.Set("filename", value.Str(a.Path))
	switch {
	case !o.Changed && !a.absent():
		o.Changed, err = t.SetAttrs(a.Path, a.FileAttrs, nil)
		return o, err
	case !o.Changed || t.Check:
		return o, nil
	}
	if a.Backup && file.Exists() {
		name, err := t.BackUp(a.Path, file.Followed())
		if err != nil {
			return o, err
		}
		module.NoteBackup(o.Data, name)
	}
	if a.absent() {
		return o, t.Write(system.Remove{Path: a.Path})
	}
	return o, t.SaveText(file, string(o.after), a.FileAttrs)
}

// keepPublic is keep for content that anybody may see, which return_content puts under a key.
func (a fileArgs) keepPublic(t *module.Context, m maker, file module.TextFile, key string) (module.Result, error) {
	hideKeys(t, file.Data) // the file may hold a key too
	o, err := a.keep(t, m, file)
	if err == nil && a.ReturnContent {
		o.Data.Set(key, o.text())
	}
	return o.Result, err
}

// pipe renews content that the task gives, and returns it under a key.
func pipe(t *module.Context, m maker, content *string, force bool, key string) (module.Result, error) {
	o, err := renew(t, m, bytesOf(content), force)
	if err == nil {
		o.Data.Set(key, o.text())
	}
	return o.Result, err
}
