package packages

import (
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python/fnmatch"
)

// dnfBundle is what a name that starts with @ stands for.
type dnfBundle struct {
	kind      string // Module, Group or Environment
	id        string
	installed bool // or, of a module, enabled
}

// findBundles fills d.bundles. It leaves out a name that only dnf5 can make sense of.
func (d *dnfTask) findBundles() error {
	specs := slices.DeleteFunc(slices.Clone(d.Names), func(spec string) bool { return spec[0] != '@' })
	if len(specs) == 0 {
		return nil
	}
	d.bundles = map[string]dnfBundle{}
	if d.kind == dnf5 {
		return d.findDnf5Groups()
	}
	out, err := d.Probe(d.command("-q", "group", "list", "--ids", "hidden"))
	if err != nil || !out.OK() { // the transaction will say why
		return err
	}
	for _, spec := range specs {
		name := strings.TrimSpace(spec[1:])
		streams, err := d.Probe(d.command("-q", "module", "list", "--", name))
		if err != nil {
			return err
		}
		bundle := dnfBundle{"Module", name, strings.Contains(strings.ReplaceAll(string(streams.Stdout), "[e]nabled", ""), "[e]")}
		found := streams.OK()
		if !found {
			bundle, found = findGroup(string(out.Stdout), name)
		}
		if !found {
			return module.Failf("No group %s available.", name).With("results", []string{})
		}
		d.bundles[spec] = bundle
	}
	return nil
}

// findGroup looks in dnf's list for a group, or else an environment, by a pattern of its id or title.
func findGroup(listing, pattern string) (best dnfBundle, found bool) {
	var heading string
	pattern = strings.ToLower(strings.TrimPrefix(pattern, "^"))
	for _, line := range strs.Lines(listing) {
		at := strings.LastIndex(line, " (")
		if !strings.HasPrefix(line, " ") || at < 0 {
			heading = line
			continue
		}
		title := strings.TrimSpace(line[:at])
		id, _, _ := strings.Cut(line[at+2:], ")")
		if best.kind != "Group" && (fnmatch.Match(pattern, strings.ToLower(id)) || fnmatch.Match(pattern, strings.ToLower(title))) {
			best = dnfBundle{"Group", id, strings.HasPrefix(heading, "Installed")}
			found = true
			if strings.Contains(heading, "Environment") {
				best.kind = "Environment"
			}
		}
	}
	return best, found
}

// planBundle returns the verb that makes a bundle present or latest, or "" if there is nothing to do.
func (d *dnfTask) planBundle(b dnfBundle) (verb string) {
	latest := d.State == "latest"
	isModule := b.kind == "Module"
	switch {
	case latest && b.installed:
		d.noteBundle(b, "upgraded")
		return "upgrade"
	case d.kind == dnf5 && d.UpdateOnly && !b.installed:
		d.noteUpdateOnly("@" + b.id)
		return ""
	case latest && d.UpdateOnly && b.kind != "Environment":
		return ""
	case !isModule || !b.installed:
		d.noteBundle(b, "installed")
		d.changed = d.changed || isModule // its stream is enabled, whatever packages are there
	}
	return "install"
}

func (d *dnfTask) noteBundle(b dnfBundle, deed string) {
	if b.kind != "Environment" && d.kind != dnf5 {
		d.results = append(d.results, b.kind+" "+b.id+" "+deed+".")
	}
}

// resetModules forgets the streams of the modules whose packages have been removed.
func (d *dnfTask) resetModules() error {
	reset := []string{"reset"}
	for _, spec := range d.Names {
		if b := d.bundles[spec]; b.kind == "Module" && b.installed {
			d.noteBundle(b, "removed")
			name, _, _ := strings.Cut(strings.ReplaceAll(b.id, "/", ":"), ":")
			d.changed = true
			reset = append(reset, name)
		}
	}
	if len(reset) == 1 || d.Check {
		return nil
	}
	_, err := d.transact("module", reset...)
	return err
}
