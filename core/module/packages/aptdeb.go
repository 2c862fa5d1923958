package packages

import (
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

// installDebs installs package files with dpkg, after apt-get has brought in
// what they depend on.
func (at *aptTask) installDebs() (module.Result, error) {
	if at.State != "present" {
		return module.Result{}, module.Failf("deb only supports state=present")
	}
	paths := strings.Split(at.Deb, ",")
	if _, hasLogin := module.SplitLogin(at.Deb); hasLogin { // apt's downloader would show it in the process list
		file, err := at.DownloadURL(at.Deb, true)
		if err != nil {
			return module.Result{}, err
		}
		paths = []string{file}
	} else if strings.Contains(at.Deb, "://") {
		paths = []string{at.TempName("/tmp/package.deb")}
		defer func() {
			_, _ = at.Sys.Read(at.Ctx, system.Query{Commands: []system.Command{module.SbinCommand("rm", "-f", paths[0])}})
		}()
		// A download to a temporary file is no change, so check mode has it too.
		out, err := at.Probe(aptCommand("/usr/lib/apt/apt-helper", "download-file", at.Deb, paths[0]))
		if err != nil {
			return module.Result{}, err
		}
		if !out.OK() {
			return module.Result{}, module.Failf("Failure downloading %s, %s", at.Deb, strings.TrimSpace(string(out.Stderr)))
		}
	}
	var files []string
	for _, path := range paths {
		needed, err := at.examineDeb(path)
		if err != nil {
			return module.Result{}, err
		}
		if needed {
			files = append(files, shlex.Quote(ospath.Join(".", path)))
		}
	}
	if files == nil {
		return module.Result{Data: module.Fields("stdout", "", "stderr", "", "diff", "")}, nil
	}
	dependencies, err := at.install()
	if err != nil {
		return module.Result{}, err
	}
	line := commandLine("dpkg", "--"+strings.ReplaceAll(at.DpkgOptions, ",", " --")) +
		strs.If(at.Check, " --simulate") + strs.If(at.Force, " --force-all") + " -i " + commandLine(files...)
	out, err := at.execute(line)
	if err != nil {
		return module.Result{}, err
	}
	stdout := argspec.Text(dependencies.Data, "stdout") + string(out.Stdout)
	stderr := argspec.Text(dependencies.Data, "stderr") + string(out.Stderr)
	if !out.OK() {
		return module.Result{}, module.Failf("%s failed", line).With("stdout", stdout, "stderr", stderr)
	}
	diff := module.Fields("prepared", aptSummary(string(out.Stdout)))
	if earlier, ok := argspec.Get(dependencies.Data, "diff").(*value.Map); ok {
		diff = earlier
		if at.Diff {
			diff.Set("prepared", value.Str(argspec.Text(diff, "prepared")+"\n\n"+string(out.Stdout)))
		}
	}
	return module.Result{Changed: true, Data: module.Fields("stdout", stdout, "stderr", stderr, "diff", diff)}, nil
}

// examineDeb reports whether a file must be installed, and if so adds what it
// lacks to the task's packages.
func (at *aptTask) examineDeb(path string) (bool, error) {
	a, err := at.Read(system.Query{
		Paths:    []system.PathQuery{{Path: path}},
		Commands: []system.Command{aptCommand("dpkg", "--field", ospath.Join(".", path))},
	})
	if err != nil {
		return false, err
	}
	if e := a.Paths[0].Err; e != nil {
		return false, module.Failf("Unable to install package: E:Could not open file %s - open (%d: %s)", path, int(e.Errno), e.Reason())
	}
	controls := parseStanzas(a.Commands[0].Stdout)
	if !a.Commands[0].OK() || controls == nil {
		return false, module.Failf("Unable to install package: %s", strings.TrimSpace(string(a.Commands[0].Stderr)))
	}
	control := controls[0]
	if s := at.status.find(control["Package"] + ":" + control["Architecture"]); s.installed() {
		switch order := compareVersions(control["Version"], s["Version"]); {
		case order == 0:
			return false, nil
		case order < 0 && !at.Force && !at.Downgrade:
			return false, module.Failf("A later version is already installed")
		}
	}
	relations := control["Pre-Depends"] + "," + control["Depends"]
	if at.Recommends != nil && *at.Recommends {
		relations += "," + control["Recommends"]
	}
	for relation := range strings.SplitSeq(relations, ",") {
		if err := at.require(relation); err != nil {
			return false, err
		}
	}
	return true, nil
}

// parseRelation reads "name:any (>= 1.0)".
func parseRelation(text string) packageSpec {
	name, demand, _ := strings.Cut(text, "(")
	demand = strings.Trim(demand, " )")
	version := strings.TrimLeft(demand, "<>=")
	name = strings.TrimSuffix(strings.TrimSpace(name), ":any")
	return packageSpec{text: name, name: name, operator: demand[:len(demand)-len(version)], version: strings.TrimSpace(version)}
}

// require adds the first alternative of a relation that can be had, unless one is
// installed.
func (at *aptTask) require(relation string) error {
	var choices []packageSpec
	for text := range strings.SplitSeq(relation, "|") {
		choices = append(choices, parseRelation(text))
	}
	if choices[0].name == "" || slices.ContainsFunc(choices, at.status.satisfies) {
		return nil
	}
	earlier := at.specs
	for _, choice := range choices {
		at.specs = append(slices.Clone(earlier), choice)
		if name, err := at.choose(choice); name != "" || at.Fatal != nil {
			return err
		}
	}
	at.specs = earlier
	if at.Force {
		return nil
	}
	return module.Failf("Dependency is not satisfiable: %s\n", strings.TrimSpace(relation))
}

// satisfies reports whether an installed package is, or provides, what spec asks.
func (db packageDB) satisfies(spec packageSpec) bool {
	if s := db.find(spec.name); s.installed() && spec.accepts(s["Version"]) {
		return true
	}
	return slices.ContainsFunc(db.stanzas, func(s stanza) bool {
		servesAllArchitectures := s["Package"] == spec.name && s["Multi-Arch"] == "foreign"
		if servesAllArchitectures && s.installed() && spec.accepts(s["Version"]) {
			return true
		}
		return s.installed() && slices.ContainsFunc(strings.Split(s["Provides"], ","), func(text string) bool {
			provided := parseRelation(text)
			return provided.name == spec.name && (spec.operator == "" || provided.version != "" && spec.accepts(provided.version))
		})
	})
}
