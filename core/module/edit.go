package module

import (
	"cmp"

	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

// editArgs is the options that the modules that edit a text file share.
type editArgs struct {
	Path     string `arg:"path"`
	Backup   bool   `arg:"backup"`
	Validate string `arg:"validate"`
	fileAttrs
}

// edited is what became of a file.
type edited struct {
	backup       string
	attrsChanged bool
	attrDiff     stateDiff
}

// checkEditable refuses what cannot be edited. A file that is missing passes if mayLack.
func (a editArgs) checkEditable(file *system.File, noun string, mayLack bool) error {
	switch info := file.Followed(); {
	case isDir(file):
		return failf("Path %s is a directory !", a.Path).with("rc", 256)
	case info == nil && !mayLack:
		return failf("%s %s does not exist !", noun, a.Path).with("rc", 257)
	case file.ReadErr != nil:
		return crashf("%s", osErrorText(file.ReadErr))
	case info != nil && info.Kind != system.KindFile && !isNullDevice(a.Path, file):
		return failf("Path %s is not a regular file", a.Path)
	}
	return nil
}

// isNullDevice is true of the one special file that may be read as an empty one.
func isNullDevice(path string, file *system.File) bool { return cmp.Or(file.Real, path) == "/dev/null" }

// saveEdit gives a file its attributes, and its new content if that differs. It
// writes through a link, and makes the folders of a new file. In check mode it only
// compares the attributes.
func (t *task) saveEdit(a editArgs, file *system.File, content string, differs bool) (e edited, err error) {
	if !differs || t.Check {
		if file.Followed() != nil {
			e.attrsChanged, err = t.setAttrs(a.Path, a.fileAttrs, &e.attrDiff)
		}
		return e, err
	}
	if isNullDevice(a.Path, file) {
		return e, failf("Path %s is not a regular file", a.Path)
	}
	if a.Backup && file.Followed() != nil {
		if e.backup, err = t.backUp(a.Path, file.Followed()); err != nil {
			return e, err
		}
	}
	if file.Err != nil {
		if err := t.makeDirs(ospath.Dir(a.Path), fileAttrs{}, nil); err != nil {
			return e, failf("Error creating %s (%s)", ospath.Dir(a.Path), osErrorText(err))
		}
	}
	r := &replacement{
		dest: cmp.Or(file.Real, a.Path), old: file.Followed(), attrs: a.fileAttrs, diff: &e.attrDiff,
		open: opener([]byte(content)), validate: a.Validate, rejected: invalidEdit,
	}
	if isLink(file) { // the attributes go to the path as it was given
		r.attrs = fileAttrs{UnsafeWrites: a.UnsafeWrites}
	}
	err = t.replace(r)
	if e.attrsChanged = r.attrsChanged; err == nil && isLink(file) {
		e.attrsChanged, err = t.setAttrs(a.Path, a.fileAttrs, &e.attrDiff)
	}
	return e, err
}

func invalidEdit(out system.Output) *failure {
	return failf("failed to validate: rc:%d error:%s", out.Code, out.Stderr)
}

// extend adds a change of attributes to the message about an edit.
func (e edited) extend(msg string) string {
	if !e.attrsChanged {
		return msg
	}
	if msg != "" {
		msg += " and "
	}
	return msg + "ownership, perms or SE linux context changed"
}

// noteBackup adds the name of the backup to a result, if one was made.
func noteBackup(data *value.Map, backup string) *value.Map {
	if backup != "" {
		data.Set("backup_file", value.Str(backup))
	}
	return data
}

// contentDiff is the diff of an edit, which is blank unless one was asked for.
func (t *task) contentDiff(path, before, after string) *value.Map {
	if !t.Diff {
		before, after = "", ""
	}
	return fields("before", []byte(before), "after", []byte(after), "before_header", path+" (content)", "after_header", path+" (content)")
}

// diffs returns the diff of the content, and beside it that of the attributes.
func (e edited) diffs(path string, content *value.Map) *value.List {
	header := path + " (file attributes)"
	return value.NewList(content, e.attrDiff.value().Update(fields("before_header", header, "after_header", header)))
}
