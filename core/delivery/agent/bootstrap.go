package agent

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/transport"
)

// Bootstrap writes the one-line scripts that start a session and install the agent.
// The utilities that they use are stat, id, uname, mkdir, chmod, head, cat, gzip, ln, mv, rm,
// rmdir, find, grep, sha256sum and stty.
type Bootstrap struct {
	Become  transport.Become
	Builds  []*Build // that may be cached on the node
	Program string   // an agent that is on the node already
	// Inherited is the digest of a session that is open. A new one that would be the same says so, and ends.
	Inherited string
}

// findAgent runs start with $f set to each agent that is safe to run.
func (b Bootstrap) findAgent(start string) string {
	var script strings.Builder
	if b.Program != "" {
		fmt.Fprintf(&script, `f=%s; [ -x "$f" ] && %s; `, shlex.Quote(b.Program), start)
	}
	if len(b.Builds) > 0 {
		// The best folder comes first, and in it the build that is sent, so that an upload takes the place of a damaged copy.
		var small, whole []string
		for _, agent := range b.Builds {
			word := fmt.Sprintf("%s:%d", agent.Name, agent.size)
			if agent.agentOnly {
				small = append(small, word)
			} else {
				whole = append(whole, word)
			}
		}
		script.WriteString(b.eachFolder(SharedFolder, `for _b in `+strings.Join(append(small, whole...), " ")+
			`; do f=$d/${_b%:*}; [ -x "$f" ] && `+isSafe("${_b#*:}")+" && "+start+"; done"))
	}
	return script.String()
}

//go:embed inherited.sh
var inheritedScript string

// oneLine joins the lines of a script, less its comments.
func oneLine(script string) string {
	var joined strings.Builder
	for line := range strings.Lines(script) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "#") {
			joined.WriteString(line + " ")
		}
	}
	return joined.String()
}

// A Go program cannot see most of the signals that were ignored when it started, so the agent is
// told. grep is asked, because some shells ignore SIGQUIT for themselves.
const (
	findIgnored = `_i=$(grep '^SigIgn:.*[1-9a-f]' /proc/self/status 2>/dev/null); _i=${_i#SigIgn:}; `
	execAgent   = `exec "$f" agent ${_i:+--ignored} $_i `
)

// Session starts the agent or a shell, having printed a greeting. The agent then prints agentReady.
func (b Bootstrap) Session(marker string) string {
	var script strings.Builder
	script.WriteString(oneLine(inheritedScript))
	if b.Inherited != "" {
		fmt.Fprintf(&script, `[ "$_sum" = %s ] && { echo "%s %s"; exit; }; `, shlex.Quote(b.Inherited), marker, Unchanged)
	}
	lead := marker + " %s sum=$_sum machine=$_machine dir=$_dir"
	script.WriteString(b.findAgent(`{ echo "` + fmt.Sprintf(lead, startsAgent) + `"; ` + findIgnored + execAgent + Ready + "; }"))
	// Under sudo's noexec no program can start. That must show before the greeting, or it would look like a lost session.
	script.WriteString(`/bin/sh -c : || exit; `)
	fmt.Fprintf(&script, `n=; for f in %s; do [ -h "$f" ] && n=%s; done; `, system.NotesPattern, hasNotes)
	// With a terminal for its output too, BusyBox would be interactive, and cut long lines short.
	fmt.Fprintf(&script, `command -v gzip >/dev/null && z=gzip || z=; echo "%s $(uname -sm) $n $z"; `+
		`_sh() { %s; }; if [ -t 1 ]; then _sh | cat; else _sh; fi; exit`,
		fmt.Sprintf(lead, startsShell), system.ShellWithCleaner)
	return script.String()
}

// What a session's script says.
const (
	startsAgent = "agent"
	startsShell = "shell"
	Unchanged   = "unchanged"
	Ready       = "ready"
	hasNotes    = "notes"
)

// Wrapper is the start of a payload's script. Given a marker, it becomes a session. Run by
// hand, it has the agent make the call that the file holds.
func (b Bootstrap) Wrapper() string {
	return `if [ $# -gt 0 ]; then [ -t 0 ] && stty raw -echo; ` + b.Session("$1") + "; fi\n" + b.findAgent(`exec "$f" payload run "$0"`)
}

// Platform is what a shell session's greeting says of the node.
type Platform struct {
	Kernel, Machine string // as uname gives them
	HasGzip         bool
}

// Greeting is the first line of a session.
type Greeting struct {
	IsAgent       bool
	Inherited     string // a digest of its ids, groups, limits, environment and so on; "" if unknown
	Machine       string // "" if unknown
	DirUnreadable bool   // its user cannot read the folder that it starts in

	// Only a shell gives these. With hasNotes, looking for what dead sessions left costs no
	// round trip where there is nothing.
	Platform Platform
	HasNotes bool
}

// ParseGreeting reads the line, without its marker.
func ParseGreeting(line string) Greeting {
	words := strings.Fields(line)
	word := func(i int) string {
		if i >= len(words) {
			return ""
		}
		return words[i]
	}
	return Greeting{
		IsAgent:       word(0) == startsAgent,
		Inherited:     strings.TrimPrefix(word(1), "sum="),
		Machine:       strings.TrimPrefix(word(2), "machine="),
		DirUnreadable: word(3) == "dir=unreadable",
		Platform:      Platform{Kernel: word(4), Machine: word(5), HasGzip: slices.Contains(words, "gzip")},
		HasNotes:      slices.Contains(words, hasNotes),
	}
}
