package agent

import (
	"cmp"
	"debug/buildinfo"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Builds are the builds that can be sent to nodes: the program itself, and those that came with it
// for other platforms or to be only the agent.
type Builds struct {
	All    []*Build // sessions run any of them; the program's own is the first
	WhyNot error    // the program itself cannot be one
}

// FindBuilds looks beside the program, and where a package puts them. Both ends of the agent's
// stream must be one version, so a build of any other is left out.
func FindBuilds(program string) (a Builds) {
	own, err := openBinary(program)
	a.WhyNot = err
	if err == nil {
		a.All = []*Build{own}
	}
	program, _ = filepath.EvalSymlinks(program)
	for _, folder := range []string{"agents", "../lib/shevek/agents"} {
		a.add(filepath.Join(filepath.Dir(program), folder, "shevek-linux-*"), program, false)
		a.add(filepath.Join(filepath.Dir(program), folder, "shevek-agent-linux-*"), program, true)
	}
	return a
}

// add takes the files of program's version that match a pattern, but only one of a kind for each processor.
func (a *Builds) add(pattern, program string, agentOnly bool) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		other, err := openBinary(path)
		if err != nil || releaseOf(path) == "" || releaseOf(path) != releaseOf(program) {
			continue
		}
		other.agentOnly = agentOnly
		if !slices.ContainsFunc(a.All, func(b *Build) bool { return b.Machine == other.Machine && b.agentOnly == agentOnly }) {
			a.All = append(a.All, other)
		}
	}
}

// releaseOf returns the version that Go has stamped on a build, or "".
func releaseOf(path string) string {
	if info, err := buildinfo.ReadFile(path); err == nil && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return ""
}

// Suiting returns the build to send to a node: the smallest that runs there.
func (a Builds) Suiting(node Platform) (*Build, error) {
	if i := slices.IndexFunc(a.All, func(b *Build) bool { return b.runsOn(node) && b.agentOnly }); i >= 0 {
		return a.All[i], nil
	}
	return a.Program(node)
}

// Program returns the build of the whole program that runs on a node.
func (a Builds) Program(node Platform) (*Build, error) {
	if i := slices.IndexFunc(a.All, func(b *Build) bool { return b.runsOn(node) && !b.agentOnly }); i >= 0 {
		return a.All[i], nil
	}
	return nil, cmp.Or(a.WhyNot, fmt.Errorf("this program is not built for %s %s", node.Kernel, node.Machine))
}

// DescribeAgents says for which processors a program has an agent, or why it has none.
func DescribeAgents(program string) string {
	a := FindBuilds(program)
	if a.All == nil {
		return fmt.Sprintf("none, because %v", a.WhyNot)
	}
	names := make([]string, len(a.All))
	for i, b := range a.All {
		names[i] = strings.ToLower(strings.TrimPrefix(b.Machine.String(), "EM_"))
	}
	slices.Sort(names)
	return "Linux on " + strings.Join(slices.Compact(names), ", ")
}
