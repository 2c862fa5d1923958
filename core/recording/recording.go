// Package recording writes down what a run asked of its hosts and what they answered, and
// answers a later run from that. docs/recordings.md describes the file.
package recording

import (
	"time"

	"shevek/core/value"
)

// Recording is a file that has been read. Nothing in it is trusted.
type Recording struct {
	Header
	Path      string
	Encrypted bool
	Complete  bool // false if the run was killed, or the file cut short

	Hosts    []*Host
	Tasks    []*Task // by TaskID
	Calls    []*Call // in the order in which they ended
	Outcomes []*Outcome
	Memos    []*Memo
	Findings []*Findings

	blobs []blob
}

// Header says which run was recorded.
type Header struct {
	Started   time.Time `json:"started"`
	Playbooks []string  `json:"playbooks,omitempty"` // absolute paths; none for an ad-hoc run
	// Marks are digests of the names of its plays and tasks, by which its project is known.
	Marks []string `json:"marks,omitempty"`
}

// Blob names a piece of the users' data, which is stored once however often it is used. 0 is none.
// All that may hold a secret is in a blob.
type Blob int

type blob struct {
	data   string
	masked bool
}

// Text returns a blob's content.
func (r *Recording) Text(b Blob) string {
	if b < 1 || int(b) > len(r.blobs) {
		return ""
	}
	return r.blobs[b-1].data
}

// Masked reports whether a secret has been taken out of a blob, which may then not parse.
func (r *Recording) Masked(b Blob) bool {
	return b >= 1 && int(b) <= len(r.blobs) && r.blobs[b-1].masked
}

// Map parses a blob that holds a mapping. It returns nil for any other.
func (r *Recording) Map(b Blob) *value.Map {
	parsed, _ := value.ParseJSON(r.Text(b)) // which gives nil with its error
	m, _ := parsed.(*value.Map)
	return m
}

// Host is a host as the inventory had it at its first task.
type Host struct {
	Name   string   `json:"name"`
	Groups []string `json:"groups,omitempty"`
	Vars   Blob     `json:"vars,omitempty"` // a mapping of its small variables, as they were written
}

// TaskID is a task's place in Recording.Tasks.
type TaskID int

// Task is a task as it was written. One that is included twice is still one.
type Task struct {
	Name   string `json:"name"`
	Action string `json:"action"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
}

// Place says when something happened.
type Place struct {
	Host  string `json:"host"` // whose task it was; "" outside any
	Task  TaskID `json:"task"`
	Visit int    `json:"visit"` // numbers each time that a host runs a task
}

// Status is how a task ended on a host.
type Status string

// The statuses.
const (
	OK          Status = "ok"
	Changed     Status = "changed"
	Skipped     Status = "skipped"
	Failed      Status = "failed"
	Unreachable Status = "unreachable"
)

// IsFailure reports whether s is Failed or Unreachable.
func (s Status) IsFailure() bool { return s == Failed || s == Unreachable }

// Outcome is the end of one Visit.
type Outcome struct {
	Place
	Status  Status `json:"status"`
	Ignored bool   `json:"ignored,omitempty"`
	NoLog   bool   `json:"no_log,omitempty"`
	Message Blob   `json:"message,omitempty"` // of a failure
	// Vars maps the small variables that its templates read to their values as written, and Undefined
	// names those that they missed. Neither has the names that start with ansible_.
	Vars      Blob     `json:"vars,omitempty"`
	Undefined []string `json:"undefined,omitempty"`
	// Guarded names the variables that a task with no_log has read, whose values diagnose does not show.
	Guarded []string `json:"guarded,omitempty"`
}

// Memo is something that the controller found outside the project, or by chance.
type Memo struct {
	Place
	Key   string `json:"key"`             // a digest of what was asked
	Value Blob   `json:"value,omitempty"` // JSON
	Error Blob   `json:"error,omitempty"` // its text
	Files Blob   `json:"files,omitempty"` // a mapping of the project's files that it named to their sums
}

// Findings are what a host said when it was asked about a failed task.
type Findings struct {
	Place
	Answers Blob `json:"answers"` // a mapping of each question to text
}
