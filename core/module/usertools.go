package module

import (
	"strconv"
	"strings"
	"time"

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
func (u *userTask) lockedHash() string { return flagIf(orZero(u.Lock), "!") + *u.Password }

// setPassword returns the command that stores the hash, which other users could read on
// a command line. A mark such as ! or * is no secret, and goes into argv.
func (u *userTask) setPassword(argv *words) []system.Command {
	if !u.hasSecret() {
		argv.add("-p", u.lockedHash())
		return nil
	}
	return []system.Command{u.chpasswd(u.lockedHash())}
}

func (u *userTask) hasSecret() bool { return strings.Trim(orZero(u.Password), "!*") != "" }

func (u *userTask) addID(argv *words) {
	argv.option("-u", decimal(u.UID))
	argv.addIf(u.UID != nil && u.NonUnique, "-o")
}

func (u *userTask) shadowCreate(groups []string) []system.Command {
	argv := words{u.tools.program("useradd")}
	u.addID(&argv)
	argv.option("-Z", u.SEUser)
	if u.Group != nil {
		argv.add("-g", *u.Group)
	} else if u.groups[u.Name] != nil { // the user cannot be given a new group of that name
		argv.addIf(u.Local, "-n")
		argv.addIf(!u.Local, "-N")
	}
	argv.addIf(len(groups) > 0 && !u.Local, "-G", strings.Join(groups, ","))
	argv.option("-c", u.Comment)
	argv.option("-d", u.Home)
	argv.option("-s", u.Shell)
	var later []system.Command
	if u.Expires != nil {
		day, date := u.expiry()
		if argv.addIf(!u.Local, "-e", date); u.Local {
			later = append(later, admin("lchage", "-E", strconv.Itoa(day), u.Name))
		}
	}
	if u.Password != nil {
		later = append(u.setPassword(&argv), later...)
	}
	argv.option("-f", decimal(u.InactiveDays))
	argv.addIf(u.CreateHome && !u.Local, "-m")
	argv.addIf(!u.CreateHome, "-M")
	u.addHomeOptions(&argv)
	argv.addIf(u.System, "-r")
	argv.addRange("UID", u.Min, u.Max)
	if u.Local {
		later = append(later, u.libuserGroups("-M", groups)...)
	}
	return append([]system.Command{admin(append(argv, u.Name)...)}, later...)
}

func (u *userTask) addHomeOptions(argv *words) {
	if u.CreateHome {
		argv.option("-k", u.Skeleton)
		argv.addIf(u.Umask != nil, "-K", "UMASK="+orZero(u.Umask))
	}
}

func (u *userTask) libuserGroups(flag string, groups []string) (commands []system.Command) {
	for _, group := range groups {
		commands = append(commands, admin("lgroupmod", flag, u.Name, group))
	}
	return commands
}

func (u *userTask) shadowModify(groups []string) (commands []system.Command) {
	var argv words
	var later []system.Command
	if differs(u.UID, u.user.UID) {
		u.addID(&argv)
	}
	if u.Group != nil && u.groups[*u.Group].GID != u.user.GID {
		argv.add("-g", strconv.Itoa(u.groups[*u.Group].GID))
	}
	join, leave := u.groupChanges(groups)
	if !u.Local && len(join)+len(leave) > 0 {
		argv.addIf(u.Append, "-a", "-G", strings.Join(join, ","))
		argv.addIf(!u.Append, "-G", strings.Join(groups, ","))
	}
	argv.addIf(differs(u.Comment, u.user.Gecos), "-c", orZero(u.Comment))
	argv.addIf(differs(u.Home, u.user.Home), "-d", orZero(u.Home))
	argv.addIf(differs(u.Home, u.user.Home) && u.MoveHome, "-m")
	argv.addIf(differs(u.Shell, u.user.Shell), "-s", orZero(u.Shell))
	if u.Expires != nil {
		if day, date := u.expiry(); day != max(u.shadowDays(shadowExpires), -1) {
			if argv.addIf(!u.Local, "-e", date); u.Local {
				later = append(later, admin("lchage", "-E", strconv.Itoa(day), u.Name))
			}
		}
	}
	argv.option("-f", decimal(u.InactiveDays)) // as in Ansible, a change every time
	if u.newPassword() {
		later = append(u.setPassword(&argv), later...)
	} else if differs(u.Lock, strings.HasPrefix(u.shadow[shadowHash], "!")) {
		argv.addIf(*u.Lock, "-L")
		argv.addIf(!*u.Lock, "-U")
	}
	if len(argv) > 0 {
		commands = append(commands, admin(append(append([]string{u.tools.program("usermod")}, argv...), u.Name)...))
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
	argv := words{"adduser", "-D"}
	argv.option("-u", decimal(u.UID))
	argv.option("-G", u.Group)
	argv.option("-g", u.Comment)
	argv.option("-h", u.Home)
	argv.option("-s", u.Shell)
	argv.addIf(!u.CreateHome, "-H")
	argv.option("-k", u.Skeleton)
	argv.addIf(u.Umask != nil, "-K", "UMASK="+orZero(u.Umask))
	argv.addIf(u.System, "-S")
	argv.addRange("UID", u.Min, u.Max)
	commands := []system.Command{admin(append(argv, u.Name)...)}
	if u.Password != nil {
		commands = append(commands, u.chpasswd(u.lockedHash()))
	}
	for _, group := range groups {
		commands = append(commands, admin("adduser", u.Name, group))
	}
	return commands
}

func (u *userTask) busyboxModify(groups []string) (commands []system.Command) {
	join, leave := u.groupChanges(groups)
	for _, group := range join {
		commands = append(commands, admin("adduser", u.Name, group))
	}
	for _, group := range leave {
		commands = append(commands, admin("delgroup", u.Name, group))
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
		changes["uid"] = differs(u.UID, u.user.UID)
		changes["group"] = u.Group != nil && u.groups[*u.Group].GID != u.user.GID
		changes["comment"] = differs(u.Comment, u.user.Gecos)
		changes["home"] = differs(u.Home, u.user.Home)
		changes["shell"] = differs(u.Shell, u.user.Shell)
		changes["password_lock"] = !u.newPassword() && differs(u.Lock, strings.HasPrefix(u.shadow[shadowHash], "!"))
	}
	for _, name := range u.invocation.Names() {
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
	a, err := u.recall(system.Query{Programs: []string{"usermod"}})
	if err != nil {
		return err
	}
	if a.Programs[0] == "" {
		return failf("BusyBox has no program that sets %s for %s. Install the package shadow first.", option, u.Name).with("name", u.Name)
	}
	u.tools = shadowTools
	u.Local = false
	return nil
}

func (u *userTask) chpasswd(hash string) system.Command {
	cmd := admin("chpasswd", "--encrypted")
	cmd.Stdin = []byte(u.Name + ":" + hash + "\n")
	return cmd
}
