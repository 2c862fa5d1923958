package galaxy

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/value"
)

// Requirements is what a file or a command line asks for.
type Requirements struct {
	Roles       []Role
	Collections []Collection
	RolesOnly   bool // the file has the old form: a list of roles
}

// Role asks for a role.
type Role struct {
	Name, Source string
	SCM          string
	Version      value.Value // as written, since it is stored so; null or "" for none
	Pos          *value.Pos
}

func (r Role) version() string {
	if !value.Truth(r.Version) {
		return ""
	}
	return value.Text(r.Version)
}

func (r Role) String() string {
	if r.version() == "" {
		return r.Name
	}
	return r.Name + " (" + r.version() + ")"
}

// Kind is where a collection comes from: the key "type" of a requirement.
type Kind string

// The kinds.
const (
	FromServer  Kind = "galaxy"
	FromGit     Kind = "git"
	FromURL     Kind = "url"
	FromFile    Kind = "file"
	FromFolder  Kind = "dir"
	FromFolders Kind = "subdirs"
)

// Collection asks for a collection, or for all those of a repository or a folder.
type Collection struct {
	Kind    Kind
	Name    string // for FromServer
	Version Range  // for FromGit, a branch, tag or commit
	Source  string // a path or an address; for FromServer, a server's name or address, or ""
	Signed  bool   // it lists signatures
	Pos     *value.Pos
}

// ReadRequirements reads a requirements file of either form.
func (in *Installer) ReadRequirements(file string) (Requirements, error) {
	data, err := in.readRequirementsFile(file, nil)
	if err != nil {
		return Requirements{}, err
	}
	top := &value.Pos{Source: &value.Source{Name: file}}
	sections, isMap := data.(*value.Map)
	if _, isList := data.(*value.List); isList {
		sections = value.NewMap(1).Set("roles", data)
	} else if value.IsNull(data) {
		return Requirements{}, value.Problemf(nil, "No requirements found in file '%s'", file)
	} else if !isMap {
		return Requirements{}, value.Problemf(top, "A requirements file must be a list of roles, or have the keys 'roles' and 'collections'.")
	}
	r := Requirements{RolesOnly: !isMap}
	for key, section := range sections.All() {
		_, isList := section.(*value.List)
		if key != "roles" && key != "collections" {
			return r, value.Problemf(sections.KeyPos(key), "Expecting only 'roles' and/or 'collections' as base keys in the requirements file. Found: %s", key)
		} else if !isList && !value.IsNull(section) {
			return r, value.Problemf(sections.KeyPos(key), "'%s' must be a list.", key).WithRemedy("Start each entry with '- '.")
		}
	}
	if r.Roles, err = in.roleEntries(entries(sections, "roles"), []string{file}); err != nil {
		return r, err
	}
	for _, entry := range entries(sections, "collections") {
		c, err := in.collectionEntry(entry)
		if err != nil {
			return r, err
		}
		r.Collections = append(r.Collections, c)
	}
	return r, nil
}

func entries(m *value.Map, key string) []value.Value {
	if list := value.Field[*value.List](m, key); list != nil {
		return list.Items
	}
	return nil
}

func (in *Installer) readRequirementsFile(file string, from *value.Pos) (value.Value, error) {
	if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return nil, value.Problemf(from, "The requirements file '%s' does not exist.", file)
	}
	return value.Reader{Warn: in.Warn, KeepNumerals: true}.File(file)
}

// roleEntries follows includes, whose paths start from the working folder. open is the files being read.
func (in *Installer) roleEntries(list []value.Value, open []string) (roles []Role, err error) {
	for _, entry := range list {
		m, _ := entry.(*value.Map)
		if !m.Has("include") {
			role, err := roleEntry(entry)
			if err != nil {
				return nil, err
			}
			in.checkEntry(m, "name", "role", "src", "scm", "version")
			roles = append(roles, role)
			continue
		}
		file, _ := filepath.Abs(text(m, "include"))
		if slices.Contains(open, file) {
			return nil, value.Problemf(m.KeyPos("include"), "The requirements file '%s' includes itself.", file)
		}
		data, err := in.readRequirementsFile(file, m.KeyPos("include"))
		if err != nil {
			return nil, err
		}
		included, isList := data.(*value.List)
		if !isList {
			return nil, value.Problemf(m.KeyPos("include"), "The included file '%s' must be a list of roles.", file)
		}
		more, err := in.roleEntries(included.Items, append(open, file))
		if err != nil {
			return nil, err
		}
		roles = append(roles, more...)
	}
	return roles, nil
}

// checkEntry warns of a key that ansible-galaxy passes over in silence.
func (in *Installer) checkEntry(m *value.Map, keys ...string) {
	for _, key := range m.Names() {
		if !slices.Contains(keys, key) {
			in.Warn(value.Problemf(m.KeyPos(key), "The key '%s' means nothing in a requirement.", key).WithRemedy(value.DidYouMean(key, keys)))
		}
	}
}

// ParseRole reads [SCM+]SOURCE[,VERSION[,NAME]].
func ParseRole(spec string, pos *value.Pos) (Role, error) {
	parts := strings.Split(strings.TrimSpace(spec), ",")
	if len(parts) > 3 || parts[0] == "" {
		return Role{}, value.Problemf(pos, "Invalid role line (%s). Proper format is 'role_name[,version[,name]]'", spec)
	}
	r := Role{Version: value.Null{}, Pos: pos}
	r.SCM, r.Source = splitSCM(parts[0])
	r.Name = roleNameOf(r.Source)
	if len(parts) > 1 {
		r.Version = value.Str(parts[1])
	}
	if len(parts) > 2 {
		r.Name = parts[2]
	}
	return r, nil
}

func splitSCM(source string) (scm, rest string) {
	if scm, rest, found := strings.Cut(source, "+"); found && !strings.ContainsAny(scm, "/:.") {
		return scm, rest
	}
	return "", source
}

func roleNameOf(source string) string {
	if !strings.Contains(source, "://") && !strings.Contains(source, "@") {
		return source
	}
	name, _, _ := strings.Cut(path.Base(source), ",")
	return strings.TrimSuffix(strings.TrimSuffix(name, ".git"), ".tar.gz")
}

// roleEntry reads an entry of a requirements file, or a role's dependency.
func roleEntry(entry value.Value) (Role, error) {
	if spec, ok := entry.(value.String); ok {
		return ParseRole(spec.Text, spec.Pos)
	}
	m, _ := entry.(*value.Map)
	r := Role{Name: cmp.Or(text(m, "role"), text(m, "name")), Source: text(m, "src"), SCM: text(m, "scm"), Version: value.Str(""), Pos: value.PosOf(entry)}
	if r.Name == "" && r.Source == "" {
		return r, value.Problemf(r.Pos, "A role needs 'name' or 'src', and this entry is %s.", value.Repr(entry))
	}
	if m.Has("role") {
		r.Version = value.Null{}
	}
	if version, ok := m.Get("version"); ok {
		r.Version = version
	}
	if scm, rest := splitSCM(r.Source); scm != "" {
		r.SCM = scm
		r.Source = rest
	} else if strings.HasPrefix(r.Source, "http") && strings.Contains(r.Source, "github.com") && !strings.HasSuffix(r.Source, ".tar.gz") {
		r.SCM = "git"
	}
	r.Name, r.Source = cmp.Or(r.Name, roleNameOf(r.Source)), cmp.Or(r.Source, r.Name)
	if redacted(r.Name) != r.Name { // or a folder would be named after a password
		r.Name = roleNameOf(r.Name)
	}
	return r, nil
}

// ParseCollection reads NAME[:RANGE], a path, an address, or git+ADDRESS[#FOLDER][,REF].
func ParseCollection(spec string, pos *value.Pos) (Collection, error) {
	if name, version, _ := strings.Cut(spec, ":"); IsCollectionName(name) && !isFile(spec) {
		return Collection{Kind: FromServer, Name: name, Version: Range(version), Pos: pos}.completed()
	}
	return Collection{Name: spec, Pos: pos}.completed()
}

func (in *Installer) collectionEntry(entry value.Value) (Collection, error) {
	if spec, ok := entry.(value.String); ok {
		return ParseCollection(spec.Text, spec.Pos)
	}
	m, _ := entry.(*value.Map)
	in.checkEntry(m, "name", "version", "source", "type", "signatures")
	return Collection{
		Kind: Kind(text(m, "type")), Name: text(m, "name"), Version: Range(text(m, "version")), Source: text(m, "source"),
		Signed: len(entries(m, "signatures")) > 0, Pos: value.PosOf(entry),
	}.completed()
}

// completed works out what a requirement leaves unsaid. A location may stand in its name or its source.
func (c Collection) completed() (Collection, error) {
	named := IsCollectionName(c.Name) && !isFile(c.Name)
	location := cmp.Or(c.Source, c.Name)
	if c.Name != "" && !named {
		location = c.Name
	}
	if c.Kind == "" {
		c.Kind = kindOf(location)
		if named && (c.Source == "" || c.Kind == "" || c.Kind == FromURL && !strings.HasSuffix(location, ".tar.gz")) {
			c.Kind = FromServer
		}
	}
	switch {
	case location == "":
		return c, value.Problemf(c.Pos, "A collection needs 'name' or 'source'.")
	case c.Kind == "" || c.Kind == FromServer && !named:
		return c, value.Problemf(c.Pos, "Could not find %s: it is no file, folder or address, and not the name of a collection.", redacted(location)).
			WithRemedy("A name is NAMESPACE.COLLECTION, in letters, digits and underscores.")
	case c.Kind == FromGit:
		address, ref, _ := strings.Cut(strings.TrimPrefix(location, "git+"), ",")
		if c.Version == "*" {
			c.Version = ""
		}
		c.Source = address
		c.Version = cmp.Or(Range(ref), c.Version, "HEAD")
		return c, nil
	case slices.Contains([]Kind{FromURL, FromFile, FromFolder, FromFolders}, c.Kind):
		c.Source = location
	case c.Kind != FromServer:
		return c, value.Problemf(c.Pos, "The type of a collection must be file, galaxy, git, url, dir or subdirs, not '%s'.", c.Kind)
	}
	c.Version = cmp.Or(c.Version, "*")
	if !c.Version.valid() {
		return c, value.Problemf(c.Pos, "'%s' is not a range of versions.", c.Version).WithRemedy("Write one such as 1.2.3, '*' or '>=1.0.0,<2.0.0'.")
	}
	return c, nil
}

func kindOf(location string) Kind {
	switch lower := strings.ToLower(location); {
	case strings.HasPrefix(location, "git+") || strings.HasPrefix(location, "git@"):
		return FromGit
	case strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://"):
		return FromURL
	case isFile(location):
		return FromFile
	case isDir(location):
		return FromFolder
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
