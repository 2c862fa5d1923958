package commands

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/core/config"
	"shevek/core/doc"
	"shevek/core/report"
	"shevek/core/value"
)

func docCommand() command {
	return command{name: "doc", program: "ansible-doc", usage: "describe modules, plugins, roles and keywords", operands: "[PLUGIN...]", run: runDoc, flags: []cli.Flag{
		&cli.StringFlag{Name: "type", Aliases: []string{"t"}, Value: "module", Usage: "the `TYPE` of plugin: " + strings.Join(documentedTypes(), ", ")},
		switchFlag("list the plugins, or those of the named collections", "list", "l"),
		switchFlag("list the plugins with their files", "list_files", "F"),
		switchFlag("show a task or a lookup to fill in", "snippet", "s"),
		switchFlag("answer in JSON", "json", "j"),
		&cli.StringSliceFlag{Name: "module-path", Aliases: []string{"M"}, Usage: "look for plugins in `FOLDERS` too"},
		&cli.StringSliceFlag{Name: "roles-path", Aliases: []string{"r"}, Usage: "look for roles in `FOLDERS` too"},
		&cli.StringFlag{Name: "entry-point", Aliases: []string{"e"}, Usage: "show only the entry point `NAME` of a role"},
		&cli.StringFlag{Name: "playbook-dir", Usage: "look for plugins and collections as a playbook in `FOLDER` would"},
	}}
}

func documentedTypes() []string {
	return strings.Fields("become cache callback cliconf connection filter httpapi inventory keyword lookup module netconf role shell strategy test vars")
}

// docRun is one call of the doc command.
type docRun struct {
	*invocation
	cfg   *config.Config
	shelf doc.Shelf
}

func runDoc(inv *invocation) error {
	kind := inv.String("type")
	if err := needChoice("-t/--type", kind, documentedTypes()); err != nil {
		return err
	}
	cfg, err := inv.loadConfig()
	if err != nil {
		return err
	}
	r := &docRun{invocation: inv, cfg: cfg}
	r.fillShelf(kind)
	switch {
	case inv.NArg() == 0 && !r.listing():
		return optionsErrorf("Missing name(s), incorrect options passed for detailed documentation.")
	case kind == "keyword":
		return r.keywords()
	case kind == "role":
		return r.roles()
	case r.listing():
		return r.list()
	case inv.Bool("snippet") && kind != "module" && kind != "lookup":
		return errors.New("Snippets are only available for the following plugin types: lookup, module")
	}
	return r.describe()
}

func (r *docRun) listing() bool { return r.Bool("list") || r.Bool("list_files") }

func (r *docRun) fillShelf(kind string) {
	folder, setting := kind+"_plugins", config.List("DEFAULT_"+strings.ToUpper(kind)+"_PLUGIN_PATH")
	switch kind {
	case "module":
		folder, setting = "library", config.DefaultModulePath
	case "become":
		setting = "BECOME_PLUGIN_PATH"
	case "shell", "role", "keyword":
		setting = ""
	}
	s := doc.Shelf{Type: kind, Warn: func(text string) { r.console.Warnf("%s", text) }}
	s.Dirs = r.foldersOf(r.cfg, "module-path")
	if dir := r.fileOf(r.cfg, "playbook-dir"); dir != "" {
		s.Dirs = append(s.Dirs, filepath.Join(dir, folder))
		s.Fragments, s.Collections = []string{filepath.Join(dir, "doc_fragments")}, []string{filepath.Join(dir, "collections")}
	}
	if setting != "" {
		s.Dirs = append(s.Dirs, r.cfg.List(setting)...)
	}
	s.Fragments = append(s.Fragments, r.cfg.List(config.DocFragmentPluginPath)...)
	s.Collections = append(s.Collections, r.cfg.List(config.CollectionsPaths)...)
	r.shelf = s
}

// noteUndocumented says why a plugin that Shevek has is not there.
func (r *docRun) noteUndocumented() {
	if !slices.Contains([]string{"module", "filter", "test", "lookup"}, r.shelf.Type) {
		r.shelf.Warn("Of Shevek's own " + r.shelf.Type + " plugins, only those with settings have pages here. Its manual describes the rest.")
	}
}

func (r *docRun) list() error {
	r.noteUndocumented()
	index, listing := r.shelf.Index(), &value.Map{}
	for _, name := range slices.Sorted(maps.Keys(index)) {
		if r.NArg() > 0 && !slices.ContainsFunc(r.Args().Slice(), func(collection string) bool {
			return strings.HasPrefix(name, collection+".") || collection == "ansible.legacy" && strings.HasPrefix(name, "ansible.builtin.")
		}) {
			continue
		}
		text := cmp.Or(index[name], "(built into Shevek)")
		if !r.Bool("list_files") {
			quiet := r.shelf
			quiet.Warn, text = func(string) {}, "UNDOCUMENTED"
			if page, err := quiet.Open(name, index[name]); err == nil {
				text = page.Summary()
			}
		}
		listing.Set(name, value.Str(text))
	}
	return r.show(listing, doc.Table(listing, !r.Bool("list_files")))
}

func (r *docRun) describe() error {
	pages, text := &value.Map{}, ""
	for _, name := range r.Args().Slice() {
		page, err := r.shelf.Find(name)
		switch {
		case err != nil:
			return err
		case page == nil:
			r.shelf.Warn(strings.TrimSpace(name + " was not found. " + r.shelf.Suggest(name)))
			r.noteUndocumented()
			continue
		case !r.Bool("snippet"):
			text += page.Text(r.shelf.Type)
		case r.shelf.Type == "module":
			text += page.TaskSnippet()
		default:
			text += page.LookupSnippet()
		}
		pages.Set(page.Name, page.Data())
	}
	return r.show(pages, text)
}

func (r *docRun) show(data *value.Map, text string) (err error) {
	if r.Bool("json") {
		text, err = value.JSON{Indent: "    ", SortKeys: true}.Format(data)
		r.console.Print(report.Plain, text)
	} else if text != "" {
		r.page(r.cfg, text)
	}
	return err
}
