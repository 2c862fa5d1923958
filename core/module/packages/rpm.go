package packages

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"shevek/core/module/internal/strs"
	"shevek/core/python/fnmatch"
)

// rpmPackage is a package's name, epoch, version, release and architecture.
type rpmPackage struct{ name, epoch, version, release, arch string }

// rpmFormat has rpm print what parseRpms reads.
const rpmFormat = `%{NAME} %{EPOCHNUM} %{VERSION} %{RELEASE} %{ARCH}\n`

func parseRpms(text string) (packages []rpmPackage) {
	for _, line := range strs.Lines(text) {
		if parts := strings.Fields(line); len(parts) == 5 && parts[0] != "gpg-pubkey" && strings.Trim(parts[1], "0123456789") == "" {
			packages = append(packages, rpmPackage{parts[0], parts[1], parts[2], parts[3], parts[4]})
		}
	}
	return packages
}

// withVersion reads [EPOCH:]VERSION[-RELEASE] into p. A part that is missing is left empty.
func (p rpmPackage) withVersion(text string) rpmPackage {
	parts := splitVersion(text)
	p.epoch = parts[0]
	p.version = parts[1]
	p.release = parts[2]
	return p
}

func (p rpmPackage) String() string {
	return p.name + "-" + strs.If(strs.Number(p.epoch) != 0, p.epoch+":") + p.version + "-" + p.release + "." + p.arch
}

// envra is the package's full name with the epoch first, as yum writes it.
func (p rpmPackage) envra() string {
	return p.epoch + ":" + p.name + "-" + p.version + "-" + p.release + "." + p.arch
}

// compare orders two versions, by the parts that both have.
func (p rpmPackage) compare(other rpmPackage) int {
	part := func(a, b string) int {
		if a == "" || b == "" {
			return 0
		}
		return compareRpmVersions(a, b)
	}
	return cmp.Or(part(p.epoch, other.epoch), part(p.version, other.version), part(p.release, other.release))
}

var rpmPatterns = sync.OnceValues(func() (segment, relation *regexp.Regexp) {
	return regexp.MustCompile(`[0-9]+|[a-zA-Z]+|[~^]`), regexp.MustCompile(`^([^\s<>=]+)\s*([<>]=?|=)\s*(\S+)$`)
})

// compareRpmVersions orders versions by their runs of digits and of letters.
func compareRpmVersions(a, b string) int {
	segment, _ := rpmPatterns()
	// A tilde comes before the end, then a caret, then letters, and numbers last.
	rank := func(s string) int {
		if i := slices.Index([]string{"~", "", "^"}, s); i >= 0 {
			return i
		} else if strs.IsLetter(s[0]) {
			return 3
		}
		return 4
	}
	x := append(segment.FindAllString(a, -1), "")
	y := append(segment.FindAllString(b, -1), "")
	return slices.CompareFunc(x, y, func(a, b string) int {
		if rank(a) == 4 && rank(b) == 4 {
			return compareVersionPart(a, b)
		}
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
	})
}

// matches reports whether a spec names the package, in any form that dnf takes.
func (p rpmPackage) matches(spec string) bool {
	_, relation := rpmPatterns()
	if m := relation.FindStringSubmatch(spec); m != nil {
		return m[1] == p.name && strings.Contains(m[2], []string{"<", "=", ">"}[1+p.compare(p.withVersion(m[3]))])
	}
	forms := []string{p.name, p.name + "." + p.arch}
	for _, version := range []string{p.version, p.epoch + ":" + p.version} {
		full := p.name + "-" + version + "-" + p.release
		forms = append(forms, p.name+"-"+version, full, full+"."+p.arch)
	}
	return slices.ContainsFunc(forms, func(form string) bool {
		return form == spec || strings.ContainsAny(spec, "*?[") && fnmatch.Match(spec, form)
	})
}

// supersedes reports whether a spec names an older version of the package.
func (p rpmPackage) supersedes(spec string) bool {
	version, ok := strings.CutPrefix(strings.TrimSuffix(spec, "."+p.arch), p.name+"-")
	return ok && strings.IndexAny(version, "0123456789") == 0 && !strings.ContainsAny(version, "*?[") && p.compare(p.withVersion(version)) > 0
}
