package playbook

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"shevek/core/filecache"
	"shevek/core/value"
)

// Actions is what the loader must know of modules and actions.
type Actions interface {
	// Known reports whether an action exists, and whether it takes free-form text.
	Known(name string) (known, freeForm bool)
	Names() []string
	// Resolve returns the short name of the action that a task means, given its collections.
	Resolve(written string, collections []string) (name string, ok bool)
}

// Loader reads playbooks, and at run time what they include. It is safe for
// concurrent use once its fields are set.
type Loader struct {
	Reader    value.Reader
	Actions   Actions
	RolesPath []string
	Plugins   Plugins
	// PrivateRoles hides the variables of a role from the rest of its play, unless it is made public.
	PrivateRoles bool
	// PublicIncludes makes include_role public unless it says otherwise.
	PublicIncludes bool
	// MergeMaps merges the mappings that several files of a role's vars or defaults define.
	MergeMaps bool
	// LenientKeywords makes a keyword that an include does not take a warning.
	LenientKeywords bool
	// Rejected are the modules that no task may name.
	Rejected RejectList
	// Static evaluates the name of an import, which may use only the variables known
	// before any host is: those of the play, the context and the command line.
	Static           func(v value.Value, play *Play, c *Context) (value.Value, error)
	Warn, Deprecated func(*value.Problem)
	// Mocked reports whether a mock answers for a module, which then need not exist. It may be nil.
	Mocked        func(names ...string) bool
	SawTags       func([]string) // is given the tags that are written; may be nil
	LenientGroups bool           // faulty metadata of an action group gets no warning
	Observer      Observer       // may be nil

	previews bool
	files    filecache.Cache[value.Value]
	unusable sync.Map // the names of the actions that have been warned of
}

// ErrMissing is the cause when a playbook, task file or role does not exist.
var ErrMissing = errors.New("not found")

// ErrNoRoleFile is the cause when a role lacks the file that tasks_from or its like names.
var ErrNoRoleFile = errors.New("not in the role")

// ErrUnknownAction is the cause when a task names a module that Shevek lacks.
var ErrUnknownAction = errors.New("unknown action")

// ErrMeaning is the cause of the mistakes that Ansible does not count as syntax: a bad
// name of a variable or argument, an unknown meta action and a cycle of roles.
var ErrMeaning = errors.New("no meaning")

// maxDepth bounds how deeply files and roles may import or include each other.
const maxDepth = 250

func missing(pos *value.Pos, format string, args ...any) *value.Problem {
	p := value.Problemf(pos, format, args...)
	p.Err = ErrMissing
	return p
}

// Load reads the playbook at path. The error joins those of all its plays.
func (l *Loader) Load(path string) (*Playbook, error) {
	dir, err := filepath.Abs(".")
	if err != nil {
		return nil, err
	}
	found, c := l.findPlaybook(dir, path, Context{})
	if found != under(dir, path) {
		path = found
	}
	plays, err := l.plays(found, nil, c, nil)
	return &Playbook{Path: path, Plays: plays}, err
}

// plays reads a playbook. outer and vars come from the imports that led to it.
func (l *Loader) plays(path string, at *value.Pos, outer Context, vars *value.Map) ([]*Play, error) {
	if slices.Contains(outer.Files, path) {
		return nil, value.Problemf(at, "The playbook %s imports itself.", path)
	}
	data, err := l.Data(path, at)
	if err != nil {
		return nil, err
	}
	list, ok := data.(*value.List)
	switch {
	case value.IsNull(data):
		return nil, value.Problemf(nil, "Empty playbook, nothing to do: %s", path)
	case !ok:
		return nil, value.Problemf(startOf(data, path), "A playbook must be a list of plays, not a %s: %s", data.Type(), path).
			WithRemedy("Start each play with '- '.")
	case len(list.Items) == 0:
		return nil, value.Problemf(nil, "A playbook must contain at least one play: %s", path)
	}
	outer.Files = extend(outer.Files, path)
	var plays []*Play
	var errs []error
	for _, item := range list.Items {
		found, err := l.entry(item, list.Pos, outer, vars)
		plays = append(plays, found...)
		errs = append(errs, err)
	}
	return plays, errors.Join(errs...)
}

func (l *Loader) entry(item value.Value, within *value.Pos, outer Context, vars *value.Map) ([]*Play, error) {
	m, ok := item.(*value.Map)
	if !ok {
		return nil, value.Problemf(cmp.Or(value.PosOf(item), within), "Playbook entries must be either valid plays or 'import_playbook' statements.")
	}
	dir := filepath.Dir(outer.Files[len(outer.Files)-1])
	at := slices.IndexFunc(m.Names(), func(key string) bool { return ShortName(key) == "import_playbook" })
	if at < 0 {
		play, err := l.Play(m, dir, outer, vars)
		return []*Play{play}, err
	}
	f := newFields(importKind, m)
	name := f.take(m.Names()[at])
	f.take("name")
	vars = vars.Clone().Update(f.vars())
	outer = l.inherit(outer, f)
	l.observeKeywords(f)
	if _, ok := name.(value.String); !ok {
		f.fail(nil, "import_playbook takes the name of a file.")
	}
	if err := f.done(); err != nil {
		return nil, err
	}
	resolved, err := l.Static(name, &Play{Dir: dir, Vars: vars}, &outer)
	if err != nil {
		return nil, err
	}
	path, outer := l.findPlaybook(dir, value.Text(resolved), outer)
	return l.plays(path, value.PosOf(name), outer, vars)
}

// Play reads one play of a playbook in dir. outer is what it inherits, and vars
// override its own.
func (l *Loader) Play(m *value.Map, dir string, outer Context, vars *value.Map) (*Play, error) {
	l.Plugins.AddDir(dir)
	f := newFields(playKind, m)
	p := &Play{
		Pos: m.Pos, Dir: dir, Name: f.take("name"), Hosts: f.take("hosts"), Order: f.take("order"), Serial: f.take("serial"),
		MaxFailPercentage: f.take("max_fail_percentage"), ForceHandlers: f.take("force_handlers"), Strategy: f.take("strategy"),
		GatherFacts: f.take("gather_facts"), GatherSubset: f.take("gather_subset"), GatherTimeout: f.take("gather_timeout"),
		FactPath: f.take("fact_path"), Vars: f.vars().Clone().Update(vars), VarsFiles: asList(f.take("vars_files")),
		ValidateArgspec: f.take("validate_argspec"), Prompts: readPrompts(f), Context: l.inherit(outer, f),
	}
	if user := f.take("user"); user != nil && m.Has("remote_user") {
		f.fail(m.KeyPos("user"), "both 'user' and 'remote_user' are set for this play.").WithRemedy("Remove 'user'.")
	} else if user != nil {
		p.Context.Keywords[RemoteUser] = user
	}
	pre := f.list("pre_tasks")
	roles := f.list("roles")
	tasks := f.list("tasks")
	post := f.list("post_tasks")
	handlers := f.list("handlers")
	l.observeKeywords(f)
	if err := f.done(); err != nil {
		return nil, err
	}
	if !value.Truth(p.Hosts) {
		return nil, value.Problemf(m.Pos, "The field 'hosts' is required but was not set.")
	}
	if slices.ContainsFunc(asList(p.Hosts), func(v value.Value) bool { return value.IsNull(v) || v.Type() == "dict" }) {
		return nil, value.Problemf(m.KeyPos("hosts"), "The field 'hosts' must be a pattern, or a list of patterns.")
	}
	b := l.newBuilder(p)
	for _, entry := range roles.Items {
		p.Sections[1] = append(p.Sections[1], b.roleEntry(entry, p.Context, roleRequest{at: roles.Pos, public: !l.PrivateRoles, into: &p.Declared})...)
	}
	b.settle(&p.Declared)
	p.Handlers = append(p.Handlers, b.handlers(handlers, p.Context)...)
	// The order is Ansible's. It decides whose variables win, and whose handlers run first.
	p.Sections[0] = b.steps(pre, p.Context)
	p.Sections[2] = b.steps(post, p.Context)
	p.Sections[1] = append(p.Sections[1], b.steps(tasks, p.Context)...)
	b.settle(&b.imported)
	p.add(b.imported)
	return p, errors.Join(b.errs...)
}
