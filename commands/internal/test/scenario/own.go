package scenario

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"

	"shevek/core/form"
	"shevek/core/value"
	"shevek/simnode"
)

// ownVersion is the version of OwnFile's format.
const ownVersion = 1

// ownKeys returns the keys of a scenario, which the top of the file gives their defaults.
func ownKeys() []string {
	return []string{
		"images", "nodes", "faults", "mocks", "playbook", "vars", "args", "requirements",
		"prepare", "idempotence", "side_effect", "verify", "cleanup", "expect_failure",
	}
}

// readOwn reads the scenarios of an OwnFile, which need not exist. next makes each.
func readOwn(file string, o Options, next func(name, file string) *Scenario) error {
	r := form.NewReader(OwnFile, file)
	var top *value.Map
	if exists(file) {
		data, err := o.Reader.File(file)
		if err != nil {
			return err
		}
		top = r.Fields(data, append(ownKeys(), "version", "scenarios")...)
		if r.Err() == nil && !value.Equal(form.Field(top, "version"), value.NewInt(ownVersion)) {
			r.Fail(top.KeyPos("version"), "This Shevek reads a %s that starts with 'version: %d'.", OwnFile, ownVersion)
		}
	}
	scenarios := r.MappingAt(top, "scenarios")
	if scenarios.Len() == 0 {
		scenarios = value.NewMap(1).Set("default", value.Null{})
	}
	for _, e := range scenarios.Entries() {
		r.At = cmp.Or(value.PosOf(e.Key), r.At)
		settings := r.Fields(e.Value, ownKeys()...).Clone()
		for _, inherited := range top.Entries() {
			own, has := settings.Lookup(inherited.Key)
			if !has {
				settings.Put(inherited.Key, inherited.Value)
			} else if value.Text(inherited.Key) == "vars" {
				settings.Put(inherited.Key, r.Mapping(inherited.Value).Clone().Update(r.Mapping(own)))
			}
		}
		if r.Err() == nil {
			(&own{Reader: r, Scenario: next(value.Text(e.Key), file), opts: o, settings: settings}).read()
		}
	}
	return r.Err()
}

// own reads one scenario of an OwnFile.
type own struct {
	*form.Reader
	*Scenario
	opts     Options
	settings *value.Map
}

func (o *own) read() {
	o.Environ = o.opts.Environ
	o.Args = o.Texts(o.settings, "args")
	o.readNodes()
	o.newInventory(nil)
	o.files[inventoryFolder+"/group_vars/all.yml"] = o.MappingAt(o.settings, "vars").Clone()
	o.linkProject(o.Reader, o.opts.Project)
	files := []string{"requirements.yml", "roles/requirements.yml", "collections/requirements.yml"}
	if o.settings.Has("requirements") {
		files = o.namedFiles("requirements")
	}
	o.requireFiles(o.opts.Project, files...)

	converge := Step{Playbooks: o.namedFiles("playbook")}
	o.Subjects = converge.Playbooks
	if converge.Playbooks == nil {
		converge.Play = newPlay("Converge").Set("roles", value.Strs([]string{filepath.Base(o.opts.Project)}))
		if !isRole(o.opts.Project) {
			o.Fail(nil, "%s is not a role, so the scenario %s needs a playbook.", o.opts.Project, o.Name)
		}
	}
	as := func(kind Kind, expect *Failure) {
		converge.Kind = kind
		converge.Expect = expect
		o.Steps = append(o.Steps, converge)
	}
	expect := o.expectation()
	o.Steps = []Step{{Kind: Dependency}}
	as(Syntax, nil)
	o.Steps = append(o.Steps, Step{Kind: Create})
	o.addStep(Prepare)
	as(Converge, expect)
	if o.FlagOr(o.settings, "idempotence", true) && expect == nil {
		as(Idempotence, nil)
	}
	o.addStep(SideEffect)
	o.addStep(Verify)
	o.addStep(Cleanup)
}

func newPlay(name string) *value.Map {
	return value.NewMap(4).Set("name", value.Str(name)).Set("hosts", value.Str("all")).Set("become", value.Bool(true))
}

// namedFiles returns the files that a key names, each of which must exist.
func (o *own) namedFiles(key string) (paths []string) {
	for _, name := range o.Texts(o.settings, key) {
		path := under(o.opts.Project, name)
		paths = append(paths, path)
		if !exists(path) {
			o.Fail(o.settings.KeyPos(key), "There is no file %s.", path)
		}
	}
	return paths
}

// addStep adds a step that is given as playbooks or as a list of tasks, if it is given.
func (o *own) addStep(kind Kind) {
	items := form.List(o.settings, string(kind))
	if len(items) == 0 {
		return
	}
	step := Step{Kind: kind}
	if _, isTask := items[0].(*value.Map); isTask {
		step.Play = newPlay(string(kind)).Set("tasks", value.NewList(items...))
	} else {
		step.Playbooks = o.namedFiles(string(kind))
	}
	o.Steps = append(o.Steps, step)
}

func (o *own) expectation() *Failure {
	written := form.Field(o.settings, "expect_failure")
	if value.IsNull(written) || written == value.Bool(false) {
		return nil
	}
	var m *value.Map
	if written != value.Bool(true) {
		m = o.Fields(o.MappingAt(o.settings, "expect_failure"), "task", "message", "hosts")
	}
	expect := &Failure{Task: o.TextAt(m, "task"), Message: o.TextAt(m, "message"), Hosts: o.Texts(m, "hosts")}
	var all []string
	for _, node := range o.Fleet.Nodes {
		all = append(all, node.Name)
		expect.UnderFaults = expect.UnderFaults || len(node.Faults)+len(o.Fleet.Faults) > 0
	}
	for _, host := range expect.Hosts {
		if !slices.Contains(all, host) {
			o.Fail(m.KeyPos("hosts"), "The scenario has no host named %s.", host).WithRemedy(form.Nearest(host, all, "hosts"))
		}
	}
	if expect.Hosts == nil {
		expect.Hosts = all
	}
	return expect
}

// readNodes makes a fleet file of the settings, with an entry for each of images.
func (o *own) readNodes() {
	images := o.Texts(o.settings, "images")
	entries := slices.Clone(form.List(o.settings, "nodes"))
	described := len(entries) > 0
	if len(images) == 0 && !described {
		images = []string{""}
	}
	imageOf := map[string]string{}
	for _, image := range images {
		name := cmp.Or(regexp.MustCompile(`[^A-Za-z0-9]+`).ReplaceAllString(regexp.MustCompile(`^.*/|:latest$|@.*`).ReplaceAllString(image, ""), "-"), "instance")
		if other, taken := imageOf[name]; taken {
			o.Fail(o.settings.KeyPos("images"), "The images %s and %s would both be the host %s.", other, image, name).WithRemedy("Name their hosts under nodes.")
			continue
		}
		imageOf[name] = image
		entry := value.NewMap(2).Set("hosts", value.Str(name))
		if value.Truth(form.Field(o.settings, "faults")) { // most are of a user who logs in
			entry.Set("users", value.NewMap(1).Set("tester", value.NewMap(1).Set("sudo", value.Str(string(simnode.SudoNoPassword)))))
		}
		entries = append(entries, entry)
	}
	written := value.NewMap(4).Set("version", value.NewInt(1)).Set("nodes", value.NewList(entries...))
	for _, e := range o.settings.Entries() {
		if key := value.Text(e.Key); key == "faults" || key == "mocks" {
			written.Put(e.Key, e.Value)
		}
	}
	fleet, err := simnode.ReadFleet(o.File, written)
	o.Add(err)
	for i := range fleet.Nodes {
		node := &fleet.Nodes[i]
		image, isShort := imageOf[node.Name]
		if node.Container != nil {
			image = node.Container.Image
		}
		switch {
		case o.opts.Image != "":
			node.Container = &simnode.Container{Image: o.opts.Image}
		case image == "" && isShort || image != "" && o.opts.Sim:
			node.Systemd = true
			o.Note(o.settings.KeyPos("images"), simulate(node, image))
		case isShort:
			node.Container = &simnode.Container{Image: image}
		}
		node.AnyUser = node.AnyUser || node.Container == nil && len(node.Users) == 0 // or nobody could log in
		o.opts.adjust(node.Container)
	}
	o.Fleet = fleet
}
