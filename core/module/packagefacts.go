package module

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

type packageFactsArgs struct {
	Managers []string `arg:"manager"`
	Strategy string   `arg:"strategy"`
}

// packageLister lists what one package manager has installed.
type packageLister struct {
	name, program string
	list          func(*task) ([]*value.Map, error)
}

func packageListers() []packageLister {
	return []packageLister{{"apk", "apk", listApk}, {"apt", "apt-get", listApt}, {"pacman", "pacman", listPacman}, {"rpm", "rpm", listRpm}}
}

func runPackageFacts(t *task, a packageFactsArgs) (Result, error) {
	listers, err := a.choose()
	if err != nil {
		return Result{}, err
	}
	var q system.Query
	var names []string
	for _, l := range listers {
		q.Programs, names = append(q.Programs, l.program), append(names, l.name)
	}
	if _, err := t.prefetch(q); err != nil {
		return Result{}, err
	}
	packages := &value.Map{}
	for _, l := range listers {
		if packages.Len() > 0 && a.Strategy == "first" {
			break
		}
		found := l.try(t, slices.Contains(a.Managers, l.name))
		for _, p := range found {
			name := textAt(p, "name")
			packages.Set(name, value.NewList(append(value.Items(get(packages, name)), p.Set("source", value.Str(l.name)))...))
		}
	}
	if packages.Len() == 0 {
		return Result{}, failf("Could not detect a supported package manager from the following list: %s, or the required Python library is not installed. "+
			"Check warnings for details.", value.Repr(value.Strs(names)))
	}
	return Result{Data: fields("ansible_facts", fields("packages", packages))}, nil
}

// try lists the packages. It warns that it cannot only if the task named the manager.
func (l packageLister) try(t *task, named bool) []*value.Map {
	if _, err := t.tool(l.program); err != nil {
		if named {
			t.warnf("Requested package manager %s was not usable by this module: %v", l.name, err)
		}
		return nil
	}
	found, err := l.list(t)
	switch {
	case err != nil && named:
		t.warnf("Failed to retrieve packages with %s: %v", l.name, err)
	case err == nil && len(found) == 0:
		t.warnf(`Found "%s" but no associated packages`, l.name)
	}
	return found
}

func (a packageFactsArgs) choose() (chosen []packageLister, err error) {
	for _, name := range a.Managers {
		if name = strings.ToLower(name); slices.Contains([]string{"dnf", "dnf5", "yum", "zypper"}, name) {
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
			return nil, failf("Unsupported package managers requested: %s", name)
		}
	}
	return chosen, nil
}

func listApt(t *task) (found []*value.Map, err error) {
	status, a, err := t.readText(dpkgStatus, system.Query{Commands: []system.Command{
		plain("apt-get", "indextargets", "--format", "$(ORIGIN)\t$(FILENAME)", "Created-By: Packages"),
	}})
	if err != nil {
		return nil, err
	}
	db := newPackageDB(status.Data)
	origins, err := aptOrigins(t, string(a.Commands[0].Stdout), db)
	for _, s := range db.stanzas {
		if s.hasFiles() && !strings.HasSuffix(s["Status"], " config-files") {
			name, arch := s["Package"], s["Architecture"]
			found = append(found, fields("name", name+flagIf(arch != "all" && arch != db.arch, ":"+arch), "version", s["Version"], "arch", arch,
				"category", s["Section"], "origin", origins[name+" "+s["Version"]]))
		}
	}
	return found, err
}

// aptOrigins returns the Origin of the first source that has each "NAME VERSION",
// given a line for each package list, with its origin and file.
func aptOrigins(t *task, targets string, db packageDB) (map[string]string, error) {
	byFile, origins := map[string]string{}, map[string]string{}
	for _, line := range linesOf(targets) {
		if origin, file, _ := strings.Cut(line, "\t"); origin != "$(ORIGIN)" {
			byFile[file] = origin
		}
	}
	if len(byFile) == 0 {
		return origins, nil
	}
	argv := words{"apt-cache", "showpkg"}
	for _, s := range db.stanzas {
		argv.add(s["Package"] + ":" + s["Architecture"])
	}
	out, err := t.probe(plain(argv...))
	name := ""
	for _, line := range linesOf(string(out.Stdout)) {
		if full, ok := strings.CutPrefix(line, "Package: "); ok {
			name, _, _ = strings.Cut(full, ":")
		} else if version, files, ok := strings.Cut(line, " (/"); ok {
			file, _, _ := strings.Cut("/"+files, ")")
			origins[name+" "+version] = cmp.Or(origins[name+" "+version], byFile[file])
		}
	}
	return origins, err
}

func listRpm(t *task) (found []*value.Map, err error) {
	out, err := t.mustProbe(plain("rpm", "-qa", "--qf", `%{NAME} %{VERSION} %{RELEASE} %{EPOCH} %{ARCH}\n`))
	for _, line := range linesOf(strings.ReplaceAll(out, "(none)", "None")) { // Ansible gives that as text
		if parts := strings.Fields(line); len(parts) == 5 {
			found = append(found, fields("name", parts[0], "version", parts[1], "release", parts[2], "epoch", parts[3], "arch", parts[4]))
		}
	}
	return found, err
}

func listApk(t *task) (found []*value.Map, err error) {
	out, err := t.mustProbe(plain("apk", "info", "-v"))
	for _, line := range linesOf(out) {
		parts := strings.Split(line, "-")
		if n := len(parts); n > 2 {
			found = append(found, fields("name", strings.Join(parts[:n-2], "-"), "version", parts[n-2], "release", parts[n-1]))
		}
	}
	return found, err
}

func listPacman(t *task) (found []*value.Map, err error) {
	out, err := t.mustProbe(plain("pacman", "-Qi"))
	for paragraph := range strings.SplitSeq(strings.TrimSpace(out), "\n\n") {
		details := settings(paragraph, " : ")
		p := fields("name", details["Name"], "version", details["Version"], "arch", details["Architecture"], "provides", nil)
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
