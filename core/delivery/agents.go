package delivery

import (
	"cmp"
	"debug/buildinfo"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// agents are the builds that can be sent to nodes: the program itself, and those that came with it
// for other platforms.
type agents struct {
	builds []*binary
	whyNot error // the program itself cannot be one
}

// findAgents looks beside the program, and where a package puts them. Both ends of the agent's
// stream must be one version, so a build of any other is left out.
func findAgents(program string) (a agents) {
	own, err := openBinary(program)
	if a.whyNot = err; err == nil {
		a.builds = []*binary{own}
	}
	program, _ = filepath.EvalSymlinks(program)
	for _, folder := range []string{"agents", "../lib/shevek/agents"} {
		paths, _ := filepath.Glob(filepath.Join(filepath.Dir(program), folder, "shevek-linux-*"))
		for _, path := range paths {
			if other, err := openBinary(path); err == nil && releaseOf(path) != "" && releaseOf(path) == releaseOf(program) &&
				!slices.ContainsFunc(a.builds, func(b *binary) bool { return b.machine == other.machine }) {
				a.builds = append(a.builds, other)
			}
		}
	}
	return a
}

// releaseOf returns the version that Go has stamped on a build, or "".
func releaseOf(path string) string {
	if info, err := buildinfo.ReadFile(path); err == nil && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return ""
}

// suiting returns the build that runs on a node.
func (a agents) suiting(node platform) (*binary, error) {
	if i := slices.IndexFunc(a.builds, func(b *binary) bool { return b.runsOn(node) }); i >= 0 {
		return a.builds[i], nil
	}
	return nil, cmp.Or(a.whyNot, fmt.Errorf("this program is not built for %s %s", node.kernel, node.machine))
}

// DescribeAgents says for which processors a program has an agent, or why it has none.
func DescribeAgents(program string) string {
	a := findAgents(program)
	if a.builds == nil {
		return fmt.Sprintf("none, because %v", a.whyNot)
	}
	names := make([]string, len(a.builds))
	for i, b := range a.builds {
		names[i] = strings.ToLower(strings.TrimPrefix(b.machine.String(), "EM_"))
	}
	return "Linux on " + strings.Join(names, ", ")
}
