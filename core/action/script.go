package action

import (
	"cmp"
	"context"
	"strings"

	"shevek/core/module/all"
	"shevek/core/module/commands"
	"shevek/core/python/shlex"
	"shevek/core/value"
)

// runScript sends a script with a module, and runs it as raw would, so that it has a
// terminal where it has one under Ansible.
func runScript(ctx context.Context, c *Call) (Result, error) {
	spec, _ := all.Modules().Lookup("script")
	args, err := spec.Validate(c.Args)
	if err != nil {
		return Refusal(value.AsProblem(err)), nil
	}
	o := options{args}
	if dir := o.text("chdir"); dir != "" && dir[0] != '/' {
		return refusalf("chdir %s must be an absolute path for a Unix-aware remote node", dir)
	}
	name, rest, err := commands.CutWord(cmp.Or(o.text(value.RawParams), o.text("cmd")))
	if err != nil {
		return Result{}, err
	}
	path, tried := c.Paths.Find("files", name)
	if path == "" || name == "" {
		return refusalf("%s", notFound(name, tried))
	}
	upload, err := c.fileUpload(path)
	if err != nil {
		return Result{}, err
	}
	env, err := c.Node.Environment()
	if err != nil {
		return Result{}, err
	}
	c.Args.Delete(value.RawParams)
	c.Args.Set("cmd", value.Str(scriptLine(o.text("chdir"), env, o.text("executable"), rest)))
	res, err := c.Node.Module(ctx, c.moduleCall("script", upload))
	if err != nil {
		return Result{}, err
	}
	if res.Script == "" {
		res.Invocation = nil
		return FromModule(res), nil
	}
	return c.raw(ctx, res.Script, "/bin/sh")
}

// scriptLine leaves the executable and the arguments for the shell to read, as Ansible does.
func scriptLine(dir string, env []string, executable, arguments string) string {
	var words []string
	if dir != "" {
		words = []string{"cd", shlex.Quote(dir), "&&"}
	}
	for _, pair := range env {
		name, text, _ := strings.Cut(pair, "=")
		words = append(words, shlex.Quote(name)+"="+shlex.Quote(text))
	}
	return strings.Join(append(words, executable, commands.ScriptPath), " ") + arguments
}
