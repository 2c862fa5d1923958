package accounts

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// setting returns what -K or /etc/login.defs says, or else standard.
func (e *accountEdit) setting(key, standard string) string {
	for _, given := range slices.Backward(e.Set['K']) {
		if text, found := strings.CutPrefix(given, key+"="); found {
			return text
		}
	}
	for _, entry := range slices.Backward(progutil.Entries(e.Process, "/etc/login.defs")) {
		if entry[0] == key {
			return entry[1]
		}
	}
	return standard
}

// userDefault returns what /etc/default/useradd says, or else standard.
func (e *accountEdit) userDefault(key, standard string) string {
	for _, row := range slices.Backward(e.Machine.Rows("/etc/default/useradd", "=", 2)) {
		if row[0] == key && row[1] != "" {
			return row[1]
		}
	}
	return standard
}

func (e *accountEdit) homeMode() system.Perm {
	octal := func(text string) system.Perm {
		perm, _ := machine.ChangeMode(text, system.Info{}, 0)
		return perm
	}
	if mode := e.setting("HOME_MODE", ""); mode != "" {
		return octal(mode)
	}
	return 0o777 &^ octal(e.setting("UMASK", "022"))
}

// newID returns the id after the highest in its range or, for the system, the highest free one.
// It is "" if the range is full.
func (e *accountEdit) newID(rows [][]string, kind string) string {
	low := simutil.Number(e.setting(kind+"_MIN", strconv.Itoa(machine.FirstUID)))
	high := simutil.Number(e.setting(kind+"_MAX", "60000"))
	taken := map[int]bool{}
	for _, row := range rows {
		taken[simutil.Number(row[2])] = true
	}
	id := low
	step := 1
	if e.Has('r') {
		high = simutil.Number(e.setting("SYS_"+kind+"_MAX", strconv.Itoa(low-1)))
		low = simutil.Number(e.setting("SYS_"+kind+"_MIN", "101"))
		id = high
		step = -1
	} else {
		for used := range taken {
			if used >= id && used <= high {
				id = used + 1
			}
		}
		id = simutil.Pick(id > high, low, id)
	}
	for taken[id] {
		id += step
	}
	return simutil.Pick(id < low || id > high, "", strconv.Itoa(id))
}

// validName has the rule of the newest releases. Older ones take more.
func (e *accountEdit) validName(name string) bool {
	const longest = 32
	if len(name) > longest || strings.ContainsAny(name, ":,/ \t\n!#") || strings.Trim(name, "0123456789.") == "" {
		return false
	}
	valid := regexp.MustCompile(`^[\w.][\w.-]*\$?$`).MatchString(name)
	if d := e.Machine.Spec.Distribution; !valid && (d.ID != "debian" || simutil.Number(d.Version) < 13) {
		e.Doubt("the name " + name + " was refused, though this release may take it")
	}
	return valid
}

// checkValues makes the checks of options that useradd, usermod and chage share.
func (e *accountEdit) checkValues(dates, numbers string) int {
	status := simutil.Pick(path.Base(e.Args[0]) == "chage", 2, 3)
	for _, letter := range dates + numbers {
		text := e.Value(letter)
		_, notDate := time.Parse(time.DateOnly, text)
		switch {
		case !e.Has(letter) || text == "-1" || simutil.IsID(text):
		case strings.ContainsRune(numbers, letter):
			return e.Failf(status, "invalid numeric argument '%s'", text)
		case notDate != nil && text != "": // the real ones read many forms
			return e.NotModelled()
		}
	}
	return 0
}

// inUse reports whether the user is the one who has run the program through sudo. In a container
// the real programs may not see that user's processes.
func (e *accountEdit) inUse(name string) bool {
	if e.Getenv("SUDO_USER") != name {
		return false
	}
	e.Doubt("the processes of " + name + " were taken to be in the way")
	return true
}
