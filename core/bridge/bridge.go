// Package bridge runs the Python content that Shevek has no Go for, through the
// ansible-core and the collections that the user has installed.
//
// Finding a plugin reads files and starts nothing. The first plugin that is run starts one
// helper process, which imports Ansible and forks a worker for each call in progress. The
// helper's code is in the python folder.
package bridge

import (
	"os"
	"sync"
	"sync/atomic"
	"time"

	"shevek/core/confine"
	"shevek/core/filecache"
	"shevek/core/secret"
	"shevek/core/value"
)

// Options are the settings of a run.
type Options struct {
	Python     string // the interpreter that has ansible-core; "" to search for one
	Env        []string
	Dir        string
	ConfigFile string
	// CollectionPaths are the folders that may hold ansible_collections, beside the playbooks and as configured.
	CollectionPaths []string
	ScanSysPath     bool
	PluginPaths     map[Kind][]string // as configured
	Timeout         time.Duration     // for a plugin to answer; 0 is no limit
	VarsEnabled     []string          // the setting vars_plugins_enabled
	FlushCache      bool              // inventory plugins may not use their caches
	ExtraVars       *value.Map
	Verbosity       int
	Keys            value.Decrypter
	Secrets         *secret.Set // is given those that plugins name or decrypt
	// Guard holds back lookups, filters, tests and vars plugins. With Simulated it also holds
	// back action and callback plugins, which are told of check mode but not of a simulation.
	Guard     *confine.Guard
	Simulated bool
	// Say is given what a plugin displays or prints. It must be safe for concurrent use.
	Say func(Message)
}

// Message is something that a plugin has to say.
type Message struct {
	Level     Level
	Verbosity int // the number of -v flags at which Info is shown
	Text      string
	Stderr    bool // is the stream of what is Written or Displayed
}

// Level is the weight of a Message.
type Level string

// The levels.
const (
	Info        Level = "info"
	Stderr      Level = "stderr"
	Warning     Level = "warning"
	Deprecation Level = "deprecation"
	Written     Level = "written"   // by a callback itself, with whatever line ends it wants
	Displayed   Level = "displayed" // the same, through Ansible's display
)

// Bridge finds and runs the Python content of one run. It is safe for concurrent use.
type Bridge struct {
	Options
	// Core returns the installed ansible-core as its files show it, or nil.
	Core func() *Core

	task atomic.Int64 // counts the calls of NextTask

	// These are kept for one task.
	folders     memo[[2]string, map[string]string] // the plugins of a kind in a folder, by name
	collections memo[string, string]               // the folder of each

	runtimes   filecache.Cache[*value.Map] // the plugin_routing of each file
	sources    filecache.Cache[string]     // the text of plugins
	packed     filecache.Cache[Packed]
	hasPlugins filecache.Cache[bool] // by the folder of a playbook or role

	exists      memo[[3]string, bool]        // what the helper has said of a kind, a name and some folders
	varsPlugins memo[int, outcome[[]string]] // by the number of dirs
	varsGiven   memo[[4]string, outcome[*value.Map]]

	mu      sync.Mutex
	dirs    []string // of the playbooks and roles that have plugin folders, in the order of loading
	seen    map[string]bool
	running []*helper

	helpers memo[*confine.Guard, outcome[*helper]] // one that is free, and one that is held back
}

// New starts nothing.
func New(o Options) *Bridge {
	b := &Bridge{Options: o, seen: map[string]bool{}}
	b.Core = sync.OnceValue(b.findCore)
	return b
}

// NextTask ends what plugins have kept in memory, and has new ones be found.
func (b *Bridge) NextTask() {
	b.task.Add(1)
	b.folders.entries.Clear()
	b.collections.entries.Clear()
}

// Close ends the helpers and their workers.
func (b *Bridge) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, h := range b.running {
		h.close()
	}
}

// memo computes each value once, while those who want the same one wait.
type memo[K comparable, V any] struct{ entries sync.Map }

func (m *memo[K, V]) get(key K, compute func() V) V {
	entry, known := m.entries.Load(key)
	if !known {
		entry, _ = m.entries.LoadOrStore(key, sync.OnceValue(compute))
	}
	return entry.(func() V)()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
