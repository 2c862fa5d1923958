// Package check reads a project without running it, and says of each module, plugin, keyword and
// setting in it how Shevek would run that.
package check

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/action"
	"shevek/core/engine"
	"shevek/core/module/argspec"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// Checker looks into the playbooks of one project. It is for one goroutine.
type Checker struct {
	ledger
	run    *engine.Engine
	loader *playbook.Loader

	mentions  []mention        // judged last, since any role may bring a plugin
	scanned   set[value.Value] // lists and mappings
	texts     set[textKey]
	files     set[string]     // of variables, and folders
	playbooks set[string]     // that have been read, perhaps by an import
	taskFiles map[string]bool // by path: whether it holds tasks
	followed  map[includeKey][]*playbook.Role
	// templates are the template files to read last, when tasks have given their delimiters.
	templates map[string]template.FileOptions
	// settingVariables are the names of the variables that give a setting its value.
	settingVariables set[string]
	rendered         set[string]              // the template files that a task names
	specs            map[string]*argspec.Spec // by action

	conditions set[condition]
	types      map[string]string // of the variables that the project defines; "bool" if it may be that
	empty      set[string]       // those that it defines as empty or zero somewhere
	flags      set[string]       // the keys to which it gives a boolean
	registered set[string]
	loops      map[value.Value]string // by condition: what its task loops over

	notified         map[*playbook.Play][]notification
	answered         map[*playbook.Play][]string // the names and topics of its handlers, also of those that do not load
	anyAnswered      set[string]                 // those of all plays
	includedHandlers []*playbook.Task
	unanswered       []notification
	hasUnknownRole   bool     // a role that was not read may bring handlers
	roles            []string // the folders of those that have been read

	hosts            []*value.Map    // the facts of each platform that the check is for
	otherSystems     []string        // words that name the others
	excluding        map[string]bool // by condition: whether it fails on all of hosts
	elsewhere        bool            // what is being read is reached only on other platforms
	includeElsewhere bool            // so is the include that is being followed
}

// New takes over the loader of an engine, which must not run afterwards.
func New(run *engine.Engine) *Checker {
	c := &Checker{
		ledger: ledger{uses: map[Finding]set[Place]{}, errors: set[exactNote]{}, unchecked: set[exactNote]{}, explained: set[string]{}},
		run:    run, loader: run.Loader(), scanned: set[value.Value]{}, texts: set[textKey]{}, files: set[string]{},
		taskFiles: map[string]bool{}, followed: map[includeKey][]*playbook.Role{}, templates: map[string]template.FileOptions{}, settingVariables: settingVariables(),
		rendered: set[string]{}, specs: map[string]*argspec.Spec{}, conditions: set[condition]{}, types: map[string]string{},
		empty: set[string]{}, flags: set[string]{}, registered: set[string]{},
		loops: map[value.Value]string{}, answered: map[*playbook.Play][]string{},
		anyAnswered: set[string]{}, playbooks: set[string]{},
		notified: map[*playbook.Play][]notification{}, excluding: map[string]bool{},
	}
	c.loader.Observer = observer{c}
	return c
}

// Playbooks looks into playbooks, and all that they import or may include. Those at the top of
// a project come first, since what they import need not be read again.
func (c *Checker) Playbooks(paths []string) {
	byDepth := func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") }
	for _, path := range slices.SortedStableFunc(slices.Values(paths), byDepth) {
		if whole, _ := filepath.Abs(path); !c.playbooks[whole] {
			c.playbook(path)
		}
	}
}

func (c *Checker) playbook(path string) {
	loaded, err := c.loader.Load(path)
	c.Fail(err)
	if loaded == nil {
		return
	}
	for _, play := range loaded.Plays {
		if play != nil {
			c.hasUnknownRole = errors.Is(err, playbook.ErrMissing)
			c.play(play, false)
		}
	}
}

// play looks into what the loader has not. The play of a role alone may lack handlers that its users have.
func (c *Checker) play(play *playbook.Play, ofRoleAlone bool) {
	c.playFiles(play)
	for _, section := range play.Sections {
		c.steps(play, section)
	}
	c.handlers(play, play.Handlers)
	c.matchHandlers(play, ofRoleAlone)
}

// Report adds the settings, the inventory and the templates, and returns all that has been found.
func (c *Checker) Report() Report {
	c.settings()
	c.inventory()
	c.varsPlugins()
	c.templateFiles()
	c.judgeMentions()
	c.judgeConditions()
	c.judgeNotifications()
	c.unreadTaskFiles()
	return c.report()
}

// observer implements playbook.Observer.
type observer struct{ *Checker }

func (o observer) Keyword(name string, v value.Value, at *value.Pos) {
	if playbook.ShortName(name) == "import_playbook" {
		name = "import_playbook"
	}
	if name == "hosts" || name == "import_playbook" {
		o.playbooks.add(placeOf(at).File)
	}
	if lookup, isLoop := strings.CutPrefix(name, "with_"); isLoop {
		native := template.CheckLookup(lookup) == nil
		o.mention(template.Mention{Kind: "lookup", Name: lookup, Native: native, Pos: at})
		if !native && !o.run.Bridge.Has("lookup", lookup, false) {
			o.explained.add(at.String())
		}
	} else {
		o.Add(NativeUnless(Keyword, name, nil), at)
	}
	switch name {
	case "block", "rescue", "always", "tasks", "pre_tasks", "post_tasks", "handlers", "roles": // the loader reports what is in them
	case "when", "changed_when", "failed_when", "until":
		o.scan(v, template.Expression)
		o.noteConditions(v, at)
	case "vars":
		variables, _ := v.(*value.Map)
		o.variables(variables)
	case "loop_control":
		control, _ := v.(*value.Map)
		o.scanOptions(control, "break_when")
		o.noteConditions(argspec.Get(control, "break_when"), at)
	case "register":
		projections, isMap := v.(*value.Map)
		for _, entry := range projections.Entries() {
			o.scan(entry.Value, template.Expression)
			o.noteType(value.Text(entry.Key), value.Null{})
		}
		if !isMap {
			o.registered.add(value.Text(v))
			o.noteType(value.Text(v), value.NewMap(1).Set("changed", value.Bool(false)))
		}
	case "connection":
		o.chosen(Connection, v, at)
	case "become_method":
		o.chosen(Become, v, at)
	case "strategy":
		o.chosen(Strategy, v, at)
	default:
		o.scan(v, template.Inline)
	}
}

func (o observer) Role(role *playbook.Role) {
	o.variables(role.Params)
	if o.files.add(role.Path) {
		o.roles = append(o.roles, role.Path)
		o.variablesUnder(role.Path + "/defaults")
		o.variablesUnder(role.Path + "/vars")
		o.templatesUnder(role.Path + "/templates")
	}
}

func (o observer) Task(play *playbook.Play, t *playbook.Task) {
	defer o.goElsewhere(o.excludesHosts(t.When))()
	o.action(t)
	o.options(t)
	o.noteNotifications(play, t)
	o.noteLoop(t)
	if t.Handler {
		o.answered[play] = append(o.answered[play], engine.Notifications(t)...)
	}
	expression := action.TraitsOf(t.Action).Expression
	for _, layer := range t.Args {
		if args, ok := layer.(*value.Map); !ok {
			o.scan(layer, template.Inline)
		} else if action.TraitsOf(t.Action).DefinesVariables {
			o.variables(args)
		} else {
			o.scanOptions(args, expression)
		}
	}
	switch t.Action {
	case "include_vars":
		o.includedVariables(play, t)
	case "assert":
		o.noteConditions(argspec.Get(writtenArgs(t), "that"), t.ActionPos)
	case "template":
		o.renderedFiles(play, t)
	}
}

func (c *Checker) action(t *playbook.Task) {
	switch external := t.External; {
	case t.Templated != nil:
		c.skip(value.Problemf(t.ActionPos, "The module's name is a template."))
	case t.Action == "" && external == nil:
		c.explained.add(t.Pos.String())
		c.elsewhere = c.includeElsewhere // its own condition does not keep the file from failing to load
		c.use(Refused(Module, t.Written, c.Absent(string(Module), t.Written, value.DidYouMean(playbook.ShortName(t.Written), c.loader.Actions.Names()))), t.ActionPos)
	case external == nil:
		c.Add(NativeUnless(Module, t.Action, nil), t.ActionPos)
	case external.Removed != "":
		c.explained.add(t.Pos.String())
		c.Add(Refused(Module, t.Written, &value.Problem{Summary: external.Removed}), t.ActionPos)
	case external.Action != "":
		c.use(BridgedUnless(Action, t.Action, external.ActionPath, external.Unusable), t.ActionPos)
	case external.Module == "":
		c.use(Refused(Module, t.Written, external.Unusable), t.ActionPos)
	default:
		c.use(BridgedUnless(Module, t.Action, external.Module, external.Unusable), t.ActionPos)
	}
}

// collectionOf returns the collection that a full name starts with, or "" if that is Ansible's own or there is none.
func collectionOf(name string) string {
	if parts := strings.SplitN(playbook.ShortName(name), ".", 3); len(parts) == 3 {
		return parts[0] + "." + parts[1]
	}
	return ""
}

// Absent says why there is no plugin of a name. suggestion is the remedy if it is misspelt, or "".
func (c *Checker) Absent(kind, name, suggestion string) *value.Problem {
	switch collection := collectionOf(name); {
	case collection != "" && c.run.Bridge.CollectionDir(collection) == "":
		return value.Problemf(nil, "The %s '%s' is in the collection %s, which is not installed.", kind, name, collection).
			WithRemedy("Install it with: shevek galaxy collection install " + collection)
	case collection != "":
		return value.Problemf(nil, "The installed %s has no %s '%s'.", collection, kind, name).
			WithRemedy("Check the name, and the version of the collection that the project asks for.")
	case suggestion == "":
		suggestion = "Install the role or collection that has it, or correct the name."
	}
	return value.Problemf(nil, "No %s named '%s' was found.", kind, name).WithRemedy(suggestion)
}
