package engine

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// callsOverlap runs a task on three hosts, and reports whether two calls were ever under way
// together. Each call waits for another for as long as patience.
func callsOverlap(t *testing.T, task string, patience time.Duration) bool {
	var running atomic.Int32
	met := make(chan struct{})
	meet := sync.OnceFunc(func() { close(met) })
	nodes := &fakeNodes{during: func() {
		defer running.Add(-1)
		if running.Add(1) > 1 {
			meet()
		}
		select {
		case <-met:
		case <-time.After(patience):
		}
	}}
	p := playOn(t, nodes, Flags{Forks: 3}, map[string]string{"site.yml": "- {hosts: all, tasks: [{" + task + "}]}"})
	if p.err != nil || len(p.calls) != 3 {
		t.Fatalf("%s: %d calls, %v", task, len(p.calls), p.err)
	}
	select {
	case <-met:
		return true
	default:
		return false
	}
}

func TestDelegatedEditsOfOneFileTakeTurns(t *testing.T) {
	for _, task := range []string{
		`community.general.locale_gen: {name: "{{ inventory_hostname }}_XX.UTF-8"}`,
		`cron: {name: "{{ inventory_hostname }}", job: x}`,
		`lineinfile: {path: /f, line: "{{ inventory_hostname }}"}`,
		`lineinfile: {dest: "/{{ inventory_hostname }}/../f", line: x}`,
	} {
		if callsOverlap(t, task+", delegate_to: c", 50*time.Millisecond) {
			t.Errorf("%s: two calls ran together", task)
		}
	}
}

func TestOtherCallsRunTogether(t *testing.T) {
	for _, task := range []string{
		`community.general.locale_gen: {name: de_DE.UTF-8}`,
		`lineinfile: {path: "/{{ inventory_hostname }}", line: x}, delegate_to: c`,
		`stat: {path: /f}, delegate_to: c`,
	} {
		if !callsOverlap(t, task, 5*time.Second) {
			t.Errorf("%s: the calls took turns", task)
		}
	}
}
