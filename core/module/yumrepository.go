package module

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/python/configparser"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

type yumRepositoryArgs struct {
	Name  string `arg:"name"`
	State string `arg:"state"`
	File  string `arg:"file"`
	Dir   string `arg:"reposdir"`
	fileAttrs
}

func runYumRepository(t *task, a yumRepositoryArgs) (Result, error) {
	path := ospath.Join(a.Dir, cmp.Or(a.File, a.Name)+".repo")
	file, answer, err := t.readText(path, system.Query{Paths: []system.PathQuery{{Path: a.Dir}}})
	if err != nil {
		return Result{}, err
	}
	if !isDir(&answer.Paths[0]) {
		return Result{}, failf("Repo directory '%s' does not exist.", a.Dir)
	}
	lines := value.SplitLines(file.text())
	parsed, bad := configparser.Dialect{}.Parse(lines)
	if bad != nil {
		return Result{}, failf("Line %d of %s is neither a [section] nor a setting in one: %s", bad.Line, path, lines[bad.Line-1])
	}
	repos := reposOf(parsed)
	before := formatRepos(repos, (*value.Map).Sorted, "\n")
	if repos.Delete(a.Name); a.State == "present" {
		repos.Set(a.Name, repoSettings(t))
	}
	after := formatRepos(repos, (*value.Map).Sorted, "\n")
	res := Result{Changed: before != after, Data: fields("repo", a.Name, "state", a.State,
		"diff", fields("before_header", path, "before", before, "after_header", path, "after", after))}
	switch {
	case res.Changed && after == "" && !t.Check:
		err = t.write(system.Remove{Path: path})
	case res.Changed:
		err = t.rewrite(file, formatRepos(repos, (*value.Map).Entries, "\n\t"), a.fileAttrs)
	case file.exists():
		res.Changed, err = t.setAttrs(file.target().path, a.fileAttrs, nil)
	}
	return res, err
}

// repoSettings returns the options that go into the file, as they are written there.
func repoSettings(t *task) *value.Map {
	others := strings.Fields("name state file reposdir mode owner group seuser serole setype selevel attributes attr unsafe_writes " +
		"excludepkgs ca_cert client_cert client_key validate_certs")
	repo := &value.Map{}
	for name := range t.invocation.All() {
		v := get(t.invocation, name)
		if v == nil || slices.Contains(others, name) {
			continue
		}
		text := strings.Join(value.Texts(v), cmp.Or(flagIf(name == "baseurl" || name == "gpgkey", "\n"), " "))
		if on, isBool := v.(value.Bool); isBool {
			text = cmp.Or(flagIf(bool(on), "1"), "0")
		}
		if name == "description" {
			name = "name"
		}
		repo.Set(name, value.Str(text))
	}
	sorted := value.NewMap(repo.Len())
	for _, setting := range repo.Sorted() {
		sorted.Put(setting.Key, setting.Value)
		noteObsoleteSetting(t, value.Text(setting.Key))
	}
	return sorted
}

func noteObsoleteSetting(t *task, name string) {
	switch name {
	case "keepcache":
		t.deprecatef("2.20", "'%s' parameter is deprecated as it is only valid in the main configuration.", name)
	case "async":
		t.deprecatef("2.22", "'%s' parameter is deprecated as it has been removed on systems supported by ansible-core", name)
	case "deltarpm_metadata_percentage", "gpgcakey", "http_caching", "keepalive", "metadata_expire_filter", "mirrorlist_expire", "protect",
		"ssl_check_cert_permissions", "ui_repoid_vars":
		t.deprecatef("2.22", "'%s' parameter is deprecated as it has no effect with dnf as an underlying package manager.", name)
	}
}

// formatRepos writes sections and settings in some order. lineBreak continues a setting.
func formatRepos(repos *value.Map, order func(*value.Map) []value.Entry, lineBreak string) string {
	var b strings.Builder
	for _, section := range order(repos) {
		b.WriteString("[" + value.Text(section.Key) + "]\n")
		for _, setting := range order(section.Value.(*value.Map)) {
			b.WriteString(value.Text(setting.Key) + " = " + strings.ReplaceAll(value.Text(setting.Value), "\n", lineBreak) + "\n")
		}
		b.WriteString("\n")
	}
	return b.String()
}

// reposOf maps each section of a file to its settings.
func reposOf(file *configparser.File) *value.Map {
	repos := &value.Map{}
	for _, section := range file.Sections {
		settings := &value.Map{}
		for _, entry := range section.Entries {
			settings.Set(entry.Key, value.Str(entry.Value))
		}
		repos.Set(section.Name, settings)
	}
	return repos
}
