package accounts

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// accountEdit is the account files while one program changes them.
type accountEdit struct {
	machine.Process
	progutil.Options
	users, groups, shadow [][]string
	then                  func() error // what follows once they are saved
}

// editing saves the files if run, which is given the one operand, succeeds.
func editing(run func(*accountEdit, string) int) progutil.OptionProgram {
	return func(_ context.Context, p machine.Process, o progutil.Options) int {
		m := p.Machine
		e := &accountEdit{Process: p, Options: o, users: m.Rows("/etc/passwd", ":", 7), groups: m.Rows("/etc/group", ":", 4), shadow: m.Rows("/etc/shadow", ":", 9)}
		name, more := o.Verb()
		if len(more) > 0 || (name == "") != (path.Base(p.Args[0]) == "chpasswd") {
			return p.NotModelled()
		}
		for _, letter := range "cdsp" {
			if strings.ContainsAny(o.Value(letter), ":\n") {
				return p.Failf(3, "invalid %s '%s'", map[rune]string{'c': "comment", 'd': "home directory", 's': "shell", 'p': "field"}[letter], o.Value(letter))
			}
		}
		if status := run(e, name); status != 0 {
			return status
		}
		status := p.Save("/etc/passwd", simutil.JoinRows(e.users, ":")) | p.Save("/etc/group", simutil.JoinRows(e.groups, ":")) | p.Save("/etc/shadow", simutil.JoinRows(e.shadow, ":"))
		if status == 0 && e.then != nil {
			return p.Check(e.then())
		}
		return status
	}
}

func (e *accountEdit) shadowOf(name string) []string {
	if simutil.RowWith(e.shadow, 0, name) < 0 {
		e.shadow = append(e.shadow, machine.NewShadow(name))
	}
	return e.shadow[simutil.RowWith(e.shadow, 0, name)]
}

func (e *accountEdit) group(key string) []string {
	if i := max(simutil.RowWith(e.groups, 0, key), simutil.RowWith(e.groups, 2, key)); i >= 0 {
		return e.groups[i]
	}
	return nil
}

func setMember(group []string, name string, member bool) {
	members := simutil.Without(strings.Split(group[3], ","), "")
	if !member {
		members = simutil.Without(members, name)
	} else if !slices.Contains(members, name) {
		members = append(members, name)
	}
	group[3] = strings.Join(members, ",")
}

func (e *accountEdit) checkAccountOptions() int {
	switch shell := e.Value('s'); {
	case e.Has('Z'):
		if e.Machine.Spec.Distribution.Family == machine.RedHat {
			e.Doubt("SELinux was taken to be disabled")
		}
		return e.Failf(3, "-Z requires SELinux enabled kernel")
	case e.Has('d') && !path.IsAbs(e.Value('d')):
		return e.Failf(3, "invalid home directory '%s'", e.Value('d'))
	case shell != "" && !path.IsAbs(shell) && shell[0] != '*':
		return e.Failf(3, "invalid shell '%s'", shell)
	case e.Has('o') && !e.Has('u'):
		return e.Failf(2, "-o flag is only allowed with the -u flag")
	}
	return e.checkValues("e", "f")
}

// describe applies the options that useradd and usermod share.
func (e *accountEdit) describe(user []string) int {
	name := user[0]
	if status := e.checkAccountOptions(); status != 0 {
		return status
	}
	wanted := simutil.Without(strings.Split(e.Value('G'), ","), "")
	for _, key := range slices.Concat(e.Set['g'], wanted) {
		if e.group(key) == nil {
			return e.Failf(6, "group '%s' does not exist", key)
		}
	}
	if id := e.Value('u'); e.Has('u') && !simutil.IsID(id) {
		return e.Failf(3, "invalid user ID '%s'", id)
	} else if e.Has('u') && id != user[2] && !e.Has('o') && simutil.RowWith(e.users, 2, id) >= 0 {
		return e.Failf(4, simutil.Pick(user[2] == "", "UID %s is not unique", "UID '%s' already exists"), id)
	}
	for _, group := range e.groups {
		if member := slices.Contains(wanted, group[0]) || slices.Contains(wanted, group[2]); member || e.Has('G') && !e.Has('a') {
			setMember(group, name, member)
		}
	}
	if e.Has('g') {
		user[3] = e.group(e.Value('g'))[2]
	}
	e.assign(user, "  u cds")
	e.assign(e.shadowOf(name), " p    fe")
	return 0
}

// assign sets each field whose letter is among the options. A date becomes a count of days.
func (e *accountEdit) assign(row []string, letters string) {
	for i, letter := range letters {
		if at, err := time.Parse(time.DateOnly, e.Value(letter)); err == nil && len(row) > 7 {
			row[i] = strconv.FormatInt(at.Unix()/(24*60*60), 10)
		} else if e.Has(letter) {
			row[i] = simutil.Pick(e.Value(letter) == "-1", "", e.Value(letter))
		}
	}
}

func (e *accountEdit) checkGID() int {
	if id := e.Value('g'); e.Has('g') && !simutil.IsID(id) {
		return e.Failf(3, "invalid group ID '%s'", id)
	} else if e.Has('g') && !e.Has('o') && simutil.RowWith(e.groups, 2, id) >= 0 {
		return e.Failf(4, "GID '%s' already exists", id)
	}
	return 0
}
