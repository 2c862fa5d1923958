package packages

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed dnf.yml
var dnfDoc string

// Dnf is the dnf module.
func Dnf() module.Definition { return module.Define(dnfDoc, runDnf) }

type dnfArgs struct {
	Names         []string `arg:"name"`
	State         string   `arg:"state"`
	List          string   `arg:"list"`
	Backend       string   `arg:"use_backend"`
	Autoremove    bool     `arg:"autoremove"`
	Downgrade     bool     `arg:"allow_downgrade"`
	UpdateOnly    bool     `arg:"update_only"`
	UpdateCache   bool     `arg:"update_cache"`
	ValidateCerts bool     `arg:"validate_certs"`
	dnfSettings
}

// dnfKind is the generation of the program that does the work. Ansible has a module for each.
type dnfKind int

const (
	dnf4 dnfKind = iota
	dnf5
	yum3
)

// dnfTask is one run of the dnf module. It learns what is installed from rpm, so a
// task that finds its packages there does not start dnf.
type dnfTask struct {
	*module.Context
	dnfArgs
	program   string
	kind      dnfKind
	installed []rpmPackage
	providers map[string][]rpmPackage // of each spec, taken as a capability or a file
	bundles   map[string]dnfBundle
	results   []string
	changed   bool

	rootMissing bool // installroot is no folder yet
}

func runDnf(t *module.Context, a dnfArgs) (module.Result, error) {
	d := &dnfTask{Context: t, dnfArgs: a}
	if err := d.checkArgs(); err != nil {
		return module.Result{}, err
	}
	if err := d.openRoot(); err != nil {
		return module.Result{}, err
	}
	if err := d.readState(); err != nil {
		return module.Result{}, err
	}
	if t.Args.Has("lock_timeout") && d.kind != dnf5 { // for which Ansible ignores it too
		t.Warnf("lock_timeout is not honoured: %s waits for its lock for as long as it must.", path.Base(d.program))
	}
	if d.kind == yum3 {
		return runYum(d)
	}
	err := d.findBundles()
	switch {
	case err != nil:
	case d.List != "":
		return d.list()
	case d.UpdateCache && len(d.Names) == 0:
		if !t.Check {
			_, err = d.transact("makecache")
		}
		return module.Result{Data: module.Fields("msg", "Cache updated", "results", []string{}, "rc", 0)}, err
	case d.State == "absent":
		err = d.remove()
	default:
		err = d.install()
	}
	msg := strs.If(!d.changed && (d.kind != dnf5 || d.results == nil), "Nothing to do") + strs.If(d.changed && t.Check, "Check mode: No changes made, but would have if not in check mode")
	return module.Result{Changed: d.changed, Data: module.Fields("msg", msg, "results", d.results, "rc", 0)}, err
}

func (d *dnfTask) checkArgs() error {
	d.State = strings.NewReplacer("installed", "present", "removed", "absent").Replace(cmp.Or(d.State, strs.If(d.Autoremove, "absent"), "present"))
	if d.Autoremove && d.State != "absent" {
		return module.Failf("Autoremove should be used alone or with state=absent").With("results", []string{})
	}
	if len(d.Names) == 1 && strings.Contains(strings.TrimSpace(d.Names[0]), " ") && !strings.ContainsAny(d.Names[0], "@<>=,") {
		return module.Failf("It appears that a space separated string of packages was passed in as an argument. " +
			"To operate on several packages, pass a comma separated string of packages or a list of packages.")
	}
	d.Names = commaItems(d.Names)
	d.EnableRepos = commaItems(d.EnableRepos)
	d.DisableRepos = commaItems(d.DisableRepos)
	return module.RefuseOption("package", d.Names...)
}

// commaItems splits the items of a list at their commas too.
func commaItems(list []string) (all []string) {
	for item := range strings.SplitSeq(strings.Join(list, ","), ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			all = append(all, item)
		}
	}
	return all
}

func (d *dnfTask) rpm(arguments ...string) system.Command {
	return module.CLocaleCommand(append([]string{"rpm", "--root", d.Root, "--qf", rpmFormat}, arguments...)...)
}

// openRoot has rpm make the database of a new installroot, which queries that run together
// would race to do.
func (d *dnfTask) openRoot() error {
	if d.Root == "/" {
		return nil
	}
	root, err := d.Lstat(d.Root)
	if err != nil {
		return err
	}
	d.rootMissing = !module.IsDir(root)
	if !d.rootMissing {
		_, err = d.Probe(d.rpm("-q", "rpm"))
	}
	return err
}

func (d *dnfTask) readState() error {
	programs := map[string][]string{"auto": {"dnf", "yum"}, "yum": {"dnf", "yum"}, "dnf5": {"dnf5"}}[d.Backend]
	if programs == nil {
		programs = []string{"dnf4", "dnf-3", "dnf"}
	}
	q := system.Query{Programs: programs, Paths: []system.PathQuery{{Path: "/usr/bin/dnf"}}}
	if !d.rootMissing {
		q.Commands = []system.Command{d.rpm("-qa")}
		for _, spec := range d.Names {
			q.Commands = append(q.Commands, d.rpm("-q", "--whatprovides", spec))
		}
	}
	a, err := d.Prefetch(q)
	if err != nil {
		return err
	}
	d.program = cmp.Or(a.Programs...)
	if d.program == "" {
		_, err := d.FindProgram("dnf" + strs.If(d.Backend == "dnf5", "5"))
		return err
	}
	switch name := path.Base(d.program); {
	case name == "dnf5" || name == "dnf" && path.Base(a.Paths[0].Real) == "dnf5":
		d.kind = dnf5
	case name == "yum":
		d.kind = yum3
	}
	if d.rootMissing && d.kind == dnf5 {
		return module.Failf("Installroot %s must be a directory", d.Root)
	}
	if d.rootMissing { // nothing is installed there, and the transaction makes it
		d.rootMissing = false
		return nil
	}
	if !a.Commands[0].OK() {
		return module.ExitFailure(q.Commands[0].Argv, a.Commands[0])
	}
	d.installed = parseRpms(string(a.Commands[0].Stdout))
	d.providers = map[string][]rpmPackage{}
	for i, spec := range d.Names {
		if out := a.Commands[1+i]; out.OK() {
			d.providers[spec] = parseRpms(string(out.Stdout))
		}
	}
	return nil
}

func (d *dnfTask) has(spec string) bool {
	return d.providers[spec] != nil || d.named(spec) != nil
}

// named returns the installed packages that a spec names, which those that provide it are not.
func (d *dnfTask) named(spec string) (packages []rpmPackage) {
	for _, p := range d.installed {
		if p.matches(spec) {
			packages = append(packages, p)
		}
	}
	return packages
}

// removals returns what to give dnf so that it removes the packages that a spec names, or
// the owner of a file. Only dnf5 removes a package that merely provides the name.
func (d *dnfTask) removals(spec string) (specs []string) {
	if spec[0] == '@' || spec[0] == '/' && d.has(spec) {
		return []string{spec}
	}
	packages := d.named(spec)
	if packages == nil && d.kind == dnf5 {
		packages = d.providers[spec]
	}
	for _, p := range packages {
		specs = append(specs, p.String())
	}
	return specs
}

// preferNames forgets the providers of each name that a repository has a package of, since
// the name then means that package.
func (d *dnfTask) preferNames() error {
	var provided []string
	for _, spec := range d.Names {
		if d.providers[spec] != nil && d.named(spec) == nil && !strings.ContainsAny(spec, "/(<=>") {
			provided = append(provided, spec)
		}
	}
	if provided == nil {
		return nil
	}
	out, err := d.call(d.Probe, append([]string{"repoquery", "-q", "--available", "--qf", `%{name} %{epoch} %{version} %{release} %{arch}\n`}, provided...)...)
	if err != nil {
		return err
	}
	if !out.OK() && !strings.Contains(string(out.Stderr), noRepositories) {
		return d.failure(out)
	}
	available := parseRpms(string(out.Stdout))
	for _, spec := range provided {
		if slices.ContainsFunc(available, func(p rpmPackage) bool { return p.matches(spec) }) {
			delete(d.providers, spec)
		}
	}
	return nil
}

func (d *dnfTask) remove() error {
	if d.kind == dnf5 {
		if err := d.preferNames(); err != nil {
			return err
		}
	}
	var specs []string
	for _, spec := range d.Names {
		if b, known := d.bundles[spec]; known && !b.installed {
			continue
		}
		found := d.removals(spec)
		if found == nil && d.kind != dnf5 {
			d.results = append(d.results, "No match for argument: "+spec)
		}
		specs = append(specs, found...)
	}
	if err := d.change("remove", specs); err != nil {
		return err
	}
	if err := d.resetModules(); err != nil || !d.Autoremove {
		return err
	}
	return d.apply("autoremove")
}

func (d *dnfTask) install() error {
	latest := d.State == "latest"
	if latest && slices.Equal(d.Names, []string{"*"}) {
		return d.apply("upgrade")
	}
	if err := d.preferNames(); err != nil {
		return err
	}
	var install, upgrade []string
	for _, spec := range d.Names {
		newer := func(p rpmPackage) bool { return !d.Downgrade && p.supersedes(spec) }
		switch bundle, isBundle := d.bundles[spec]; {
		case isBundle:
			switch d.planBundle(bundle) {
			case "install":
				install = append(install, spec)
			case "upgrade":
				upgrade = append(upgrade, spec)
			}
		case isRpmFile(spec):
			verb, file, err := d.examine(spec)
			if err != nil {
				return err
			}
			if d.kind != dnf5 {
				d.results = append(d.results, "Installed "+file)
			}
			if verb != "" {
				install = append(install, file)
			}
		case spec[0] == '@' || strings.ContainsAny(spec, "*?["): // only dnf knows all that these mean
			if latest && (spec[0] == '@' || d.has(spec)) {
				upgrade = append(upgrade, spec)
			}
			if !d.updatesOnly() {
				install = append(install, spec)
			}
		case d.has(spec):
			if latest {
				upgrade = append(upgrade, spec)
			}
		case d.updatesOnly():
			d.noteUpdateOnly(spec)
		case !slices.ContainsFunc(d.installed, newer):
			install = append(install, spec)
		}
	}
	if err := d.change("install", install); err != nil {
		return err
	}
	return d.change("upgrade", upgrade)
}

func (d *dnfTask) updatesOnly() bool { return d.UpdateOnly && (d.State == "latest" || d.kind == dnf5) }

func (d *dnfTask) noteUpdateOnly(spec string) {
	d.results = append(d.results, "Packages providing "+spec+" not installed due to update_only specified")
}

func isRpmFile(spec string) bool { return strings.HasSuffix(spec, ".rpm") || module.IsURL(spec) }

// examine returns whether an rpm file is for install or downgrade, or else "", and its path on the node.
func (d *dnfTask) examine(spec string) (verb, file string, err error) {
	file = spec
	if module.IsURL(spec) {
		data, err := d.ReadURL(spec, d.ValidateCerts)
		if err != nil {
			return "", "", module.Failf("Failure downloading %s, %v", spec, err)
		}
		if file, err = d.SaveScratch(strings.TrimSuffix(path.Base(spec), ".rpm")+".rpm", module.Opener(data)); err != nil {
			return "", "", err
		}
	}
	out, err := d.Probe(d.rpm("-qp", "--nosignature", file))
	packages := parseRpms(string(out.Stdout))
	if err == nil && packages == nil && d.kind == dnf5 {
		return "install", file, nil // it says what is wrong with the file
	}
	if err != nil || packages == nil {
		return "", "", cmp.Or(err, error(module.Failf("Error occurred attempting remote rpm operation: Could not open: %s", file).With("results", []string{}, "rc", 1)))
	}
	at := slices.IndexFunc(d.installed, func(p rpmPackage) bool { return p.name == packages[0].name && p.arch == packages[0].arch })
	if at < 0 {
		return strs.If(!d.updatesOnly(), "install"), file, nil
	}
	order := packages[0].compare(d.installed[at])
	return strs.If(order > 0, "install") + strs.If(order < 0 && d.Downgrade, "downgrade"), file, nil
}

// change is apply for a verb that must not go without packages.
func (d *dnfTask) change(verb string, specs []string) error {
	if len(specs) == 0 {
		return nil
	}
	return d.apply(verb, specs...)
}

// apply runs a transaction, and notes what came and went.
func (d *dnfTask) apply(verb string, specs ...string) error {
	out, err := d.transact(verb, specs...)
	if err != nil {
		return err
	}
	if d.kind != dnf5 {
		d.results = append(d.results, unavailable(out)...) // which skip_broken lets pass
	}
	var added, removed []rpmPackage
	if d.Check || d.DownloadOnly {
		added, removed = d.planned(string(out.Stdout))
	} else {
		before := d.installed
		if err := d.readState(); err != nil {
			return err
		}
		added = strs.Except(d.installed, before)
		removed = strs.Except(before, d.installed)
	}
	for _, p := range added {
		older := slices.ContainsFunc(removed, func(old rpmPackage) bool { return old.name == p.name && old.compare(p) > 0 })
		deed := cmp.Or(strs.If(d.DownloadOnly, "Downloaded: "), strs.If(older && d.kind == dnf5, "Downgrade: "), "Installed: ")
		d.results = append(d.results, deed+p.String())
	}
	for _, p := range removed {
		d.results = append(d.results, "Removed: "+p.String())
	}
	d.changed = d.changed || len(added)+len(removed) > 0
	return nil
}

func (d *dnfTask) list() (module.Result, error) {
	if d.List == "repos" || d.List == "repositories" {
		out, err := d.mustAsk("repolist", "-q")
		repos := value.NewList()
		for _, line := range strs.Lines(out)[min(1, len(strs.Lines(out))):] {
			repos.Items = append(repos.Items, module.Fields("repoid", strs.First(strings.Fields(line)), "state", "enabled"))
		}
		return d.listing(repos), err
	}
	queries := map[string][]string{"installed": {"--installed"}, "available": {"--available"}, "updates": {"--upgrades"}, "upgrades": {"--upgrades"}}[d.List]
	var spec []string
	if queries == nil {
		queries = []string{"--installed", "--available"}
		spec = []string{"--", d.List}
	}
	found := value.NewList()
	for _, query := range queries {
		out, err := d.mustAsk(append([]string{"repoquery", "-q", query, "--qf", `%{name} %{epoch} %{version} %{release} %{arch} %{repoid}\n`}, spec...)...)
		if err != nil {
			return module.Result{}, err
		}
		for _, line := range strs.Lines(out) {
			if parts := strings.Fields(line); len(parts) == 6 {
				p := rpmPackage{parts[0], parts[1], parts[2], parts[3], parts[4]}
				full := p.envra()
				if d.kind == dnf5 {
					full = p.String()
				}
				found.Items = append(found.Items, module.Fields("name", p.name, "arch", p.arch, "epoch", p.epoch, "release", p.release, "version", p.version,
					"repo", parts[5], "envra", full, "nevra", full, "yumstate", cmp.Or(strs.If(query == "--installed", "installed"), "available")))
			}
		}
	}
	return d.listing(found), nil
}

func (d *dnfTask) listing(items *value.List) module.Result {
	data := module.Fields("msg", "", "results", items)
	if d.kind == dnf5 {
		data.Set("rc", value.NewInt(0))
	}
	return module.Result{Data: data}
}
