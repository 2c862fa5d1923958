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

// External makes a call one of a module that is not Shevek's. The module is the call's Upload.
type External struct {
	Style       Style
	Interpreter string     // shell words; "" for a binary
	Internal    *value.Map // the _ansible_* arguments
	// Warm, if set, runs a wrapper in a Python that has started already. If it cannot, ok is false,
	// and nothing has been run.
	Warm func(ctx context.Context, wrapper *Upload, params string) (out system.Output, ok bool)
}

// externalArguments returns the arguments in the form that the module takes.
func (c Call) externalArguments() (string, error) {
	args := c.Args.Clone().Update(c.External.Internal)
	switch c.External.Style {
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

// ExternalName returns what the program of an external call is named on a node.
func (c Call) ExternalName() string {
	return "AnsiballZ_" + c.Name[strings.LastIndexByte(c.Name, '.')+1:] + strs.If(c.External.Style == StylePython, ".py")
}

// ExternalFiles returns the program of an external call, and the file of arguments that it is
// given, which is nil if they are in the program.
func (c Call) ExternalFiles() (program, arguments []byte, err error) {
	text, err := c.externalArguments()
	if err == nil {
		program, err = c.Upload.Bytes()
	}
	switch c.External.Style {
	case StylePython:
		return bytes.Replace(program, []byte(ParamsName), []byte(value.Repr(value.Str(text))), 1), nil, err
	case StyleJSONArgs:
		return bytes.ReplaceAll(program, []byte(JSONArgsMark), []byte(text)), nil, err
	}
	return program, []byte(text), err
}

// runExternal leaves check mode to the module, as Ansible does.
func (t *Context) runExternal() (Result, error) {
	f := t.External
	if f.Warm != nil && f.Style == StylePython {
		params, err := t.externalArguments()
		if err != nil {
			return Result{}, err
		}
		if out, ok := f.Warm(t.Ctx, t.Upload, params); ok {
			return f.Result(out), t.NoteFatal(t.Ctx.Err())
		}
	}
	program, arguments, err := t.ExternalFiles()
	if err != nil {
		return Result{}, t.NoteFatal(err)
	}
	cmd := system.Command{Argv: []string{"/bin/sh", "-c", f.Interpreter + ` "$@"`, "/bin/sh"}, Stdin: program, Finish: true}
	if f.Style != StylePython {
		paths, err := t.stageExternal(program, arguments)
		if err != nil {
			return Result{}, err
		}
		cmd.Argv = append(cmd.Argv, paths...)
		cmd.Stdin = nil
	}
	out, err := t.Unguarded.Run(t.Ctx, t.limited(cmd))
	if err == nil && out.Err != nil {
		err = out.Err
	}
	return f.Result(out), t.NoteFatal(err)
}

func (t *Context) stageExternal(program, arguments []byte) (paths []string, err error) {
	if t.External.Style == StyleBinary {
		err = t.ScratchForPrograms()
	}
	for i, content := range [][]byte{program, arguments} {
		if err == nil && content != nil {
			var path string
			path, err = t.SaveScratch([]string{t.ExternalName(), "args"}[i], Opener(content))
			paths = append(paths, path)
		}
	}
	if err != nil {
		return nil, err
	}
	return paths, t.WriteScratch(system.Chmod{Path: paths[0], Perm: 0o700})
}
