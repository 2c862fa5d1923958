package scenario

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"shevek/core/form"
	"shevek/core/value"
)

// Paths under a scenario's Work.
const (
	configFile        = "ansible.cfg"
	rolesFolder       = "roles"
	collectionsFolder = "collections"
)

// RolesPath returns the folder in which a project that is a role is found by its name.
func (s *Scenario) RolesPath() string { return filepath.Join(s.Work, rolesFolder) }

// CollectionsPath is RolesPath for a project that is a collection.
func (s *Scenario) CollectionsPath() string { return filepath.Join(s.Work, collectionsFolder) }

// WriteFiles makes Work, with the scenario's inventory and settings.
func (s *Scenario) WriteFiles() error {
	texts := map[string]string{configFile: s.ini}
	format := value.YAML{Unsafe: func(text value.String) bool { return s.ini == "" && text.Pos != nil && !text.Is(value.Trusted) }}
	for name, data := range s.files {
		text, err := format.Format(data)
		if err != nil {
			return err
		}
		texts[name] = text
	}
	for name, text := range texts {
		path := filepath.Join(s.Work, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return err
		}
	}
	for name, target := range s.links {
		path := filepath.Join(s.Work, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.Symlink(target, path)); err != nil {
			return err
		}
	}
	return nil
}

// WithoutLinks returns text with the user's own paths in place of the links under Work, which do not last.
func (s *Scenario) WithoutLinks(text string) string {
	for name, target := range s.links {
		text = strings.ReplaceAll(text, filepath.Join(s.Work, name)+"/", target+"/")
	}
	return text
}

// linkProject lets playbooks name the project as they would once Galaxy had installed it, or by its folder.
func (s *Scenario) linkProject(r *form.Reader, project string) {
	metadata := func(names ...string) *value.Map {
		file := firstExisting(project, names...)
		if file == "" {
			return nil
		}
		data, err := value.Reader{}.File(file)
		r.Add(err)
		m, _ := data.(*value.Map)
		return m
	}
	text := func(m *value.Map, key string) string { return value.Field[value.String](m, key).Text }
	link := func(folder, name string) {
		if filepath.IsLocal(name) {
			s.links[filepath.Join(folder, name)] = project
		}
	}
	if galaxy := metadata("galaxy.yml"); text(galaxy, "namespace") != "" && text(galaxy, "name") != "" {
		link(collectionsFolder+"/ansible_collections", text(galaxy, "namespace")+"/"+text(galaxy, "name"))
	}
	if !isRole(project) {
		return
	}
	info := value.Field[*value.Map](metadata("meta/main.yml", "meta/main.yaml"), "galaxy_info")
	folder := filepath.Base(project)
	name := cmp.Or(text(info, "role_name"), regexp.MustCompile(`^(.*\.)?(ansible-(role-)?)?`).ReplaceAllString(folder, ""))
	if owner := cmp.Or(text(info, "namespace"), text(info, "author")); owner != "" && !strings.Contains(owner, " ") {
		name = owner + "." + name
	}
	link(rolesFolder, filepath.Base(name))
	link(rolesFolder, folder)
}

// requireFiles adds what each of some requirements files lists, if it exists.
func (s *Scenario) requireFiles(dir string, names ...string) {
	for _, name := range names {
		file := under(dir, name)
		if !exists(file) {
			continue
		}
		s.Requirements = append(s.Requirements, Requirement{File: file})
		data, _ := value.Reader{}.File(file) // the install reports a file that cannot be read
		if sections, _ := data.(*value.Map); sections.Has("collections") {
			s.Requirements = append(s.Requirements, Requirement{File: file, Collections: true})
		}
	}
}
