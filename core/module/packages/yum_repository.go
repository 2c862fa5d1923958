package packages

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/python/configparser"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed yum_repository.yml
var yumRepositoryDoc string

// YumRepository is the yum_repository module.
func YumRepository() module.Definition { return module.Define(yumRepositoryDoc, runYumRepository) }

type yumRepositoryArgs struct {
	Name  string `arg:"name"`
	State string `arg:"state"`
	File  string `arg:"file"`
	Dir   string `arg:"reposdir"`
	module.FileAttrs
}

func runYumRepository(t *module.Context, a yumRepositoryArgs) (module.Result, error) {
	path := ospath.Join(a.Dir, cmp.Or(a.File, a.Name)+".repo")
	file, answer, err := t.ReadText(path, system.Query{Paths: []system.PathQuery{{Path: a.Dir}}})
	if err != nil {
		return module.Result{}, err
	}
	if !module.IsDir(&answer.Paths[0]) {
		return module.Result{}, module.Failf("Repo directory '%s' does not exist.", a.Dir)
	}
	lines := value.SplitLines(file.Text())
	parsed, bad := configparser.Dialect{}.Parse(lines)
	if bad != nil {
		return module.Result{}, module.Failf("Line %d of %s is neither a [section] nor a setting in one: %s", bad.Line, path, lines[bad.Line-1])
	}
	repos := reposOf(parsed)
	before := formatRepos(repos, (*value.Map).Sorted, "\n")
	repos.Delete(a.Name)
	if a.State == "present" {
		repos.Set(a.Name, repoSettings(t))
	}
	after := formatRepos(repos, (*value.Map).Sorted, "\n")
	res := module.Result{Changed: before != after, Data: module.Fields("repo", a.Name, "state", a.State,
		"diff", module.Fields("before_header", path, "before", before, "after_header", path, "after", after))}
	switch {
	case res.Changed && after == "" && !t.Check:
		err = t.Write(system.Remove{Path: path})
	case res.Changed:
		err = t.RewriteText(file, formatRepos(repos, (*value.Map).Entries, "\n\t"), a.FileAttrs)
	case file.Exists():
		res.Changed, err = t.SetAttrs(file.Resolved().Path, a.FileAttrs, nil)
	}
	return res, err
}

// repoSettings returns the options that go into the file, as they are written there.
func repoSettings(t *module.Context) *value.Map {
	others := strings.Fields("name state file reposdir mode owner group seuser serole setype selevel attributes attr unsafe_writes " +
		"excludepkgs ca_cert client_cert client_key validate_certs")
	repo := &value.Map{}
	for name := range t.Invocation.All() {
		v := argspec.Get(t.Invocation, name)
		if v == nil || slices.Contains(others, name) {
			continue
		}
		text := strings.Join(value.Texts(v), cmp.Or(strs.If(name == "baseurl" || name == "gpgkey", "\n"), " "))
		if on, isBool := v.(value.Bool); isBool {
			text = cmp.Or(strs.If(bool(on), "1"), "0")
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

func noteObsoleteSetting(t *module.Context, name string) {
	switch name {
	case "keepcache":
		t.Deprecatef("2.20", "'%s' parameter is deprecated as it is only valid in the main configuration.", name)
	case "async":
		t.Deprecatef("2.22", "'%s' parameter is deprecated as it has been removed on systems supported by ansible-core", name)
	case "deltarpm_metadata_percentage", "gpgcakey", "http_caching", "keepalive", "metadata_expire_filter", "mirrorlist_expire", "protect",
		"ssl_check_cert_permissions", "ui_repoid_vars":
		t.Deprecatef("2.22", "'%s' parameter is deprecated as it has no effect with dnf as an underlying package manager.", name)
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
