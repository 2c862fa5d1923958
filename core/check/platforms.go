package check

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/template"
	"shevek/core/value"
)

// platform is a family of systems, with the facts that roles choose by.
type platform struct{ system, distributions, packageManagers string }

func platforms() map[string]platform {
	return map[string]platform{
		"Debian":    {"Linux", "Debian Ubuntu", "apt"},
		"RedHat":    {"Linux", "RedHat CentOS Rocky AlmaLinux OracleLinux Fedora Amazon", "dnf dnf5 yum"},
		"Suse":      {"Linux", "SLES openSUSE", "zypper"},
		"Archlinux": {"Linux", "Archlinux Arch", "pacman"},
		"Alpine":    {"Linux", "Alpine", "apk"},
		"Gentoo":    {"Linux", "Gentoo", "portage"},
		"Void":      {"Linux", "Void", "xbps"},
	}
}

// Families returns the values of os_family that a check can be for.
func Families() []string { return slices.Sorted(maps.Keys(platforms())) }

// ForFamilies sets the values of os_family that the hosts have. Each is one of Families.
func (c *Checker) ForFamilies(families []string) {
	c.otherSystems = strings.Fields("windows win darwin macos macosx osx freebsd openbsd netbsd dragonfly bsd solaris smartos sunos aix")
	for family, p := range platforms() {
		if !slices.Contains(families, family) {
			c.otherSystems = append(c.otherSystems, strings.Fields(strings.ToLower(family+" "+p.distributions))...)
			continue
		}
		for distribution := range strings.FieldsSeq(p.distributions) {
			for manager := range strings.FieldsSeq(p.packageManagers) {
				c.hosts = append(c.hosts, value.NewMap(4).Set("os_family", value.Str(family)).Set("system", value.Str(p.system)).
					Set("distribution", value.Str(distribution)).Set("pkg_mgr", value.Str(manager)))
			}
		}
	}
}

var (
	platformFact = value.LazyRegexp(`\bansible_(?:facts\.|facts\[['"])?(os_family|system|distribution|pkg_mgr)\b(?:['"]\])?`)
	// onlyPlatform matches a condition that reads nothing but those facts, by their short names.
	onlyPlatform = value.LazyRegexp(`^(?:'[^']*'|"[^"]*"|[\s()\[\],|=!]|\b(?:os_family|system|distribution|pkg_mgr|and|or|not|in|is|lower|match|search)\b)+$`)
	// mixedLogic matches a condition that may hold though a part between two "and" does not.
	mixedLogic = value.LazyRegexp(`\b(?:or|if)\b|\bnot\s*\(|\)\s*[|=!i]`)
	letters    = value.LazyRegexp(`[a-z]+`)
)

// excludesHosts reports whether one of the conditions fails on every host, by its platform alone.
func (c *Checker) excludesHosts(conditions []value.Value) bool {
	for _, written := range conditions {
		text, _ := written.(value.String)
		short := platformFact().ReplaceAllString(text.Text, "$1")
		if short == text.Text {
			continue
		}
		parts := []string{short}
		if !mixedLogic().MatchString(short) {
			parts = strings.Split(short, " and ")
		}
		if slices.ContainsFunc(parts, c.failsEverywhere) {
			return true
		}
	}
	return false
}

func (c *Checker) failsEverywhere(condition string) bool {
	if _, known := c.excluding[condition]; !known {
		c.excluding[condition] = onlyPlatform().MatchString(condition) && !slices.ContainsFunc(c.hosts, func(facts *value.Map) bool {
			result, err := c.run.Templates.Scope(context.Background(), template.MapVars{Map: facts}, template.Paths{}).Expression(value.TrustedStr(condition))
			return err != nil || value.Truth(result)
		})
	}
	return c.excluding[condition]
}

// namesOtherSystem is for a file that an include with a template in its name may mean.
func (c *Checker) namesOtherSystem(path string) bool {
	name := filepath.Base(path)
	if _, within, found := strings.Cut(path, "/tasks/"); found {
		name = within
	}
	return slices.ContainsFunc(letters().FindAllString(strings.ToLower(name), -1), func(word string) bool { return slices.Contains(c.otherSystems, word) })
}

// goElsewhere has what follows count as reached only on other platforms, if so, until the result is called.
func (c *Checker) goElsewhere(so bool) (back func()) {
	before := c.elsewhere
	c.elsewhere = before || so
	return func() { c.elsewhere = before }
}

// mistake records an error, which is none where only another platform would meet it.
func (c *Checker) mistake(err error) {
	if c.elsewhere {
		c.skip(err)
	} else {
		c.Fail(err)
	}
}

// use is Add for what a task uses.
func (c *Checker) use(f Finding, at *value.Pos) {
	if c.elsewhere && f.Support == Unsupported {
		c.unchecked.add(exactNote{Note: Note{Place: placeOf(at), Message: "Only another platform reaches this. " + f.Why}})
	} else {
		c.Add(f, at)
	}
}
