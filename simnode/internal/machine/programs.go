package machine

import (
	"context"
	"maps"
	"sync"
)

// program is a command that the simulator models. It returns its exit status. One that
// may go on for long must end when ctx does, or when a write fails.
type program func(ctx context.Context, p Process) int

// tool is a program, and where a machine has it.
type tool struct {
	run   program
	dir   string           // "" is /usr/bin
	where func(*Spec) bool // nil for every machine
}

// packaged is the dir of a program that only a package puts on a machine.
const packaged = "-"

// toolbox is some tools by name.
type toolbox map[string]tool

func onFamily(family Family) func(*Spec) bool {
	return func(s *Spec) bool { return s.Distribution.Family == family }
}

// toolboxes lists every file's programs.
func toolboxes() []toolbox {
	return []toolbox{
		loginPrograms(),
		mountPrograms(),
		aclPrograms(),
		basicPrograms(),
		filePrograms(),
		textPrograms(),
		smallPrograms(),
		archivePrograms(),
		keyPrograms(),
		accountPrograms(),
		aptPrograms(),
		managerPrograms(),
		systemdPrograms(),
		kernelPrograms(),
		configPrograms(),
		firewallPrograms(),
		servicePrograms(),
	}
}

// programTable is filled on first use. It cannot be initialised where it is
// declared, because the shell, which is in it, refers to it.
var programTable struct {
	sync.Once
	byName toolbox
}

// programs returns every modelled program by name.
func programs() toolbox {
	programTable.Do(func() {
		programTable.byName = toolbox{}
		for _, tools := range toolboxes() {
			maps.Copy(programTable.byName, tools)
		}
	})
	return programTable.byName
}

// programMark starts the file of a modelled program, and its name follows.
const programMark = "\x7fSIM "

func (m *Machine) addProgram(file, name string) error {
	return m.WriteFile(file, programMark+name, 0o755)
}

const sbin = "/usr/sbin"

func onSystemd(s *Spec) bool { return s.Systemd }
