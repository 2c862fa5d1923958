package system

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"shevek/core/python/shlex"
)

// A note says that a process has temporary files whose paths start with a prefix, so that they
// can be found if it dies with its cleaner. It is a symbolic link to the prefix:
//
//	/var/tmp/.shevek-note-PID-START-NAME
//
// START is when the process began, and NAME is the last part of the prefix. A link is made in
// one step, is as durable as the names of the files, and shows which user made it.
const notesPrefix = "/var/tmp/.shevek-note-"

// NotesPattern matches every note of a node.
const NotesPattern = notesPrefix + "*"

// lentOwner owns the notes of a session that was closed before its files had been used.
const lentOwner = "0-0"

// Note is what a note says.
type Note struct {
	Prefix     string
	pid, start string
}

var noteName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^` + regexp.QuoteMeta(notesPrefix) + `(\d+)-(\d+)-(\.?shevek-[\w-]{8,})$`)
})

// ParseNote reads the link at file. Any user can make one, so it takes no prefix but one of Shevek's names.
func ParseNote(file, link string) (Note, bool) {
	m := noteName().FindStringSubmatch(file)
	if m == nil || !path.IsAbs(link) || !strings.HasSuffix(link, "/"+m[3]) {
		return Note{}, false
	}
	return Note{Prefix: link, pid: m[1], start: m[2]}, true
}

// Lent reports whether the files were left for a command that is no session's.
func (n Note) Lent() bool { return n.pid+"-"+n.start == lentOwner }

// StatusFile is the file that Alive needs the text of.
func (n Note) StatusFile() string { return "/proc/" + n.pid + "/stat" }

// Alive reports whether the process that made the note is running.
func (n Note) Alive(status string) bool { return startTime(status) == n.start }

// startTime takes it from the text of /proc/PID/stat. It is "" for a process that has ended.
func startTime(status string) string {
	const state, start = 0, 19
	fields := strings.Fields(status[strings.LastIndexByte(status, ')')+1:])
	if len(fields) <= start || fields[state] == "Z" {
		return ""
	}
	return fields[start]
}

// RemovalScript returns shell that removes all whose path starts with prefix, and then the note of it.
func RemovalScript(prefix string) string {
	return "rm -rf -- " + shlex.Quote(prefix) + "* && rm -f " + notesPrefix + "*-" + shlex.Quote(path.Base(prefix))
}

// localOwner names a process of this machine as a note does, or is "" where there is no /proc.
func localOwner(pid int) string {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	start := startTime(string(status))
	if start == "" {
		return ""
	}
	return fmt.Sprint(pid, "-", start)
}

// NoteFor is Cleaner.Note for another process of this machine.
func NoteFor(pid int, prefix string) (forget func()) {
	owner := localOwner(pid)
	absolute, err := filepath.Abs(prefix)
	note := notesPrefix + owner + "-" + path.Base(prefix)
	if owner == "" || err != nil || os.Symlink(absolute, note) != nil { // no task fails for want of a note
		return func() {}
	}
	return func() { _ = os.Remove(note) }
}

func (*osCleaner) Note(prefix string) func() { return NoteFor(os.Getpid(), prefix) }

func lendLocalNotes() {
	own := notesPrefix + localOwner(os.Getpid())
	notes, _ := filepath.Glob(own + "-*") // the pattern is sound
	for _, note := range notes {
		_ = os.Rename(note, notesPrefix+lentOwner+strings.TrimPrefix(note, own))
	}
}

func (s shellSystem) Note(prefix string) func() {
	s.sendLater("_note " + notesPrefix + " " + shlex.Quote(prefix))
	return func() {
		s.sendLater("_unnote " + notesPrefix + " " + shlex.Quote(path.Base(prefix)))
		s.unnoted.Store(true)
	}
}
