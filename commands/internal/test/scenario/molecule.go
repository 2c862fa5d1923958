package scenario

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/form"
	"shevek/core/mock"
	"shevek/core/python"
	"shevek/core/value"
)

const (
	moleculeFile = "molecule.yml"
	mocksFile    = "shevek-mocks.yml"
)

// molecule reads one molecule.yml into a Scenario.
type molecule struct {
	*form.Reader
	*Scenario
	opts   Options
	top    *value.Map
	dir    string // of the scenario
	driver string
}

func readMolecule(s *Scenario, o Options) {
	m := &molecule{Reader: form.NewReader("a Molecule scenario", s.File), Scenario: s, opts: o, dir: filepath.Dir(s.File)}
	m.load()
	if m.Reader.Err() == nil {
		m.read()
	}
	s.Err = m.Reader.Err()
}

// load merges the scenario's file over the base one.
func (m *molecule) load() {
	envFile := filepath.Join(m.opts.Project, ".env.yml")
	m.Environ = WithEnv(m.opts.Environ,
		"MOLECULE_DEBUG=False", "MOLECULE_FILE="+filepath.Join(m.Work, moleculeFile), "MOLECULE_ENV_FILE="+envFile,
		"MOLECULE_STATE_FILE="+filepath.Join(m.Work, "state.yml"), "MOLECULE_INVENTORY_FILE="+filepath.Join(m.Work, inventoryFile),
		"MOLECULE_EPHEMERAL_DIRECTORY="+m.Work, "MOLECULE_SCENARIO_DIRECTORY="+m.dir, "MOLECULE_PROJECT_DIRECTORY="+m.opts.Project,
		"MOLECULE_INSTANCE_CONFIG="+filepath.Join(m.Work, "instance_config.yml"), "MOLECULE_SCENARIO_NAME="+m.Name,
		"MOLECULE_PROVISIONER_NAME=ansible", "ANSIBLE_CONFIG="+filepath.Join(m.Work, configFile),
	)
	visible := m.Environ
	if exists(envFile) {
		data, err := value.Reader{}.File(envFile)
		m.Add(err)
		visible = WithEnv(envEntries(m.Mapping(data)), m.Environ...)
	}
	home, _ := python.LookupEnv(m.opts.Environ, "HOME")
	base := cmp.Or(
		firstExisting(m.opts.Project, ".config/molecule/config.yml", "extensions/molecule/config.yml"),
		firstExisting(cmp.Or(home, m.Work), ".config/molecule/config.yml"),
	)
	for _, file := range []string{base, m.File} {
		if file != "" {
			data, err := readInterpolated(file, visible, m.opts.Reader.Secrets)
			m.Add(err)
			m.top = overlay(m.top, m.Mapping(data))
		}
	}
}

// overlay merges mappings, and keeps the place of each key.
func overlay(below, above *value.Map) *value.Map {
	if below == nil || above == nil {
		return cmp.Or(above, below)
	}
	merged := above.Clone()
	for _, e := range below.Entries() {
		own, has := merged.Lookup(e.Key)
		inner, isMap := own.(*value.Map)
		if !has {
			merged.Put(e.Key, e.Value)
		} else if outer, wasMap := e.Value.(*value.Map); isMap && wasMap {
			merged.Put(e.Key, overlay(outer, inner))
		}
	}
	return merged
}

func (m *molecule) read() {
	top := m.Fields(m.top, "ansible", "dependency", "driver", "lint", "log", "platforms", "prerun", "provisioner",
		"role_name_check", "scenario", "shared_state", "verifier")
	m.withoutEffect(top, "lint", "log")
	if m.Flag(top, "shared_state") {
		m.unsupported(top, "shared_state", "Each scenario gets nodes of its own.")
	}
	provisioner := m.Fields(m.MappingAt(top, "provisioner"), "name", "ansible_args", "config_options", "connection_options", "env",
		"inventory", "lint", "log", "options", "playbooks")
	m.named(provisioner, "provisioner", "ansible", "")
	m.withoutEffect(provisioner, "lint")
	ansible := m.Fields(m.MappingAt(top, "ansible"), "cfg", "env", "executor", "playbooks")
	m.readDriver(m.Fields(m.MappingAt(top, "driver"), "name", "options", "provider", "safe_files", "ssh_connection_options",
		"cachier", "default_box", "parallel", "provision"))
	m.readPlatforms()
	m.readInventory(provisioner)
	m.readArguments(provisioner, m.Fields(m.MappingAt(ansible, "executor"), "backend", "args"))
	m.ini = iniText(m.Reader, overlay(m.MappingAt(provisioner, "config_options"), m.MappingAt(ansible, "cfg")))
	m.readSteps(overlay(m.MappingAt(provisioner, "playbooks"), m.MappingAt(ansible, "playbooks")))
	m.readDependency(m.Fields(m.MappingAt(top, "dependency"), "name", "enabled", "options", "env", "command"))
	m.readEnvironment(overlay(m.MappingAt(provisioner, "env"), m.MappingAt(ansible, "env")))
	if m.FlagOr(top, "prerun", true) {
		m.linkProject(m.Reader, m.opts.Project)
		m.requireFiles(m.opts.Project, "requirements.yml", "roles/requirements.yml", "collections/requirements.yml", "tests/requirements.yml")
	}
	if file := filepath.Join(m.dir, mocksFile); exists(file) {
		data, err := value.Reader{}.File(file)
		r := form.NewReader(mocksFile, file)
		m.Fleet.Mocks = mock.Read(r, data)
		m.Add(cmp.Or(err, r.Err()))
	}
	logged := value.NewMap(1).Set("provisioner", value.NewMap(1).Set("log", value.Bool(true)))
	m.files[moleculeFile] = overlay(logged, top)
}

// readEnvironment lets a relative folder in a search path start at the project, as in today's
// Molecule, or at the scenario, as in its manual.
func (m *molecule) readEnvironment(env *value.Map) {
	env = env.Clone()
	for _, name := range []string{"ANSIBLE_ROLES_PATH", "ANSIBLE_COLLECTIONS_PATH", "ANSIBLE_LIBRARY", "ANSIBLE_FILTER_PLUGINS"} {
		if written, isSet := env.Get(name); isSet {
			folders := filepath.SplitList(value.Text(written))
			for _, folder := range folders {
				if !filepath.IsAbs(folder) && !strings.HasPrefix(folder, "~") {
					folders = append(folders, filepath.Join(m.dir, folder))
				}
			}
			env.Set(name, value.Str(strings.Join(folders, ":")))
		}
	}
	m.Environ = WithEnv(m.Environ, envEntries(env)...)
}

// withoutEffect warns of keys that Molecule takes and does nothing with.
func (m *molecule) withoutEffect(in *value.Map, keys ...string) {
	for _, key := range keys {
		if in.Has(key) {
			m.warnf("%s: '%s' has no effect here, as in Molecule.", in.KeyPos(key), key)
		}
	}
}

func (m *molecule) unsupported(in *value.Map, key, remedy string) {
	m.Fail(in.KeyPos(key), "Shevek does not support '%s' in a Molecule scenario.", key).WithRemedy(remedy)
}

// named refuses a section whose name is not the one that Shevek supports.
func (m *molecule) named(section *value.Map, what, only, remedy string) {
	if name := cmp.Or(m.TextAt(section, "name"), only); name != only {
		m.Fail(section.KeyPos("name"), "Shevek does not support the %s '%s', only %s.", what, name, only).WithRemedy(remedy)
	}
}

const replaceNodes = "With --image IMAGE its platforms are containers of that image, and with --sim simulated hosts."

func (m *molecule) hasContainerDriver() bool {
	return slices.Contains([]string{"docker", "podman", "containers"}, m.driver)
}

func (m *molecule) readDriver(driver *value.Map) {
	m.driver = cmp.Or(m.TextAt(driver, "name"), "default")
	m.Environ = WithEnv(m.Environ, "MOLECULE_DRIVER_NAME="+m.driver)
	if m.opts.replacesNodes() {
		return
	}
	if !m.hasContainerDriver() {
		m.Fail(driver.KeyPos("name"), "Shevek does not support the driver '%s', only docker, podman and containers.", m.driver).WithRemedy(replaceNodes)
		return
	}
	options := m.MappingAt(driver, "options")
	for _, key := range options.Names() {
		if key != "managed" || !m.Flag(options, key) {
			m.unsupported(options, key, replaceNodes)
		}
	}
	m.withoutEffect(driver, "provider", "safe_files", "ssh_connection_options", "cachier", "default_box", "parallel", "provision")
}

func (m *molecule) readArguments(provisioner, executor *value.Map) {
	if backend := m.TextAt(executor, "backend"); backend != "" && backend != "ansible-playbook" {
		m.Fail(executor.KeyPos("backend"), "Shevek does not support the backend '%s', only ansible-playbook.", backend)
	}
	options := m.MappingAt(provisioner, "options")
	if !options.Has("skip-tags") && !options.Has("skip_tags") {
		m.Args = []string{"--skip-tags=molecule-notest,notest"}
	}
	args := m.Fields(m.MappingAt(executor, "args"), "ansible_playbook", "ansible_navigator")
	m.Args = slices.Concat(m.Args, flagsOf(options), m.Texts(provisioner, "ansible_args"), m.Texts(args, "ansible_playbook"))
}

// flagsOf writes a mapping of options as a command line has them.
func flagsOf(options *value.Map) (flags []string) {
	for name, v := range options.All() {
		flag := "--" + strings.ReplaceAll(name, "_", "-")
		if len(name) == 1 || strings.Trim(name, "v") == "" {
			flag = "-" + name
		}
		if set, isSwitch := v.(value.Bool); !isSwitch {
			flags = append(flags, flag, value.Text(v))
		} else if set {
			flags = append(flags, flag)
		}
	}
	return flags
}

// iniText writes an ansible.cfg with Molecule's defaults under the given sections.
func iniText(r *form.Reader, sections *value.Map) string {
	defaults := value.NewMap(4).Set("forks", value.NewInt(50)).Set("retry_files_enabled", value.Bool(false)).
		Set("host_key_checking", value.Bool(false)).Set("interpreter_python", value.Str("auto_silent"))
	sections = overlay(value.NewMap(1).Set("defaults", defaults), sections)
	var b strings.Builder
	for _, section := range sections.Names() {
		fmt.Fprintf(&b, "[%s]\n", section)
		for key, v := range r.MappingAt(sections, section).All() {
			fmt.Fprintf(&b, "%s = %s\n", key, strings.ReplaceAll(value.Text(v), "\n", "\n  "))
		}
	}
	return b.String()
}

func (m *molecule) readDependency(dependency *value.Map) {
	m.Environ = WithEnv(m.Environ, "MOLECULE_DEPENDENCY_NAME="+cmp.Or(m.TextAt(dependency, "name"), "galaxy"))
	if !m.FlagOr(dependency, "enabled", true) || slices.Contains(m.opts.Skip, string(Dependency)) {
		return
	}
	m.named(dependency, "dependency manager", "galaxy", "Install what it would, and add --skip dependency.")
	options := m.MappingAt(dependency, "options").Clone()
	files := []string{filepath.Join(m.dir, "requirements.yml"), filepath.Join(m.dir, "collections.yml")}
	for i, key := range []string{"role-file", "requirements-file"} {
		if file := m.TextAt(options, key); file != "" {
			files[i] = under(m.opts.Project, file)
		}
		options.Delete(key)
	}
	for i, file := range files {
		own := options.Clone()
		own.Delete([]string{"collections-path", "roles-path"}[i])
		if exists(file) {
			m.Requirements = append(m.Requirements, Requirement{Collections: i == 1, File: file, Args: flagsOf(own), Environ: envEntries(m.MappingAt(dependency, "env"))})
		}
	}
}
