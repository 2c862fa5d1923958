package machine

import (
	"context"
	"maps"
)

// Program is a command that the simulator models. It returns its exit status. One that
// may go on for long must end when ctx does, or when a write fails.
type Program func(ctx context.Context, p Process) int

// Tool is a program, and where a machine has it.
type Tool struct {
	Run   Program
	Dir   string           // "" is /usr/bin
	Where func(*Spec) bool // nil for every machine
}

// Packaged is the Dir of a program that only a package puts on a machine.
const Packaged = "-"

// Toolbox is some tools by name.
type Toolbox map[string]Tool

// OnFamily is the Where of a tool that one family of distributions has.
func OnFamily(family Family) func(*Spec) bool {
	return func(s *Spec) bool { return s.Distribution.Family == family }
}

// ProgramMark starts the file of a modelled program, and its name follows.
const ProgramMark = "\x7fSIM "

func (m *Machine) addProgram(file, name string) error {
	return m.WriteFile(file, ProgramMark+name, 0o755)
}

// Sbin is the Dir of an administrator's tool.
const Sbin = "/usr/sbin"

// OnSystemd is the Where of a tool that comes with systemd.
func OnSystemd(s *Spec) bool { return s.Systemd }

// Merge returns the tools of all the boxes.
func Merge(boxes ...Toolbox) Toolbox {
	all := Toolbox{}
	for _, box := range boxes {
		maps.Copy(all, box)
	}
	return all
}
