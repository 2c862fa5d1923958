package accounts

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func (e *accountEdit) changeUser(name string) int {
	i := simutil.RowWith(e.users, 0, name)
	switch {
	case i < 0:
		return e.Failf(6, "user '%s' does not exist", name)
	case len(e.Set) == 0:
		return e.Failf(2, "no options")
	case e.Has('a') && !e.Has('G'):
		return e.Failf(2, "-a flag is only allowed with the -G flag")
	case e.Has('m') && !e.Has('d'):
		return e.Failf(2, "-m flag is only allowed with the -d flag")
	}
	user := e.users[i]
	old := slices.Clone(e.users[i])
	if status := e.describe(user); status != 0 {
		return status
	} else if (user[2] != old[2] || user[5] != old[5]) && e.inUse(name) {
		return e.Failf(8, "user %s is currently used by a process", name)
	}
	if hash := &e.shadowOf(name)[1]; e.Has('U') && *hash == "!" {
		e.Failf(0, "unlocking the user's password would result in a passwordless account.\nYou should set a password with usermod -p to unlock this user's password.")
	} else if e.Has('L') || e.Has('U') {
		*hash = simutil.Pick(e.Has('L'), "!", "") + strings.TrimPrefix(*hash, "!")
	}
	e.then = func() error {
		if e.Has('m') && user[5] != old[5] && e.IsDir(old[5]) {
			if e.Machine.Exists(user[5]) {
				return fmt.Errorf("directory %s exists", user[5])
			} else if err := progutil.Move(e.Process, old[5], user[5]); err != nil {
				return err
			}
		}
		if !e.IsDir(user[5]) || user[2] == old[2] && user[3] == old[3] {
			return nil
		}
		return e.Walk(user[5], true, func(file string, info system.Info) error {
			return e.FS.Chown(file, simutil.Pick(info.UID == simutil.Number(old[2]), simutil.Number(user[2]), -1), simutil.Pick(info.GID == simutil.Number(old[3]), simutil.Number(user[3]), -1))
		})
	}
	return 0
}
