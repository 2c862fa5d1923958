package packages

import (
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
)

// pacmanState is what a node has, and what its repositories offer.
type pacmanState struct {
	installed    map[string]string // versions by name
	dependencies map[string]string // those of them that were not asked for
	groups       map[string][]string
	outdated     struct {
		names []string
		to    map[string]string
	}
}

// pacmanTarget is a package that the task means.
type pacmanTarget struct {
	name string
	spec string // what to give pacman for one from a repository
	// These are set for a package file.
	file, version string
}

func (p *pacmanTask) readState() error {
	q := system.Query{Commands: []system.Command{
		p.command("--query"), p.command("--query", "--deps"), p.command("--query", "--upgrades"), p.command("--sync", "--groups", "--groups"),
	}}
	a, err := p.Read(q)
	if err != nil {
		return err
	}
	for i, out := range a.Commands {
		if out.Err != nil {
			return module.CannotStart(q.Commands[i], out.Err)
		}
		if !out.OK() && strings.Contains(string(out.Stderr), "error:") { // it also exits with 1 for an empty list
			return module.ExitFailure(q.Commands[i].Argv, out)
		}
	}
	p.installed = strs.Settings(string(a.Commands[0].Stdout), " ")
	p.dependencies = strs.Settings(string(a.Commands[1].Stdout), " ")
	p.outdated.to = map[string]string{}
	for _, line := range strs.Lines(string(a.Commands[2].Stdout)) {
		if words := strings.Fields(line); len(words) == 4 { // a fifth says that it is ignored
			p.outdated.names = append(p.outdated.names, words[0])
			p.outdated.to[words[0]] = words[3]
		}
	}
	p.groups = map[string][]string{}
	for _, line := range strs.Lines(string(a.Commands[3].Stdout)) {
		group, member, _ := strings.Cut(line, " ")
		p.groups[group] = append(p.groups[group], member)
	}
	return nil
}

// reasonOf returns why a package is installed.
func (s *pacmanState) reasonOf(name string) string {
	if s.dependencies[name] != "" {
		return "dependency"
	}
	return "explicit"
}

// resolve returns the packages that the task's names mean. A name that means none is an
// error, unless it is to be absent.
func (p *pacmanTask) resolve(absent bool) (targets []pacmanTarget, err error) {
	for _, spec := range strs.Except(p.Names, []string{""}) {
		switch {
		case p.installed[spec] != "":
			targets = append(targets, pacmanTarget{name: spec, spec: spec})
		case p.groups[spec] != nil:
			for _, member := range p.groups[spec] {
				targets = append(targets, pacmanTarget{name: member, spec: member})
			}
		default:
			target, err := p.lookUp(spec, absent)
			if err != nil {
				return nil, err
			}
			targets = append(targets, target)
		}
	}
	return targets, nil
}

// lookUp asks the repositories for a name, and then tries it as a file.
func (p *pacmanTask) lookUp(spec string, absent bool) (pacmanTarget, error) {
	var cmd system.Command
	var out system.Output
	for _, operation := range []string{"--sync", "--upgrade"} {
		cmd = p.command(operation, "--nodeps", "--nodeps", "--print-format", "%n %v", spec)
		var err error
		if out, err = p.Probe(cmd); err != nil {
			return pacmanTarget{}, err
		}
		lines := strs.Lines(string(out.Stdout))
		if !out.OK() || lines == nil {
			continue
		}
		name, version, _ := strings.Cut(lines[len(lines)-1], " ")
		if operation == "--upgrade" {
			return pacmanTarget{name: name, file: spec, version: version}, nil
		}
		return pacmanTarget{name: name, spec: spec}, nil
	}
	if absent {
		return pacmanTarget{}, nil
	}
	failure := module.Failf("Failed to list package %s", spec).With("cmd", cmd.Argv, "stderr", out.Stderr, "rc", out.Code)
	failure.Changed = p.res.Changed
	return pacmanTarget{}, failure
}
