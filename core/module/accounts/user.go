package accounts

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed user.yml
var userDoc string

// User is the user module.
func User() module.Definition { return module.Define(userDoc, runUser) }

type userArgs struct {
	Name           string   `arg:"name"`
	State          string   `arg:"state"`
	UID            *int     `arg:"uid"`
	Min            *int     `arg:"uid_min"`
	Max            *int     `arg:"uid_max"`
	NonUnique      bool     `arg:"non_unique"`
	Group          *string  `arg:"group"`
	Groups         []string `arg:"groups"`
	Append         bool     `arg:"append"`
	Comment        *string  `arg:"comment"`
	Home           *string  `arg:"home"`
	Shell          *string  `arg:"shell"`
	Password       *string  `arg:"password"`
	UpdatePassword string   `arg:"update_password"`
	Lock           *bool    `arg:"password_lock"`
	MaxDays        *int     `arg:"password_expire_max"`
	MinDays        *int     `arg:"password_expire_min"`
	WarnDays       *int     `arg:"password_expire_warn"`
	InactiveDays   *int     `arg:"password_expire_account_disable"`
	Expires        *float64 `arg:"expires"`
	CreateHome     bool     `arg:"create_home"`
	MoveHome       bool     `arg:"move_home"`
	Skeleton       *string  `arg:"skeleton"`
	Umask          *string  `arg:"umask"`
	System         bool     `arg:"system"`
	SEUser         *string  `arg:"seuser"`
	Local          bool     `arg:"local"`
	Remove         bool     `arg:"remove"`
	Force          bool     `arg:"force"`
	userKeyArgs
}

// userTask is one run of the user module.
type userTask struct {
	*module.Context
	userArgs
	tools       accountTools
	nodename    string
	user        *system.User             // nil if it does not exist
	groups      map[string]*system.Group // those that the task names, and that of the user's name
	memberOf    []string
	otherGroups []string // those of memberOf that are not its primary group
	shadow      []string // the fields of the user's entry, or empty ones
}

// The fields of /etc/shadow.
const (
	shadowHash = 1 + iota
	_
	shadowMinDays
	_ // the most days
	_ // the days of warning
	_ // the days until it is disabled
	shadowExpires
	shadowFields
)

func runUser(t *module.Context, a userArgs) (module.Result, error) {
	u := &userTask{Context: t, userArgs: a}
	if err := u.checkArgs(); err != nil {
		return module.Result{}, err
	}
	if err := u.readState(); err != nil {
		return module.Result{}, err
	}
	if err := u.dropSEUser(); err != nil {
		return module.Result{}, err
	}
	res := module.Result{Data: module.Fields("name", a.Name, "state", a.State)}
	if t.Check && (u.user == nil) == (a.State == "present") {
		return module.Result{Changed: true}, nil
	}
	if a.State == "absent" {
		return res, u.remove(&res)
	}
	step := u.modify
	if u.user == nil {
		step = u.create
	}
	if err := step(&res); err != nil {
		return module.Result{}, err
	}
	if a.Password != nil {
		res.Data.Set("password", value.Str("NOT_LOGGING_PASSWORD"))
	}
	if res.Changed && !t.Check {
		if err := u.readState(); err != nil {
			return module.Result{}, err
		}
	}
	if u.user == nil {
		return res, nil
	}
	res.Data.Update(module.Fields("uid", u.user.UID, "group", u.user.GID, "comment", u.user.Gecos, "home", u.user.Home, "shell", u.user.Shell))
	res.Data.Set("groups", value.Str(strings.Join(u.otherGroups, ",")))
	for _, step := range []func(*module.Result) error{u.ensureHome, u.ensureKey, u.setAgeing} {
		if err := step(&res); err != nil {
			return module.Result{}, err
		}
	}
	return res, nil
}

func (u *userTask) checkArgs() error {
	for _, option := range []string{"umask", "uid_min", "uid_max"} {
		if u.Local && argspec.Get(u.Invocation, option) != nil {
			return module.Failf("'%s' can not be used with 'local'", option)
		}
	}
	if u.Append && u.Groups == nil {
		u.Warnf("'append' is set, but no 'groups' are specified. Use 'groups' for appending new groups.This will change to an error in Ansible 2.14.")
	}
	if password := opt.OrZero(u.Password); password != "" && !looksHashed(password) {
		u.Warnf("The input password appears not to have been hashed. The 'password' argument must be encrypted for this module to work properly.")
	}
	return module.RefuseOption("user", u.Name)
}

// dropSEUser leaves seuser out where SELinux is off, since useradd would refuse it.
func (u *userTask) dropSEUser() error {
	if u.SEUser == nil {
		return nil
	}
	file, err := u.Lstat("/etc/passwd")
	if err == nil && file.Info.Context == "" {
		u.Warnf("'seuser' is set to '%s' but SELinux is not enabled on this system. The 'seuser' parameter will be ignored.", *u.SEUser)
		u.SEUser = nil
	}
	return err
}

// looksHashed reports whether a password could be what crypt gives, or a mark that
// locks the account.
func looksHashed(password string) bool {
	if password == "*" || password == "!" || password == "*************" {
		return true
	}
	parts := strings.Split(password, "$")
	if strings.ContainsAny(password, ":*!") || len(parts) < 3 {
		return false
	}
	sum := parts[len(parts)-1]
	size, fixed := map[string]int{"1": 22, "5": 43, "6": 86}[parts[1]]
	return (!fixed || len(sum) == size) && !strings.ContainsFunc(sum, func(r rune) bool {
		return r > 'z' || !strs.IsLetter(byte(r)) && !strings.ContainsRune("0123456789./=", r)
	})
}

// wantedGroups returns the entries of groups, without the empty ones.
func (u *userTask) wantedGroups() (names []string) {
	for name := range strings.SplitSeq(strings.Join(u.Groups, ","), ",") {
		name = strings.TrimSpace(name)
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (u *userTask) readState() error {
	q := system.Query{Users: []string{u.Name}, Groups: append(u.wantedGroups(), u.Name)}
	if u.Group != nil {
		q.Groups = append(q.Groups, *u.Group)
	}
	for _, path := range []string{"/etc/passwd", "/etc/shadow", "/etc/group"} {
		q.Paths = append(q.Paths, module.ContentOf(path))
	}
	// The home is seldom elsewhere, so asking now spares a round trip.
	q.Paths = append(q.Paths, system.PathQuery{Path: opt.Or(u.Home, "/home/"+u.Name)})
	if u.Groups != nil {
		q.Commands = []system.Command{module.SbinCommand("getent", "group")}
	}
	a, tools, err := readAccounts(u.Context, q, u.Local)
	if err != nil {
		return err
	}
	u.tools = tools
	u.nodename = a.Host.Nodename
	u.user = a.Users[0]
	u.groups = map[string]*system.Group{}
	u.memberOf = nil
	u.otherGroups = nil
	if u.user != nil && (u.user.Name != u.Name || u.Local && accountEntry(string(a.Paths[0].Data), u.Name) == nil) {
		u.user = nil
	}
	for i, name := range q.Groups {
		u.groups[name] = a.Groups[i]
	}
	groups := a.Paths[2].Data
	if u.Groups != nil && a.Commands[0].OK() {
		groups = a.Commands[0].Stdout
	}
	for _, line := range strs.Lines(string(groups)) {
		parts := strings.Split(line, ":")
		if len(parts) < 4 || !slices.Contains(strings.Split(parts[3], ","), u.Name) {
			continue
		}
		u.memberOf = append(u.memberOf, parts[0])
		if u.user != nil && parts[2] != strconv.Itoa(u.user.GID) {
			u.otherGroups = append(u.otherGroups, parts[0])
		}
	}
	u.shadow = accountEntry(string(a.Paths[1].Data), u.Name)
	if u.shadow == nil && u.user != nil {
		answer, err := u.Read(system.Query{Commands: []system.Command{module.SbinCommand("getent", "shadow", u.Name)}})
		if err != nil {
			return err
		}
		u.shadow = accountEntry(string(answer.Commands[0].Stdout), u.Name)
	}
	u.shadow = append(u.shadow, make([]string, shadowFields)...)
	return nil
}

// shadowDays returns a numeric field of /etc/shadow, or -1 for an empty one.
func (u *userTask) shadowDays(field int) int {
	if days, err := strconv.Atoi(u.shadow[field]); err == nil {
		return days
	}
	return -1
}

// groupNames returns the names of the wanted groups, which must all exist.
func (u *userTask) groupNames() (names []string, err error) {
	if u.Group != nil && u.groups[*u.Group] == nil {
		return nil, module.Failf("Group %s does not exist", *u.Group)
	}
	for _, written := range u.wantedGroups() {
		if u.groups[written] == nil {
			return nil, module.Failf("Group %s does not exist", written)
		}
		names = append(names, u.groups[written].Name)
	}
	return names, nil
}

// apply runs commands until one fails, and notes in res the change and what they printed.
func (u *userTask) apply(res *module.Result, commands ...system.Command) error {
	if !u.Check && slices.ContainsFunc(commands, func(cmd system.Command) bool { return cmd.Argv[0] == "chpasswd" }) {
		// Both would stop the task only after the account has been changed.
		if strings.ContainsAny(u.Name+*u.Password, ":\n") {
			return module.Failf("Neither the name nor the password of a user can have a colon or a newline in it.").With("name", u.Name)
		}
		if _, err := u.FindProgram("chpasswd"); err != nil {
			return err
		}
	}
	var all system.Output
	for _, cmd := range commands {
		res.Changed = true
		if u.Check {
			return nil
		}
		out, err := u.RunProgram(cmd)
		if err != nil {
			return err
		}
		if !out.OK() {
			return module.Failf("%s", out.Stderr).With("name", u.Name, "rc", out.Code)
		}
		all.Stdout = append(all.Stdout, out.Stdout...)
		all.Stderr = append(all.Stderr, out.Stderr...)
	}
	addStreams(res.Data, all)
	return nil
}

func (u *userTask) remove(res *module.Result) error {
	if u.user == nil {
		return nil
	}
	argv := module.Argv{u.tools.program("userdel")}
	if u.tools == busyboxTools {
		argv.Add(u.Name)
		argv.AddIf(u.Remove, "--remove-home")
	} else {
		argv.AddIf(u.Force && !u.Local, "-f")
		argv.AddIf(u.Remove, "-r")
		argv.Add(u.Name)
	}
	res.Data.Update(module.Fields("force", u.Force, "remove", u.Remove))
	return u.apply(res, module.SbinCommand(argv...))
}

func (u *userTask) create(res *module.Result) error {
	groups, err := u.groupNames()
	if err != nil {
		return err
	}
	if err := u.chooseTools(); err != nil {
		return err
	}
	res.Data.Update(module.Fields("system", u.System, "create_home", u.CreateHome))
	commands := u.shadowCreate
	if u.tools == busyboxTools {
		commands = u.busyboxCreate
	} else if err := u.needLibuser(); err != nil {
		return err
	}
	// Some versions of useradd make no parents for a home.
	homeMade := false
	if u.Home != nil && u.CreateHome {
		parent, err := u.Lstat(ospath.Dir(*u.Home))
		homeMade = err == nil && !module.IsDir(parent)
		if homeMade {
			err = u.makeHome(*u.Home)
		}
		if err != nil {
			return err
		}
	}
	if err := u.apply(res, commands(groups)...); err != nil || !homeMade {
		return err
	}
	if err := u.readState(); err != nil || u.user == nil {
		return err
	}
	return u.giveHome(*u.Home)
}

// needLibuser fails before anything is changed, if the task could not be finished.
func (u *userTask) needLibuser() (err error) {
	if u.Local {
		_, err = u.FindProgram("lgroupmod")
	}
	return err
}

func (u *userTask) modify(res *module.Result) error {
	groups, err := u.groupNames()
	if err != nil {
		return err
	}
	if err := u.chooseTools(); err != nil {
		return err
	}
	res.Data.Update(module.Fields("append", u.Append, "move_home", u.MoveHome))
	if u.tools == busyboxTools {
		return u.apply(res, u.busyboxModify(groups)...)
	}
	if err := u.needLibuser(); err != nil {
		return err
	}
	return u.apply(res, u.shadowModify(groups)...)
}

// groupChanges returns the groups that the user must join and leave.
func (u *userTask) groupChanges(wanted []string) (join, leave []string) {
	join = strs.Except(wanted, u.memberOf)
	if u.Groups != nil && !u.Append {
		leave = strs.Except(u.memberOf, wanted)
	}
	return join, leave
}

func (u *userTask) setAgeing(res *module.Result) error {
	argv := module.Argv{"chage"}
	for i, wanted := range []*int{u.MinDays, u.MaxDays, u.WarnDays} {
		if wanted != nil && *wanted != u.shadowDays(shadowMinDays+i) {
			argv.AddOption([]string{"-m", "-M", "-W"}[i], opt.Decimal(wanted))
		}
	}
	if len(argv) == 1 {
		return nil
	}
	return u.apply(res, module.SbinCommand(append(argv, u.Name)...))
}
