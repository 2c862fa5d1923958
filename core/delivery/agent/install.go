package agent

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// What the install script says.
const (
	installReady   = "ready"
	installNoSum   = "no-sum"
	InstallDone    = "installed"
	InstallDamaged = "damaged"
)

// tidy removes from $d what no run is likely to want: builds that are a month old or have four newer
// ones beside them, and parts, but for $p, to which nothing has been added for an hour.
const tidy = `find "$d" -maxdepth 1 -type f '(' -name '` + agentPrefix + `*' -mtime +30 -o '(' -name '` + partPrefix + `*' -o -name '` + uploadPrefix + `*' ')' ` +
	`-mmin +60 ! -name "${p##*/}" ')' -exec rm -f {} + 2>/dev/null; ` +
	`for a in "$d"/` + agentPrefix + `*; do c=0; for o in "$d"/` + agentPrefix + `*; do [ "$o" -nt "$a" ] && c=$((c+1)); done; [ $c -lt 4 ] || rm -f "$a"; done`

// Install says how much of packed an earlier upload has left, and takes the rest from standard input.
// It puts the agent in place once its sum is right and it has been seen to run. It takes no more than
// half of the free space.
//
// Each upload writes a file of its own, $t, which starts as a copy of the part $p. The part then becomes
// a second name of that file. So it outlasts any end of the script, and never has two writers.
// The shell and its subshell each remove the upload's own files, in case the other is killed.
func (b Bootstrap) Install(packed *Packed) func(marker string) string {
	const clean = `rm -f "$t" "$x"`
	size := len(packed.Content)
	names := fmt.Sprintf(`f=$d/%s; p=$d/%s; t=$d/%s%s; x=$t.x; `, packed.Build.Name, packed.partName, uploadPrefix, rand.Text())
	prepare := makeFolder() + " && { " + tidy + "; " +
		fmt.Sprintf(`[ $(($(stat -f -c '%%a*%%S' "$d"))) -gt %d ]; }`, 2*(packed.Build.size+int64(size))) + ` && (: >"$x") && chmod 700 "$x" && [ -x "$x" ] && (: >"$t")`
	resume := fmt.Sprintf(`head -c %d "$p" >"$t" 2>/dev/null; ln -f "$t" "$p" 2>/dev/null; n=$(stat -c %%s "$t"); `, size)
	receive := fmt.Sprintf(`head -c $((%d-n)) >>"$t" && [ $(stat -c %%s "$t") = %[1]d ]`, size)
	// head bounds what a damaged part can unpack to.
	unpack := fmt.Sprintf(`rm -f "$p"; %s <"$t" | head -c %d >"$x" && `, packed.unpack, packed.Build.size) +
		fmt.Sprintf(`case $(sha256sum <"$x") in %s*) ;; *) echo %s; false;; esac`, packed.sum, InstallDamaged)
	place := `"$x" agent --check && chmod $m "$x" && mv -f "$x" "$f" && echo ` + InstallDone
	return func(marker string) string {
		body := names + "if " + prepare + "; then " + resume + `echo "` + marker + " " + installReady + ` $n $d"; ` +
			"(" + receive + " && { " + unpack + "; } && " + place + "; " + clean + "); exit; fi 2>&1; " + clean + " 2>/dev/null"
		return `command -v sha256sum >/dev/null || { echo "` + marker + " " + installNoSum + `"; exit; }; ` +
			`umask 077; t=; x=; trap '` + clean + `' EXIT; trap exit HUP PIPE TERM; ` + b.eachFolder("", body) + `echo "` + marker + `"`
	}
}

// Offer is the greeting of the install script.
type Offer struct {
	Has    int  // bytes that need not be sent
	Shared bool // the copy will be for all users
}

// ParseOffer reads the line, without its marker. It fails if the node cannot take the agent.
func (p *Packed) ParseOffer(line string) (Offer, error) {
	word, rest, _ := strings.Cut(line, " ")
	if word == installNoSum {
		return Offer{}, errors.New("the host has no sha256sum to check an upload with")
	} else if word != installReady {
		return Offer{}, errors.New("neither the home folder nor /var/tmp can hold a program")
	}
	count, folder, _ := strings.Cut(rest, " ")
	has, err := strconv.Atoi(count)
	if err != nil || has < 0 || has > len(p.Content) {
		return Offer{}, fmt.Errorf("the host claims to have %q of %d bytes", count, len(p.Content))
	}
	return Offer{Has: has, Shared: folder == SharedFolder}, nil
}
