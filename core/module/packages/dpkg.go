package packages

import (
	"cmp"
	"strings"

	"shevek/core/module/internal/strs"
	"shevek/core/python/fnmatch"
)

const (
	dpkgStatus     = "/var/lib/dpkg/status"
	dpkgJournal    = "/var/lib/dpkg/updates/[0-9]*"
	extendedStates = "/var/lib/apt/extended_states"
)

// stanza is one paragraph of a Debian control file. Only a list of packages keeps its continuation lines.
type stanza map[string]string

func parseStanzas(data []byte) (all []stanza) {
	for paragraph := range strings.SplitSeq(string(data), "\n\n") {
		s := stanza{}
		field := ""
		for line := range strings.Lines(paragraph) {
			if line[0] == ' ' || line[0] == '\t' {
				if isRelation(field) {
					s[field] += " " + strings.TrimSpace(line)
				}
			} else if key, text, ok := strings.Cut(line, ":"); ok {
				field = key
				s[field] = strings.TrimSpace(text)
			}
		}
		if len(s) > 0 {
			all = append(all, s)
		}
	}
	return all
}

func isRelation(field string) bool {
	return field == "Depends" || field == "Pre-Depends" || field == "Recommends" || field == "Provides"
}

func (s stanza) installed() bool { return strings.HasSuffix(s["Status"], " installed") }

// hasFiles is also true of a package that has left only its configuration.
func (s stanza) hasFiles() bool { return s != nil && !strings.HasSuffix(s["Status"], " not-installed") }

// packageDB is some or all of dpkg's records, or of apt's.
type packageDB struct {
	stanzas []stanza
	arch    string // the node's own
}

func newPackageDB(data []byte) packageDB {
	db := packageDB{stanzas: parseStanzas(data)}
	for _, s := range db.stanzas {
		if s["Package"] == "dpkg" {
			db.arch = s["Architecture"]
		}
	}
	return db
}

// find returns the record of NAME or NAME:ARCH, or nil.
func (db packageDB) find(name string) stanza {
	name, arch, _ := strings.Cut(name, ":")
	if arch == "" || arch == "all" || arch == "any" {
		arch = db.arch
	}
	for _, s := range db.stanzas {
		if s["Package"] == name && (s["Architecture"] == arch || s["Architecture"] == "all" && arch == db.arch) {
			return s
		}
	}
	return nil
}

// packageSpec is a name with an optional demand on its version.
type packageSpec struct {
	text, name        string
	operator, version string
}

func parsePackageSpec(text string) packageSpec {
	spec := packageSpec{text: text, name: text}
	if name, version, ok := strings.Cut(text, "="); ok {
		spec.name = name
		spec.operator = "="
		spec.version = version
		if name, ok = strings.CutSuffix(name, ">"); ok {
			spec.name = name
			spec.operator = ">="
		}
	}
	return spec
}

func (p packageSpec) isPattern() bool { return strings.ContainsAny(p.name, "*?[]!") }

// hasVersionPattern is true of NAME=1.0*, which asks for the newest version that matches.
func (p packageSpec) hasVersionPattern() bool {
	return p.operator == "=" && strings.ContainsAny(p.version, "*?[")
}

func (p packageSpec) accepts(version string) bool {
	if p.operator == "" {
		return true
	}
	order := compareVersions(version, p.version)
	switch p.operator {
	case "=":
		return fnmatch.Match(p.version, version)
	case ">=":
		return order >= 0
	case "<=":
		return order <= 0
	case ">>":
		return order > 0
	}
	return order < 0
}

// compareVersions orders two versions as Debian policy does.
func compareVersions(a, b string) int {
	x := splitVersion(a)
	y := splitVersion(b)
	return cmp.Or(compareVersionPart(x[0], y[0]), compareVersionPart(x[1], y[1]), compareVersionPart(x[2], y[2]))
}

// splitVersion returns the epoch, the upstream version and the revision.
func splitVersion(version string) (parts [3]string) {
	if epoch, rest, ok := strings.Cut(version, ":"); ok {
		parts[0] = epoch
		version = rest
	}
	if i := strings.LastIndexByte(version, '-'); i >= 0 {
		parts[2] = version[i+1:]
		version = version[:i]
	}
	parts[1] = version
	return parts
}

func compareVersionPart(a, b string) int {
	const digits = "0123456789"
	for a != "" || b != "" {
		for versionWeight(a) != 0 || versionWeight(b) != 0 {
			if order := cmp.Compare(versionWeight(a), versionWeight(b)); order != 0 {
				return order
			}
			a = a[1:]
			b = b[1:]
		}
		restA := strings.TrimLeft(a, digits)
		restB := strings.TrimLeft(b, digits)
		x := strings.TrimLeft(a[:len(a)-len(restA)], "0")
		y := strings.TrimLeft(b[:len(b)-len(restB)], "0")
		if order := cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y)); order != 0 {
			return order
		}
		a = restA
		b = restB
	}
	return 0
}

// versionWeight ranks the first character: a tilde, then a digit or the end,
// then letters, then the rest.
func versionWeight(s string) int {
	switch {
	case s == "" || '0' <= s[0] && s[0] <= '9':
		return 0
	case s[0] == '~':
		return -1
	case strs.IsLetter(s[0]):
		return int(s[0])
	}
	return int(s[0]) + 256
}

// policy is what apt-cache policy says of a package.
type policy struct {
	candidate string   // empty if there is none
	versions  []string // newest first
}

func parsePolicies(text string) map[string]*policy {
	policies := map[string]*policy{}
	current := &policy{}
	for line := range strings.Lines(text) {
		words := strings.Fields(strings.Replace(line, "***", "   ", 1))
		switch {
		case len(words) == 1 && line[0] != ' ':
			current = &policy{}
			policies[strings.TrimSuffix(words[0], ":")] = current
		case len(words) == 2 && words[0] == "Candidate:" && words[1] != "(none)":
			current.candidate = words[1]
		case len(words) >= 2 && len(line) > 5 && line[4] == ' ' && line[5] != ' ':
			current.versions = append(current.versions, words[0])
		}
	}
	return policies
}

// best returns the version to install for a spec, or "".
func (p *policy) best(spec packageSpec) string {
	if spec.operator == "=" {
		for _, version := range p.versions {
			if spec.accepts(version) {
				return version
			}
		}
	}
	if p.candidate != "" && spec.accepts(p.candidate) {
		return p.candidate
	}
	return ""
}
