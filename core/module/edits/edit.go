package edits

import (
	"cmp"
	"strings"
	"unicode/utf8"
	"unsafe"

	"shevek/core/module"
	"shevek/core/python/ospath"
	"shevek/core/python/re"
	"shevek/core/system"
	"shevek/core/value"
)

// editArgs is the options that the modules that edit a text file share.
type editArgs struct {
	Path     string `arg:"path"`
	Backup   bool   `arg:"backup"`
	Validate string `arg:"validate"`
	Encoding string `arg:"encoding"`
	module.FileAttrs
}

// edited is what became of a file.
type edited struct {
	backup       string
	attrsChanged bool
	attrDiff     module.StateDiff
}

// checkEditable refuses what cannot be edited. A file that is missing passes if mayLack.
func (a editArgs) checkEditable(file *system.File, noun string, mayLack bool) error {
	switch info := file.Followed(); {
	case module.IsDir(file):
		return module.Failf("Path %s is a directory !", a.Path).With("rc", 256)
	case info == nil && !mayLack:
		return module.Failf("%s %s does not exist !", noun, a.Path).With("rc", 257)
	case file.ReadErr != nil:
		return module.Crashf("%s", module.OSErrorText(file.ReadErr))
	}
	return module.CheckText(a.Path, file)
}

// textOf returns a file's content as UTF-8. If the file is said to be that, any other bytes in it stay as they are.
func (a editArgs) textOf(t *module.Context, file *system.File) (string, error) {
	codec, err := t.Codec(a.Encoding)
	if err != nil {
		return "", module.Crashf("%v", err)
	}
	text, err := codec.Decode(contentOf(file), "surrogateescape")
	if err != nil {
		return "", module.Crashf("%v", err)
	}
	return text, nil
}

func (a editArgs) encoded(t *module.Context, text string) (string, error) {
	codec, err := t.Codec(a.Encoding)
	if err != nil {
		return "", err
	}
	return codec.Encode(text)
}

// patternFlags makes a pattern match characters, or bytes in a file that is no valid text.
func patternFlags(text string) re.Flags {
	if utf8.ValidString(text) {
		return re.OnNode
	}
	return re.OnNode | re.Bytes
}

// saveEdit gives a file its attributes, and its new content if that differs. It
// writes through a link, and makes the folders of a new file. In check mode it only
// compares the attributes.
func saveEdit(t *module.Context, a editArgs, file *system.File, text string, differs bool) (e edited, err error) {
	var content string
	if differs {
		if content, err = a.encoded(t, text); err != nil {
			return e, module.Crashf("%v", err)
		}
	}
	if !differs || t.Check {
		if file.Followed() != nil {
			e.attrsChanged, err = t.SetAttrs(a.Path, a.FileAttrs, &e.attrDiff)
		}
		return e, err
	}
	if module.IsNullDevice(a.Path, file) {
		return e, module.Failf("Path %s is not a regular file", a.Path)
	}
	if a.Backup && file.Followed() != nil {
		if e.backup, err = t.BackUp(a.Path, file.Followed()); err != nil {
			return e, err
		}
	}
	if file.Err != nil {
		if err := t.MakeDirs(ospath.Dir(a.Path), module.FileAttrs{}, nil); err != nil {
			return e, module.Failf("Error creating %s (%s)", ospath.Dir(a.Path), module.OSErrorText(err))
		}
	}
	r := &module.Replacement{
		Dest: cmp.Or(file.Real, a.Path), Old: file.Followed(), Attrs: a.FileAttrs, Diff: &e.attrDiff,
		Open: module.TextOpener(content), Validate: a.Validate, Rejected: module.InvalidEdit,
	}
	if module.IsLink(file) { // the attributes go to the path as it was given
		r.Attrs = module.FileAttrs{UnsafeWrites: a.UnsafeWrites}
	}
	err = t.ReplaceFile(r)
	e.attrsChanged = r.AttrsChanged
	if err == nil && module.IsLink(file) {
		e.attrsChanged, err = t.SetAttrs(a.Path, a.FileAttrs, &e.attrDiff)
	}
	return e, err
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

// contentOf returns a file's content with no copy, which for a large one takes longer than the edit.
// Nothing changes the data of an answer.
func contentOf(file *system.File) string {
	return unsafe.String(unsafe.SliceData(file.Data), len(file.Data))
}

// roomForLines returns an empty slice that has room for the lines of text, and for one more.
func roomForLines(text string) []string { return make([]string, 0, strings.Count(text, "\n")+2) }

// contentDiff is the diff of an edit, which is blank unless one was asked for.
func contentDiff(t *module.Context, path, before, after string) *value.Map {
	if !t.Diff {
		before = ""
		after = ""
	}
	return module.Fields("before", []byte(before), "after", []byte(after), "before_header", path+" (content)", "after_header", path+" (content)")
}

// diffs returns the diff of the content, and beside it that of the attributes.
func (e edited) diffs(path string, content *value.Map) *value.List {
	header := path + " (file attributes)"
	return value.NewList(content, e.attrDiff.Value().Update(module.Fields("before_header", header, "after_header", header)))
}
