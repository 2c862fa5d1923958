// Package systemtest is the conformance suite for implementations of
// system.System. It reaches the node only through that interface, and runs only
// sh, cat and what sh has built in.
package systemtest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"shevek/core/system"
)

// Open gives a test a System with an empty Context, and the absolute path, with
// no link in it, of an empty folder that the test may fill.
type Open func(t *testing.T) (sys system.System, scratch string)

// Run checks an implementation against the contracts of system.System.
func Run(t *testing.T, open Open) {
	for _, test := range []struct {
		name string
		run  func(node)
	}{
		{"Content", testContent}, {"OddNames", testOddNames}, {"Attributes", testAttributes},
		{"ManyPaths", testManyPaths}, {"Links", testLinks}, {"Listing", testListing}, {"Globs", testGlobs}, {"Stanzas", testStanzas},
		{"Accounts", testAccounts}, {"WriteErrors", testWriteErrors}, {"Rename", testRename},
		{"Parts", testParts}, {"Batches", testBatches}, {"Remove", testRemove}, {"BrokenContent", testBrokenContent},
		{"Output", testOutput}, {"Input", testInput}, {"Environment", testEnvironment},
		{"StartErrors", testStartErrors}, {"Guards", testGuards}, {"Concurrency", testConcurrency},
	} {
		t.Run(test.name, func(t *testing.T) {
			sys, dir := open(t)
			test.run(node{t, sys, dir + "/"})
		})
	}
}

// node is a System under test, with helpers that end the test on an error.
type node struct {
	*testing.T
	sys system.System
	dir string // ends in a slash
}

func (n node) read(q system.Query) system.Answer {
	n.Helper()
	a, err := n.sys.Read(n.Context(), q)
	if err != nil {
		n.Fatalf("Read: %v", err)
	}
	return a
}

// file inspects a path in the scratch folder.
func (n node) file(q system.PathQuery) system.File {
	n.Helper()
	q.Path = n.dir + q.Path
	return n.read(system.Query{Paths: []system.PathQuery{q}}).Paths[0]
}

func (n node) content(name string) string {
	n.Helper()
	return string(n.file(system.PathQuery{Path: name, Content: true}).Data)
}

func (n node) write(changes ...system.Change) {
	n.Helper()
	if err := n.sys.Write(n.Context(), changes...); err != nil {
		n.Fatalf("Write: %v", err)
	}
}

func (n node) create(name, content string) system.Create {
	return system.Create{Path: n.dir + name, Content: strings.NewReader(content)}
}

// refused checks that the last of the changes fails for the given reason.
func (n node) refused(want system.Errno, changes ...system.Change) {
	n.Helper()
	err := n.sys.Write(n.Context(), changes...)
	last := len(changes) - 1
	if e, ok := errors.AsType[*system.Error](err); !ok || e.Errno != want || e.Index != last || e.Path != changes[last].Target() {
		n.Errorf("%+v: got %#v, want %q at change %d", changes[last], err, want, last)
	}
}

func (n node) run(cmd system.Command) system.Output {
	n.Helper()
	out, err := n.sys.Run(n.Context(), cmd)
	if err != nil {
		n.Fatalf("Run: %v", err)
	}
	return out
}

// both checks a command's output through Run, and as a probe.
func (n node) both(cmd system.Command, check func(system.Output)) {
	n.Helper()
	check(n.run(cmd))
	check(n.read(system.Query{Commands: []system.Command{cmd}}).Commands[0])
}

func equal[T comparable](n node, what string, got, want T) {
	n.Helper()
	if got != want {
		n.Errorf("%s: got %.300s, want %.300s", what, fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want))
	}
}

func errno(e *system.Error) system.Errno {
	if e == nil {
		return -1
	}
	return e.Errno
}

// everyByte returns at least size bytes with every value among them.
func everyByte(size int) string {
	var data []byte
	for i := 0; len(data) < size; i++ {
		data = append(data, byte(i), byte(i>>8))
	}
	return string(data)
}

func oddNames() []string {
	return []string{
		"two words", "it's", `"quoted"`, "new\nline", "last\n", "-n", "$HOME", "`id`", `back\slash`,
		"*", "[a]", "100%s", "é☃", "a|b;c&d", " ", "~", "#", "a: File exists",
	}
}
