package module

import (
	"slices"
	"strings"

	"shevek/core/module/argspec"
	"shevek/core/python"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

// Expand replaces $NAME, ${NAME} and a leading ~ in each word, as Python's
// expandvars and expanduser do. It asks the node only if a word has one.
func (t *Context) Expand(words []string) ([]string, error) {
	var q system.Query
	for _, word := range words {
		name, tilde := ospath.TildeUser(word)
		if tilde && name != "" {
			q.Users = append(q.Users, name)
		}
		q.Process = q.Process || tilde || strings.Contains(word, "$")
	}
	if !q.Process {
		return words, nil
	}
	a, err := t.Read(q)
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
	} else if me, err := t.Read(system.Query{Host: true}); err == nil && me.Host.User.Name != "" {
		homes[""] = me.Host.User.Home
	}
	homeOf := func(user string) (string, bool) {
		home, known := homes[user]
		return home, known
	}
	expanded := make([]string, len(words))
	for i, word := range words {
		expanded[i] = ospath.ExpandUser(ospath.ExpandVars(word, python.Environ(a.Process.Env).Lookup), homeOf)
	}
	return expanded, t.Fatal
}

// ExpandPaths expands the arguments of type path, and the lists of them.
func (t *Context) ExpandPaths(spec *argspec.Spec, args *value.Map) error {
	for _, o := range spec.Options {
		if o.Type != "path" && o.Elements != "path" {
			continue
		}
		paths := value.Texts(argspec.Get(args, o.Name))
		expanded, err := t.Expand(paths)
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
