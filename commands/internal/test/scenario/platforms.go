package scenario

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/form"
	"shevek/core/python/shlex"
	"shevek/core/value"
	"shevek/simnode"
)

// Build describes an image that is made from a platform's own.
type Build struct {
	Template string     // of the Dockerfile; "" for one that adds what roles expect
	Platform *value.Map // the template's item
	Context  string
	Args     []string // options of the engine's build command
	Environ  []string // the values of its --build-arg
}

// runOptions returns, for each key of a platform whose items are the values of an option of the
// engine's run command, that option.
func runOptions() map[string]string {
	return map[string]string{
		"capabilities": "--cap-add", "cgroupns_mode": "--cgroupns", "cpus": "--cpus", "devices": "--device", "dns_servers": "--dns",
		"exposed_ports": "--expose", "hostname": "--hostname", "memory": "--memory", "memory_swap": "--memory-swap", "pid_mode": "--pid",
		"platform": "--platform", "published_ports": "--publish", "runtime": "--runtime", "security_opts": "--security-opt",
		"shm_size": "--shm-size", "stop_signal": "--stop-signal", "user": "--user", "volumes": "--volume",
	}
}

func refusedKeys() []string {
	return []string{
		"cacert_path", "cache_from", "cert_path", "cgroup_manager", "docker_host", "docker_networks", "ip", "key_path", "kill_signal", "links",
		"mounts", "restart_policy", "restart_retries", "storage_driver", "storage_opt", "tls_verify",
	}
}

// checkKeys refuses a key that no driver of containers has. Of another driver's, which may be any,
// it refuses only what looks like a slip in one that counts.
func (m *molecule) checkKeys(platform *value.Map) {
	common := []string{"name", "groups", "children"}
	if m.hasContainerDriver() {
		m.Fields(platform, slices.Concat(common, slices.Sorted(maps.Keys(runOptions())), refusedKeys(), []string{
			"image", "registry", "pull", "pre_build_image", "dockerfile", "buildargs", "command", "override_command", "env", "environment", "pkg_extras",
			"privileged", "tty", "tmpfs", "ulimits", "sysctls", "labels", "etc_hosts", "networks", "network", "network_mode", "systemd", "extra_opts",
		})...)
		return
	}
	for _, key := range platform.Names() {
		if hint := value.DidYouMean(key, common); hint != "" && !slices.Contains(common, key) {
			m.Fail(platform.KeyPos(key), "'%s' is not a key of a platform.", key).WithRemedy(hint)
		}
	}
}

func (m *molecule) readPlatforms() {
	platforms := form.List(m.top, "platforms")
	if len(platforms) == 0 {
		m.Fail(cmp.Or(m.top.KeyPos("platforms"), m.top.KeyPos("driver")), "The scenario has no platforms.").
			WithRemedy("Shevek starts the nodes itself, and cannot leave that to a create playbook. List them under platforms, each with a name and an image.")
	}
	for _, entry := range platforms {
		platform := m.Mapping(entry)
		m.checkKeys(platform)
		node := simnode.Node{Name: m.TextAt(platform, "name"), Groups: m.Texts(platform, "groups")}
		if node.Name == "" {
			m.Fail(nil, "Each platform needs a name.")
		} else if slices.ContainsFunc(m.Fleet.Nodes, func(other simnode.Node) bool { return other.Name == node.Name }) {
			m.Fail(platform.KeyPos("name"), "Two platforms are named %s.", node.Name)
		}
		switch {
		case m.opts.Sim:
			m.simulatePlatform(&node, platform)
		case m.opts.Image != "":
			node.Container = &simnode.Container{Image: m.opts.Image, Env: envEntries(m.MappingAt(platform, "env")), Networks: m.networks(platform)}
		case m.Reader.Err() == nil:
			node.Container = m.container(node.Name, platform)
		}
		m.opts.adjust(node.Container)
		m.Fleet.Nodes = append(m.Fleet.Nodes, node)
	}
}

// adjust applies the flags to a container, which may be nil.
func (o Options) adjust(c *simnode.Container) {
	if c == nil {
		return
	}
	c.Pull = !o.Offline && (c.Pull || o.Pull)
	if o.Offline && !slices.Contains(c.Networks, simnode.NoNetwork) {
		c.Networks = []string{simnode.PrivateNetwork}
	}
}

func (m *molecule) simulatePlatform(node *simnode.Node, platform *value.Map) {
	command, own := m.command(platform)
	node.Systemd = own || platform.Has("box") || slices.ContainsFunc(command, func(word string) bool { return slices.Contains([]string{"init", "systemd"}, filepath.Base(word)) })
	key := "image"
	if !platform.Has(key) {
		key = "box"
	}
	m.Note(platform.KeyPos(key), simulate(node, cmp.Or(m.TextAt(platform, key), node.Name)))
	for _, key := range []string{"volumes", "mounts", "env", "user", "hostname", "etc_hosts", "devices", "sysctls", "network_mode"} {
		bears := func(v value.Value) bool {
			text := value.Text(v)
			return key == "volumes" && strings.Contains(text, ":") && !strings.HasPrefix(text, "/sys/fs/cgroup") || key != "volumes" && text != node.Name
		}
		if slices.ContainsFunc(form.List(platform, key), bears) {
			m.Doubts = append(m.Doubts, value.Problemf(nil, "%s: the simulated host %s does not follow '%s'.", platform.KeyPos(key), node.Name, key))
		}
	}
	if file := m.dockerfile(platform); file != "" && !m.Flag(platform, "pre_build_image") {
		m.Doubts = append(m.Doubts, value.Problemf(nil, "The simulated host %s has nothing of what %s adds.", node.Name, file))
	}
}

// command returns a platform's first process. own says that it is the image's.
func (m *molecule) command(platform *value.Map) (words []string, own bool) {
	if !m.FlagOr(platform, "override_command", true) {
		return nil, true
	}
	switch written := form.Field(platform, "command").(type) {
	case nil:
		return []string{"sh", "-c", "while true; do sleep 10000; done"}, false
	case *value.List:
		words = value.Texts(written)
	default:
		var err error
		if words, err = shlex.Split(m.TextAt(platform, "command")); err != nil {
			m.Fail(platform.KeyPos("command"), "The command cannot be read: %v.", err)
		}
	}
	return words, len(words) == 0
}

func (m *molecule) dockerfile(platform *value.Map) string {
	if named := m.TextAt(platform, "dockerfile"); named != "" && exists(under(m.dir, named)) {
		return under(m.dir, named)
	} else if named != "" {
		m.warnf("%s: there is no %s, so the image is built without it, as in Molecule.", platform.KeyPos("dockerfile"), named)
		return ""
	}
	return firstExisting(m.dir, "Dockerfile.j2")
}

func (m *molecule) networks(platform *value.Map) (names []string) {
	for _, entry := range form.List(platform, "networks") {
		names = append(names, m.TextAt(m.Mapping(entry), "name"))
	}
	return names
}

// container reads the keys of a platform that say how its container is made.
func (m *molecule) container(host string, platform *value.Map) *simnode.Container {
	idle := []string{"environment", "pkg_extras"}
	if m.driver == "docker" {
		idle = append(idle, "systemd", "extra_opts", "network")
	}
	m.withoutEffect(platform, idle...)
	for _, key := range refusedKeys() {
		if platform.Has(key) {
			m.unsupported(platform, key, replaceNodes)
		}
	}
	c := &simnode.Container{Image: m.TextAt(platform, "image"), Pull: m.Flag(platform, "pull"), Env: envEntries(m.MappingAt(platform, "env")), Args: m.runArgs(platform)}
	if c.Image == "" {
		m.Fail(platform.KeyPos("name"), "The platform %s needs an image.", host)
	}
	if m.driver != "containers" {
		c.Engine = m.driver
	}
	registry := m.Fields(m.MappingAt(platform, "registry"), "url", "credentials")
	if registry.Has("credentials") {
		m.unsupported(registry, "credentials", "Log in to the registry with the engine's own login command.")
	}
	if url := m.TextAt(registry, "url"); url != "" {
		c.Image = url + "/" + c.Image
	}
	c.Command, c.OwnCommand = m.command(platform)
	m.joinNetworks(c, platform)
	if !m.Flag(platform, "pre_build_image") {
		build := Build{Template: m.dockerfile(platform), Platform: platform, Context: m.dir, Environ: envEntries(m.MappingAt(platform, "buildargs"))}
		for _, name := range m.MappingAt(platform, "buildargs").Names() {
			build.Args = append(build.Args, "--build-arg="+name)
		}
		if name := m.TextAt(platform, "platform"); name != "" {
			build.Args = append(build.Args, "--platform="+name)
		}
		m.Builds[host] = build
	}
	m.PublishesPorts = m.PublishesPorts || platform.Has("published_ports")
	return c
}

func (m *molecule) runArgs(platform *value.Map) (args []string) {
	for key, v := range platform.All() {
		m.At = platform.KeyPos(key)
		switch key {
		case "privileged", "tty":
			if m.Flag(platform, key) {
				args = append(args, "--"+key)
			}
		case "ulimits":
			for _, limit := range m.Texts(platform, key) {
				if !strings.Contains(limit, "=") {
					limit = strings.Replace(limit, ":", "=", 1)
				}
				args = append(args, "--ulimit="+limit)
			}
		case "tmpfs":
			args = append(args, pairs("--tmpfs", ":", v)...)
		case "sysctls":
			args = append(args, pairs("--sysctl", "=", v)...)
		case "labels":
			args = append(args, pairs("--label", "=", v)...)
		case "etc_hosts":
			if text, isText := v.(value.String); isText { // a mapping as Python writes it
				parsed, err := value.Reader{}.YAML(&value.Source{Name: "etc_hosts", Text: text.Text})
				m.Add(err)
				v = parsed
			}
			args = append(args, pairs("--add-host", ":", m.Mapping(v))...)
		case "systemd":
			if m.driver != "docker" {
				args = append(args, "--systemd="+strings.ToLower(value.Text(v)))
			}
		case "extra_opts":
			if m.driver != "docker" {
				args = append(args, m.Texts(platform, key)...)
			}
		default:
			if option := runOptions()[key]; option != "" {
				args = append(args, pairs(option, "", v)...)
			}
		}
	}
	return args
}

// pairs gives an option once for each item of a list or entry of a mapping.
func pairs(option, separator string, v value.Value) (args []string) {
	switch v := v.(type) {
	case value.Null:
	case *value.Map:
		for name, setting := range v.All() {
			args = append(args, option+"="+name+separator+value.Text(setting))
		}
	case *value.List:
		for _, item := range v.Items {
			args = append(args, pairs(option, separator, item)...)
		}
	default:
		args = []string{option + "=" + value.Text(v)}
	}
	return args
}

func (m *molecule) joinNetworks(c *simnode.Container, platform *value.Map) {
	c.Networks = m.networks(platform)
	for _, entry := range form.List(platform, "networks") {
		network, _ := entry.(*value.Map)
		for _, key := range network.Names() {
			if key != "name" {
				m.unsupported(network, key, "On a network, each node is reached by its platform's name.")
			}
		}
	}
	key := "network_mode"
	if m.driver != "docker" && platform.Has("network") {
		key = "network"
	}
	switch mode := m.TextAt(platform, key); {
	case mode == "" || mode == "default" || mode == "bridge":
	case mode == "host" || strings.Contains(mode, ":"):
		if !m.opts.Offline {
			c.Args = append(c.Args, "--network="+mode)
		}
	default:
		c.Networks = append(c.Networks, mode)
	}
}
