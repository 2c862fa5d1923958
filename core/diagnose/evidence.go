package diagnose

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"shevek/core/diagnose/finding"
	"shevek/core/secret"
	"shevek/core/system/observe"
	"shevek/core/value"
)

// Kind is where a Trait comes from.
type Kind string

// The kinds.
const (
	KindFinding   Kind = "finding"
	KindArgument  Kind = "argument"
	KindUpload    Kind = "upload"
	KindVariable  Kind = "variable" // that the task read, or missed
	KindLogin     Kind = "login"
	KindOutput    Kind = "output" // of the task itself, or of a command that its module ran
	KindEarlier   Kind = "earlier"
	KindGroup     Kind = "group"
	KindInventory Kind = "inventory"
	KindFact      Kind = "fact"
)

// clue is one thing that is known of a host.
type clue struct {
	kind    Kind
	name    string // by which hosts are compared
	subject string // the part of the name that an error may quote
	value   string
	fold    string // clues that share it say the same thing
	// A host that has the scope, and no clue of this name, has the value absent.
	scope, absent string
	weight        int  // how relevant it is before the error is looked at
	before        bool // it was found before the task changed anything
	private       bool // not every user of the host may read its value
}

// evidence is what is known of one host at one task.
type evidence struct {
	host    string
	names   []string // its own: in the inventory, by its own account, and its addresses
	changed bool     // the task changed it
	clues   [][]clue // hosts share the parts, which are never changed
	scopes  []string
	private []string // texts that tasks have read there, and not every user may
}

// ownNames adds the inventory's names for a host to those that it gives itself, and puts the longest first.
func ownNames(host string, variables *value.Map, names []string) []string {
	names = append(names, host, value.Field[value.String](variables, "ansible_host").Text)
	slices.SortStableFunc(names, func(a, b string) int { return len(b) - len(a) })
	return names
}

// clues gathers a part of the evidence.
type clues struct {
	list   []clue
	scopes []string
}

func (e *evidence) take(c clues) {
	e.clues = append(e.clues, c.list)
	e.scopes = append(e.scopes, c.scopes...)
}

// The weights of the clues. relevance adds to them.
const (
	weightTask     = 60 // what the task was given
	weightTouched  = 55 // a finding about what it touched
	weightRead     = 50
	weightSetting  = 36 // how the host is reached, and whether an earlier task was done
	weightOutput   = 30
	weightHost     = 26 // a finding about the host as a whole
	weightGroup    = 22
	weightUnread   = 18
	weightFact     = 10
	weightIncident = 8
)

// addValue adds a clue for each leaf of v, named after like and the keys that lead there.
func (c *clues) addValue(like clue, v value.Value, depth int) {
	m, isMap := v.(*value.Map)
	if !isMap || depth == 0 || m.Len() == 0 {
		if text, ok := plain(v); ok {
			like.value = text
			if like.kind == KindVariable || like.kind == KindInventory {
				like.value = typed(v, text)
			}
			c.list = append(c.list, like)
		}
		return
	}
	for key, item := range decoded(m).All() {
		if like.kind != KindArgument && like.kind != KindInventory && saysNothing(key) {
			continue
		}
		leaf := like
		leaf.name += "." + key
		leaf.subject = key
		c.addValue(leaf, item, depth-1)
	}
}

// typed puts quotes round a string that would pass for a value of another type. text is plain's.
func typed(v value.Value, text string) string {
	if _, isString := v.(value.String); !isString || !otherType().MatchString(text) {
		return text
	}
	return `"` + text + `"`
}

var otherType = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:-?\d+(?:\.\d+)?|(?i:true|false|none)|\[.*\]|\{\}|\{[^{%].*\})$`)
})

// decoded returns a result of slurp with the text of its file, and any other mapping as it is.
func decoded(m *value.Map) *value.Map {
	if content, ok := slurped(m); ok && utf8.ValidString(content) {
		return m.Clone().Set("content", value.Str(content))
	}
	return m
}

// plain returns a value as text, unless it is large, a secret, or yet to be worked out.
func plain(v value.Value) (string, bool) {
	const maxItems, maxText = 200, 64 << 10
	var parts []string
	switch v := v.(type) {
	case value.String:
		return v.Text, !v.Is(value.Secret) && len(v.Text) <= maxText && !observe.HoldsCredentials([]byte(v.Text))
	case value.Null, value.Bool, value.Int, value.Float:
		return value.Text(v), true
	case *value.List:
		for _, item := range v.Items {
			text, ok := plain(item)
			if !ok || len(parts) == maxItems {
				return "", false
			}
			parts = append(parts, typed(item, text))
		}
		return "[" + strings.Join(parts, ", ") + "]", true
	case *value.Map:
		for key, item := range decoded(v).All() {
			if key == "diff" || key == "invocation" { // of a registered result: they quote files
				continue
			}
			text, ok := plain(item)
			if !ok || len(parts) == maxItems {
				return "", false
			}
			if namesSecret(key) {
				text = secret.Placeholder
			}
			parts = append(parts, key+": "+typed(item, text))
		}
		return "{" + strings.Join(parts, ", ") + "}", true
	}
	return "", false
}

// saysNothing is true for the keys of results and facts that differ by chance, or repeat another.
func saysNothing(key string) bool {
	switch key {
	case "start", "end", "delta", "elapsed", "date", "atime", "mtime", "ctime", "inode", "dev", "blocks", "nlink", "version", "pid",
		"stdout_lines", "stderr_lines", "md5sum", "invocation", "diff", "cmd", "src", "backup_file", "ansible_job_id", "results_file",
		"changed", "failed", "attempts", "cache_update_time", "cache_updated", "ansible_facts", "exception",
		"free", "used", "cached", "macaddress", "SSH_CLIENT", "SSH_CONNECTION", "SSH_TTY", "SUDO_COMMAND", "SHLVL", "OLDPWD", "_", "XDG_SESSION_ID":
		return true
	}
	return false
}

func (c *clues) addGroups(groups []string) {
	c.scopes = append(c.scopes, "groups")
	for _, group := range groups {
		if group != "all" && group != "ungrouped" {
			c.list = append(c.list, clue{kind: KindGroup, name: "group " + group, subject: group, value: group, fold: "group", scope: "groups", absent: "not " + group, weight: weightGroup})
		}
	}
}

// addVariables adds those of the inventory, or those that a task read.
func (c *clues) addVariables(kind Kind, variables *value.Map) {
	for name, v := range variables.All() {
		like := clue{kind: kind, name: "variable " + name, subject: name, fold: "variable " + name, scope: "variable " + name, absent: finding.Undefined, weight: weightRead}
		if kind == KindInventory {
			if strings.HasPrefix(name, "inventory_") {
				continue
			}
			like.name = "inventory " + like.name
			like.scope = "inventory"
			like.weight = weightUnread
		} else {
			c.scopes = append(c.scopes, like.scope)
		}
		c.addValue(like, v, 3)
	}
	if kind == KindInventory {
		c.scopes = append(c.scopes, "inventory")
	}
}

func (c *clues) addUndefined(names []string) {
	c.scopes = append(c.scopes, "undefined")
	for _, name := range names {
		c.list = append(c.list, clue{
			kind: KindVariable, name: "variable " + name, subject: name, value: finding.Undefined, fold: "variable " + name, scope: "undefined", absent: "defined", weight: weightRead,
		})
	}
}

func (c *clues) addArguments(args *value.Map) {
	if args == nil {
		return
	}
	c.scopes = append(c.scopes, "arguments")
	for name, v := range args.All() {
		if name == "_raw_params" {
			name = "cmd"
		} else if strings.HasPrefix(name, "_") || name == "checksum" && args.Has("_original_basename") {
			continue
		}
		c.addValue(clue{kind: KindArgument, name: "argument " + name, subject: name, fold: "argument " + name, scope: "arguments", absent: "not given", weight: weightTask}, v, 2)
	}
}

// addFacts also returns the names and addresses that the host gives itself.
func (c *clues) addFacts(facts *value.Map) (names []string) {
	short := value.NewMap(facts.Len())
	for name, fact := range facts.All() {
		short.Set(strings.TrimPrefix(name, "ansible_"), fact)
	}
	text := func(name string) string { return value.Field[value.String](short, name).Text }
	if distribution := text("distribution"); distribution != "" {
		release := strings.TrimSpace(distribution + " " + text("distribution_version") + " " + text("distribution_release"))
		c.list = append(c.list, clue{kind: KindFact, name: "fact distribution", subject: "distribution", value: release, fold: string(finding.AboutRelease), weight: weightHost})
	}
	texts := func(name string) []string {
		list, _ := short.Get(name)
		return value.Texts(list)
	}
	interfaces := texts("interfaces")
	for _, name := range []string{"default_ipv4", "default_ipv6"} {
		if route := value.Field[*value.Map](short, name); route != nil {
			state := map[bool]string{true: "set", false: "empty"}[route.Len() > 0]
			c.list = append(c.list, clue{kind: KindFact, name: "fact " + name, subject: name, value: state, fold: foldOfFact(name), weight: weightGroup})
		}
	}
	for name, fact := range short.All() {
		if name == "distribution" || isIncidental(name) || slices.Contains(interfaces, name) {
			continue
		}
		like := clue{kind: KindFact, name: "fact " + name, subject: name, fold: foldOfFact(name), weight: weightFact}
		if name == "env" || name == "local" || name == "packages" || name == "services" {
			like.scope = like.name
			like.absent = notThere
			c.scopes = append(c.scopes, like.scope)
		}
		c.addValue(like, fact, 3)
	}
	return append(texts("all_ipv4_addresses"), text("fqdn"), text("hostname"))
}

// isIncidental is true for the facts that tell one machine or moment from another, and no more.
func isIncidental(fact string) bool {
	switch fact {
	case "date_time", "uptime_seconds", "loadavg", "memfree_mb", "memory_mb", "swapfree_mb", "mounts", "devices", "device_links", "machine_id",
		"hostname", "nodename", "fqdn", "default_ipv4", "default_ipv6", "all_ipv4_addresses", "all_ipv6_addresses", "locally_reachable_ips",
		"interfaces", "product_uuid", "product_serial", "board_serial", "chassis_serial", "hostnqn", "iscsi_iqn", "processor", "gather_subset", "module_setup":
		return true
	}
	return strings.HasPrefix(fact, "ssh_host_key") || strings.HasPrefix(fact, "_")
}

func foldOfFact(name string) string {
	first, _, _ := strings.Cut(name, "_")
	switch first {
	case "distribution", "os", "lsb", "pkg":
		return string(finding.AboutRelease)
	case "python", "discovered":
		return string(finding.AboutPython)
	case "selinux":
		return string(finding.AboutSELinux)
	case "real", "effective":
		first = "user"
	case "machine", "userspace":
		first = "architecture"
	}
	return "fact " + first
}

// addFindings adds what a host was asked, or what a module saw there.
func (c *clues) addFindings(answers *value.Map) {
	for name, v := range answers.All() {
		t, subject := finding.Split(name)
		found := clue{kind: KindFinding, name: name, subject: subject, value: value.Text(v), fold: name, weight: weightTouched}
		switch t {
		case finding.AboutFacts:
			continue
		case finding.AboutListing:
			c.addEntries(subject, found.value)
			continue
		case finding.AboutSpace, finding.AboutInodes, finding.AboutMount:
			found.fold = string(t) + found.value
			found.weight = weightHost
		case finding.AboutLock, finding.AboutBecome, finding.AboutProxy:
			found.fold = string(t)
			found.weight = weightSetting
		case finding.AboutPath, finding.AboutAccess, finding.AboutContent:
			found.fold = finding.AboutPath.Of(subject)
			if isBelowMissing(answers, subject) {
				continue // the folder's finding says it
			}
		case finding.AboutRelease, finding.AboutPython, finding.AboutLimit, finding.AboutUmask, finding.AboutClock, finding.AboutSELinux, finding.AboutLogin, finding.AboutResolver, finding.AboutSudo, finding.AboutSearchPath:
			found.weight = weightHost + 1 // before the fact that says the same
		case finding.AboutHolds, finding.AboutEntries, finding.AboutConnection, finding.AboutTmp, finding.AboutTrust, finding.AboutProcesses:
			found.weight = weightSetting
		case finding.AboutPort: // a host that is asked about one port tells of all
			found.weight = weightSetting
			found.scope = "ports"
			found.absent = finding.Free
			c.scopes = append(c.scopes, found.scope)
		}
		c.list = append(c.list, found)
	}
}

// The values of an entry of a folder.
const (
	isThere  = "there"
	notThere = "not there"
)

func (c *clues) addEntries(dir, listing string) {
	scope := finding.AboutListing.Of(dir)
	c.scopes = append(c.scopes, scope)
	for _, name := range value.SplitLines(listing) {
		file := path.Join(dir, name)
		c.list = append(c.list, clue{
			kind: KindFinding, name: finding.AboutEntry.Of(file), subject: file, value: isThere, fold: finding.AboutPath.Of(file), scope: scope, absent: notThere, weight: weightSetting,
		})
	}
}

func isBelowMissing(answers *value.Map, file string) bool {
	return value.Field[value.String](answers, finding.AboutPath.Of(path.Dir(file))).Text == finding.Missing
}

// addStatus adds how an earlier task ended.
func (c *clues) addStatus(task, status string) {
	name := "earlier task [" + task + "]"
	done := clue{kind: KindEarlier, name: name, value: status, fold: name, scope: "earlier", absent: "not run", weight: weightSetting}
	if status == "ok" || status == "changed" {
		done.value = "done"
		c.list = append(c.list, clue{kind: KindEarlier, name: name + " status", value: status, fold: name, weight: weightIncident})
	}
	c.list = append(c.list, done)
}

// addEarlier adds what an earlier task was given, or gave.
func (c *clues) addEarlier(task, part string, v value.Value) {
	name := "earlier task [" + task + "]"
	c.addValue(clue{kind: KindEarlier, name: name + " " + part, fold: name, weight: weightOutput}, v, 2)
}

// factsNamed returns the facts that a task's text mentions.
func factsNamed(written string) (names []string) {
	for _, match := range factName().FindAllStringSubmatch(written, 50) {
		names = append(names, match[1])
	}
	return names
}

var factName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bansible_(?:facts[.\['"]+)?(\w+)`) })

// addObserved adds what a module found, and what its commands printed unless that is its result.
func (c *clues) addObserved(log *observe.Log, runsOneCommand bool, modes finding.Modes) {
	first := len(c.list)
	c.addFindings(finding.Observed(log))
	for i := first; i < len(c.list); i++ {
		c.list[i].before = true
	}
	for _, step := range log.Steps {
		if cmd := step.Command; cmd != nil && !runsOneCommand && cmd.Code == 0 && cmd.Err == nil && !cmd.Stdout.Withheld {
			line := strings.Join(cmd.Argv, " ")
			name := "output of " + line
			c.list = append(c.list, clue{kind: KindOutput, name: name, value: cmd.Stdout.Text, fold: name, weight: weightOutput, private: !modes.PrintsPublic(line, "")})
		}
	}
}
