package module

import (
	"slices"
	"strings"

	"shevek/core/python"
	"shevek/core/system"
	"shevek/core/value"
)

var variablePattern = value.LazyRegexp(`\$(\w+|\{[^}]*\})`)

// expand replaces $NAME, ${NAME} and a leading ~ in each word, as Python's
// expandvars and expanduser do. It asks the node only if a word has one.
func (t *task) expand(words []string) ([]string, error) {
	var q system.Query
	for _, word := range words {
		name, tilde := tildeName(word)
		if tilde && name != "" {
			q.Users = append(q.Users, name)
		}
		q.Process = q.Process || tilde || strings.Contains(word, "$")
	}
	if !q.Process {
		return words, nil
	}
	a, err := t.read(q)
	if err != nil {
		return nil, err
	}
	homes := map[string]string{}
	for i, user := range a.Users {
		if user != nil {
			homes[q.Users[i]] = user.Home
		}
	}
	if home, ok := python.LookupEnv(a.Process.Env, "HOME"); ok {
		homes[""] = home
	} else if me, err := t.read(system.Query{Host: true}); err == nil && me.Host.User.Name != "" {
		homes[""] = me.Host.User.Home
	}
	expanded := make([]string, len(words))
	for i, word := range words {
		expanded[i] = expandHome(expandVariables(word, a.Process.Env), homes)
	}
	return expanded, t.lost
}

func tildeName(word string) (string, bool) {
	first, _, _ := strings.Cut(word, "/")
	return strings.CutPrefix(first, "~")
}

func expandVariables(word string, env []string) string {
	return variablePattern().ReplaceAllStringFunc(word, func(reference string) string {
		if text, ok := python.LookupEnv(env, strings.Trim(reference, "${}")); ok {
			return text
		}
		return reference
	})
}

func expandHome(word string, homes map[string]string) string {
	name, tilde := tildeName(word)
	home, known := homes[name]
	if !tilde || !known {
		return word
	}
	if word = strings.TrimRight(home, "/") + word[1+len(name):]; word == "" {
		return "/"
	}
	return word
}

// expandPaths expands the arguments of type path, and the lists of them.
func (t *task) expandPaths(spec *Spec, args *value.Map) error {
	for _, o := range spec.Options {
		if o.Type != "path" && o.Elements != "path" {
			continue
		}
		paths := value.Texts(get(args, o.Name))
		expanded, err := t.expand(paths)
		switch {
		case err != nil:
			return err
		case slices.Equal(paths, expanded):
		case o.Type == "path":
			args.Set(o.Name, value.Str(expanded[0]))
		default:
			args.Set(o.Name, value.Strs(expanded))
		}
	}
	return nil
}

// The path functions of Python, which unlike Go's clean nothing.

func joinPath(dir, name string) string {
	switch {
	case strings.HasPrefix(name, "/"):
		return name
	case dir == "" || strings.HasSuffix(dir, "/"):
		return dir + name
	}
	return dir + "/" + name
}

func baseName(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

func dirName(path string) string {
	dir := path[:strings.LastIndexByte(path, '/')+1]
	if trimmed := strings.TrimRight(dir, "/"); trimmed != "" {
		return trimmed
	}
	return dir
}
