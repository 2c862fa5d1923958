package packages

import (
	"path"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// doubtSources doubts a package manager's answer if the node has sources, since none is read.
func doubtSources(p machine.Process) {
	for _, pattern := range []string{"/etc/apt/sources.list", "/etc/apt/sources.list.d/*", "/etc/apt/preferences.d/*", "/etc/yum.repos.d/*", "/etc/apk/repositories"} {
		for _, file := range p.Glob(pattern) {
			if slices.ContainsFunc(simutil.SplitLines(p.Machine.FileText(file)), func(line string) bool { return line != "" && line[0] != '#' }) {
				p.Doubt(file + " was not read")
			}
		}
	}
}

// doubtOptions doubts those of some options that are given: they are taken, and have no effect.
func doubtOptions(p machine.Process, o progutil.Options, names string) {
	for name := range strings.FieldsSeq(names) {
		if o.Flag(name) || len(name) == 1 && o.Has(rune(name[0])) {
			p.Doubt("the option " + simutil.Pick(len(name) == 1, "-", "--") + name + " of " + path.Base(p.Args[0]) + " is not modelled")
		}
	}
}

// doubtAptSettings doubts the values of -o, but for those that matter only to packages with
// dependencies or with files that a task has edited.
func doubtAptSettings(p machine.Process, settings []string) {
	for _, setting := range settings {
		name, text, _ := strings.Cut(setting, "=")
		if !simutil.OneOf(name, "DPkg::Lock::Timeout APT::Install-Recommends") && !simutil.OneOf(text, "--force-confdef --force-confold") {
			p.Doubt("the setting " + name + " of apt is not modelled")
		}
	}
}

// doubtUnknown doubts that there is no such package.
func doubtUnknown(p machine.Process, name string) {
	p.Doubt("the package " + name + " is not modelled, and a real host may find it")
}

// doubtUpgrade doubts dnf's upgrade of a package that is not installed, which it may refuse.
func doubtUpgrade(p machine.Process, verb string, names []string) {
	if simutil.OneOf(verb, "upgrade update") && len(names) > 0 {
		doubtInstalled(p, names)
	}
}

// doubtInstalled doubts a list of the installed packages that fit some patterns, or of all.
func doubtInstalled(p machine.Process, patterns []string) {
	sure := func(name string) bool {
		return !strings.ContainsAny(name, "*?[") && (p.Machine.Installed(name) || p.Machine.IsSurelyAbsent(name))
	}
	if len(patterns) == 0 || slices.ContainsFunc(patterns, func(name string) bool { return !sure(name) }) {
		p.Doubt("only some of a real host's packages are modelled")
	}
}
