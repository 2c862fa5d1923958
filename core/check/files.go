package check

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

var (
	folderVariable = value.LazyRegexp(`\{\{\s*(?:role_path|playbook_dir)\s*\}\}`)
	// A statement makes all up to the last one unknown.
	unknownPart = value.LazyRegexp(`(?s)\{%.*%\}|\{\{.*?\}\}`)
)

// withFolders fills role_path and playbook_dir into the name of a file. role may be nil.
func withFolders(name string, play *playbook.Play, role *playbook.Role) string {
	return folderVariable().ReplaceAllStringFunc(strings.TrimSpace(name), func(variable string) string {
		if strings.Contains(variable, "playbook_dir") {
			return play.Dir
		} else if role != nil {
			return role.Path
		}
		return variable
	})
}

// foldersOf returns the folders from which a task names files.
func foldersOf(play *playbook.Play, t *playbook.Task) []string {
	dirs := []string{filepath.Dir(t.Files[len(t.Files)-1]), play.Dir}
	if t.Role != nil {
		return append(dirs, t.Role.Path)
	}
	return dirs
}

// matches returns the files that name may mean, in dirs and in their subfolder. A template in it stands for
// any text. A name that is nothing else means the files of the subfolder.
func matches(name, subfolder string, dirs []string) (files []string) {
	pattern := unknownPart().ReplaceAllString(name, "*")
	isFree := strings.Trim(pattern, "*/") == ""
	for _, dir := range dirs {
		patterns := []string{filepath.Join(dir, subfolder, pattern), filepath.Join(dir, pattern)}
		if isFree {
			patterns = []string{filepath.Join(dir, subfolder, "*")}
		} else if filepath.IsAbs(pattern) {
			patterns = []string{pattern}
		}
		for _, pattern := range patterns {
			found, _ := filepath.Glob(pattern) // a name that is no pattern fits nothing
			files = append(files, slices.DeleteFunc(found, func(path string) bool { return !isFile(path) })...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func isYAML(path string) bool { return filepath.Ext(path) == ".yml" || filepath.Ext(path) == ".yaml" }

// filesUnder returns the files in a folder and those within it, but for hidden ones and backups.
func filesUnder(dir string) (files []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error { // most such folders do not exist
		if err == nil && entry.Name()[0] != '.' && !strings.HasSuffix(name, "~") && isFile(filepath.Join(dir, name)) {
			files = append(files, filepath.Join(dir, name))
		}
		return nil
	})
	return files
}

// playFiles looks into the variables and templates beside a play, and its vars_files.
func (c *Checker) playFiles(play *playbook.Play) {
	c.hostVariablesIn(play.Dir)
	c.templatesUnder(play.Dir + "/templates")
	for _, entry := range play.VarsFiles {
		for _, name := range value.Texts(entry) {
			for _, path := range matches(withFolders(name, play, nil), "vars", []string{play.Dir}) {
				c.variablesFile(path)
			}
		}
	}
}

func (c *Checker) hostVariablesIn(dir string) {
	c.variablesUnder(dir + "/group_vars")
	c.variablesUnder(dir + "/host_vars")
}

func (c *Checker) variablesUnder(dir string) {
	if !c.files.add(dir) {
		return
	}
	for _, path := range filesUnder(dir) {
		// A file in host_vars may be named for an address.
		if extension := filepath.Ext(path); isYAML(path) || extension == ".json" || extension == "" || filepath.Base(filepath.Dir(path)) == "host_vars" {
			c.variablesFile(path)
		}
	}
}

func (c *Checker) variablesFile(path string) {
	if !c.files.add(path) {
		return
	}
	variables, err := c.loader.VarsFile(path, nil)
	if err != nil {
		c.skip(value.Because(err, &value.Pos{Source: &value.Source{Name: path}}, "The variables cannot be read."))
	}
	c.variables(variables)
}

func (c *Checker) includedVariables(play *playbook.Play, t *playbook.Task) {
	args := writtenArgs(t)
	dirs := foldersOf(play, t)
	if dir := withFolders(firstText(args, "dir"), play, t.Role); dir == "" {
		for _, path := range matches(withFolders(firstText(args, "file", value.RawParams), play, t.Role), "vars", dirs) {
			c.variablesFile(path)
		}
	} else if !template.IsTemplate(dir) {
		if path, _ := (template.Paths{Search: dirs, Base: play.Dir}).Find("vars", dir); path != "" {
			c.variablesUnder(path)
		}
	}
}

// renderedFiles notes the files that a template task may render, and its delimiters.
func (c *Checker) renderedFiles(play *playbook.Play, t *playbook.Task) {
	args := writtenArgs(t)
	o := template.FileOptions{
		BlockStart: firstText(args, "block_start_string"), BlockEnd: firstText(args, "block_end_string"),
		VariableStart: firstText(args, "variable_start_string"), VariableEnd: firstText(args, "variable_end_string"),
		CommentStart: firstText(args, "comment_start_string"), CommentEnd: firstText(args, "comment_end_string"),
	}
	name := withFolders(firstText(args, "src"), play, t.Role)
	found := matches(name, "templates", foldersOf(play, t))
	if strings.HasPrefix(name, "{") { // it fits too much else, such as the templates of a project's documentation
		found = slices.DeleteFunc(found, func(path string) bool { return !strings.Contains(path, "/templates/") })
	}
	if len(found) == 0 && name != "" && !template.IsTemplate(name) {
		c.skip(value.Problemf(t.ActionPos, "The template '%s' was not found.", name))
	}
	for _, path := range found {
		if _, known := c.templates[path]; !known || !template.IsTemplate(name) {
			c.templates[path] = o
		}
		if !c.elsewhere && !template.IsTemplate(name) {
			c.rendered.add(path)
		}
	}
}

func (c *Checker) templatesUnder(dir string) {
	if !c.files.add(dir) {
		return
	}
	for _, path := range filesUnder(dir) {
		if _, known := c.templates[path]; !known {
			c.templates[path] = template.FileOptions{}
		}
	}
}

func (c *Checker) templateFiles() {
	for _, path := range slices.Sorted(maps.Keys(c.templates)) {
		if src, err := c.loader.Reader.Open(path); err != nil {
			c.skip(value.Because(err, &value.Pos{Source: &value.Source{Name: path}}, "The template cannot be read."))
		} else if utf8.ValidString(src.Text) {
			found, err := c.run.Templates.FileMentions(src, c.templates[path])
			c.mention(found...)
			if c.rendered[path] || filepath.Ext(path) == ".j2" && !c.namesOtherSystem(path) {
				c.Fail(err)
			} else { // it may be copied, or be for another program
				c.skip(err)
			}
		}
	}
}
