package packages

import (
	"context"
	"fmt"
	"strings"
	"time"

	"shevek/core/python/fnmatch"
	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

const aptFailure = 100

// awaitDpkgLock waits, for as long as apt's option allows, for the process that holds the lock.
func awaitDpkgLock(ctx context.Context, p machine.Process) bool {
	held := p.Machine.Spec.DpkgLock - time.Since(p.Machine.Booted)
	patience := time.Duration(0)
	if held <= 0 {
		return true
	}
	for _, arg := range p.Args {
		if seconds, ok := strings.CutPrefix(arg, "DPkg::Lock::Timeout="); ok && simutil.Number(seconds) < 0 {
			patience = held
		} else if ok {
			patience = time.Duration(simutil.Number(seconds)) * time.Second
		}
	}
	const holder = "Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 612 (unattended-upgr)"
	if patience > 0 {
		p.Printf("Waiting for cache lock: %s...\n", holder)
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

func runAptGet(ctx context.Context, p machine.Process, o progutil.Options) int {
	m := p.Machine
	verb, specs := o.Verb()
	doubtOptions(p, o, "t")
	doubtAptSettings(p, o.Set['o'])
	if simutil.OneOf(verb, "install update upgrade dist-upgrade full-upgrade") {
		doubtSources(p)
	}
	switch {
	case verb == "indextargets": // there are no lists
		return 0
	case !simutil.OneOf(verb, "install remove purge update upgrade dist-upgrade full-upgrade autoremove autoclean clean"):
		return p.NotModelled()
	case o.Has('s'):
	case p.FS.UID != 0:
		return p.Complain(aptFailure, "E: Could not open lock file /var/lib/dpkg/lock-frontend - open (13: Permission denied)")
	case verb == "clean":
		return 0
	case verb == "update":
		p.Println("Reading package lists...")
		return aptFailure * p.Check(m.Root.Chtimes(machine.AptLists, system.Stamp{}, system.Stamp{Now: true}))
	case !awaitDpkgLock(ctx, p):
		return aptFailure
	}
	m.Lock()
	defer m.Unlock()
	p.Println("Reading package lists...\nBuilding dependency tree...\nReading state information...")
	removing := verb == "remove" || verb == "purge"
	var names []string
	for _, spec := range specs {
		name, version, pinned := strings.Cut(spec, "=")
		if pkg, known := m.Available(name); known && pinned && !fnmatch.Match(version, pkg.Version) {
			p.Doubt("the versions of packages are not modelled")
			return p.Complain(aptFailure, "E: Version '%s' for '%s' was not found", version, name)
		} else if removing && m.Record(name).Selection == "hold" && !o.Flag("allow-change-held-packages") {
			return p.Complain(aptFailure, "E: Held packages were changed and -y was used without --allow-change-held-packages.")
		} else if !o.Flag("only-upgrade") || m.Installed(name) {
			names = append(names, name)
		}
	}
	affected, unknown := m.Plan(names, removing)
	if unknown != "" {
		doubtUnknown(p, unknown)
		return p.Complain(aptFailure, "E: Unable to locate package %s", unknown)
	} else if len(affected) > 0 {
		p.Printf("The following %s:\n  %s\n", simutil.Pick(removing, "packages will be REMOVED", "NEW packages will be installed"),
			strings.Join(simutil.Collect(affected, func(r machine.Record) string { return r.Name }), " "))
	}
	p.Printf("0 upgraded, %d newly installed, %d to remove and 0 not upgraded.\n", simutil.Pick(removing, 0, len(affected)), simutil.Pick(removing, len(affected), 0))
	if o.Has('s') {
		return 0
	} else if len(affected) > 0 && !o.Has('y') {
		p.Doubt("apt-get had no -y, and may ask before it goes on")
	}
	return aptFailure * carryOut(p, affected, removing, verb == "purge" || o.Flag("purge"))
}

// carryOut installs or removes what plan returned.
func carryOut(p machine.Process, affected []machine.Record, removing, purge bool) int {
	return p.Each(simutil.Collect(affected, func(r machine.Record) string { return r.Name }), func(name string) error {
		if removing {
			return p.Machine.Remove(name, purge)
		}
		return p.Machine.Install(name)
	})
}
