package packages

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed package_facts.yml
var packageFactsDoc string

// PackageFacts is the package_facts module.
func PackageFacts() module.Definition { return module.Define(packageFactsDoc, runPackageFacts) }

type packageFactsArgs struct {
	Managers []string `arg:"manager"`
	Strategy string   `arg:"strategy"`
}

// packageLister lists what one package manager has installed.
type packageLister struct {
	name, program string
	list          func(*module.Context) ([]*value.Map, error)
}

func packageListers() []packageLister {
	return []packageLister{{"apk", "apk", listApk}, {"apt", "apt-get", listApt}, {"pacman", "pacman", listPacman}, {"rpm", "rpm", listRpm}}
}

func runPackageFacts(t *module.Context, a packageFactsArgs) (module.Result, error) {
	listers, err := a.choose()
	if err != nil {
		return module.Result{}, err
	}
	var q system.Query
	var names []string
	for _, l := range listers {
		q.Programs = append(q.Programs, l.program)
		names = append(names, l.name)
	}
	if _, err := t.Prefetch(q); err != nil {
		return module.Result{}, err
	}
	packages := &value.Map{}
	for _, l := range listers {
		if packages.Len() > 0 && a.Strategy == "first" {
			break
		}
		found := l.try(t, slices.Contains(a.Managers, l.name))
		for _, p := range found {
			name := argspec.Text(p, "name")
			packages.Set(name, value.NewList(append(value.Items(argspec.Get(packages, name)), p.Set("source", value.Str(l.name)))...))
		}
	}
	if packages.Len() == 0 {
		return module.Result{}, module.Failf("Could not detect a supported package manager from the following list: %s, or the required Python library is not installed. "+
			"Check warnings for details.", value.Repr(value.Strs(names)))
	}
	return module.Result{Data: module.Fields("ansible_facts", module.Fields("packages", packages))}, nil
}

// try lists the packages. It warns that it cannot only if the task named the manager.
func (l packageLister) try(t *module.Context, named bool) []*value.Map {
	if _, err := t.FindProgram(l.program); err != nil {
		if named {
			t.Warnf("Requested package manager %s was not usable by this module: %v", l.name, err)
		}
		return nil
	}
	found, err := l.list(t)
	switch {
	case err != nil && named:
		t.Warnf("Failed to retrieve packages with %s: %v", l.name, err)
	case err == nil && len(found) == 0:
		t.Warnf(`Found "%s" but no associated packages`, l.name)
	}
	return found
}

func (a packageFactsArgs) choose() (chosen []packageLister, err error) {
	for _, name := range a.Managers {
		name = strings.ToLower(name)
		if slices.Contains([]string{"dnf", "dnf5", "yum", "zypper"}, name) {
			name = "rpm"
		}
		known := name == "auto"
		for _, l := range packageListers() {
			known = known || l.name == name
			if (l.name == name || name == "auto") && !slices.ContainsFunc(chosen, func(c packageLister) bool { return c.name == l.name }) {
				chosen = append(chosen, l)
			}
		}
		if !known {
			return nil, module.Failf("Unsupported package managers requested: %s", name)
		}
	}
	return chosen, nil
}

func listApt(t *module.Context) (found []*value.Map, err error) {
	status, a, err := t.ReadText(dpkgStatus, system.Query{Commands: []system.Command{
		module.CLocaleCommand("apt-get", "indextargets", "--format", "$(ORIGIN)\t$(FILENAME)", "Created-By: Packages"),
	}})
	if err != nil {
		return nil, err
	}
	db := newPackageDB(status.Data)
	origins, err := aptOrigins(t, string(a.Commands[0].Stdout), db)
	for _, s := range db.stanzas {
		if s.hasFiles() && !strings.HasSuffix(s["Status"], " config-files") {
			name := s["Package"]
			arch := s["Architecture"]
			found = append(found, module.Fields("name", name+strs.If(arch != "all" && arch != db.arch, ":"+arch), "version", s["Version"], "arch", arch,
				"category", s["Section"], "origin", origins[name+" "+s["Version"]]))
		}
	}
	return found, err
}

// aptOrigins returns the Origin of the first source that has each "NAME VERSION",
// given a line for each package list, with its origin and file.
func aptOrigins(t *module.Context, targets string, db packageDB) (map[string]string, error) {
	byFile := map[string]string{}
	origins := map[string]string{}
	for _, line := range strs.Lines(targets) {
		if origin, file, _ := strings.Cut(line, "\t"); origin != "$(ORIGIN)" {
			byFile[file] = origin
		}
	}
	if len(byFile) == 0 {
		return origins, nil
	}
	argv := module.Argv{"apt-cache", "showpkg"}
	for _, s := range db.stanzas {
		argv.Add(s["Package"] + ":" + s["Architecture"])
	}
	out, err := t.Probe(module.CLocaleCommand(argv...))
	name := ""
	for _, line := range strs.Lines(string(out.Stdout)) {
		if full, ok := strings.CutPrefix(line, "Package: "); ok {
			name, _, _ = strings.Cut(full, ":")
		} else if version, files, ok := strings.Cut(line, " (/"); ok {
			file, _, _ := strings.Cut("/"+files, ")")
			origins[name+" "+version] = cmp.Or(origins[name+" "+version], byFile[file])
		}
	}
	return origins, err
}

func listRpm(t *module.Context) (found []*value.Map, err error) {
	out, err := t.MustProbe(module.CLocaleCommand("rpm", "-qa", "--qf", `%{NAME} %{VERSION} %{RELEASE} %{EPOCH} %{ARCH}\n`))
	for _, line := range strs.Lines(strings.ReplaceAll(out, "(none)", "None")) { // Ansible gives that as text
		if parts := strings.Fields(line); len(parts) == 5 {
			found = append(found, module.Fields("name", parts[0], "version", parts[1], "release", parts[2], "epoch", parts[3], "arch", parts[4]))
		}
	}
	return found, err
}

func listApk(t *module.Context) (found []*value.Map, err error) {
	out, err := t.MustProbe(module.CLocaleCommand("apk", "info", "-v"))
	for _, line := range strs.Lines(out) {
		parts := strings.Split(line, "-")
		if n := len(parts); n > 2 {
			found = append(found, module.Fields("name", strings.Join(parts[:n-2], "-"), "version", parts[n-2], "release", parts[n-1]))
		}
	}
	return found, err
}

func listPacman(t *module.Context) (found []*value.Map, err error) {
	out, err := t.MustProbe(module.CLocaleCommand("pacman", "-Qi"))
	for paragraph := range strings.SplitSeq(strings.TrimSpace(out), "\n\n") {
		details := strs.Settings(paragraph, " : ")
		p := module.Fields("name", details["Name"], "version", details["Version"], "arch", details["Architecture"], "provides", nil)
		if details["Provides"] != "None" {
			var names []string
			for provided := range strings.FieldsSeq(details["Provides"]) {
				name, _, _ := strings.Cut(provided, "=")
				names = append(names, name)
			}
			p.Set("provides", value.Strs(names))
		}
		if details["Name"] != "" {
			found = append(found, p)
		}
	}
	return found, err
}
