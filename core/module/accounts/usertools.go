package accounts

import (
	"strconv"
	"strings"
	"time"

	"shevek/core/module"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
)

// This file words the changes to a user for each kind of accountTools.

// expiry returns the day on which the account is to expire, counted from 1970 or -1
// for never, and the same as useradd takes it.
func (u *userTask) expiry() (day int, date string) {
	if *u.Expires < 0 {
		return -1, ""
	}
	return int(*u.Expires / (24 * 60 * 60)), time.Unix(int64(*u.Expires), 0).UTC().Format(time.DateOnly)
}

// lockedHash is the password as it is to be stored.
func (u *userTask) lockedHash() string { return strs.If(opt.OrZero(u.Lock), "!") + *u.Password }

// setPassword returns the command that stores the hash, which other users could read on
// a command line. A mark such as ! or * is no secret, and goes into argv.
func (u *userTask) setPassword(argv *module.Argv) []system.Command {
	if !u.hasSecret() {
		argv.Add("-p", u.lockedHash())
		return nil
	}
	return []system.Command{u.chpasswd(u.lockedHash())}
}

func (u *userTask) hasSecret() bool { return strings.Trim(opt.OrZero(u.Password), "!*") != "" }

func (u *userTask) addID(argv *module.Argv) {
	argv.AddOption("-u", opt.Decimal(u.UID))
	argv.AddIf(u.UID != nil && u.NonUnique, "-o")
}

func (u *userTask) shadowCreate(groups []string) []system.Command {
	argv := module.Argv{u.tools.program("useradd")}
	u.addID(&argv)
	argv.AddOption("-Z", u.SEUser)
	if u.Group != nil {
		argv.Add("-g", *u.Group)
	} else if u.groups[u.Name] != nil { // the user cannot be given a new group of that name
		argv.AddIf(u.Local, "-n")
		argv.AddIf(!u.Local, "-N")
	}
	argv.AddIf(len(groups) > 0 && !u.Local, "-G", strings.Join(groups, ","))
	argv.AddOption("-c", u.Comment)
	argv.AddOption("-d", u.Home)
	argv.AddOption("-s", u.Shell)
	var later []system.Command
	if u.Expires != nil {
		day, date := u.expiry()
		argv.AddIf(!u.Local, "-e", date)
		if u.Local {
			later = append(later, module.SbinCommand("lchage", "-E", strconv.Itoa(day), u.Name))
		}
	}
	if u.Password != nil {
		later = append(u.setPassword(&argv), later...)
	}
	argv.AddOption("-f", opt.Decimal(u.InactiveDays))
	argv.AddIf(u.CreateHome && !u.Local, "-m")
	argv.AddIf(!u.CreateHome, "-M")
	u.addHomeOptions(&argv)
	argv.AddIf(u.System, "-r")
	argv.AddRange("UID", u.Min, u.Max)
	if u.Local {
		later = append(later, u.libuserGroups("-M", groups)...)
	}
	return append([]system.Command{module.SbinCommand(append(argv, u.Name)...)}, later...)
}

func (u *userTask) addHomeOptions(argv *module.Argv) {
	if u.CreateHome {
		argv.AddOption("-k", u.Skeleton)
		argv.AddIf(u.Umask != nil, "-K", "UMASK="+opt.OrZero(u.Umask))
	}
}

func (u *userTask) libuserGroups(flag string, groups []string) (commands []system.Command) {
	for _, group := range groups {
		commands = append(commands, module.SbinCommand("lgroupmod", flag, u.Name, group))
	}
	return commands
}

func (u *userTask) shadowModify(groups []string) (commands []system.Command) {
	var argv module.Argv
	var later []system.Command
	if opt.Differs(u.UID, u.user.UID) {
		u.addID(&argv)
	}
	if u.Group != nil && u.groups[*u.Group].GID != u.user.GID {
		argv.Add("-g", strconv.Itoa(u.groups[*u.Group].GID))
	}
	join, leave := u.groupChanges(groups)
	if !u.Local && len(join)+len(leave) > 0 {
		argv.AddIf(u.Append, "-a", "-G", strings.Join(join, ","))
		argv.AddIf(!u.Append, "-G", strings.Join(groups, ","))
	}
	argv.AddIf(opt.Differs(u.Comment, u.user.Gecos), "-c", opt.OrZero(u.Comment))
	argv.AddIf(opt.Differs(u.Home, u.user.Home), "-d", opt.OrZero(u.Home))
	argv.AddIf(opt.Differs(u.Home, u.user.Home) && u.MoveHome, "-m")
	argv.AddIf(opt.Differs(u.Shell, u.user.Shell), "-s", opt.OrZero(u.Shell))
	if u.Expires != nil {
		hasEntry := u.shadow[0] != "" // usermod makes one
		if day, date := u.expiry(); !hasEntry || day != max(u.shadowDays(shadowExpires), -1) {
			argv.AddIf(!u.Local, "-e", date)
			if u.Local {
				later = append(later, module.SbinCommand("lchage", "-E", strconv.Itoa(day), u.Name))
			}
		}
	}
	argv.AddOption("-f", opt.Decimal(u.InactiveDays)) // as in Ansible, a change every time
	if u.newPassword() {
		later = append(u.setPassword(&argv), later...)
	} else if opt.Differs(u.Lock, strings.HasPrefix(u.shadow[shadowHash], "!")) {
		argv.AddIf(*u.Lock, "-L")
		argv.AddIf(!*u.Lock, "-U")
	}
	if len(argv) > 0 {
		commands = append(commands, module.SbinCommand(append(append([]string{u.tools.program("usermod")}, argv...), u.Name)...))
	}
	if u.Local {
		later = append(append(later, u.libuserGroups("-M", join)...), u.libuserGroups("-m", leave)...)
	}
	return append(commands, later...)
}

// newPassword reports whether the hash must change, locked or not.
func (u *userTask) newPassword() bool {
	return u.Password != nil && u.UpdatePassword == "always" && strings.TrimLeft(*u.Password, "!") != strings.TrimLeft(u.shadow[shadowHash], "!")
}

func (u *userTask) busyboxCreate(groups []string) []system.Command {
	argv := module.Argv{"adduser", "-D"}
	argv.AddOption("-u", opt.Decimal(u.UID))
	argv.AddOption("-G", u.Group)
	argv.AddOption("-g", u.Comment)
	argv.AddOption("-h", u.Home)
	argv.AddOption("-s", u.Shell)
	argv.AddIf(!u.CreateHome, "-H")
	argv.AddOption("-k", u.Skeleton)
	argv.AddIf(u.Umask != nil, "-K", "UMASK="+opt.OrZero(u.Umask))
	argv.AddIf(u.System, "-S")
	argv.AddRange("UID", u.Min, u.Max)
	commands := []system.Command{module.SbinCommand(append(argv, u.Name)...)}
	if u.Password != nil {
		commands = append(commands, u.chpasswd(u.lockedHash()))
	}
	for _, group := range groups {
		commands = append(commands, module.SbinCommand("adduser", u.Name, group))
	}
	return commands
}

func (u *userTask) busyboxModify(groups []string) (commands []system.Command) {
	join, leave := u.groupChanges(groups)
	for _, group := range join {
		commands = append(commands, module.SbinCommand("adduser", u.Name, group))
	}
	for _, group := range leave {
		commands = append(commands, module.SbinCommand("delgroup", u.Name, group))
	}
	if u.newPassword() {
		commands = append(commands, u.chpasswd(u.lockedHash()))
	}
	return commands
}

// beyondBusybox returns an option that asks for a change that BusyBox has no program for, or "".
func (u *userTask) beyondBusybox() string {
	changes := map[string]bool{"password_expire_account_disable": u.InactiveDays != nil}
	if u.Expires != nil {
		day, _ := u.expiry()
		changes["expires"] = day != max(u.shadowDays(shadowExpires), -1)
	}
	if u.user != nil {
		changes["uid"] = opt.Differs(u.UID, u.user.UID)
		changes["group"] = u.Group != nil && u.groups[*u.Group].GID != u.user.GID
		changes["comment"] = opt.Differs(u.Comment, u.user.Gecos)
		changes["home"] = opt.Differs(u.Home, u.user.Home)
		changes["shell"] = opt.Differs(u.Shell, u.user.Shell)
		changes["password_lock"] = !u.newPassword() && opt.Differs(u.Lock, strings.HasPrefix(u.shadow[shadowHash], "!"))
	}
	for _, name := range u.Invocation.Names() {
		if changes[name] {
			return name
		}
	}
	return ""
}

// chooseTools turns to shadow's programs for a change that BusyBox cannot make.
func (u *userTask) chooseTools() error {
	option := u.beyondBusybox()
	if u.tools != busyboxTools || option == "" {
		return nil
	}
	a, err := u.ReadCached(system.Query{Programs: []string{"usermod"}})
	if err != nil {
		return err
	}
	if a.Programs[0] == "" {
		return module.Failf("BusyBox has no program that sets %s for %s. Install the package shadow first.", option, u.Name).With("name", u.Name)
	}
	u.tools = shadowTools
	u.Local = false
	return nil
}

func (u *userTask) chpasswd(hash string) system.Command {
	cmd := module.SbinCommand("chpasswd", "--encrypted")
	cmd.Stdin = []byte(u.Name + ":" + hash + "\n")
	return cmd
}
