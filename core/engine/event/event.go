// Package event has the events of a run, which the engine emits and each output format consumes.
package event

import (
	"shevek/core/action"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// Event is something that happened in a run: one of the types in this file. Every
// output format is a consumer of events. They are delivered one at a time.
type Event interface{ event() }

// PlaybookStarted opens each playbook named on the command line.
type PlaybookStarted struct {
	Path   string
	Plays  int
	Check  bool
	Loaded *playbook.Playbook
}

// VariablePrompted comes before the question of a vars_prompt.
type VariablePrompted struct{ Prompt playbook.Prompt }

// PlayStarted opens each batch of a play.
type PlayStarted struct {
	Name  string
	Hosts []string // the patterns
	Pos   *value.Pos
	Check bool

	Strategy       string
	Matched, Batch []*inventory.Host
	Loaded         *playbook.Play
	Vars           template.Vars // those that are known before any host is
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
	NoLog   bool // its arguments, even as written, may not be shown
	Free    bool // hosts reach it at their own pace, so its results mix with other tasks'
	// Loaded is the task as it was written. It is the task's identity: under a free
	// strategy each host may have a TaskInfo of its own for it.
	Loaded *playbook.Task
	Vars   template.Vars // of its first host
}

// TaskStarted comes before the first result of a task. Under a free strategy it
// comes once for each host.
type TaskStarted struct {
	Task  *TaskInfo
	Hosts int // how many are about to run it
}

// HostStarted says that a host has been given a task. A TaskFinished answers it,
// unless the run is stopped.
type HostStarted struct {
	Task *TaskInfo
	Host string
	Vars template.Vars
}

// HandlerNotified says that a handler has become due for a host.
type HandlerNotified struct {
	Handler *playbook.Task
	Host    string
}

// Outcome is a result with what is needed to show it.
type Outcome struct {
	Task     *TaskInfo
	Host     string
	Delegate string // the host that the task was delegated to, if any
	Address  string // the delegate's address, if that is not its name
	// DelegateVars has the delegate's ansible_host, ansible_port and the like.
	DelegateVars *value.Map
	Args         *value.Map // evaluated; nil if the task did not get that far
	Result       action.Result
	NoLog        bool // nothing of Result but its status may be shown
	Diff         bool // the diff in Result, if it has one, is wanted
	// Doubts say why a real host might give another result than this simulated one has. They are
	// safe to show under NoLog. A failure has one if its host has had any before.
	Doubts []string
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

// AsyncPolled says that an async job was asked about, and has not finished.
type AsyncPolled struct {
	Outcome
	JobID string
}

// AsyncFinished says that an async job that was being polled has ended, or run out of time.
type AsyncFinished struct {
	Outcome
	JobID  string
	Failed bool
}

// CommandOutput is a line, without its newline, from a command that is still running.
// A task with no_log sends none.
type CommandOutput struct {
	Task   *TaskInfo
	Host   string
	Stderr bool
	Line   string
}

// TaskFinished is the result of a task for one host. A dynamic include has one too.
type TaskFinished struct {
	Outcome
	Looped  bool // its items have been reported
	Ignored bool // it failed or was unreachable, and the host goes on
}

// Included says that a dynamic include has added tasks for some hosts.
type Included struct {
	Task     *TaskInfo
	Name     string
	Hosts    []string
	Label    value.Value // nil outside a loop
	LoopVars *value.Map
	NoLog    bool
}

// Note is a detail for those who ask with at least Verbosity -v flags.
type Note struct {
	Verbosity int
	Text      string
}

// Message is plain text for the user in every output format, such as that of a pause.
type Message struct {
	Text    string
	Heading bool
}

// Failure is an error that leaves the exit status as it is.
type Failure struct{ Problem *value.Problem }

// Prompting brackets a question to the user. While it is Active, the terminal is
// the asker's, and has no status line.
type Prompting struct{ Active bool }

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
	Down    []string // the hosts that have failed or are unreachable, by name
	// Custom is what set_stats has gathered, or nil: a mapping for each host by
	// name, and under RunStats one for the whole run.
	Custom *value.Map
	Check  bool
}

// RunStats is the key in Recap.Custom of the statistics that belong to no host.
const RunStats = "_run"

func (PlaybookStarted) event()  {}
func (VariablePrompted) event() {}
func (HandlerNotified) event()  {}
func (PlayStarted) event()      {}
func (NoHostsMatched) event()   {}
func (NoHostsLeft) event()      {}
func (TaskStarted) event()      {}
func (ItemFinished) event()     {}
func (Retrying) event()         {}
func (TaskFinished) event()     {}
func (HostStarted) event()      {}
func (AsyncPolled) event()      {}
func (AsyncFinished) event()    {}
func (CommandOutput) event()    {}
func (Message) event()          {}
func (Prompting) event()        {}
func (Included) event()         {}
func (Failure) event()          {}
func (Note) event()             {}
func (Warning) event()          {}
func (Recap) event()            {}
