package action

import (
	"cmp"
	"context"
	"os"
	"strings"

	"shevek/core/python/codecs"
	"shevek/core/template"
	"shevek/core/value"
)

// renderSpec has the options that rendering uses. The rest are the copy module's.
var renderSpec = specOf("template")

func runTemplate(ctx context.Context, c *Call) (Result, error) {
	all := options{c.Args}
	switch {
	case all.given("state") != nil:
		return refusalf("'state' cannot be specified on a template")
	case all.text("src") == "" || all.text("dest") == "":
		return refusalf("src and dest are required")
	}
	o, err := c.takeRenderOptions()
	if err != nil {
		return Refusal(value.AsProblem(err)), nil
	}
	newline := strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(o.text("newline_sequence"))
	if newline != "\n" && newline != "\r" && newline != "\r\n" {
		return refusalf("newline_sequence needs to be one of: \n, \r or")
	}
	path, tried := c.Paths.Find("templates", all.text("src"))
	if path == "" {
		missing := Refusal(value.Problemf(nil, "%s", notFound(all.text("src"), tried)))
		missing.Final = false
		return missing, nil
	}
	source, err := c.Reader.Content(path)
	if err != nil {
		return Result{}, err
	}
	text, err := c.Scope.RenderFile(source, template.FileOptions{
		Path: all.text("src"), Dest: all.text("dest"), Newline: newline, TrimBlocks: o.flag("trim_blocks"), LstripBlocks: o.flag("lstrip_blocks"),
		BlockStart: o.text("block_start_string"), BlockEnd: o.text("block_end_string"),
		VariableStart: o.text("variable_start_string"), VariableEnd: o.text("variable_end_string"),
		CommentStart: o.text("comment_start_string"), CommentEnd: o.text("comment_end_string"),
	})
	if err == nil {
		text, err = encode(text, o.text("output_encoding"))
	}
	if err != nil {
		return Result{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return Result{}, err
	}
	return c.copyFrom(ctx, path, info.Mode(), textUpload(text, c.Scope.ReadSecret()))
}

func (c *Call) takeRenderOptions() (options, error) {
	spec, err := renderSpec()
	if err != nil {
		return options{}, err
	}
	taken := &value.Map{}
	for _, option := range spec.Options {
		if v, ok := c.Args.Get(option.Name); ok {
			taken.Set(option.Name, v)
			c.Args.Delete(option.Name)
		}
	}
	valid, err := spec.Validate(taken)
	return options{valid}, err
}

// encode has messages of its own, since Python's would quote the text, which may be secret.
func encode(text, name string) (string, error) {
	name = cmp.Or(name, "utf-8")
	if _, err := codecs.Encode("", name, "strict"); err != nil {
		return "", value.Problemf(nil, "The output_encoding '%s' is not supported.", name).
			WithRemedy("Use utf-8, utf-8-sig, utf-16, utf-32, ascii, latin-1, latin-9 or cp1252.")
	}
	encoded, err := codecs.Encode(text, name, "strict")
	if err != nil {
		return "", value.Problemf(nil, "The rendered text has a character that %s lacks.", name)
	}
	return encoded, nil
}
