package agent

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// State says whether a user's sessions on a node would start the agent.
type State string

// The states.
const (
	StateReady       State = "ready"
	StateMissing     State = "missing"
	StatePartial     State = "partial"     // an upload has left a part
	StateDamaged     State = "damaged"     // the copy that would be run has the wrong sum
	StateUnsupported State = "unsupported" // no build suits the node
	StateLocal       State = "local"       // the node is the controller, which needs no copy
)

// Status is what a node has of the agent, as one user sees it.
type Status struct {
	State State
	Path  string // of the copy that sessions run
	Files []File // all copies and parts, of any build
}

// File is one of ours on a node.
type File struct {
	Path  string `json:"path"`
	Owner string `json:"owner"`
	Size  int64  `json:"size"`
}

// inEachFolder runs body in each of our folders that the user can enter. Root's include those that other
// users have in /var/tmp. The owner is tested from inside, where no link can be swapped in.
func (b Bootstrap) inEachFolder(body string) string {
	const owner = `case $d in ` + SharedFolder + `) o=0;; /var/tmp/shevek-*/*) o=$u;; /var/tmp/shevek-*) o=${d##*-};; *) o=$u;; esac`
	return b.eachFolder(SharedFolder+" /var/tmp/shevek-*", owner+`; (cd "$d" 2>/dev/null && [ "$(stat -c %u .)" = "$o" ] && { `+body+"; })")
}

// List returns a script that changes nothing, and whose output ParseStatus reads.
func (b Bootstrap) List() string {
	return "(" + b.findAgent(`{ echo "runs $(sha256sum <"$f" 2>/dev/null | head -c 64) $f"; exit; }`) + "); " +
		b.inEachFolder(`for f in `+ourFiles+`; do [ -f "$f" ] && echo "file $(stat -c '%s %U' "$f") $d/$f"; done`) + "true"
}

// Remove returns a script that removes the copies and parts of all builds, and the folders that are then empty.
// It passes over those that the user may not remove.
func (b Bootstrap) Remove() string {
	return b.inEachFolder(`rm -f `+ourFiles+`; cd / && rmdir "$d"`) + "true"
}

// ParseStatus reads the output of List. node is where it ran.
func (a Builds) ParseStatus(output string, node Platform) (Status, error) {
	status := Status{State: StateMissing}
	var sum string
	for line := range strings.Lines(output) {
		kind, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if kind == "runs" {
			sum, status.Path, _ = strings.Cut(rest, " ")
		} else if fields := strings.SplitN(rest, " ", 3); kind == "file" && len(fields) == 3 {
			size, _ := strconv.ParseInt(fields[0], 10, 64) // 0 for a file that has just gone
			status.Add(File{Path: fields[2], Owner: fields[1], Size: size})
		}
	}
	_, unsuited := a.Suiting(node)
	switch runs := slices.IndexFunc(a.All, func(b *Build) bool { return b.Name == path.Base(status.Path) }); {
	case unsuited != nil:
		status.State = StateUnsupported
	case runs >= 0:
		want, err := a.All[runs].sum()
		if err != nil {
			return status, err
		}
		status.State = StateReady
		if sum != want && sum != "" { // the node may lack sha256sum
			status.State = StateDamaged
		}
	case slices.ContainsFunc(status.Files, func(f File) bool { return strings.Contains(f.Path, "/"+partPrefix) }):
		status.State = StatePartial
	}
	return status, nil
}

// Has reports whether a file of that path is listed.
func (s *Status) Has(name string) bool {
	return slices.ContainsFunc(s.Files, func(f File) bool { return f.Path == name })
}

// Add lists the files that are not listed yet.
func (s *Status) Add(files ...File) {
	for _, file := range files {
		if !s.Has(file.Path) {
			s.Files = append(s.Files, file)
		}
	}
}
