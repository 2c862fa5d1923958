package action

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/inventory"
	"shevek/core/python/ospath"
	"shevek/core/python/re"
	"shevek/core/value"
)

// varsLoad is one include_vars.
type varsLoad struct {
	*Call
	options
	vars    *value.Map
	files   []string
	vaulted bool
}

func runIncludeVars(_ context.Context, c *Call) (Result, error) {
	if err := checkIncludeVars(c.Args); err != nil {
		return Result{}, err
	}
	l := &varsLoad{Call: c, options: options{c.Args}, vars: &value.Map{}}
	var err error
	if l.given("dir") != nil {
		err = l.folder()
	} else {
		err = l.file()
	}
	if name := l.text("name"); name != "" {
		l.vars = value.NewMap(1).Set(name, l.vars)
	}
	if behaviour := l.text("hash_behaviour"); behaviour == "merge" && !c.MergeMaps {
		known := &value.Map{}
		for name := range l.vars.All() {
			if old, ok := c.Vars.Lookup(name); ok {
				known.Set(name, old)
			}
		}
		l.vars = inventory.Merge([]*value.Map{known, l.vars}, true)
	}
	data := value.NewMap(3).Set("ansible_included_var_files", value.Strs(l.files)).Set("ansible_facts", l.vars)
	if err != nil {
		data.Set("ansible_facts", &value.Map{}).Set("message", value.Str(value.AsProblem(err).Message())).
			Set("msg", value.Str("Task failed: Action failed: Unknown error."))
		return Result{Failed: true, Data: data, Problem: value.Because(err, nil, "Action failed.")}, nil
	}
	return Result{Data: data, Loaded: l.vars, Secret: l.vaulted}, nil
}

func checkIncludeVars(args *value.Map) error {
	ofFolder := []string{"dir", "depth", "files_matching", "ignore_files", "extensions", "ignore_unknown_extensions"}
	ofFile := []string{"file", value.RawParams}
	known := slices.Concat(ofFolder, ofFile, []string{"name", "hash_behaviour"})
	for name := range args.All() {
		if !slices.Contains(known, name) {
			return value.Problemf(nil, "%s is not a valid option in include_vars", name).WithRemedy(value.DidYouMean(name, known))
		}
	}
	if slices.ContainsFunc(ofFolder, args.Has) && slices.ContainsFunc(ofFile, args.Has) {
		return errors.New("You are mixing file only and dir only arguments, these are incompatible")
	}
	for _, name := range []string{"extensions", "ignore_files"} {
		if v := (options{args}).given(name); v != nil && v.Type() != "list" && v.Type() != "str" {
			return fmt.Errorf("The '%s' option must be a list.", name)
		}
	}
	if behaviour := (options{args}).text("hash_behaviour"); !slices.Contains([]string{"", "merge", "replace"}, behaviour) {
		return fmt.Errorf("hash_behaviour must be merge or replace, not '%s'", behaviour)
	}
	return nil
}

func (l *varsLoad) file() error {
	name := strings.TrimRight(l.text("file")+l.text(value.RawParams), "\n")
	if name == "" {
		return errors.New("Could not find file on the Ansible Controller.\n" + seeRemoteSource)
	}
	path, tried := l.Paths.Find("vars", name)
	if path == "" {
		return errors.New(notFound(name, tried))
	}
	return l.read(path)
}

func (l *varsLoad) read(path string) error {
	data, err := l.Data(path, nil)
	if pos := value.PosOf(data); pos != nil && pos.Source != nil && pos.Source.Secret {
		l.vaulted = true
	}
	m, isMap := data.(*value.Map)
	if err == nil && !isMap && !value.IsNull(data) {
		err = fmt.Errorf("%s must be stored as a dictionary/hash", path)
	}
	if err == nil {
		l.vars = l.vars.Update(m)
		l.files = append(l.files, path)
	}
	return err
}

// root returns the folder that the option dir means: in a role, one under its vars.
func (l *varsLoad) root() string {
	dir := l.text("dir")
	switch {
	case filepath.IsAbs(dir):
		return dir
	case l.RolePath == "":
		return filepath.Join(l.Paths.Search[0], dir)
	case strings.Split(dir, "/")[0] == "vars":
		return filepath.Join(l.RolePath, dir)
	}
	return filepath.Join(l.RolePath, "vars", dir)
}

func (l *varsLoad) folder() error {
	root := l.root()
	if info, err := os.Stat(root); err != nil {
		return fmt.Errorf("%s directory does not exist", root)
	} else if !info.IsDir() {
		return fmt.Errorf("%s is not a directory", root)
	}
	depth, whole := value.ParseInt(l.text("depth"), 10)
	if !whole && l.given("depth") != nil {
		return fmt.Errorf("depth must be a whole number, not '%s'", l.text("depth"))
	}
	levels, _ := depth.Int64()
	folders := map[string][]string{}
	if err := listFolders(root, int(levels), folders, nil); err != nil {
		return err
	}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		for _, name := range folders[folder] {
			if err := l.readIfWanted(filepath.Join(folder, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// listFolders adds the names of the files in dir, and in the folders down to levels, which
// is no limit if it is 0. It follows links.
func listFolders(dir string, levels int, into map[string][]string, trail *ospath.Trail) error {
	trail, err := trail.EnterLocal(dir)
	if err != nil {
		return err
	}
	entries, _ := os.ReadDir(dir) // like Ansible, it passes over what it cannot list
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModeDir == 0 {
			into[dir] = append(into[dir], entry.Name())
		} else if levels != 1 {
			if err := listFolders(path, max(levels-1, 0), into, trail); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *varsLoad) readIfWanted(path string) error {
	name := filepath.Base(path)
	if l.RolePath != "" && path == filepath.Join(l.RolePath, "vars", "main.yml") {
		return nil
	}
	if wanted, err := search(l.text("files_matching"), name); !wanted {
		return err
	}
	for _, pattern := range l.words("ignore_files") {
		if ignored, err := search(pattern+"$", name); ignored || err != nil {
			return err
		}
	}
	extensions := l.words("extensions")
	if l.given("extensions") == nil {
		extensions = []string{"yaml", "yml", "json"}
	}
	switch {
	case slices.Contains(extensions, strings.TrimPrefix(filepath.Ext(name), ".")):
		return l.read(path)
	case l.flag("ignore_unknown_extensions"):
		return nil
	}
	return fmt.Errorf("%s does not have a valid extension: %s", path, strings.Join(extensions, ", "))
}

func search(pattern, text string) (bool, error) {
	compiled, err := re.Compile(pattern, 0)
	if err != nil {
		return false, fmt.Errorf("Invalid regular expression: %s", pattern)
	}
	return compiled.Matches(text)
}
