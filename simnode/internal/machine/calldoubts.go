package machine

import (
	"path"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/value"
	"shevek/simnode/internal/simutil"
)

// Follow listens to the machine while it serves a module's call. end returns what it has heard,
// and the doubts about what the call's arguments name. A module also looks at much that its
// result does not rest on, so its own reads raise none.
func (m *Machine) Follow(call module.Call, isJob bool) (end func(module.Result) []string) {
	c := followedCall{Machine: m, name: all.Modules().Of(call).Name, args: call.Args}
	before := slices.Concat(c.pathDoubts(), c.accountDoubts())
	stop := m.listen()
	if isJob {
		m.noteJob()
	}
	return func(res module.Result) []string {
		doubts := stop()
		if res.Failed || !c.overwrites() {
			if res.Failed || c.name == "stat" {
				c.args = c.args.Clone().Update(res.Invocation) // in which ~ and variables are expanded
				before = append(before, c.pathDoubts()...)
			}
			doubts = append(doubts, before...)
		} else if c.name == "copy" && !call.Check && path.IsAbs(c.text("dest")) {
			m.noteRewritten(c.text("dest"))
		}
		var distinct []string
		for _, doubt := range append(doubts, c.resultDoubt(res), c.containerDoubt()) {
			if doubt != "" {
				distinct = withDoubt(distinct, printable(doubt))
			}
		}
		return distinct
	}
}

type followedCall struct {
	*Machine
	name string // the module's short one
	args *value.Map
}

// texts returns the values of some arguments, each of which may be a list.
func (c followedCall) texts(keys ...string) (texts []string) {
	for _, key := range keys {
		v, _ := c.args.Get(key)
		items := []value.Value{v}
		if list, ok := v.(*value.List); ok {
			items = list.Items
		}
		for _, item := range items {
			if !value.IsNull(item) {
				texts = append(texts, value.Text(item))
			}
		}
	}
	return texts
}

func (c followedCall) text(key string) string { return strings.Join(c.texts(key), ",") }

func (c followedCall) is(key string, on bool) bool {
	return simutil.OneOf(strings.ToLower(c.text(key)), simutil.Pick(on, "true yes on 1", "false no off 0"))
}

// overwrites reports whether a call that succeeds leaves the same whatever was there before.
func (c followedCall) overwrites() bool {
	switch c.name {
	case "copy":
		return !c.is("force", false) && !c.is("remote_src", true)
	case "file":
		return simutil.OneOf(c.text("state"), "absent directory")
	}
	return c.name == "dpkg_divert" || c.name == "alternatives" && c.text("state") == "absent"
}

// readsContent reports whether the call's status or result rests on all that a file or folder holds.
func (c followedCall) readsContent() bool {
	return simutil.OneOf(c.name, "archive assemble fetch find pamd replace slurp") || c.is("backrefs", true) || c.name == "copy" && c.is("remote_src", true)
}

func (c followedCall) pathDoubts() (doubts []string) {
	keys := []string{"path", "paths", "dest", "destfile", "name", "creates", "removes", "chdir", "executable"}
	if c.name != "copy" && c.name != "unarchive" || c.is("remote_src", true) {
		keys = append(keys, "src")
	}
	for _, file := range c.texts(keys...) {
		switch {
		case !path.IsAbs(file):
		case c.lacks(file) && len(Process{FS: c.Root}.Glob(file)) == 0:
			doubts = append(doubts, lackingPath(file))
		case c.invents(file) && !c.is("create", true):
			doubts = append(doubts, inventedPath(file))
		case simutil.OneOf(c.name, "file stat") && simutil.OneOf(file, "/bin/awk /bin/sh /usr/bin/awk /usr/bin/sh"):
			doubts = append(doubts, file+" is a link on a real host, and not in the model")
		case c.readsContent() && c.abridges(file):
			doubts = append(doubts, abridgedPath(file))
		}
	}
	return doubts
}

func (c followedCall) accountDoubts() (doubts []string) {
	users := c.texts("owner", "user")
	groups := c.texts("group", "groups")
	switch {
	case c.name == "user":
		users = c.texts("name", "user")
	case c.name == "group" && c.text("gid") != "":
		groups = c.texts("name")
	case c.name == "getent" && c.text("database") == "group":
		groups = c.texts("key")
	case c.name == "getent":
		users = c.texts("key")
	}
	for _, id := range c.texts("uid", "gid") {
		if simutil.OneOf(c.name, "user group") && mayBeTaken(simutil.Number(id)) && !c.is("non_unique", true) {
			doubts = append(doubts, "a real host may have given the id "+id+" to an account that is not modelled")
		}
	}
	for _, name := range users {
		doubts = append(doubts, c.lackingAccount("passwd", name))
	}
	for name := range strings.SplitSeq(strings.Join(groups, ","), ",") {
		doubts = append(doubts, c.lackingAccount("group", strings.TrimSpace(name)))
	}
	return doubts
}

// resultDoubt returns the doubt about a result that no program has had a part in, or "".
func (c followedCall) resultDoubt(res module.Result) string {
	msg := value.Field[value.String](res.Data, "msg").Text
	switch {
	case res.Failed && strings.Contains(msg, "Failed to find required executable"):
		return "a program that " + c.name + " needs is not modelled"
	case res.Failed && strings.Contains(msg, "the SSH server does not allow forwarding"):
		return "a network connection is not modelled"
	case c.name == "acl" && !c.Installed("acl") && c.Exists("/usr/bin/setfacl"):
		return "setfacl is assumed to be there, though the package acl is not installed"
	case c.name == "selinux" || c.name == "seboolean":
		return "SELinux is not modelled"
	case c.name == "filesystem":
		return "disks are not modelled"
	case c.name == "package_facts" || c.name == "service_facts":
		return "only some of a real host's " + strings.TrimSuffix(c.name, "_facts") + "s are modelled"
	case c.name == "getent" && c.text("key") == "" && c.abridges("/etc/"+c.text("database")):
		return abridgedPath("/etc/" + c.text("database"))
	case simutil.OneOf(c.name, "apk apt dnf dnf5 package") && strings.ContainsAny(strings.Join(c.texts("name", "pkg", "package"), ""), "=<>*"):
		return "the versions and the full list of packages are not modelled"
	case c.name == "timezone" && res.Failed && c.lacks(Zoneinfo+c.text("name")), c.name == "locale_gen" && res.Failed:
		return "only the commonest time zones and locales are modelled"
	}
	return ""
}
