package py

import (
	"os"
	"path"
	"slices"
	"strings"

	"shevek/core/nss"
	"shevek/core/python"
)

// ExpandUser is Python's os.path.expanduser.
func ExpandUser(p string, environ []string) string {
	if !strings.HasPrefix(p, "~") {
		return p
	}
	end := strings.IndexByte(p+"/", '/')
	home, ok := python.LookupEnv(environ, "HOME")
	if end > 1 || !ok {
		account, err := nss.CurrentUser()
		if end > 1 {
			account, err = nss.User(p[1:end])
		}
		if err != nil {
			return p
		}
		home = account.HomeDir
	}
	if expanded := strings.TrimRight(home, "/") + p[end:]; expanded != "" {
		return expanded
	}
	return "/"
}

// JoinPath is Python's os.path.join.
func JoinPath(joined string, parts ...string) string {
	for _, part := range parts {
		switch {
		case strings.HasPrefix(part, "/"):
			joined = part
		case joined == "" || strings.HasSuffix(joined, "/"):
			joined += part
		default:
			joined += "/" + part
		}
	}
	return joined
}

// SplitPath is Python's os.path.split.
func SplitPath(p string) (dir, name string) {
	dir, name = path.Split(p)
	if trimmed := strings.TrimRight(dir, "/"); trimmed != "" {
		dir = trimmed
	}
	return dir, name
}

// GlobFiles is Python's glob.glob, kept to regular files. As there, they come in
// the order in which the system lists them.
func GlobFiles(pattern string) []string {
	return slices.DeleteFunc(glob(pattern), func(p string) bool {
		info, err := os.Stat(p)
		return err != nil || !info.Mode().IsRegular()
	})
}

func glob(pattern string) (paths []string) {
	const magic = "*?["
	if !strings.ContainsAny(pattern, magic) {
		return []string{pattern}
	}
	parent, name := SplitPath(pattern)
	for _, dir := range glob(parent) {
		if !strings.ContainsAny(name, magic) {
			paths = append(paths, JoinPath(dir, name))
			continue
		}
		for _, entry := range listDir(JoinPath(dir, ".")) {
			matched, _ := path.Match(strings.NewReplacer(`\`, `\\`, "[!", "[^", "[^", `[\^`).Replace(name), entry)
			if matched && (entry[0] != '.' || name[0] == '.') {
				paths = append(paths, JoinPath(dir, entry))
			}
		}
	}
	return paths
}

// listDir returns the names in a folder, or none if it cannot be read.
func listDir(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(0)
	return names
}
