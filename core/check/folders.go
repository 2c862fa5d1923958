package check

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/playbook"
	"shevek/core/value"
)

// PlaybooksIn returns the playbooks in a folder and those within it, and the roles. It passes over hidden
// folders, those of variables, tasks and files, and installed collections.
func PlaybooksIn(dir string, reader value.Reader) (playbooks, roles []string, err error) {
	passed := strings.Fields("ansible_collections files group_vars host_vars molecule node_modules site-packages tasks templates vars")
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		switch {
		case err != nil:
			return value.Problemf(nil, "Cannot read %s: %w.", path, err)
		case name != "." && entry.IsDir() && (entry.Name()[0] == '.' || slices.Contains(passed, entry.Name())):
			return fs.SkipDir
		case entry.IsDir() && isRole(path):
			roles = append(roles, path)
			return fs.SkipDir
		case isYAML(path) && entry.Name()[0] != '.' && isFile(path) && looksLikePlaybook(path, reader):
			playbooks = append(playbooks, path)
		}
		return nil
	})
	return playbooks, roles, err
}

func isRole(dir string) bool {
	hasRoles, _ := os.Stat(dir + "/roles")
	hasTasks, _ := os.Stat(dir + "/tasks")
	isAmongRoles := hasTasks != nil && filepath.Base(filepath.Dir(dir)) == "roles"
	return hasRoles == nil && (isAmongRoles || isFile(dir+"/tasks/main.yml") || isFile(dir+"/tasks/main.yaml"))
}

var playKey = value.LazyRegexp(`\b(?:hosts|import_playbook)['"]?\s*:`)

// looksLikePlaybook is true too of one that does not parse, so that loading it says why.
func looksLikePlaybook(path string, reader value.Reader) bool {
	src, err := reader.Open(path)
	if err != nil || !playKey().MatchString(src.Text) {
		return false
	}
	data, err := reader.Data(src)
	return holdsPlays(data) || err != nil && firstItem().MatchString(src.Text)
}

var firstItem = value.LazyRegexp(`\A(?:\s*(?:#.*|---)?\n)*\s*-\s`)

func holdsPlays(data value.Value) bool {
	list, isList := data.(*value.List)
	return isList && slices.ContainsFunc(list.Items, func(item value.Value) bool {
		m, _ := item.(*value.Map)
		return m.Has("hosts") || m.Has("import_playbook") || m.Has("ansible.builtin.import_playbook")
	})
}

// Roles looks into each role that no playbook has used, or used only with tasks_from.
func (c *Checker) Roles(dirs []string) {
	read := c.filesRead()
	for _, dir := range dirs {
		path, _ := filepath.Abs(dir)
		if !read[path+"/tasks/main.yml"] && !read[path+"/tasks/main.yaml"] {
			c.roleAlone(path)
		}
	}
}

func (c *Checker) filesRead() set[string] {
	read := set[string]{}
	for _, path := range c.loader.FilesRead() {
		read.add(filepath.Clean(path))
	}
	return read
}

func (c *Checker) roleAlone(path string) {
	written := value.NewMap(2).Set("hosts", value.Str("all")).Set("roles", value.Strs([]string{path}))
	play, err := c.loader.Play(written, filepath.Dir(path), playbook.Context{Files: []string{path}}, nil)
	c.Fail(err)
	if play != nil {
		c.hasUnknownRole = errors.Is(err, playbook.ErrMissing)
		c.play(play, true)
	}
}

// unreadTaskFiles lists the task files of the project's roles that nothing includes.
func (c *Checker) unreadTaskFiles() {
	read := c.filesRead()
	for _, role := range c.roles {
		for _, path := range filesUnder(role + "/tasks") {
			if isYAML(path) && !read[path] && strings.HasPrefix(path, c.run.Config.Dir()+"/") {
				c.skip(value.Problemf(&value.Pos{Source: &value.Source{Name: path}}, "Nothing that was checked includes this file."))
			}
		}
	}
}
