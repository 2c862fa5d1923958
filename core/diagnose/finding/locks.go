package finding

import (
	"strconv"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

// LocksFile is the kernel's table of locks.
const LocksFile = "/proc/locks"

// PackageLocks returns the files that a package manager locks while it works.
func PackageLocks() []string {
	return []string{
		"/var/lib/dpkg/lock-frontend", "/var/lib/dpkg/lock", "/var/lib/apt/lists/lock", "/var/cache/apt/archives/lock",
		"/var/lib/rpm/.rpm.lock", "/usr/lib/sysimage/rpm/.rpm.lock", "/lib/apk/db/lock",
	}
}

// LockHolder returns the process that holds a lock on a file, by the table of LocksFile. pid is ""
// if the kernel does not say which it is. It goes by the inode alone, because on an overlay the
// table and stat give different devices.
func LockHolder(table string, file *system.File) (pid string, held bool) {
	info := file.Followed()
	if info == nil || info.Kind != system.KindFile {
		return "", false
	}
	for _, line := range value.SplitLines(table) {
		fields := strings.Fields(line) // a process that waits has one more
		if len(fields) == 8 && fields[3] == "WRITE" && strings.HasSuffix(fields[5], ":"+strconv.FormatUint(info.Inode, 10)) {
			if number, err := strconv.Atoi(fields[4]); err == nil && number > 0 {
				pid = strconv.Itoa(number)
			}
			return pid, true
		}
	}
	return "", false
}

func commFile(pid string) string { return "/proc/" + pid + "/comm" }

// textOf joins the files that one pattern of Query.Texts has matched.
func textOf(texts []system.Text) string {
	var b strings.Builder
	for _, text := range texts {
		b.WriteString(strings.TrimSuffix(text.Data, "\n") + "\n")
	}
	return strings.TrimSuffix(b.String(), "\n")
}
