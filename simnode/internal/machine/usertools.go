package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/system"
)

func accountPrograms() toolbox {
	admin := func(spec string, run func(*accountEdit, string) int) tool {
		return tool{dir: sbin, run: gnu(spec, privileged("$0: Permission denied.\n$0: cannot lock /etc/passwd; try again later.", editing(run)))}
	}
	const shared = "u:og:G:c:d:s:e:f:p:m uid=u non-unique=o gid=g groups=G comment=c shell=s expiredate=e inactive=f password=p"
	busybox := func(spec string, run optionProgram) tool {
		return tool{dir: sbin, run: gnu(spec, run), where: onFamily(Alpine)}
	}
	return toolbox{
		"useradd":  admin("MNUrk:K:"+shared+" home-dir=d home=d create-home=m no-create-home=M no-user-group=N user-group=U system=r", (*accountEdit).addUser),
		"usermod":  admin("aLU"+shared+" home=d append=a lock=L unlock=U move-home=m", (*accountEdit).changeUser),
		"userdel":  admin("rf remove=r force=f", (*accountEdit).removeUser),
		"groupadd": admin("g:orfK: gid=g system=r force=f", (*accountEdit).addGroup),
		"groupmod": admin("g:o gid=g", (*accountEdit).changeGroup),
		"groupdel": admin("f", (*accountEdit).removeGroup),
		"chage":    admin("m:M:W:I:E:d:", (*accountEdit).age),
		"gpasswd":  admin("a:d:", (*accountEdit).setMember),
		"chpasswd": admin("e encrypted=e", (*accountEdit).setPasswords),
		"getent":   {run: gnu("s:", runGetent)},
		"adduser":  busybox("Du:G:g:h:s:Hk:S", runAdduser), "deluser": busybox("r remove-home=r", renaming("userdel", "rr")),
		"addgroup": busybox("g:S", renaming("groupadd", "ggSr")), "delgroup": busybox("", renaming("groupdel", "")),
	}
}

// addAccountFiles completes the accounts of a new image.
func (m *Machine) addAccountFiles() error {
	groups, shadow := m.text("/etc/group"), ""
	for group := range strings.FieldsSeq("daemon:x:1: bin:x:2: sys:x:3: tty:x:5: disk:x:6: mail:x:8: shadow:x:42: staff:x:50: users:x:100:") {
		if name, _, _ := strings.Cut(group, ":"); m.group(name) == nil {
			groups += group + "\n"
		}
	}
	for _, user := range entries(m.root, "passwd") {
		shadow += strings.Join(newShadow(user[0]), ":") + "\n"
	}
	return errors.Join(m.WriteFile("/etc/group", groups, 0o644), m.WriteFile("/etc/shadow", shadow, 0o640), m.mkdirAll("/etc/skel"))
}

func today() string { return strconv.FormatInt(time.Now().Unix()/(24*60*60), 10) }

func newShadow(name string) []string {
	return []string{name, "!", today(), "0", "99999", "7", "", "", ""}
}

// accountEdit is the account files while one program changes them.
type accountEdit struct {
	Process
	options
	users, groups, shadow [][]string
	then                  func() error // what follows once they are saved
}

// editing saves the files if run, which is given the one operand, succeeds.
func editing(run func(*accountEdit, string) int) optionProgram {
	return func(_ context.Context, p Process, o options) int {
		m := p.machine
		e := &accountEdit{Process: p, options: o, users: m.rows("/etc/passwd", ":", 7), groups: m.rows("/etc/group", ":", 4), shadow: m.rows("/etc/shadow", ":", 9)}
		name, more := o.verb()
		if len(more) > 0 || (name == "") != (path.Base(p.args[0]) == "chpasswd") {
			return p.notModelled()
		}
		for _, letter := range "cdsp" {
			if strings.ContainsAny(o.value(letter), ":\n") {
				return p.failf(3, "invalid %s '%s'", map[rune]string{'c': "comment", 'd': "home directory", 's': "shell", 'p': "field"}[letter], o.value(letter))
			}
		}
		if status := run(e, name); status != 0 {
			return status
		}
		status := p.save("/etc/passwd", joinRows(e.users, ":")) | p.save("/etc/group", joinRows(e.groups, ":")) | p.save("/etc/shadow", joinRows(e.shadow, ":"))
		if status == 0 && e.then != nil {
			return p.check(e.then())
		}
		return status
	}
}

func (e *accountEdit) shadowOf(name string) []string {
	if rowWith(e.shadow, 0, name) < 0 {
		e.shadow = append(e.shadow, newShadow(name))
	}
	return e.shadow[rowWith(e.shadow, 0, name)]
}

func (e *accountEdit) group(key string) []string {
	if i := max(rowWith(e.groups, 0, key), rowWith(e.groups, 2, key)); i >= 0 {
		return e.groups[i]
	}
	return nil
}

// newID returns the id after the highest in its range or, for the system, the highest free one.
func (e *accountEdit) newID(rows [][]string, kind string) string {
	low, high := pick(e.has('r'), 100, firstUID), pick(e.has('r'), firstUID-1, 60000)
	for _, setting := range e.set['K'] {
		if key, text, _ := strings.Cut(setting, "="); key == kind+"_MIN" && !e.has('r') {
			low = number(text)
		} else if key == kind+"_MAX" && !e.has('r') {
			high = number(text)
		}
	}
	for e.has('r') && rowWith(rows, 2, strconv.Itoa(high)) >= 0 {
		high--
	}
	for _, row := range rows {
		if id := number(row[2]); id >= low && id <= high {
			low = id + 1
		}
	}
	return strconv.Itoa(pick(e.has('r'), high, low))
}

func validAccountName(name string) bool {
	return len(name) <= 32 && !strings.ContainsAny(name, ":,/ \t\n!#") && strings.Trim(name, "0123456789.") != ""
}

func setMember(group []string, name string, member bool) {
	members := without(strings.Split(group[3], ","), "")
	if !member {
		members = without(members, name)
	} else if !slices.Contains(members, name) {
		members = append(members, name)
	}
	group[3] = strings.Join(members, ",")
}

// describe applies the options that useradd and usermod share.
func (e *accountEdit) describe(user []string) int {
	name, wanted := user[0], without(strings.Split(e.value('G'), ","), "")
	for _, key := range slices.Concat(e.set['g'], wanted) {
		if e.group(key) == nil {
			return e.failf(6, "group '%s' does not exist", key)
		}
	}
	if id := e.value('u'); e.has('u') && !isID(id) {
		return e.failf(3, "invalid user ID '%s'", id)
	} else if e.has('u') && id != user[2] && !e.has('o') && rowWith(e.users, 2, id) >= 0 {
		return e.failf(4, pick(user[2] == "", "UID %s is not unique", "UID '%s' already exists"), id)
	}
	for _, group := range e.groups {
		if member := slices.Contains(wanted, group[0]) || slices.Contains(wanted, group[2]); member || e.has('G') && !e.has('a') {
			setMember(group, name, member)
		}
	}
	if e.has('g') {
		user[3] = e.group(e.value('g'))[2]
	}
	e.assign(user, "  u cds")
	e.assign(e.shadowOf(name), " p    fe")
	return 0
}

// assign sets each field whose letter is among the options. A date becomes a count of days.
func (e *accountEdit) assign(row []string, letters string) {
	for i, letter := range letters {
		if at, err := time.Parse(time.DateOnly, e.value(letter)); err == nil && len(row) > 7 {
			row[i] = strconv.FormatInt(at.Unix()/(24*60*60), 10)
		} else if e.has(letter) {
			row[i] = pick(e.value(letter) == "-1", "", e.value(letter))
		}
	}
}

func (e *accountEdit) addUser(name string) int {
	redHat := e.machine.spec.Distribution.Family == RedHat
	user := []string{name, "x", "", "100", "", "/home/" + name, pick(redHat, "/bin/bash", "/bin/sh")}
	ownGroup := !e.has('g') && !e.has('N')
	switch {
	case !validAccountName(name):
		return e.failf(19, "invalid user name '%s': use --badname to ignore", name)
	case rowWith(e.users, 0, name) >= 0:
		return e.failf(9, "user '%s' already exists", name)
	case ownGroup && e.group(name) != nil:
		return e.failf(9, "group %s exists - if you want to add this user to that group, use -g.", name)
	}
	if status := e.describe(user); status != 0 {
		return status
	}
	if user[2] = cmp.Or(user[2], e.newID(e.users, "UID")); ownGroup {
		user[3] = pick(e.group(user[2]) == nil, user[2], e.newID(e.groups, "GID"))
		e.groups = append(e.groups, []string{name, "x", user[3], ""})
	}
	if e.users = append(e.users, user); e.has('r') {
		clear(e.shadowOf(name)[3:6])
	}
	if home := user[5]; (e.has('m') || redHat && !e.has('M') && !e.has('r')) && !e.machine.exists(home) {
		e.then = func() error {
			err := e.fs.MakeAll(home, 0o755)
			if skeleton := cmp.Or(e.value('k'), "/etc/skel"); err == nil && e.isDir(skeleton) {
				err = e.copyTree(skeleton, home, copying{keep: true})
			}
			return cmp.Or(err, e.fs.Chmod(home, 0o700), e.walk(home, true, func(file string, _ system.Info) error {
				return e.fs.Chown(file, number(user[2]), number(user[3]))
			}))
		}
	}
	return 0
}

func (e *accountEdit) changeUser(name string) int {
	i := rowWith(e.users, 0, name)
	if i < 0 {
		return e.failf(6, "user '%s' does not exist", name)
	}
	user, old := e.users[i], slices.Clone(e.users[i])
	if status := e.describe(user); status != 0 {
		return status
	}
	if hash := &e.shadowOf(name)[1]; e.has('U') && *hash == "!" {
		e.failf(0, "unlocking the user's password would result in a passwordless account.\nYou should set a password with usermod -p to unlock this user's password.")
	} else if e.has('L') || e.has('U') {
		*hash = pick(e.has('L'), "!", "") + strings.TrimPrefix(*hash, "!")
	}
	e.then = func() error {
		if e.has('m') && user[5] != old[5] && e.isDir(old[5]) {
			if err := e.move(old[5], user[5]); err != nil {
				return err
			}
		}
		if !e.isDir(user[5]) || user[2] == old[2] && user[3] == old[3] {
			return nil
		}
		return e.walk(user[5], true, func(file string, info system.Info) error {
			return e.fs.Chown(file, pick(info.UID == number(old[2]), number(user[2]), -1), pick(info.GID == number(old[3]), number(user[3]), -1))
		})
	}
	return 0
}

func (e *accountEdit) removeUser(name string) int {
	i := rowWith(e.users, 0, name)
	if i < 0 {
		return e.failf(6, "user '%s' does not exist", name)
	}
	user := e.users[i]
	e.users, e.shadow = slices.Delete(e.users, i, i+1), slices.DeleteFunc(e.shadow, named(name))
	for _, group := range e.groups {
		setMember(group, name, false)
	}
	if own := e.group(name); own != nil && own[2] == user[3] && own[3] == "" && rowWith(e.users, 3, own[2]) < 0 {
		e.groups = slices.DeleteFunc(e.groups, named(name))
	}
	if e.has('r') {
		e.failf(0, "%s mail spool (/var/mail/%[1]s) not found", name)
		if info, err := e.fs.Stat(user[5], true); err != nil {
			e.failf(0, "%s home directory (%s) not found", name, user[5])
		} else if info.UID == number(user[2]) || e.has('f') {
			e.then = func() error { return e.fs.RemoveAll(user[5]) }
		} else {
			e.then = func() error { return fmt.Errorf("%s not owned by %s, not removing", user[5], name) }
		}
	}
	return 0
}

func (e *accountEdit) checkGID() int {
	if id := e.value('g'); e.has('g') && !isID(id) {
		return e.failf(3, "invalid group ID '%s'", id)
	} else if e.has('g') && !e.has('o') && rowWith(e.groups, 2, id) >= 0 {
		return e.failf(4, "GID '%s' already exists", id)
	}
	return 0
}

func (e *accountEdit) addGroup(name string) int {
	switch exists := rowWith(e.groups, 0, name) >= 0; {
	case !validAccountName(name):
		return e.failf(3, "'%s' is not a valid group name", name)
	case exists && e.has('f'):
		return 0
	case exists:
		return e.failf(9, "group '%s' already exists", name)
	}
	status := e.checkGID()
	e.groups = append(e.groups, []string{name, "x", cmp.Or(e.value('g'), e.newID(e.groups, "GID")), ""})
	return status
}

func (e *accountEdit) changeGroup(name string) int {
	group := e.group(name)
	if group == nil {
		return e.failf(6, "group '%s' does not exist", name)
	} else if !e.has('g') || e.value('g') == group[2] {
		return 0
	}
	status := e.checkGID()
	for _, user := range e.users {
		user[3] = pick(user[3] == group[2], e.value('g'), user[3])
	}
	group[2] = e.value('g')
	return status
}

func (e *accountEdit) removeGroup(name string) int {
	if group := e.group(name); group == nil {
		return e.failf(6, "group '%s' does not exist", name)
	} else if i := rowWith(e.users, 3, group[2]); i >= 0 && !e.has('f') {
		return e.failf(8, "cannot remove the primary group of user '%s'", e.users[i][0])
	}
	e.groups = slices.DeleteFunc(e.groups, named(name))
	return 0
}

func (e *accountEdit) age(name string) int {
	if rowWith(e.users, 0, name) < 0 {
		return e.failf(15, "user '%s' does not exist in /etc/passwd", name)
	}
	e.assign(e.shadowOf(name), "  dmMWIE")
	return 0
}

func (e *accountEdit) setMember(group string) int {
	name := e.value('a') + e.value('d')
	if e.group(group) == nil {
		return e.failf(3, "group '%s' does not exist in /etc/group", group)
	} else if rowWith(e.users, 0, name) < 0 {
		return e.failf(3, "user '%s' does not exist", name)
	}
	setMember(e.group(group), name, e.has('a'))
	return e.println(fmt.Sprintf(pick(e.has('a'), "Adding user %s to group %s", "Removing user %s from group %s"), name, group))
}

// setPasswords stores a digest in place of a real hash for a password in the clear.
func (e *accountEdit) setPasswords(string) int {
	text, err := e.input("")
	for n, line := range splitLines(text) {
		name, secret, _ := strings.Cut(line, ":")
		if rowWith(e.users, 0, name) < 0 {
			return e.failf(1, "line %d: user '%s' does not exist", n+1, name)
		}
		copy(e.shadowOf(name)[1:], []string{pick(e.has('e'), secret, "$simulated$"+sum("sha256", []byte(secret))), today()})
	}
	return e.check(err)
}

// renaming is a program of BusyBox's that does the work of one of shadow's. pairs has
// each of its options, and then the other's.
func renaming(program, pairs string, always ...string) optionProgram {
	return func(ctx context.Context, p Process, o options) int {
		if len(o.operands) == 2 {
			return p.exec(ctx, sbin+"/gpasswd", pick(program == "groupdel", "-d", "-a"), o.operands[0], o.operands[1])
		}
		args := append([]string{sbin + "/" + program}, always...)
		for pair := range slices.Chunk([]rune(pairs), 2) {
			if o.has(pair[0]) {
				args = append(args, "-"+string(pair[1])+o.value(pair[0]))
			}
		}
		return p.exec(ctx, append(args, o.operands...)...)
	}
}

func runAdduser(ctx context.Context, p Process, o options) int {
	return renaming("useradd", "uuGggchdsskkSr", pick(o.has('H'), "-M", "-m"))(ctx, p, o)
}

func runGetent(_ context.Context, p Process, o options) int {
	database, keys := o.verb()
	separator := pick(oneOf(database, "passwd group shadow"), ":", "")
	if separator == "" && !oneOf(database, "hosts ahosts ahostsv4 services") || o.has('s') && o.value('s') != "files" {
		return pick(oneOf(database, "gshadow aliases ethers initgroups netgroup networks protocols rpc ahostsv6") || o.has('s'),
			p.notModelled, func() int { return p.complain(1, "Unknown database: %s", database) })()
	}
	text, _ := p.input("/etc/" + pick(strings.Contains(database, "hosts"), "hosts", database))
	lines := slices.DeleteFunc(splitLines(text), func(line string) bool { return strings.TrimSpace(line) == "" || line[0] == '#' })
	if len(keys) == 0 {
		return p.print(joinLines(lines))
	}
	status := 0
	for _, key := range keys {
		i := slices.IndexFunc(lines, func(line string) bool {
			row := append(strings.Split(line, ":"), "", "")
			return separator == "" && oneOf(key, line) || separator != "" && (row[0] == key || row[2] == key && database != "shadow")
		})
		if i < 0 {
			status = 2
		} else {
			p.println(lines[i])
		}
	}
	return status
}
