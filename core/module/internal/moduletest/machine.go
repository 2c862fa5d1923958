package moduletest

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"shevek/core/system"
)

// Machine is a node that is only read, and has nothing but what a test gives it.
type Machine struct {
	system.System // nil, so that any other call panics

	Host     system.Host
	Network  *system.Network
	Files    map[string]string // content by path; the path of a folder ends with a slash
	Users    []system.User
	Programs []string          // their paths
	Outputs  map[string]string // by command line; any other command exits with 1
}

// Read implements system.System.
func (m Machine) Read(_ context.Context, q system.Query) (system.Answer, error) {
	a := system.Answer{Host: m.Host, Network: m.Network, Groups: make([]*system.Group, len(q.Groups))}
	for _, p := range q.Paths {
		a.Paths = append(a.Paths, m.file(p.Path))
	}
	for _, pattern := range q.Globs {
		a.Globs = append(a.Globs, m.glob(pattern))
	}
	for _, pattern := range q.Texts {
		var texts []system.Text
		for _, name := range m.glob(pattern) {
			texts = append(texts, system.Text{Path: name, Data: m.Files[name]})
		}
		a.Texts = append(a.Texts, texts)
	}
	for _, name := range q.Users {
		a.Users = append(a.Users, m.user(name))
	}
	for _, name := range q.Programs {
		a.Programs = append(a.Programs, m.program(name))
	}
	for _, cmd := range q.Commands {
		out := system.Output{Code: 1}
		if text, ok := m.Outputs[strings.Join(cmd.Argv, " ")]; ok {
			out = system.Output{Stdout: []byte(text)}
		}
		a.Commands = append(a.Commands, out)
	}
	return a, nil
}

func (m Machine) file(name string) system.File {
	if text, ok := m.Files[name]; ok {
		return system.File{Info: system.Info{Size: int64(len(text))}, Data: []byte(text)}
	}
	if _, ok := m.Files[name+"/"]; ok {
		return system.File{Info: system.Info{Kind: system.KindDir}}
	}
	return system.File{Err: &system.Error{Op: "stat", Path: name, Errno: system.ENOENT}}
}

func (m Machine) glob(pattern string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.Files)), func(name string) bool {
		matches, _ := path.Match(pattern, name)
		return !matches
	})
}

func (m Machine) user(name string) *system.User {
	for _, user := range m.Users {
		if user.Name == name {
			return &user
		}
	}
	return nil
}

func (m Machine) program(name string) string {
	for _, program := range m.Programs {
		if program == name || path.Base(program) == name {
			return program
		}
	}
	return ""
}
