package diagnose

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

const noPackage = "from no package"

func (v *interviewer) askPackageSettings() {
	v.next.text("/etc/apt/apt.conf*", func(main string) {
		v.next.text("/etc/apt/apt.conf.d/*", func(parts string) { v.answer(aboutProxy, "of apt", proxyAnswer(main+"\n"+parts)) })
	})
	v.next.text("/etc/dnf/dnf.conf", func(text string) { v.answer(aboutProxy, "of dnf", proxyAnswer(text)) })
	v.next.glob("/var/lib/dpkg/updates/[0-9]*", func(journal []string) {
		v.answer(aboutDpkg, "", isOK)
		if len(journal) > 0 {
			v.answer(aboutDpkg, "", "interrupted")
		}
	})
	for _, dir := range []string{"/etc/apt/sources.list.d", "/etc/apt/preferences.d", "/etc/yum.repos.d"} {
		v.next.glob(dir+"/*", func(files []string) {
			v.answer(aboutEntries, dir, cmp.Or(strings.ReplaceAll(strings.Join(files, ", "), dir+"/", ""), isNone))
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
		v.answer(aboutEntries, "/var/lib/apt/lists", "no list of packages")
		if len(lists) > 0 {
			v.answer(aboutEntries, "/var/lib/apt/lists", isOK)
		}
	})
}

func (v *interviewer) askPackages() {
	if v.packaging {
		for _, file := range packageLocks() {
			v.next.path(system.PathQuery{Path: file}, func(f *system.File) { v.takeLock(file, f) })
		}
	}
	switch {
	case !v.packaging && v.programs == nil:
	case v.tools["dpkg-query"] != "":
		v.run(v.takeVersions, "dpkg-query", "-W", "-f", `${Package} ${Version} ${Status}\n`)
	default:
		for _, name := range v.packages {
			v.run(func(out system.Output) { v.answer(aboutPackage, name, rpmAnswer(out, isMissing)) }, "rpm", "-q", name)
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
	v.answer(aboutHolds, "", cmp.Or(strings.Join(held, ", "), isNone))
	for _, name := range v.packages {
		v.answer(aboutPackage, name, cmp.Or(v.versions[name], isMissing))
	}
}

// askOwningPackages never runs a program to learn its version.
func (v *interviewer) askOwningPackages() {
	var spellings []string // dpkg has the path that the package gave, which may be from before /usr was merged
	for _, name := range v.programs {
		f := v.files[v.tools[name]]
		if f == nil || f.Followed() == nil {
			v.answer(aboutProgram, name, isMissing)
			continue
		}
		real := cmp.Or(f.Real, v.tools[name])
		v.answer(aboutProgram, name, real)
		spellings = append(spellings, "-e", real, "-e", strings.TrimPrefix(real, "/usr"))
		if v.versions == nil && strings.HasPrefix(real, "/usr/") && !isWithin(real, "/usr/local") {
			v.run(func(out system.Output) { v.answer(aboutProgram, name, real+", "+rpmAnswer(out, noPackage)) }, "sh", "-c", `test -d /var/lib/rpm/. && rpm -qf "$1"`, "sh", real)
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
			owners[strings.TrimPrefix(file, "/usr")] = "from " + name + " " + v.versions[name]
		}
		for _, name := range v.programs {
			if real := value.Field[value.String](v.answers, aboutProgram.of(name)).Text; real != isMissing && len(out.Stderr) == 0 {
				v.answer(aboutProgram, name, real+", "+cmp.Or(owners[strings.TrimPrefix(real, "/usr")], noPackage))
			}
		}
	}, append([]string{"sh", "-c", `grep -HxF "$@" /var/lib/dpkg/info/*.list`, "sh"}, spellings...)...)
}
