package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// Log is the file of log_path: all that is shown, with a time and without colour.
// Each entry is one write, so several runs may append to one file.
type Log struct {
	File      io.WriteCloser
	PID       int
	User      string
	Verbosity int // of the log, if that is above the screen's

	mu  sync.Mutex
	err error
}

type logLevel string

const (
	logInfo    logLevel = "INFO"
	logWarning logLevel = "WARNING"
	logError   logLevel = "ERROR"
)

func (l *Log) add(level logLevel, text string) {
	if l == nil {
		return
	}
	text = strings.TrimLeft(unpainted(text), "\n")
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := fmt.Fprintf(l.File, "%s p=%d u=%s n=ansible %s| %s\n", time.Now().Format("2006-01-02 15:04:05,000"), l.PID, l.User, level, text)
	if l.err == nil {
		l.err = err
	}
}

// CloseLog closes the log, if there is one, and warns if it lacks anything.
func (c *Console) CloseLog() {
	if c.Log == nil {
		return
	}
	if err := cmp.Or(c.Log.err, c.Log.File.Close()); err != nil {
		c.Warnf("The log is not complete: %v.", err)
	}
}
