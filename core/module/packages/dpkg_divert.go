package packages

import (
	"cmp"
	_ "embed"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python/fnmatch"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed dpkg_divert.yml
var dpkgDivertDoc string

// DpkgDivert is the dpkg_divert module.
func DpkgDivert() module.Definition { return module.Define(dpkgDivertDoc, runDivert) }

type divertArgs struct {
	Path   string `arg:"path"`
	State  string `arg:"state"`
	Holder string `arg:"holder"`
	Divert string `arg:"divert"`
	Rename bool   `arg:"rename"`
	Force  bool   `arg:"force"`
}

// diversion is empty for a path that has none.
type diversion struct{ holder, to string }

func (d diversion) fields(path string) *value.Map {
	if d == (diversion{}) {
		return module.Fields("path", path, "state", "absent", "holder", nil, "divert", nil)
	}
	return module.Fields("path", path, "state", "present", "holder", d.holder, "divert", d.to)
}

// divertTask is one run of the dpkg_divert module.
type divertTask struct {
	*module.Context
	divertArgs
	program            string
	now, wanted        diversion
	commands, messages []string
}

func runDivert(t *module.Context, a divertArgs) (module.Result, error) {
	d := &divertTask{Context: t, divertArgs: a}
	if a.State == "present" {
		d.wanted = diversion{cmp.Or(a.Holder, "LOCAL"), cmp.Or(a.Divert, a.Path+".distrib")}
	}
	err := d.readState()
	if err == nil && d.now != d.wanted && d.now.to != "" && d.wanted.to != "" {
		err = d.update()
	} else if err == nil {
		err = d.toggle()
	}
	after := d.wanted.fields(a.Path)
	res := module.Result{Changed: d.now != d.wanted, Data: module.Fields("diversion", after, "commands", d.commands, "messages", d.messages, "diff", &value.Map{})}
	if t.Diff {
		res.Data.Set("diff", module.Fields("before", d.now.fields(a.Path), "after", after))
	}
	return res, err
}

func (d *divertTask) readState() (err error) {
	if err := module.RefuseOption("path", d.Path); err != nil {
		return err
	}
	if d.program, err = d.FindProgram("dpkg-divert"); err != nil {
		return err
	}
	holder, err := d.MustProbe(module.CLocaleCommand(d.program, "--listpackage", d.Path))
	if err != nil || holder == "" {
		return err
	}
	to, err := d.MustProbe(module.CLocaleCommand(d.program, "--truename", d.Path))
	d.now = diversion{strings.TrimSpace(holder), strings.TrimSuffix(to, "\n")}
	return err
}

func (d *divertTask) command(add, rename bool) module.Argv {
	argv := module.Argv{d.program, "--" + strs.If(!rename, "no-") + "rename"}
	if !add {
		return append(argv, "--remove", d.Path)
	}
	argv.AddIf(d.wanted.holder == "LOCAL", "--local")
	argv.AddIf(d.wanted.holder != "LOCAL", "--package", d.Holder)
	argv.AddIf(d.Divert != "", "--divert", d.Divert)
	return append(argv, "--add", d.Path)
}

// execute runs dpkg-divert, or has it only tell what it would do.
func (d *divertTask) execute(argv module.Argv, pretend bool) (out system.Output, err error) {
	if pretend {
		out, err = d.Probe(module.CLocaleCommand(append(module.Argv{argv[0], "--test"}, argv[1:]...)...))
	} else {
		out, err = d.Run(module.CLocaleCommand(argv...))
	}
	if out.OK() || pretend && d.Force {
		d.commands = append(d.commands, strings.Join(argv, " "))
		d.messages = append(d.messages, strings.TrimSpace(string(out.Stdout)))
	}
	return out, err
}

// toggle adds or removes the diversion, or says that there is no need.
func (d *divertTask) toggle() error {
	add := d.State == "present"
	argv := d.command(add, d.Rename)
	out, err := d.execute(argv, d.Check || d.now == d.wanted)
	if err != nil || out.OK() {
		return err
	}
	refusal := func(msg string) error {
		return module.Failf("%s", msg).With("cmd", strings.Join(argv, " "), "rc", out.Code, "stdout", out.Stdout, "stderr", out.Stderr, "diversion", d.now.fields(d.Path))
	}
	switch {
	case !strings.Contains(string(out.Stderr), "rename involves overwriting"):
		return refusal("Unexpected error while changing state of the diversion.")
	case !d.Force:
		return refusal("Set 'force' param to True to force renaming of files.")
	case d.Check:
		return nil
	}
	if err := d.unlink(cmp.Or(d.wanted.to, d.Path)); err != nil {
		return err
	}
	if out, err = d.execute(argv, false); err == nil && !out.OK() {
		return module.ExitFailure(argv, out)
	}
	return err
}

// unlink removes what is in the way of a rename, unless that is a folder.
func (d *divertTask) unlink(path string) error {
	f, err := d.Lstat(path)
	if err != nil {
		return err
	}
	if module.StateOf(f) == "directory" {
		return module.Failf("Cannot overwrite %s, which is a directory.", path)
	}
	return d.Write(system.Remove{Path: path})
}

// update replaces the diversion, since dpkg cannot change one.
func (d *divertTask) update() error {
	for _, argv := range []module.Argv{d.command(false, false), d.command(true, false)} {
		if d.Check && d.commands != nil {
			d.commands = append(d.commands, strings.Join(argv, " "))
			d.messages = append(d.messages, "Running in check mode")
			return nil
		}
		if out, err := d.execute(argv, d.Check); err != nil || !out.OK() {
			return cmp.Or(err, error(module.ExitFailure(argv, out)))
		}
	}
	move := module.SbinCommand("mv", "-n", "--", d.now.to, d.wanted.to)
	move.If = fnmatch.Escape(d.now.to)
	move.Unless = fnmatch.Escape(d.wanted.to)
	out, err := d.Run(move)
	if err == nil && out.Skipped == system.NotSkipped && !out.OK() {
		return module.ExitFailure(move.Argv, out)
	}
	return err
}
