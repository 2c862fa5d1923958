package machine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
)

// runSudo follows sudo's order: it asks for the password before it says that a
// user is not allowed.
func runSudo(ctx context.Context, p Process, o options) int {
	if len(o.operands) == 0 {
		return p.notModelled()
	}
	caller, target := p.machine.user(strconv.Itoa(p.fs.UID)), p.machine.user(cmp.Or(o.value('u'), "root"))
	if target == nil || caller == nil {
		return p.failf(1, "unknown user %s", o.value('u'))
	}
	if account, _ := p.machine.Account(caller.Name); caller.UID != 0 {
		if (account.SudoPassword || !account.Sudo) && !p.authenticate(account, o) {
			return 1
		}
		if !account.Sudo {
			fmt.Fprintf(p.Stderr, "%s is not in the sudoers file.\n", caller.Name)
			return 1
		}
	}
	child := p.as(target)
	child.env = append(child.env, "SUDO_USER="+caller.Name, fmt.Sprint("SUDO_UID=", caller.UID), fmt.Sprint("SUDO_GID=", caller.GID))
	return child.exec(ctx, o.operands...)
}

func (p Process) authenticate(account Account, o options) bool {
	const tries = 3
	if o.has('n') || !o.has('S') {
		p.failf(1, "a password is required")
		return false
	}
	for try := range tries {
		if try > 0 {
			fmt.Fprintln(p.Stderr, "Sorry, try again.")
		}
		fmt.Fprint(p.Stderr, cmp.Or(o.value('p'), "[sudo] password for "+account.Name+": "))
		typed, ok := readLine(p.Stdin)
		if !ok {
			p.failf(1, "no password was provided")
			return false
		}
		if typed == account.Password && typed != "" {
			return true
		}
	}
	p.failf(1, "%d incorrect password attempts", tries)
	return false
}

// readLine leaves what follows the line for the command.
func readLine(r io.Reader) (string, bool) {
	var line []byte
	for b := make([]byte, 1); ; line = append(line, b[0]) {
		if _, err := io.ReadFull(r, b); err != nil || b[0] == '\n' {
			return string(line), err == nil
		}
	}
}
