package delivery

import (
	"slices"
	"sync"

	"shevek/core/delivery/agent"
	"shevek/core/module/all"
)

// Staging is Ansible's settings for how a payload gets to a node. Only the modes that
// send one for each call read it.
type Staging struct {
	Keep       bool // leave each payload on the node
	Pipelining bool
	Terminal   bool   // a payload in a file is run with one
	Shell      string // that reads each command

	RemoteTmp     string
	SystemTmps    []string // where another user can reach a folder
	Admins        []string // users who can read any file
	CommonGroup   string
	WorldReadable bool

	Transfer  string // smart, sftp, scp or piped
	LegacySCP bool   // scp has -O, and so does not speak SFTP

	Python  string   // "" to search for one
	Pythons []string // what to search for

	NoLog, VaultedEnv bool // of the task
}

// Staged reports whether the mode sends a payload for each call.
func (m Mode) Staged() bool { return m == Files || m == Pipelined || m == Ansible }

// pipelines reports whether req goes on standard input, and not in a file.
func (t Target) pipelines(req agent.Request) bool {
	if t.Staging.Keep || t.Mode != Ansible {
		return !t.Staging.Keep && t.Mode == Pipelined
	}
	return t.Staging.Pipelining && t.Become.AllowsPipelining() && req.Job == nil && !all.Modules().Of(req.Call).StagesScript
}

// unprivileged reports whether t becomes a user who cannot read the login user's files.
func (t Target) unprivileged() bool {
	return t.Become.User != "" && t.Become.User != t.Place.User() && !slices.Contains(t.Staging.Admins, t.Become.User)
}

// Kept is a payload that was left on a node.
type Kept struct {
	Host, Path     string
	NoLog, Vaulted bool
	Secrets        []string // the names of the arguments that hold one
}

type keptList struct {
	mu   sync.Mutex
	list []Kept
}

func (k *keptList) add(kept Kept) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.list = append(k.list, kept)
}

// Kept returns the payloads that have been left on nodes, oldest first.
func (p *Pool) Kept() []Kept {
	p.kept.mu.Lock()
	defer p.kept.mu.Unlock()
	return slices.Clone(p.kept.list)
}
