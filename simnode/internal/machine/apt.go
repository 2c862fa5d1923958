package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"shevek/core/python/fnmatch"
	"shevek/core/system"
)

const aptFailure = 100

// awaitDpkgLock waits, for as long as apt's option allows, for the process that holds the lock.
func (p Process) awaitDpkgLock(ctx context.Context) bool {
	held, patience := p.machine.spec.DpkgLock-time.Since(p.machine.booted), time.Duration(0)
	if held <= 0 {
		return true
	}
	for _, arg := range p.args {
		if seconds, ok := strings.CutPrefix(arg, "DPkg::Lock::Timeout="); ok && number(seconds) < 0 {
			patience = held
		} else if ok {
			patience = time.Duration(number(seconds)) * time.Second
		}
	}
	const holder = "Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 612 (unattended-upgr)"
	if patience > 0 {
		p.printf("Waiting for cache lock: %s...\n", holder)
	} else {
		fmt.Fprintln(p.Stderr, "E:", holder)
	}
	select {
	case <-time.After(min(held, patience)):
	case <-ctx.Done():
	}
	if held > patience {
		fmt.Fprintln(p.Stderr, "E: Unable to acquire the dpkg frontend lock (/var/lib/dpkg/lock-frontend), is another process using it?")
	}
	return held <= patience && ctx.Err() == nil
}

const aptLists = "/var/lib/apt/lists"

func aptPrograms() toolbox {
	get := gnu("yqsfo:t: yes=y assume-yes=y quiet=q simulate=s dry-run=s fix-broken=f purge force-yes auto-remove autoremove no-remove only-upgrade "+
		"format: with-new-pkgs no-install-recommends allow-unauthenticated allow-downgrades allow-change-held-packages", runAptGet)
	tools := toolbox{
		"apt-get": {run: get}, "apt": {run: get}, "apt-cache": {run: gnu("o:", runAptCache)}, "apt-mark": {run: gnu("", exclusive(runAptMark))},
		"dpkg":         {run: gnu("ls list=l status=s get-selections set-selections print-architecture configure", exclusive(runDpkg))},
		"dpkg-query":   {run: gnu("lsWf: list=l status=s show=W showformat=f", runDpkg)},
		"dpkg-divert":  {run: gnu(" listpackage truename test rename no-rename add remove local package: divert:", exclusive(runDivert))},
		"debconf-show": {run: gnu("", runDebconfShow)}, "debconf-get-selections": {run: gnu("", runDebconfShow)},
		"debconf-set-selections": {run: gnu("u", exclusive(runDebconfSet))},
		"dpkg-reconfigure": {dir: sbin, run: gnu("f: frontend=f", func(_ context.Context, p Process, o options) int {
			if !slices.Equal(o.operands, []string{"tzdata"}) {
				return p.notModelled()
			}
			return p.save("/etc/timezone", strings.TrimPrefix(p.real("/etc/localtime"), zoneinfo)+"\n")
		})},
	}
	for name, t := range tools {
		t.where = onFamily(Debian)
		tools[name] = t
	}
	return tools
}

func runAptGet(ctx context.Context, p Process, o options) int {
	m := p.machine
	verb, specs := o.verb()
	switch {
	case verb == "indextargets": // there are no lists
		return 0
	case !oneOf(verb, "install remove purge update upgrade dist-upgrade full-upgrade autoremove autoclean clean"):
		return p.notModelled()
	case o.has('s'):
	case p.fs.UID != 0:
		return p.complain(aptFailure, "E: Could not open lock file /var/lib/dpkg/lock-frontend - open (13: Permission denied)")
	case verb == "clean":
		return 0
	case verb == "update":
		p.println("Reading package lists...")
		return aptFailure * p.check(m.root.Chtimes(aptLists, system.Stamp{}, system.Stamp{Now: true}))
	case !p.awaitDpkgLock(ctx):
		return aptFailure
	}
	m.Lock()
	defer m.Unlock()
	p.println("Reading package lists...\nBuilding dependency tree...\nReading state information...")
	removing := verb == "remove" || verb == "purge"
	var names []string
	for _, spec := range specs {
		name, version, pinned := strings.Cut(spec, "=")
		if pkg, known := m.available(name); known && pinned && !fnmatch.Match(version, pkg.Version) {
			return p.complain(aptFailure, "E: Version '%s' for '%s' was not found", version, name)
		} else if removing && m.record(name).selection == "hold" && !o.flag("allow-change-held-packages") {
			return p.complain(aptFailure, "E: Held packages were changed and -y was used without --allow-change-held-packages.")
		} else if !o.flag("only-upgrade") || m.installed(name) {
			names = append(names, name)
		}
	}
	affected, unknown := m.plan(names, removing)
	if unknown != "" {
		return p.complain(aptFailure, "E: Unable to locate package %s", unknown)
	} else if len(affected) > 0 {
		p.printf("The following %s:\n  %s\n", pick(removing, "packages will be REMOVED", "NEW packages will be installed"),
			strings.Join(collect(affected, func(r record) string { return r.name }), " "))
	}
	p.printf("0 upgraded, %d newly installed, %d to remove and 0 not upgraded.\n", pick(removing, 0, len(affected)), pick(removing, len(affected), 0))
	if o.has('s') {
		return 0
	}
	return aptFailure * p.carryOut(affected, removing, verb == "purge" || o.flag("purge"))
}

func runAptCache(_ context.Context, p Process, o options) int {
	switch verb, names := o.verb(); verb {
	case "pkgnames":
		p.print(joinLines(slices.Sorted(maps.Keys(p.machine.catalog()))))
	case "policy":
		for _, name := range names {
			if pkg, known := p.machine.available(name); known {
				installed := p.machine.record(name).version
				p.printf("%s:\n  Installed: %s\n  Candidate: %s\n  Version table:\n %s %[3]s 500\n        500 simulated Packages\n",
					name, cmp.Or(installed, "(none)"), pkg.Version, pick(installed == "", "   ", "***"))
			}
		}
	case "showpkg": // nothing is provided by another package
	default:
		return p.notModelled()
	}
	return 0
}

func (p Process) setSelection(name, selection string) error {
	if p.fs.UID != 0 {
		return errors.New("requested operation requires superuser privilege")
	}
	r := p.machine.record(name)
	r.selection = selection
	return p.machine.putRecord(r)
}

func runAptMark(_ context.Context, p Process, o options) int {
	switch verb, names := o.verb(); verb {
	case "hold", "unhold":
		return aptFailure * p.each(names, func(name string) error {
			p.printf(pick(verb == "hold", "%s set on hold.\n", "Canceled hold on %s.\n"), name)
			return p.setSelection(name, pick(verb == "hold", verb, "install"))
		})
	case "showhold":
		for _, r := range p.machine.matching(names) {
			p.print(pick(r.selection == "hold", r.name+"\n", ""))
		}
		return 0
	}
	return p.notModelled()
}

func runDpkg(_ context.Context, p Process, o options) int {
	o.operands = collect(o.operands, func(name string) string { return strings.TrimSuffix(name, ":"+runtime.GOARCH) })
	format := map[rune]string{'l': `ii  ${Package} ${Version} ${Architecture}\n`, 'W': cmp.Or(o.value('f'), `${Package}\t${Version}\n`)}
	switch {
	case o.flag("print-architecture"):
		return p.println(runtime.GOARCH)
	case o.flag("set-selections"):
		text, err := p.input("")
		for pair := range slices.Chunk(strings.Fields(text), 2) {
			err = cmp.Or(err, p.setSelection(pair[0], pair[len(pair)-1]))
		}
		return 2 * p.check(err)
	case len(o.set) == 0 && !o.flag("get-selections"):
		return p.notModelled()
	}
	for _, r := range p.machine.matching(o.operands) {
		switch {
		case o.has('s'):
			p.print(r.stanza())
		case o.flag("get-selections"):
			p.printf("%s\t\t\t\t\t%s\n", r.name, r.selection)
		default:
			p.print(strings.NewReplacer(`\n`, "\n", `\t`, "\t", "${Package}", r.name, "${binary:Package}", r.name, "${Version}", r.version,
				"${Architecture}", runtime.GOARCH, "${Status}", r.selection+" ok installed", "${db:Status-Status}", "installed", "${Provides}", "").Replace(format[pick(o.has('l'), 'l', 'W')]))
		}
	}
	status := 0
	for _, name := range o.operands {
		if len(p.machine.matching([]string{name})) == 0 {
			status = p.complain(statusOf(o.flag("get-selections")), "dpkg-query: no packages found matching %s", name)
		}
	}
	return status
}

// debconfFile has a row for each answer: its owner, question, type, value and mark of being seen.
const debconfFile = "/var/cache/debconf/config.dat"

func runDebconfShow(_ context.Context, p Process, o options) int {
	for _, row := range p.machine.rows(debconfFile, "\t", 5) {
		if secret := row[2] == "password"; len(o.operands) == 0 && (!secret || p.fs.UID == 0) {
			p.println(strings.Join(row[:4], "\t"))
		} else if slices.Contains(o.operands, row[0]) {
			p.printf("%1s %s: %s\n", row[4], row[1], pick(secret, "(password omitted)", row[3]))
		}
	}
	return 0
}

func runDebconfSet(_ context.Context, p Process, o options) int {
	rows := p.machine.rows(debconfFile, "\t", 5)
	status := p.eachText(o.operands, func(_ string, content []byte) {
		for _, line := range splitLines(string(content)) {
			if words := strings.Fields(line); len(words) >= 3 && line[0] != '#' {
				rows = slices.DeleteFunc(rows, func(row []string) bool { return row[1] == words[1] })
				rows = append(rows, append(words[:3:3], strings.Join(words[3:], " "), pick(o.has('u'), "", "*")))
			}
		}
	})
	return status | p.save(debconfFile, joinRows(rows, "\t")) | p.check(p.fs.Chmod(debconfFile, 0o600))
}

func runDivert(_ context.Context, p Process, o options) int {
	const file = "/var/lib/dpkg/diversions"
	name, _ := o.verb()
	if !path.IsAbs(name) {
		return p.failf(2, "error: filename \"%s\" is not absolute", name)
	}
	all := slices.DeleteFunc(slices.Collect(slices.Chunk(splitLines(p.machine.text(file)), 3)), func(d []string) bool { return len(d) < 3 })
	d, at := []string{name, cmp.Or(o.setting("divert"), name+".distrib"), cmp.Or(o.setting("package"), ":")}, rowWith(all, 0, name)
	describe := func(d []string) string {
		return fmt.Sprintf("'%sdiversion of %s to %s%s'", pick(d[2] == ":", "local ", ""), d[0], d[1], pick(d[2] == ":", "", " by "+d[2]))
	}
	from, to := d[0], d[1]
	switch {
	case at < 0 && (o.flag("listpackage") || o.flag("truename")):
		return p.print(pick(o.flag("truename"), name+"\n", ""))
	case o.flag("listpackage") || o.flag("truename"):
		return p.println(pick(o.flag("truename"), all[at][1], strings.Replace(all[at][2], ":", "LOCAL", 1)))
	case o.flag("remove") && at < 0:
		return p.println("No diversion 'any diversion of " + name + "', none removed.")
	case o.flag("remove"):
		p.println("Removing " + describe(all[at]))
		from, to = all[at][1], name
		all = slices.Delete(all, at, at+1)
	case at >= 0 && slices.Equal(all[at], d):
		return p.println("Leaving " + describe(d))
	case at >= 0:
		return p.failf(2, "error: %s clashes with %s", describe(d), describe(all[at]))
	default:
		p.println("Adding " + describe(d))
		all = append(all, d)
	}
	renaming := o.flag("rename") && p.machine.exists(from)
	switch {
	case renaming && p.machine.exists(to):
		return p.failf(2, "error: rename involves overwriting '%s' with\n  different file '%s', not allowed", to, from)
	case o.flag("test"):
		return 0
	case renaming && p.check(p.move(from, to)) != 0:
		return 2
	}
	return 2 * p.save(file, joinRows(all, "\n"))
}
