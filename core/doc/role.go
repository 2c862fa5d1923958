package doc

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/value"
)

// Role is a role that has a meta file, and the argument specs in that.
type Role struct {
	Name, Collection string
	Path             string     // of the role, or of its collection
	EntryPoints      *value.Map // each one's spec
}

// Roles returns the roles in Dirs and in the collections that wanted takes, by name.
// Of two with one name, the first hides the second.
func (s Shelf) Roles(wanted func(Role) bool) (roles []Role, err error) {
	type place struct{ dir, collection, path string }
	var places []place
	for _, dir := range s.Dirs {
		places = append(places, place{dir: dir})
	}
	for _, root := range s.collectionRoots() {
		dirs, _ := filepath.Glob(filepath.Join(root, "*", "*", "roles"))
		for _, dir := range dirs {
			collection, _ := filepath.Rel(root, filepath.Dir(dir))
			places = append(places, place{dir, strings.ReplaceAll(collection, "/", "."), filepath.Dir(dir)})
		}
	}
	for _, p := range places {
		listed, _ := os.ReadDir(p.dir) // most of the places to look do not exist
		for _, item := range listed {
			dir := filepath.Join(p.dir, item.Name())
			role := Role{Name: strings.TrimPrefix(p.collection+".", ".") + item.Name(), Collection: p.collection}
			role.Path, _ = filepath.Abs(cmp.Or(p.path, dir))
			if !wanted(role) || slices.ContainsFunc(roles, func(r Role) bool { return r.Name == role.Name }) {
				continue
			}
			if role.EntryPoints, err = readEntryPoints(dir); err != nil {
				return nil, err
			} else if role.EntryPoints != nil {
				roles = append(roles, role)
			}
		}
	}
	slices.SortFunc(roles, func(a, b Role) int { return strings.Compare(a.Name, b.Name) })
	return roles, nil
}

// readEntryPoints returns nil for a folder with no meta file.
func readEntryPoints(dir string) (*value.Map, error) {
	for _, stem := range []string{"argument_specs", "main"} {
		for _, extension := range []string{".yml", ".yaml", ".json"} {
			path := filepath.Join(dir, "meta", stem+extension)
			text, err := value.ReadFile(path)
			if errors.Is(err, value.ErrLimit) {
				return nil, err
			}
			if err == nil {
				parsed, err := value.Reader{}.YAML(&value.Source{Name: path, Text: string(text)})
				meta, _ := parsed.(*value.Map)
				return cmp.Or(mapAt(meta, "argument_specs"), &value.Map{}), err
			}
		}
	}
	return nil, nil
}

func summaryOf(spec *value.Map) string { return (&Page{Doc: spec}).Summary() }

// Listing returns the role as --list --json gives it.
func (r Role) Listing() *value.Map {
	summaries := &value.Map{}
	for name := range r.EntryPoints.All() {
		summaries.Set(name, value.Str(summaryOf(mapAt(r.EntryPoints, name))))
	}
	m := value.NewMap(3).Set("description", value.Str("UNDOCUMENTED")).Set("entry_points", summaries)
	if r.Collection != "" {
		m.Set("collection", value.Str(r.Collection))
	}
	return m
}

// RoleTable returns a listing of roles and their entry points.
func RoleTable(roles []Role) string {
	const columns = 80
	var widest int
	for _, r := range roles {
		for name := range r.EntryPoints.All() {
			widest = max(widest, len(name))
		}
	}
	var out strings.Builder
	for _, r := range roles {
		out.WriteString(r.Name)
		if r.EntryPoints.Len() > 0 {
			out.WriteString(":\n  specs:")
		}
		for name := range r.EntryPoints.All() {
			line := []rune(fmt.Sprintf("    %-*s: %s", widest, name, summaryOf(mapAt(r.EntryPoints, name))))
			if len(line) > columns {
				line = append(line[:columns], []rune("...")...)
			}
			out.WriteString("\n" + string(line))
		}
		out.WriteString("\n")
	}
	return out.String()
}

// Data returns the role as --json gives it.
func (r Role) Data() *value.Map {
	m := value.NewMap(3).Set("collection", value.Null{}).Set("entry_points", r.EntryPoints).Set("path", value.Str(r.Path))
	if r.Collection != "" {
		m.Set("collection", value.Str(r.Collection))
	}
	return m
}

// Text returns the role's page.
func (r Role) Text() string {
	const indent = 10
	w := &pageWriter{}
	fmt.Fprintf(w, "> ROLE: %s (%s)\n", r.Name, r.Path)
	for name := range r.EntryPoints.All() {
		spec := mapAt(r.EntryPoints, name)
		w.WriteString("\nENTRY POINT: " + strings.TrimSuffix(name+" - "+summaryOf(spec), " - ") + "\n")
		for i, paragraph := range value.Texts(at(spec, "description")) {
			if i == 0 {
				w.WriteString("\n")
			}
			w.WriteString(wrap(paragraph, spaces(indent), spaces(indent), pageWidth))
		}
		if options := mapAt(spec, "options"); options.Len() > 0 {
			w.WriteString("\nOptions:\n")
			w.fields(options, 0, indent, true)
		}
		if authors := value.Texts(at(spec, "author")); authors != nil {
			w.WriteString("\n" + wrap(strings.Join(authors, ", "), "AUTHOR: ", spaces(indent), pageWidth))
		}
		if examples := at(spec, "examples"); examples != nil {
			w.WriteString("\nEXAMPLES:\n" + strings.TrimSpace(value.Text(examples)) + "\n")
		}
	}
	return w.String()
}
