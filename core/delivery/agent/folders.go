package agent

import (
	"fmt"
	"strings"
)

// Root keeps one copy of the agent for all users, where only root can change it or any folder above it.
// Where that cannot be, each user has a private copy. So nobody runs a file that another
// unprivileged user could change.
const (
	SharedFolder = "/var/cache/shevek"
	SharedMode   = 0o755 // of the folder and the agent

	aboveShared = "/ /var /var/cache"
)

// How the names of our files in a folder start.
const (
	agentPrefix  = "agent-"
	partPrefix   = "part-"   // as much as has arrived of a Packed
	uploadPrefix = "upload." // of one upload, while it lasts

	ourFiles = agentPrefix + "* " + partPrefix + "* " + uploadPrefix + "*"
)

// eachFolder runs body with $u set to the user's id, and $d to each folder in which the user may
// put the agent, best first, and then to each word of more. A service account's home is left alone.
func (b Bootstrap) eachFolder(more, body string) string {
	script := `u=$(id -u); _r=; _h=; [ "$u" = 0 ] && _r=` + SharedFolder + "; "
	if b.Become.User == "" || b.Become.User == "root" {
		script += `[ -O "$HOME" ] && _h=$HOME/.cache/shevek; `
	}
	return script + `for d in $_r ${_h:+"$_h"} /var/tmp/shevek-$u ` + more + "; do " + body + "; done; "
}

// ifShared chooses between two commands by the folder $d.
func ifShared(shared, private string) string {
	return `if [ "$d" = ` + SharedFolder + " ]; then " + shared + "; else " + private + "; fi"
}

// statMatches tests what stat prints. It follows no link.
func statMatches(format, files, pattern string) string {
	return fmt.Sprintf(`case $(stat -c %s %s 2>/dev/null) in %s) ;; *) false;; esac`, format, files, pattern)
}

// rootsAlone tests that each of some folders is root's, and that nobody else may write to it. If
// file is given, it must be an agent of that size in the last.
func rootsAlone(folders, file, size string) string {
	pattern := strings.Repeat("*:0:d????-??-?", len(strings.Fields(folders))) // a line can match only one
	if file != "" {
		pattern += "?" + size + ":0:-rwxr-xr-x"
	}
	return statMatches("%s:%u:%A", folders+" "+file, pattern)
}

// isSafe tests that $f in $d has that size, and that no other user but root can have changed it.
func isSafe(size string) string {
	// 41c0 is a folder and 81c0 a regular file, each with mode 0700. The owner comes from
	// the same look, because a link could be swapped in between two.
	private := statMatches("%u:%f:%s:", `"$d" "$f"`, `"$u":4[15]c0:*[!0-9]"$u":81c0:`+size+":")
	return ifShared(rootsAlone(aboveShared+` "$d"`, `"$f"`, size), private)
}

// makeFolder makes $d, and fails unless an agent there would be safe to run.
func makeFolder() string {
	own := `mkdir -p "$d" && ` + statMatches("%u:%f", `"$d"`, `"$u":4???`)
	return ifShared(fmt.Sprintf(`%s && %s && m=%o`, rootsAlone(aboveShared, "", ""), own, SharedMode), own+" && m=700") + ` && chmod $m "$d"`
}
