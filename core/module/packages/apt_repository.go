package packages

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed apt_repository.yml
var aptRepositoryDoc string

// AptRepository is the apt_repository module.
func AptRepository() module.Definition { return module.Define(aptRepositoryDoc, runAptRepository) }

type aptRepositoryArgs struct {
	Repo          string      `arg:"repo"`
	State         string      `arg:"state"`
	Filename      string      `arg:"filename"`
	Mode          value.Value `arg:"mode"`
	Codename      string      `arg:"codename"`
	UpdateCache   bool        `arg:"update_cache"`
	Retries       int         `arg:"update_cache_retries"`
	RetryMaxDelay int         `arg:"update_cache_retry_max_delay"`
	ValidateCerts bool        `arg:"validate_certs"`
}

const (
	sourcesList = "/etc/apt/sources.list"
	sourcesDir  = "/etc/apt/sources.list.d/"
)

// sourceLine is a line of a .list file.
type sourceLine struct {
	source, comment string // the source has one space between its words
	enabled, valid  bool
}

func parseSourceLine(text string) sourceLine {
	text, disabled := strings.CutPrefix(strings.TrimSpace(text), "#")
	text, comment, _ := strings.Cut(text, "#")
	parts := strings.Fields(text)
	return sourceLine{strings.Join(parts, " "), strings.TrimSpace(comment), !disabled, strs.First(parts) == "deb" || strs.First(parts) == "deb-src"}
}

// aptSources is the text of each .list file, by path. A file with no text does not exist.
type aptSources map[string]string

func runAptRepository(t *module.Context, a aptRepositoryArgs) (module.Result, error) {
	if a.Repo == "" {
		return module.Result{}, module.Failf("Please set argument 'repo' to a non-empty value")
	}
	answer, err := t.Read(system.Query{Texts: []string{sourcesList, sourcesDir + "*.list", "/etc/os-release"}})
	if err != nil {
		return module.Result{}, err
	}
	before := aptSources{}
	for _, file := range slices.Concat(answer.Texts[0], answer.Texts[1]) {
		before[file.Path] = file.Data
	}
	release := strs.Settings(strs.First(answer.Texts[2]).Data, "=")
	a.Codename = cmp.Or(a.Codename, release["VERSION_CODENAME"])
	source, name, err := a.source()
	if err != nil {
		return module.Result{}, err
	}
	after := before.with(source, a.State == "present", ospath.Join(sourcesDir, cmp.Or(a.Filename, name)+".list"))
	res := module.Result{Changed: !maps.Equal(before, after), Data: module.Fields("repo", a.Repo, "state", a.State).Update(before.compare(after, t.Diff))}
	if !res.Changed || t.Check {
		return res, nil
	}
	if strings.HasPrefix(a.Repo, "ppa:") && a.State == "present" {
		if err := a.trustPPA(t); err != nil {
			return module.Result{}, err
		}
	}
	if err := before.become(t, after, a.Mode); err != nil || !a.UpdateCache {
		return res, err
	}
	apt := aptTask{Context: t, aptArgs: aptArgs{Retries: a.Retries, RetryMaxDelay: a.RetryMaxDelay}, aptGet: "apt-get"}
	if err := apt.updateLists(); err != nil {
		return module.Result{}, cmp.Or(after.become(t, before, nil), err)
	}
	return res, nil
}

func (a aptRepositoryArgs) ppa() (owner, name string) {
	owner, name, _ = strings.Cut(strings.TrimPrefix(a.Repo, "ppa:"), "/")
	return owner, cmp.Or(name, "ppa")
}

var sourceNamePatterns = sync.OnceValues(func() (noise, word *regexp.Regexp) {
	return regexp.MustCompile(`\[[^]]+\]|\w+://(\S*@)?`), regexp.MustCompile(`[a-zA-Z0-9]+`)
})

// source returns the line that repo stands for, and the name that suits a file for it.
func (a aptRepositoryArgs) source() (source, name string, err error) {
	noise, word := sourceNamePatterns()
	owner, archive := a.ppa()
	if strings.HasPrefix(a.Repo, "ppa:") {
		source = "deb https://ppa.launchpadcontent.net/" + owner + "/" + archive + "/ubuntu " + a.Codename + " main"
		return source, strings.Join(word.FindAllString(a.Repo+" "+a.Codename, -1), "_"), nil
	}
	line := parseSourceLine(a.Repo)
	parts := strings.Fields(noise.ReplaceAllString(line.source, ""))
	if !line.valid || !line.enabled || len(parts) < 2 {
		return "", "", module.Failf("Invalid repository string: %s", strings.TrimPrefix(strings.TrimSpace(a.Repo), "#"))
	}
	return line.source, strings.Join(word.FindAllString(parts[1], -1), "_"), nil
}

// with returns the files with or without a source. A new one goes to the end of path.
func (s aptSources) with(source string, present bool, path string) aptSources {
	edited := maps.Clone(s)
	found := false
	for file, text := range s {
		var kept strings.Builder
		for text := range strings.Lines(text) {
			line := parseSourceLine(text)
			same := line.valid && line.source == source
			found = found || same
			switch {
			case same && present && !line.enabled:
				kept.WriteString(source + strs.If(line.comment != "", " # "+line.comment) + "\n")
			case !same || present || !line.enabled:
				kept.WriteString(text)
			}
		}
		edited[file] = kept.String()
	}
	if present && !found {
		edited[path] = strs.JoinLines(append(strs.Lines(edited[path]), source))
	}
	return edited
}

// compare tells which files come and go. Ansible's diff shows only those.
func (s aptSources) compare(after aptSources, withDiff bool) *value.Map {
	var added, removed []string
	diff := value.NewList()
	for _, path := range slices.Sorted(maps.Keys(after)) {
		headers := []string{path, path}
		switch {
		case s[path] == "" && after[path] != "":
			added = append(added, path)
			headers[0] = "/dev/null"
		case s[path] != "" && after[path] == "":
			removed = append(removed, path)
			headers[1] = "/dev/null"
		default:
			continue
		}
		if withDiff {
			diff.Items = append(diff.Items, module.Fields("before", s[path], "after", after[path], "before_header", headers[0], "after_header", headers[1]))
		}
	}
	return module.Fields("sources_added", added, "sources_removed", removed, "diff", diff)
}

// become writes the files that differ. A new one gets mode.
func (s aptSources) become(t *module.Context, after aptSources, mode value.Value) error {
	paths := maps.Clone(s)
	maps.Copy(paths, after)
	for path := range paths {
		if s[path] == after[path] {
			continue
		}
		f, err := t.Lstat(path)
		switch {
		case err != nil:
		case after[path] == "":
			err = t.Write(system.Remove{Path: path})
		case f.Err == nil:
			err = t.SaveText(module.TextFile{Path: path, File: f}.Resolved(), after[path], module.FileAttrs{})
		default:
			if err = t.MakeDirs(ospath.Dir(path), module.FileAttrs{}, nil); err == nil {
				err = t.SaveText(module.TextFile{Path: path, File: f}, after[path], module.FileAttrs{Mode: mode})
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// trustPPA asks Launchpad which key signs a PPA, and gets that from Ubuntu's key server.
func (a aptRepositoryArgs) trustPPA(t *module.Context) error {
	owner, name := a.ppa()
	body, err := t.ReadURL("https://api.launchpad.net/1.0/~"+owner+"/+archive/"+name, a.ValidateCerts)
	var archive struct {
		Fingerprint string `json:"signing_key_fingerprint"`
	}
	if err == nil {
		err = json.Unmarshal(body, &archive)
	}
	if err != nil {
		return module.Failf("failed to fetch PPA information, error was: %v", err)
	}
	key, err := t.ReadURL("https://keyserver.ubuntu.com/pks/lookup?op=get&options=mr&search=0x"+archive.Fingerprint, a.ValidateCerts)
	if err != nil {
		return module.Failf("Unable to get required signing key: %v", err)
	}
	keys, err := describeKeys(t, key, "", "the key server's answer")
	if err != nil {
		return err
	}
	if len(keys) != 1 || keys[0].fingerprint != archive.Fingerprint {
		return module.Failf("The key server gave another key than %s, which signs %s.", archive.Fingerprint, a.Repo)
	}
	return t.RewriteAll(map[string]string{"/etc/apt/trusted.gpg.d/" + owner + "-ubuntu-" + name + ".asc": string(key)})
}
