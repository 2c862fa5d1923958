package engine

import (
	"shevek/core/action"
	"shevek/core/value"
)

// Event is something that happened in a run: one of the types in this file. Every
// output format is a consumer of events. They are delivered one at a time.
type Event interface{ event() }

// PlaybookStarted opens each playbook named on the command line.
type PlaybookStarted struct {
	Path  string
	Plays int
	Check bool
}

// PlayStarted opens each batch of a play.
type PlayStarted struct {
	Name  string
	Check bool
}

// NoHostsMatched follows the start of a play that has no hosts.
type NoHostsMatched struct{}

// NoHostsLeft says that too many hosts have failed for the play to go on.
type NoHostsLeft struct{}

// TaskInfo names a task.
type TaskInfo struct {
	Name    string // with its role's, and its templates evaluated
	Action  string
	Pos     *value.Pos
	Handler bool
	Check   bool
}

// TaskStarted comes before the first result of a task.
type TaskStarted struct{ Task *TaskInfo }

// Outcome is a result with what is needed to show it.
type Outcome struct {
	Task     *TaskInfo
	Host     string
	Delegate string // the host that the task was delegated to, if any
	Address  string // the delegate's address, if that is not its name
	Result   action.Result
	NoLog    bool // nothing of Result but its status may be shown
	Diff     bool // the diff in Result, if it has one, is wanted
}

// ItemFinished is the result of one item of a loop.
type ItemFinished struct {
	Outcome
	Label value.Value
}

// Retrying says that an attempt did not meet its until condition.
type Retrying struct {
	Outcome
	Left, Tries int // attempts that remain, and that are allowed in all
}

// TaskFinished is the result of a task for one host.
type TaskFinished struct {
	Outcome
	Looped  bool // its items have been reported
	Ignored bool // it failed or was unreachable, and the host goes on
}

// Included says that a dynamic include has added tasks for some hosts.
type Included struct {
	Name  string
	Hosts []string
	Label value.Value // nil outside a loop
	NoLog bool
}

// Note is a detail for those who ask with at least Verbosity -v flags.
type Note struct {
	Verbosity int
	Text      string
}

// Warning is a problem that does not stop anything.
type Warning struct{ Problem *value.Problem }

// Tally counts a host's results.
type Tally struct {
	Host                                                        string
	OK, Changed, Unreachable, Failed, Skipped, Rescued, Ignored int
}

// Recap closes each playbook, with a tally for each host by name.
type Recap struct {
	Tallies []Tally
	Check   bool
}

func (PlaybookStarted) event() {}
func (PlayStarted) event()     {}
func (NoHostsMatched) event()  {}
func (NoHostsLeft) event()     {}
func (TaskStarted) event()     {}
func (ItemFinished) event()    {}
func (Retrying) event()        {}
func (TaskFinished) event()    {}
func (Included) event()        {}
func (Note) event()            {}
func (Warning) event()         {}
func (Recap) event()           {}
