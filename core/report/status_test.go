package report

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"shevek/core/engine/event"
	"shevek/core/playbook"
)

// screen is what a terminal would show of the text written to it.
type screen struct{ strings.Builder }

func (s *screen) shown() string {
	lines := strings.Split(strings.NewReplacer(noWrap, "", wrapped, "").Replace(s.String()), "\n")
	for i, line := range lines {
		parts := strings.Split(line, eraseLine)
		lines[i] = parts[len(parts)-1]
	}
	return strings.Join(lines, "\n")
}

func TestStatusLineStaysUnderTheOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var terminal screen
		console := &Console{Out: &terminal, Err: &terminal}
		output := &Output{Console: console, Formats: []Format{NewStatusLine(console)}}
		step := func(want string, events ...event.Event) {
			t.Helper()
			for _, ev := range events {
				output.Show(ev)
			}
			time.Sleep(time.Second)
			synctest.Wait()
			if got := terminal.shown(); got != want {
				t.Errorf("the screen is %q, want %q", got, want)
			}
		}
		task := &event.TaskInfo{Name: "two\nlines", Loaded: &playbook.Task{}}
		start := func(host string) event.Event { return event.HostStarted{Task: task, Host: host} }
		finish := func(host string) event.Event {
			return event.TaskFinished{Outcome: event.Outcome{Task: task, Host: host}}
		}

		step("", event.TaskStarted{Task: task, Hosts: 3})
		step("0/3 done, 1 running, slowest c (1s): two lines", start("c"))
		step("0/3 done, 3 running, slowest c (2s): two lines", start("b"), start("a"))
		step("said\n1/3 done, 2 running, slowest a (2s): two lines", finish("c"), event.Message{Text: "said"})
		step("said\n", event.Prompting{Active: true})
		step("said\n2/3 done, 1 running, slowest b (4s): two lines", event.Prompting{}, finish("a"))
		step("said\n", finish("b"))
		step("said\n0/1 done, 1 running, slowest a (1s): two lines", event.TaskStarted{Task: task, Hosts: 1}, start("a"))
		output.Close()
		step("said\n")
	})
}
