package machine

import (
	"slices"
	"strings"
)

// Every host of Debian's family has these accounts, with these ids, beside those that all machines have.
const (
	debianUsers = `sys:x:3:3:sys:/dev:/usr/sbin/nologin
sync:x:4:65534:sync:/bin:/bin/sync
games:x:5:60:games:/usr/games:/usr/sbin/nologin
man:x:6:12:man:/var/cache/man:/usr/sbin/nologin
lp:x:7:7:lp:/var/spool/lpd:/usr/sbin/nologin
news:x:9:9:news:/var/spool/news:/usr/sbin/nologin
uucp:x:10:10:uucp:/var/spool/uucp:/usr/sbin/nologin
proxy:x:13:13:proxy:/bin:/usr/sbin/nologin
backup:x:34:34:backup:/var/backups:/usr/sbin/nologin
list:x:38:38:Mailing List Manager:/var/list:/usr/sbin/nologin
irc:x:39:39:ircd:/run/ircd:/usr/sbin/nologin
_apt:x:42:65534::/nonexistent:/usr/sbin/nologin
`
	debianGroups = `lp:7 news:9 uucp:10 man:12 proxy:13 kmem:15 dialout:20 fax:21 voice:22 cdrom:24 floppy:25 tape:26 audio:29 dip:30
		backup:34 operator:37 list:38 irc:39 src:40 utmp:43 video:44 sasl:45 plugdev:46 games:60`
)

// hasBaseAccounts reports whether the machine has each account that all hosts of its family have.
func (m *Machine) hasBaseAccounts() bool { return m.Spec.Distribution.Family == Debian }

// moreBaseUsers returns lines for /etc/passwd. It leaves to the Spec a user whom that describes.
func (m *Machine) moreBaseUsers() (lines string) {
	if !m.hasBaseAccounts() {
		return ""
	}
	for line := range strings.Lines(debianUsers) {
		if !slices.ContainsFunc(m.Spec.Accounts, func(a Account) bool { return strings.HasPrefix(line, a.Name+":") }) {
			lines += line
		}
	}
	return lines
}
