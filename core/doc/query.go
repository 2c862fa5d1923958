package doc

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/value"
)

// Types returns the types of thing that have pages.
func Types() []string {
	return strings.Fields("become cache callback cliconf connection filter httpapi inventory keyword lookup module netconf role shell strategy test vars")
}

// Query is what the doc command is asked for.
type Query struct {
	Type            string   // one of Types
	Names           []string // of plugins, roles or keywords; in a listing, of collections
	List, ListFiles bool
	Snippet         bool
	EntryPoint      *string // the only one of a role to show; nil for all

	PluginDirs, RoleDirs []string // searched before those of the settings
	PlaybookDir          string
	CollectionRoots      []string // where a run finds collections
}

// Answer is the same content in two forms.
type Answer struct {
	Data *value.Map
	Text string
}

// search is one Query at work.
type search struct {
	Query
	cfg   *config.Config
	shelf Shelf
}

// Look answers a query. It warns of each name that it does not find.
func Look(q Query, cfg *config.Config, warn func(text string)) (Answer, error) {
	r := &search{Query: q, cfg: cfg}
	r.fillShelf(q.Type, warn)
	switch {
	case q.Type == "keyword":
		return r.keywords(), nil
	case q.Type == "role":
		return r.roles()
	case r.listing():
		return r.list(), nil
	case q.Snippet && q.Type != "module" && q.Type != "lookup":
		return Answer{}, errors.New("Snippets are only available for the following plugin types: lookup, module")
	}
	return r.describe()
}

func (r *search) listing() bool { return r.List || r.ListFiles }

func (r *search) fillShelf(kind string, warn func(string)) {
	folder := kind + "_plugins"
	setting := config.List("DEFAULT_" + strings.ToUpper(kind) + "_PLUGIN_PATH")
	switch kind {
	case "module":
		folder = "library"
		setting = config.DefaultModulePath
	case "become":
		setting = "BECOME_PLUGIN_PATH"
	case "shell", "role", "keyword":
		setting = ""
	}
	s := Shelf{Type: kind, Warn: warn}
	s.Dirs = slices.Clone(r.PluginDirs)
	if dir := r.PlaybookDir; dir != "" {
		s.Dirs = append(s.Dirs, filepath.Join(dir, folder))
		s.Fragments = []string{filepath.Join(dir, "doc_fragments")}
		s.Collections = []string{filepath.Join(dir, "collections")}
	}
	if setting != "" {
		s.Dirs = append(s.Dirs, r.cfg.List(setting)...)
	}
	s.Fragments = append(s.Fragments, r.cfg.List(config.DocFragmentPluginPath)...)
	s.Collections = append(s.Collections, r.CollectionRoots...)
	r.shelf = s
}

// noteUndocumented says why a plugin that Shevek has is not there.
func (r *search) noteUndocumented() {
	if !slices.Contains([]string{"module", "filter", "test", "lookup"}, r.shelf.Type) {
		r.shelf.Warn("Of Shevek's own " + r.shelf.Type + " plugins, only those with settings have pages here. Its manual describes the rest.")
	}
}

func (r *search) list() Answer {
	r.noteUndocumented()
	index := r.shelf.Index()
	listing := &value.Map{}
	for _, name := range slices.Sorted(maps.Keys(index)) {
		if len(r.Names) > 0 && !slices.ContainsFunc(r.Names, func(collection string) bool {
			return strings.HasPrefix(name, collection+".") || collection == "ansible.legacy" && strings.HasPrefix(name, "ansible.builtin.")
		}) {
			continue
		}
		text := cmp.Or(index[name], "(built into Shevek)")
		if !r.ListFiles {
			quiet := r.shelf
			quiet.Warn = func(string) {}
			text = "UNDOCUMENTED"
			if page, err := quiet.Open(name, index[name]); err == nil {
				text = page.Summary()
			}
		}
		listing.Set(name, value.Str(text))
	}
	return Answer{Data: listing, Text: Table(listing, !r.ListFiles)}
}

func (r *search) describe() (Answer, error) {
	pages := &value.Map{}
	text := ""
	for _, name := range r.Names {
		page, err := r.shelf.Find(name)
		switch {
		case err != nil:
			return Answer{}, err
		case page == nil:
			r.shelf.Warn(strings.TrimSpace(name + " was not found. " + r.shelf.Suggest(name)))
			r.noteUndocumented()
			continue
		case !r.Snippet:
			text += page.Text(r.shelf.Type)
		case r.shelf.Type == "module":
			text += page.TaskSnippet()
		default:
			text += page.LookupSnippet()
		}
		pages.Set(page.Name, page.Data())
	}
	return Answer{Data: pages, Text: text}, nil
}

func (r *search) keywords() Answer {
	all := Keywords()
	chosen := &value.Map{}
	if r.listing() {
		for name, page := range all.All() {
			description, _ := page.(*value.Map).Get("description")
			chosen.Set(name, description)
		}
	} else {
		for _, name := range r.Names {
			if page, ok := all.Get(name); ok {
				chosen.Set(name, page)
			} else {
				r.shelf.Warn(strings.TrimSpace("Skipping invalid keyword '" + name + "'. " + value.DidYouMean(name, all.Names())))
			}
		}
	}
	text, err := value.YAML{SortKeys: true}.Format(chosen)
	if err != nil || chosen.Len() == 0 {
		text = ""
	}
	return Answer{Data: chosen, Text: text}
}

func (r *search) roles() (Answer, error) {
	r.shelf.Dirs = []string{filepath.Join(r.PlaybookDir, "roles")}
	r.shelf.Dirs = append(r.shelf.Dirs, r.RoleDirs...)
	r.shelf.Dirs = append(r.shelf.Dirs, r.cfg.List(config.DefaultRolesPath)...)
	names := r.Names
	data := &value.Map{}
	roles, err := r.shelf.Roles(func(role Role) bool {
		if r.listing() {
			return len(names) == 0 || slices.Contains(names, role.Collection)
		}
		return slices.Contains(names, role.Name)
	})
	if err != nil {
		return Answer{}, err
	}
	if r.listing() {
		for _, role := range roles {
			data.Set(role.Name, role.Listing())
		}
		return Answer{Data: data, Text: RoleTable(roles)}, nil
	}
	var pages []string
	for _, name := range names {
		at := slices.IndexFunc(roles, func(role Role) bool { return role.Name == name })
		if at >= 0 && r.EntryPoint != nil {
			all := roles[at].EntryPoints
			roles[at].EntryPoints = &value.Map{}
			if spec, ok := all.Get(*r.EntryPoint); ok {
				roles[at].EntryPoints.Set(*r.EntryPoint, spec)
			}
		}
		if at < 0 || roles[at].EntryPoints.Len() == 0 {
			r.shelf.Warn("No role " + name + " was found that has such an argument spec.")
			continue
		}
		data.Set(name, roles[at].Data())
		pages = append(pages, roles[at].Text())
	}
	return Answer{Data: data, Text: strings.Join(pages, "\n")}, nil
}
