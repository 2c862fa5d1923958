package transport

import (
	"regexp"
	"slices"
)

// sudo's log_input and log_output copy a command's streams to a log, and for that sudo puts
// pipes or a terminal of its own in their place. This file sees that, and leads a script's
// streams past sudo.

// showStreams returns shell that prints a line for its input and one for its output, which say
// what file each is. It prints nothing on a host without /proc.
func showStreams(key string) string {
	return `[ -e /proc/self/fd/0 ] && stat -L -c "stream-` + key + ` %d.%i" /proc/self/fd/0 /proc/self/fd/1 2>/dev/null; `
}

// cutStreams removes the lines of showStreams from what came before the marker. It reports whether
// the script's streams are other than those that sudo was given.
func (h *handshake) cutStreams() (replaced bool) {
	if h.key == "" {
		return false
	}
	line := regexp.MustCompile(`stream-` + h.key + ` (\S+)\r*\n`)
	var files []string
	for _, match := range line.FindAllSubmatch(h.seen[stdoutStream], -1) {
		files = append(files, string(match[1]))
	}
	h.seen[stdoutStream] = line.ReplaceAll(h.seen[stdoutStream], nil)
	if len(files) != 4 { // if only one side can tell, the worst is assumed
		return len(files) > 0
	}
	return !slices.Equal(files[:2], files[2:])
}

// makePipes makes a private folder $_d with the named pipe a, and far below it a folder $_p with
// i and o. Anyone who can name those two can open them, so that no setfacl is needed. The names on
// the way are in no command line and no folder that others can list. There are several because
// BusyBox makes short ones.
const makePipes = `for _b in /dev/shm /tmp /var/tmp; do _p=; _d=$(mktemp -d "$_b/shevek-pipes.XXXXXXXXXXXX") || continue; ` +
	`_p=$(cd "$_d" && mkfifo -m 600 a || exit; ` +
	`for _i in 1 2 3 4; do _n=$(mktemp -d XXXXXXXXXXXXXXXX) && cd "./$_n" && chmod 711 . || exit; done; ` +
	`mkfifo -m 666 i o && pwd) && break; rm -rf "$_d"; done 2>/dev/null; ` +
	`[ -n "$_p" ] || { echo "sudo may log its input here, and no named pipe to go past it can be made in /dev/shm, /tmp or /var/tmp." >&2; exit 1; }; ` +
	`trap 'rm -rf "$_d"' EXIT; trap exit HUP TERM; `

// relayed returns a command line that runs sudo, which is another, beside two processes of the login
// user, which join the connection to named pipes. The one for input is dd, because BusyBox's cat
// keeps a pipe locked while it waits for a terminal or a socket.
//
// Until the line signal comes, input goes to sudo, for its password. Then sudo's command is
// told where the pipes are, and they lose their names as soon as it has opened them. Neither
// sudo's input nor its output is a terminal, which keeps it from reading the one that it may have.
func relayed(sudo, signal, user string) string {
	letIn := `chmod 711 "$_d"; `
	if user == "root" {
		letIn = ""
	}
	feed := `while IFS= read -r _l || exit; [ "$_l" != ` + signal + ` ]; do printf '%s\n' "$_l"; done; ` +
		letIn + `printf '%s\n' "$_p"; exec >"$_p/i" 5<"$_p/o"; rm -rf "$_d"; cat <&5 >&4 & echo; exec dd bs=65536 4>&- 5<&-`
	return shellCommand(`[ -t 0 ] && stty raw -echo; ` + makePipes +
		`{ { ` + feed + `; } <&3 4>&1 >"$_d/a" 2>/dev/null & ` + sudo + ` <"$_d/a" 3<&-; kill $! 2>/dev/null; } 3<&0 | cat`)
}

// joinRelay returns shell for sudo's command. It prints signal, and then takes the pipes of relayed.
// It waits for an empty line there, or a short script could end before its output has a reader.
func joinRelay(signal string) string {
	return `echo ` + signal + `; IFS= read -r _p || exit; exec <"$_p/i" >"$_p/o"; read -r _p || exit; `
}
