package system

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ClockFormat is the argument of date whose output ParseClock reads.
const ClockFormat = "+%s %N %z %Z"

// ParseClock gives the zero time for a node with no date, and whole seconds for one that lacks %N.
func ParseClock(line string) time.Time {
	fields := strings.Split(line, " ")
	if len(fields) != 4 {
		return time.Time{}
	}
	seconds, _ := strconv.ParseInt(fields[0], 10, 64)
	nanoseconds, _ := strconv.ParseInt(fields[1], 10, 64)
	zoned, _ := time.Parse("-0700", fields[2])
	_, offset := zoned.Zone()
	return time.Unix(seconds, nanoseconds).In(time.FixedZone(fields[3], offset))
}

// ShellStatus turns a shell's exit status into an Output's Code. The word "signal" follows
// the status if the shell has remarked on how the command ended.
func ShellStatus(printed string) int {
	number, remarked := strings.CutSuffix(printed, " signal")
	status, _ := strconv.Atoi(number)
	if remarked && status > 128 {
		return 128 - status
	}
	return status
}

// notStarted recognises the complaint of a launcher that could not start a program
// which looked sound, such as one whose loader is missing.
func notStarted(program string, out Output) Output {
	if out.Code != 127 || len(out.Stdout) > 0 {
		return out
	}
	complaint := `\A(?:\S*env:|\S*setsid: (?:failed to|can't) execute|.*\bexec:) \W?` + regexp.QuoteMeta(program) + `\W?: (?:No such file or directory|not found)\n\z`
	if matched, _ := regexp.Match(complaint, out.Stderr); matched {
		return Output{Err: &Error{Op: "exec", Path: program, Errno: ENOENT}}
	}
	return out
}
