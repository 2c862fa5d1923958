package finding

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

// packageTable has the version of each package that is installed.
type packageTable map[string]string

func (v *interviewer) askPackageSettings() {
	v.next.Text("/etc/apt/apt.conf*", func(main string) {
		v.next.Text("/etc/apt/apt.conf.d/*", func(parts string) { v.answer(AboutProxy, "of apt", proxyAnswer(main+"\n"+parts)) })
	})
	v.next.Text("/etc/dnf/dnf.conf", func(text string) { v.answer(AboutProxy, "of dnf", proxyAnswer(text)) })
	v.next.glob("/var/lib/dpkg/updates/[0-9]*", func(journal []string) {
		v.answer(AboutDpkg, "", OK)
		if len(journal) > 0 {
			v.answer(AboutDpkg, "", "interrupted")
		}
	})
	for _, dir := range []string{"/etc/apt/sources.list.d", "/etc/apt/preferences.d", "/etc/yum.repos.d"} {
		v.next.glob(dir+"/*", func(files []string) {
			v.answer(AboutEntries, dir, cmp.Or(strings.ReplaceAll(strings.Join(files, ", "), dir+"/", ""), None))
			for _, file := range files {
				v.addPath(file)
			}
		})
	}
	v.next.glob("/etc/apt/sources.list", func(files []string) {
		for _, file := range files {
			v.addPath(file)
		}
	})
	v.next.glob("/var/lib/apt/lists/*Packages*", func(lists []string) {
		v.answer(AboutEntries, "/var/lib/apt/lists", "no list of packages")
		if len(lists) > 0 {
			v.answer(AboutEntries, "/var/lib/apt/lists", OK)
		}
	})
}

func (v *interviewer) askPackages() {
	if v.packaging {
		for _, file := range PackageLocks() {
			v.next.Path(system.PathQuery{Path: file}, func(f *system.File) { v.takeLock(file, f) })
		}
	}
	switch {
	case !v.packaging && v.programs == nil:
	case v.tools["dpkg-query"] != "":
		v.run(v.takeVersions, "dpkg-query", "-W", "-f", `${Package} ${Version} ${Status}\n`)
	default:
		for _, name := range v.packages {
			v.run(func(out system.Output) { v.answer(AboutPackage, name, rpmAnswer(out, Missing)) }, "rpm", "-q", name)
		}
	}
}

func rpmAnswer(out system.Output, otherwise string) string {
	if !out.OK() {
		return otherwise
	}
	return strings.TrimSpace(string(out.Stdout))
}

func (v *interviewer) takeVersions(out system.Output) {
	v.versions = packageTable{}
	var held []string
	for _, line := range value.SplitLines(string(out.Stdout)) {
		fields := strings.Fields(line)
		if slices.Contains(fields, "hold") {
			held = append(held, fields[0])
		}
		if len(fields) == 5 && fields[4] == "installed" {
			v.versions[fields[0]] = fields[1]
		} else if len(fields) == 5 && fields[4] != "config-files" {
			v.versions[fields[0]] = fields[1] + ", " + fields[4]
		}
	}
	if !out.OK() || !v.packaging {
		return
	}
	v.answer(AboutHolds, "", cmp.Or(strings.Join(held, ", "), None))
	for _, name := range v.packages {
		v.answer(AboutPackage, name, cmp.Or(v.versions[name], Missing))
	}
}

// askOwningPackages never runs a program to learn its version.
func (v *interviewer) askOwningPackages() {
	var spellings []string // dpkg has the path that the package gave, which may be from before /usr was merged
	for _, name := range v.programs {
		f := v.files[v.tools[name]]
		if f == nil || f.Followed() == nil {
			v.answer(AboutProgram, name, Missing)
			continue
		}
		real := cmp.Or(f.Real, v.tools[name])
		v.answer(AboutProgram, name, real)
		spellings = append(spellings, "-e", real, "-e", strings.TrimPrefix(real, "/usr"))
		if v.versions == nil && strings.HasPrefix(real, "/usr/") && !isWithin(real, "/usr/local") {
			v.run(func(out system.Output) { v.answer(AboutProgram, name, real+", "+rpmAnswer(out, NoPackage)) }, "sh", "-c", `test -d /var/lib/rpm/. && rpm -qf "$1"`, "sh", real)
		}
	}
	if v.versions == nil || spellings == nil {
		return
	}
	v.run(func(out system.Output) {
		owners := map[string]string{}
		for _, line := range value.SplitLines(string(out.Stdout)) {
			list, file, _ := strings.Cut(line, ".list:")
			name, _, _ := strings.Cut(path.Base(list), ":")
			owners[strings.TrimPrefix(file, "/usr")] = FromPackage + name + " " + v.versions[name]
		}
		for _, name := range v.programs {
			if real := value.Field[value.String](v.answers, AboutProgram.Of(name)).Text; real != Missing && len(out.Stderr) == 0 {
				v.answer(AboutProgram, name, real+", "+cmp.Or(owners[strings.TrimPrefix(real, "/usr")], NoPackage))
			}
		}
	}, append([]string{"sh", "-c", `grep -HxF "$@" /var/lib/dpkg/info/*.list`, "sh"}, spellings...)...)
}
