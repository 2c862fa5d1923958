package simnode

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"shevek/core/form"
	"shevek/core/python/shlex"
	"shevek/core/value"
)

// containerKeys are the keys of a node that need an image.
func containerKeys() []string {
	return []string{"engine", "pull", "network", "command", "own_command", "env", "run_args"}
}

// simulatedKeys are the keys of a node that cannot stand beside an image, each with what to do instead.
func simulatedKeys() [][2]string {
	return [][2]string{
		{"distribution", "The image decides that."},
		{"python", "The image decides that. For a host with none, use the fault no-python."},
		{"systemd", "It is booted if the image has it. To do without, give a command, such as 'sleep infinity'."},
		{"repository", "Packages come from the image's own repositories."},
		{"replies", "Its programs are real. Put a script in files, or give the module a mock."},
	}
}

func refuseKey(key [2]string) *value.Problem {
	return value.Problemf(nil, "A node with an image cannot have %s.", key[0]).WithRemedy(key[1])
}

// container reads the keys of a node that has an image. It is nil for any other.
func (r *fleetReader) container(m *value.Map) *Container {
	if !m.Has("image") {
		for _, key := range slices.DeleteFunc(containerKeys(), func(key string) bool { return !m.Has(key) }) {
			r.Fail(m.KeyPos(key), "%s is for a node that has an image.", key)
		}
		return nil
	}
	for _, key := range simulatedKeys() {
		if m.Has(key[0]) {
			r.Note(m.KeyPos(key[0]), refuseKey(key))
		}
	}
	c := &Container{
		Image: r.TextAt(m, "image"), Engine: r.TextAt(m, "engine"), Pull: r.Flag(m, "pull"), Networks: r.Texts(m, "network"),
		Command: r.words(m, "command"), OwnCommand: r.Flag(m, "own_command"), Args: r.words(m, "run_args"),
	}
	env := r.MappingAt(m, "env")
	for _, entry := range env.Entries() {
		name := value.Text(entry.Key)
		c.Env = append(c.Env, name+"="+r.TextAt(env, name))
	}
	problems := c.problems()
	for _, key := range append([]string{"image"}, containerKeys()...) {
		r.Note(m.KeyPos(key), problems[key])
	}
	return c
}

// words reads a list, or a line that is split as by a shell.
func (r *fleetReader) words(m *value.Map, key string) []string {
	line, isLine := form.Field(m, key).(value.String)
	if !isLine {
		return r.Texts(m, key)
	}
	words, err := shlex.Split(line.Text)
	if err != nil {
		r.Fail(m.KeyPos(key), "In %s, a quote is not closed.", key)
	}
	return words
}

// IsImageName reports whether an engine would take text as the name of an image, and not as an option.
func IsImageName(text string) bool { return regexp.MustCompile(`^\w[\w.:/@+-]*$`).MatchString(text) }

// problems returns what is wrong, by the key of a fleet file.
func (c *Container) problems() map[string]*value.Problem {
	found := map[string]*value.Problem{}
	if !IsImageName(c.Image) {
		found["image"] = value.Problemf(nil, "'%s' cannot be the name of an image.", c.Image)
	}
	if !slices.Contains([]string{"", "docker", "podman"}, c.Engine) {
		found["engine"] = value.Problemf(nil, "engine must be docker or podman, not '%s'.", c.Engine)
	}
	if c.OwnCommand && len(c.Command) > 0 {
		found["own_command"] = value.Problemf(nil, "Give only one of command and own_command.")
	}
	if slices.Contains(c.Networks, NoNetwork) && len(c.Networks) > 1 {
		found["network"] = value.Problemf(nil, "A node whose network is %s can have no other.", NoNetwork)
	}
	for _, name := range c.Networks {
		if name == "host" || name == "bridge" || !regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`).MatchString(name) {
			found["network"] = value.Problemf(nil, "'%s' cannot be the name of a network that is made for the fleet.", name).
				WithRemedy("For one of the engine's own, put --network in run_args.")
		}
	}
	for _, pair := range c.Env {
		if !regexp.MustCompile(`^[^\s=#]+=`).MatchString(pair) {
			name, _, _ := strings.Cut(pair, "=")
			found["env"] = value.Problemf(nil, "'%s' cannot be the name of a variable that has a value.", name)
		}
	}
	return found
}

// checkContainer is check for a node that has a Container.
func (n Node) checkContainer() (problem *value.Problem) {
	given := map[string]bool{
		"distribution": n.Distribution != "", "python": n.Python != "", "systemd": n.Systemd, "repository": n.Repository != nil, "replies": n.Replies != nil,
	}
	for _, key := range simulatedKeys() {
		if given[key[0]] {
			problem = cmp.Or(problem, refuseKey(key))
		}
	}
	problems := n.Container.problems()
	for _, key := range append([]string{"image"}, containerKeys()...) {
		problem = cmp.Or(problem, problems[key])
	}
	for _, mount := range n.Mounts {
		problem = cmp.Or(problem, mount.CheckInContainer())
	}
	for _, fault := range n.Faults {
		problem = cmp.Or(problem, fault.checkInContainer())
	}
	return problem
}

// CheckInContainer returns why a node with an image cannot have the mount, or nil.
func (m Mount) CheckInContainer() *value.Problem {
	dir := path.Clean(m.Path)
	top, _, _ := strings.Cut(strings.TrimPrefix(dir, "/"), "/")
	switch {
	case top == "proc" || top == "sys" || top == "dev":
		return value.Problemf(nil, "A node with an image cannot have a mount on %s, which is the kernel's.", dir)
	case (m.Free != nil || m.FreeInodes != nil) && slices.Contains([]string{"/", "/run", "/var/run"}, dir):
		return value.Problemf(nil, "A node with an image cannot limit the room on %s.", dir).WithRemedy("Name the folders that the tasks write to.")
	}
	return nil
}

// checkInContainer returns why a node with an image cannot have the fault, or nil.
func (f Fault) checkInContainer() *value.Problem {
	like, mounts := map[Fault]Mount{NoExec: {}, ReadOnly: {}, FullDisk: {Free: new(int64)}, NoInodes: {FreeInodes: new(int64)}}[f.kind()]
	if !mounts || f.value() == "" {
		return nil
	}
	for like.Path = range strings.SplitSeq(f.value(), ",") {
		if problem := like.CheckInContainer(); problem != nil {
			return value.Because(problem, nil, "The fault "+string(f)+" cannot be applied")
		}
	}
	return nil
}

// settings returns the keys of a node that say how its container is run.
func (c *Container) settings() *value.Map {
	f := newFields()
	if c == nil {
		return f.Map
	}
	env := value.NewMap(len(c.Env))
	for _, pair := range c.Env {
		name, text, _ := strings.Cut(pair, "=")
		env.Set(name, value.Str(text))
	}
	return f.text("image", c.Image).text("engine", c.Engine).flag("pull", c.Pull).set("network", value.Strs(c.Networks)).
		set("command", value.Strs(c.Command)).flag("own_command", c.OwnCommand).set("env", env).set("run_args", value.Strs(c.Args)).Map
}
