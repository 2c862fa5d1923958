package module

import (
	"bytes"
	"context"
	"strings"

	"shevek/core/module/internal/strs"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

// Style is how a module that is not Shevek's takes its arguments.
type Style string

// The styles.
const (
	StylePython   Style = "python"    // an AnsiballZ wrapper, with ParamsName where they go
	StyleJSONArgs Style = "jsonargs"  // in place of JSONArgsMark
	StyleWantJSON Style = "want_json" // in a file, as JSON
	StyleBinary   Style = "binary"    // the same
	StyleOld      Style = "old"       // in a file, as key=value
)

// What stands for the arguments in a module's text.
const (
	ParamsName   = "SHEVEK_PARAMS"
	JSONArgsMark = "<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"
)

// Foreign makes a call one of a module that is not Shevek's. The module is the call's Upload.
type Foreign struct {
	Style       Style
	Interpreter string     // shell words; "" for a binary
	Internal    *value.Map // the _ansible_* arguments
	// Warm, if set, runs a wrapper in a Python that has started already. If it cannot, ok is false,
	// and nothing has been run.
	Warm func(ctx context.Context, wrapper *Upload, params string) (out system.Output, ok bool)
}

// foreignArguments returns the arguments in the form that the module takes.
func (c Call) foreignArguments() (string, error) {
	args := c.Args.Clone().Update(c.Foreign.Internal)
	switch c.Foreign.Style {
	case StylePython:
		args = value.NewMap(1).Set("ANSIBLE_MODULE_ARGS", args)
	case StyleOld:
		var words strings.Builder
		for name, v := range args.All() {
			words.WriteString(name + "=" + shlex.Quote(value.Text(v)) + " ")
		}
		return words.String(), nil
	}
	return value.JSON{ASCII: true}.Format(args)
}

// ForeignName returns what the program of a foreign call is named on a node.
func (c Call) ForeignName() string {
	return "AnsiballZ_" + c.Name[strings.LastIndexByte(c.Name, '.')+1:] + strs.If(c.Foreign.Style == StylePython, ".py")
}

// ForeignFiles returns the program of a foreign call, and the file of arguments that it is
// given, which is nil if they are in the program.
func (c Call) ForeignFiles() (program, arguments []byte, err error) {
	text, err := c.foreignArguments()
	if err == nil {
		program, err = c.Upload.Bytes()
	}
	switch c.Foreign.Style {
	case StylePython:
		return bytes.Replace(program, []byte(ParamsName), []byte(value.Repr(value.Str(text))), 1), nil, err
	case StyleJSONArgs:
		return bytes.ReplaceAll(program, []byte(JSONArgsMark), []byte(text)), nil, err
	}
	return program, []byte(text), err
}

// runForeign leaves check mode to the module, as Ansible does.
func (t *Context) runForeign() (Result, error) {
	f := t.Foreign
	if f.Warm != nil && f.Style == StylePython {
		params, err := t.foreignArguments()
		if err != nil {
			return Result{}, err
		}
		if out, ok := f.Warm(t.Ctx, t.Upload, params); ok {
			return f.Result(out), t.NoteFatal(t.Ctx.Err())
		}
	}
	program, arguments, err := t.ForeignFiles()
	if err != nil {
		return Result{}, t.NoteFatal(err)
	}
	cmd := system.Command{Argv: []string{"/bin/sh", "-c", f.Interpreter + ` "$@"`, "/bin/sh"}, Stdin: program, Finish: true}
	if f.Style != StylePython {
		paths, err := t.stageForeign(program, arguments)
		if err != nil {
			return Result{}, err
		}
		cmd.Argv, cmd.Stdin = append(cmd.Argv, paths...), nil
	}
	out, err := t.Unguarded.Run(t.Ctx, cmd)
	if err == nil && out.Err != nil {
		err = out.Err
	}
	return f.Result(out), t.NoteFatal(err)
}

func (t *Context) stageForeign(program, arguments []byte) (paths []string, err error) {
	if t.Foreign.Style == StyleBinary {
		err = t.ScratchForPrograms()
	}
	for i, content := range [][]byte{program, arguments} {
		if err == nil && content != nil {
			var path string
			path, err = t.SaveScratch([]string{t.ForeignName(), "args"}[i], Opener(content))
			paths = append(paths, path)
		}
	}
	if err != nil {
		return nil, err
	}
	return paths, t.WriteScratch(system.Chmod{Path: paths[0], Perm: 0o700})
}
