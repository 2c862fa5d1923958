package re

import (
	"runtime"
	"time"

	"github.com/dlclark/regexp2"
	"golang.org/x/sys/unix"

	"shevek/core/python"
)

const (
	// A search may use this much processor time, and perCharacter more for each one of its text.
	allowance    = 2 * time.Second
	perCharacter = 5 * time.Microsecond
	// Nearly every search ends within firstTry, and so is never measured.
	firstTry = 200 * time.Millisecond
)

// program is a compiled expression in the syntax of regexp2. It runs under a limit that counts
// its work, so that a search gives the same result on a busy machine as on an idle one.
type program struct {
	re      *regexp2.Regexp
	options regexp2.RegexOptions
}

func compileProgram(expression string, options regexp2.RegexOptions) (*program, error) {
	re, err := regexp2.Compile(expression, options)
	if err != nil {
		return nil, err
	}
	re.MatchTimeout = firstTry
	return &program{re, options}, nil
}

// find returns the first match in text from start on, or nil. Its only error is the limit.
func (p *program) find(text []rune, start int) (*regexp2.Match, error) {
	if match, err := p.re.FindRunesMatchStartingAt(text, start); err == nil {
		return match, nil
	}
	// regexp2 goes by the clock, so it is given longer until it has had its share of a processor.
	limit := allowance + time.Duration(len(text))*perCharacter
	patient := regexp2.MustCompile(p.re.String(), p.options)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for patient.MatchTimeout = limit + limit/4; ; patient.MatchTimeout *= 2 {
		before := threadTime()
		match, err := patient.FindRunesMatchStartingAt(text, start)
		if err == nil {
			return match, nil
		}
		if threadTime()-before >= limit {
			return nil, python.Limitf("a regular expression ran for more than %v of processor time, which is the limit", limit.Truncate(time.Second))
		}
	}
}

func threadTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &used) // Linux and macOS both have this clock
	return time.Duration(used.Nano())
}
