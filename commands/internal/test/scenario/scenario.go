// Package scenario reads what shevek test runs: Molecule's scenarios, and those of shevek-test.yml.
package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"shevek/core/value"
	"shevek/simnode"
)

// Scenario is some nodes, and the steps that test a project on them.
type Scenario struct {
	Name string
	File string
	// Err says why it cannot run. Warnings are about settings that have no effect.
	Err      error
	Warnings []*value.Problem
	// Doubts say where simulated nodes fall short of the containers that they stand for.
	Doubts []*value.Problem

	Fleet simnode.Fleet
	// Builds are the images to build, by the name of the host.
	Builds map[string]Build
	// PublishesPorts says that it cannot run beside another that does.
	PublishesPorts bool
	Steps          []Step
	// Subjects are the playbooks that it tests, as opposed to those that only apply a role.
	Subjects []string

	Work         string   // a private folder, for the files of WriteFiles
	Environ      []string // the whole environment of its playbooks
	Args         []string // flags of shevek playbook
	Requirements []Requirement

	files map[string]value.Value // to write under Work as YAML, by relative path
	links map[string]string      // to make under Work
	ini   string                 // its ansible.cfg, or "" for the project's
}

// Kind is what a step does.
type Kind string

// The kinds, by Molecule's names.
const (
	Dependency  Kind = "dependency"
	Syntax      Kind = "syntax"
	Create      Kind = "create"
	Prepare     Kind = "prepare"
	Converge    Kind = "converge"
	Check       Kind = "check"
	Idempotence Kind = "idempotence"
	SideEffect  Kind = "side_effect"
	Verify      Kind = "verify"
	Cleanup     Kind = "cleanup"
	Destroy     Kind = "destroy"
)

// Kinds returns the name of each Kind.
func Kinds() (names []string) {
	for _, kind := range []Kind{Dependency, Syntax, Create, Prepare, Converge, Check, Idempotence, SideEffect, Verify, Cleanup, Destroy} {
		names = append(names, string(kind))
	}
	return names
}

// Step is one step of a scenario. One that runs tasks has Playbooks or a Play.
type Step struct {
	Kind      Kind
	Playbooks []string   // absolute
	Play      *value.Map // one that no playbook holds
	Environ   []string   // added to the scenario's
	Expect    *Failure   // nil if it must succeed
	// Unsupported says why it cannot be done. The scenario goes on, and is inconclusive.
	Unsupported *value.Problem
}

// Failure is one that a step must end with. Task and Message are parts of the real ones.
type Failure struct {
	Hosts         []string
	Task, Message string
	UnderFaults   bool // the nodes have some
}

// Requirement is one install by shevek galaxy.
type Requirement struct {
	Collections bool // and not roles
	File        string
	Args        []string
	Environ     []string
}

// Options say how a project is tested.
type Options struct {
	Project string // absolute
	Work    string // a private folder
	Environ []string
	Reader  value.Reader // for shevek-test.yml
	Sim     bool         // every node is simulated
	Image   string       // if set, every node is a container of it
	Offline bool         // containers have no way out
	Pull    bool
	Skip    []string // kinds of step
}

// replacesNodes reports whether the driver and the platforms' containers are set aside.
func (o Options) replacesNodes() bool { return o.Sim || o.Image != "" }

// OwnFile is the name of the file for projects that have no Molecule scenario.
const OwnFile = "shevek-test.yml"

// Find returns the scenarios of a project. A role that has none gets the one of an empty OwnFile.
func Find(o Options) ([]*Scenario, error) {
	var scenarios []*Scenario
	next := func(name, file string) *Scenario {
		s := &Scenario{
			Name: name, File: file, Work: filepath.Join(o.Work, strconv.Itoa(len(scenarios))),
			Builds: map[string]Build{}, files: map[string]value.Value{}, links: map[string]string{},
		}
		scenarios = append(scenarios, s)
		return s
	}
	for _, root := range []string{"molecule", "extensions/molecule"} {
		root = filepath.Join(o.Project, root)
		for _, name := range moleculeFolders(root) {
			readMolecule(next(name, filepath.Join(root, name, moleculeFile)), o)
		}
	}
	if own := filepath.Join(o.Project, OwnFile); exists(own) || len(scenarios) == 0 && isRole(o.Project) {
		if err := readOwn(own, o, next); err != nil {
			return nil, err
		}
	}
	if len(scenarios) == 0 {
		return nil, value.Problemf(nil, "There is nothing to test in %s: it has no molecule/*/%s and no %s, and is not a role.", o.Project, moleculeFile, OwnFile).
			WithRemedy("Name the folder of a role, or write a " + OwnFile + " as docs/test.md shows.")
	}
	names := map[string]string{}
	for _, s := range scenarios {
		if other, taken := names[s.Name]; taken {
			return nil, value.Problemf(nil, "Both %s and %s have a scenario named %s.", other, s.File, s.Name).WithRemedy("Give one another name.")
		}
		names[s.Name] = s.File
		s.Steps = slices.DeleteFunc(s.Steps, func(step Step) bool { return slices.Contains(o.Skip, string(step.Kind)) })
	}
	return scenarios, nil
}

// moleculeFolders returns the folders under root that hold a scenario, by their paths from there.
func moleculeFolders(root string) (names []string) {
	const deepest = 3
	pattern := moleculeFile
	for range deepest {
		pattern = "*/" + pattern
		files, _ := fs.Glob(os.DirFS(root), pattern) // the pattern is sound
		for _, file := range files {
			names = append(names, filepath.Dir(file))
		}
	}
	return names
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// firstExisting returns the first of some files in dir that exists, or "".
func firstExisting(dir string, names ...string) string {
	for _, name := range names {
		if path := filepath.Join(dir, name); exists(path) {
			return path
		}
	}
	return ""
}

func isRole(dir string) bool {
	return firstExisting(dir, "tasks/main.yml", "tasks/main.yaml", "meta/main.yml", "meta/main.yaml") != ""
}

// under makes path absolute, from dir.
func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func (s *Scenario) warnf(format string, args ...any) {
	s.Warnings = append(s.Warnings, &value.Problem{Summary: fmt.Sprintf(format, args...)})
}
