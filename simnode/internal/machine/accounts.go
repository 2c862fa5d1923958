package machine

import (
	"bytes"
	"cmp"
	"crypto/subtle"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/system"
	"shevek/simnode/internal/simutil"
	"shevek/simnode/internal/vfs"
)

// Account is a user who can log in.
type Account struct {
	Name         string
	Password     string // "" allows only a key
	AnyPassword  bool   // sudo takes whatever is typed
	Sudo         bool   // may run anything as anyone
	SudoPassword bool   // only after giving Password
	Home, Shell  string // "" for the usual ones
	NoHome       bool   // the folder is missing
	Bashrc       string
}

func (a Account) sudoersLine() string {
	switch {
	case !a.Sudo:
		return ""
	case a.SudoPassword:
		return a.Name + " ALL=(ALL:ALL) ALL\n"
	}
	return a.Name + " ALL=(ALL:ALL) NOPASSWD: ALL\n"
}

// Accepts reports whether typed is the account's password.
func (a Account) Accepts(typed string) bool {
	return a.Password != "" && subtle.ConstantTimeCompare([]byte(typed), []byte(a.Password)) == 1
}

// FirstUID is that of the first ordinary user.
const FirstUID = 1000

// adminGroup may use sudo with a password.
func (m *Machine) adminGroup() string {
	if m.Spec.Distribution.Family == RedHat {
		return "wheel"
	}
	return "sudo"
}

func (m *Machine) addAccounts() error {
	sudoers := "Defaults env_reset\nDefaults secure_path=\"" + RootPath + "\"\nroot ALL=(ALL:ALL) ALL\n%" + m.adminGroup() + " ALL=(ALL:ALL) ALL\n"
	for _, account := range m.Spec.Accounts {
		if err := addAccount(m.Root, account); err != nil {
			return fmt.Errorf("the user %s: %w", account.Name, err)
		}
		sudoers += account.sudoersLine()
	}
	m.accounts = m.Spec.Accounts
	errs := []error{m.WriteFile(SudoersFile, sudoers+strings.TrimSuffix(m.Spec.Sudoers, "\n")+"\n@includedir /etc/sudoers.d\n", 0o440)}
	for _, name := range slices.Sorted(maps.Keys(m.Spec.UnixGroups)) {
		fields := m.Entry("group", name)
		if fields == nil {
			fields = []string{name, "x", strconv.Itoa(freeID(m.Root)), ""}
		}
		fields[3] = strings.Join(m.Spec.UnixGroups[name], ",")
		errs = append(errs, putEntry(m.Root, "group", fields))
	}
	return errors.Join(errs...)
}

// addAccount makes a user and their home, or completes one who is there.
func addAccount(root vfs.View, a Account) error {
	fields := findEntry(root, "passwd", a.Name)
	if len(fields) != 7 || fields[0] != a.Name {
		id := strconv.Itoa(freeID(root))
		fields = []string{a.Name, "x", id, id, "", "/home/" + a.Name, ""}
		if group := findEntry(root, "group", a.Name); group != nil {
			fields[3] = group[2]
		} else if err := putEntry(root, "group", []string{a.Name, "x", id, ""}); err != nil {
			return err
		}
	}
	fields[5] = cmp.Or(a.Home, fields[5])
	fields[6] = cmp.Or(a.Shell, "/bin/bash")
	home := fields[5]
	uid := simutil.Number(fields[2])
	gid := simutil.Number(fields[3])
	if a.NoHome {
		_ = root.Remove(home) // root's is there already
		return putEntry(root, "passwd", fields)
	}
	errs := []error{putEntry(root, "passwd", fields)}
	if _, err := root.Stat(home, true); err != nil {
		errs = append(errs, root.MakeAll(home, 0o755), root.Chmod(home, 0o700), root.Chown(home, uid, gid))
	}
	if a.Bashrc != "" {
		errs = append(errs, root.WriteFile(home+"/.bashrc", []byte(a.Bashrc), 0o644), root.Chown(home+"/.bashrc", uid, gid))
	}
	return errors.Join(errs...)
}

// Account returns the account that was described with this name.
func (m *Machine) Account(name string) (Account, bool) {
	m.records.Lock()
	defer m.records.Unlock()
	return m.account(name)
}

func (m *Machine) account(name string) (Account, bool) {
	if i := slices.IndexFunc(m.accounts, func(a Account) bool { return a.Name == name }); i >= 0 {
		return m.accounts[i], true
	}
	return Account{}, false
}

// Admit reports whether a user takes the fleet's key. On a machine that takes anyone it
// makes the account, as if that had been there from the start.
func (m *Machine) Admit(name string) bool {
	const maxAccounts, maxName = 1000, 64
	m.records.Lock()
	defer m.records.Unlock()
	if _, known := m.account(name); known || m.Spec.Guest == nil {
		return known
	}
	if len(m.accounts) >= maxAccounts || len(name) > maxName || strings.Trim(name, "0123456789.") == "" || strings.ContainsAny(name, ":,/=#!% \t\r\n\x00") {
		return false
	}
	account := *m.Spec.Guest
	roots := []*vfs.FS{m.Root.FS, m.baseline}
	account.Name = name
	if name != "root" && m.User(name) != nil { // a task has made this one
		account = Account{Name: name}
		roots = nil
	}
	for _, fs := range roots {
		root := vfs.View{FS: fs, Dir: "/", Setup: true}
		if addAccount(root, account) != nil ||
			root.WriteFile("/etc/sudoers.d/00-"+strings.ReplaceAll(name, ".", "_"), []byte(account.sudoersLine()), 0o440) != nil {
			return false
		}
	}
	m.accounts = append(m.accounts, account)
	return true
}

// AuthorizedKeys returns the user's own file of that name.
func (m *Machine) AuthorizedKeys(name string) []byte {
	user := m.User(name)
	if user == nil || user.Name != name {
		return nil
	}
	data, _ := m.Root.ReadFile(user.Home + "/.ssh/authorized_keys")
	return data
}

// entries returns the fields of each line of /etc/passwd or /etc/group.
func entries(root vfs.View, database string) (all [][]string) {
	for line := range entryLines(root, database) {
		all = append(all, strings.Split(string(line), ":"))
	}
	return all
}

func findEntry(root vfs.View, database, key string) []string {
	data, _ := root.ReadFile("/etc/" + database)
	for line := range bytes.Lines(data) { // each file's owner is looked up, so only the line that fits is split
		name, rest, _ := bytes.Cut(line, []byte(":"))
		_, rest, _ = bytes.Cut(rest, []byte(":"))
		if id, _, whole := bytes.Cut(rest, []byte(":")); whole && (string(name) == key || string(id) == key) {
			return strings.Split(strings.TrimSuffix(string(line), "\n"), ":")
		}
	}
	return nil
}

// entryLines yields the lines that entries splits, each without its line break.
func entryLines(root vfs.View, database string) iter.Seq[[]byte] {
	data, _ := root.ReadFile("/etc/" + database)
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(data) {
			if bytes.Count(line, []byte(":")) >= 3 && !yield(bytes.TrimSuffix(line, []byte("\n"))) {
				return
			}
		}
	}
}

// field returns one of the first four fields of such a line.
func field(line []byte, n int) []byte {
	for range n {
		line = line[bytes.IndexByte(line, ':')+1:]
	}
	found, _, _ := bytes.Cut(line, []byte(":"))
	return found
}

// putEntry replaces the line with the same name, or adds one.
func putEntry(root vfs.View, database string, entry []string) error {
	const usualSize = 2 << 10
	text := make([]byte, 0, usualSize)
	added := strings.Join(entry, ":") + "\n"
	for line := range entryLines(root, database) {
		if added != "" && string(field(line, 0)) == entry[0] {
			text = append(text, added...)
			added = ""
		} else {
			text = append(append(text, line...), '\n')
		}
	}
	return root.WriteFile("/etc/"+database, append(text, added...), 0o644)
}

// freeID returns an id that neither a user nor a group has.
func freeID(root vfs.View) int {
	const nobody = 65534
	id := FirstUID
	for _, database := range []string{"passwd", "group"} {
		for line := range entryLines(root, database) {
			if taken := simutil.Number(string(field(line, 2))); taken < nobody {
				id = max(id, taken+1)
			}
		}
	}
	return id
}

// Entry returns the fields of the line of /etc/passwd or /etc/group with this name or id.
func (m *Machine) Entry(database, key string) []string { return findEntry(m.Root, database, key) }

// User returns the user of a name or an id, or nil.
func (m *Machine) User(key string) *system.User {
	if f := m.Entry("passwd", key); len(f) == 7 {
		return &system.User{Name: f[0], UID: simutil.Number(f[2]), GID: simutil.Number(f[3]), Gecos: f[4], Home: f[5], Shell: f[6]}
	}
	return nil
}

// Group returns the group of a name or an id, or nil.
func (m *Machine) Group(key string) *system.Group {
	if f := m.Entry("group", key); f != nil {
		return &system.Group{Name: f[0], GID: simutil.Number(f[2])}
	}
	return nil
}

// GroupsOf returns a user's own group, and then the others that they are in.
func (m *Machine) GroupsOf(user *system.User) []system.Group {
	groups := []system.Group{{GID: user.GID}}
	for line := range entryLines(m.Root, "group") {
		members := field(line, 3)
		if gid := simutil.Number(string(field(line, 2))); gid == user.GID {
			groups[0].Name = string(field(line, 0))
		} else if len(members) > 0 && slices.Contains(strings.Split(string(members), ","), user.Name) {
			groups = append(groups, system.Group{Name: string(field(line, 0)), GID: gid})
		}
	}
	return groups
}

// WithNames fills in the names of a file's owners.
func (m *Machine) WithNames(info system.Info) system.Info {
	if user := m.User(strconv.Itoa(info.UID)); user != nil {
		info.Owner = user.Name
	}
	if group := m.Group(strconv.Itoa(info.GID)); group != nil {
		info.Group = group.Name
	}
	return info
}

// addAccountFiles completes the accounts of a new image.
func (m *Machine) addAccountFiles() error {
	groups := m.FileText("/etc/group")
	shadow := ""
	more := "daemon:1 bin:2 sys:3 tty:5 disk:6 mail:8 shadow:42 staff:50 users:100"
	if m.hasBaseAccounts() {
		more += " " + debianGroups
	}
	for group := range strings.FieldsSeq(more) {
		if name, id, _ := strings.Cut(group, ":"); m.Group(name) == nil {
			groups += name + ":x:" + id + ":\n"
		}
	}
	for _, user := range entries(m.Root, "passwd") {
		shadow += strings.Join(NewShadow(user[0]), ":") + "\n"
	}
	return errors.Join(m.WriteFile("/etc/group", groups, 0o644), m.WriteFile("/etc/shadow", shadow, 0o640), m.mkdirAll("/etc/skel"))
}

// Today is the date as /etc/shadow writes it.
func Today() string { return strconv.FormatInt(time.Now().Unix()/(24*60*60), 10) }

// NewShadow returns a new account's row of /etc/shadow.
func NewShadow(name string) []string {
	return []string{name, "!", Today(), "0", "99999", "7", "", "", ""}
}
