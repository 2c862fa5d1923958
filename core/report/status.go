package report

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
	"unicode"

	"shevek/core/engine/event"
	"shevek/core/playbook"
)

const statusInterval = 250 * time.Millisecond

// StatusLine keeps a line under the output that says how far the hosts are with
// the task that has been running longest. It is for a terminal, and must be closed.
type StatusLine struct {
	console *Console
	stop    chan struct{}
	stopped sync.WaitGroup

	mu       sync.Mutex
	running  map[string]runningHost
	progress map[*playbook.Task]taskProgress
}

type runningHost struct {
	task  *event.TaskInfo
	since time.Time
}

type taskProgress struct{ done, of int }

// NewStatusLine starts to keep the line up to date.
func NewStatusLine(console *Console) *StatusLine {
	s := &StatusLine{console: console, stop: make(chan struct{}), running: map[string]runningHost{}, progress: map[*playbook.Task]taskProgress{}}
	s.stopped.Go(func() {
		for tick := time.Tick(statusInterval); ; {
			select {
			case <-tick:
				s.refresh()
			case <-s.stop:
				return
			}
		}
	})
	return s
}

// Close removes the line.
func (s *StatusLine) Close() {
	close(s.stop)
	s.stopped.Wait()
	s.console.setStatus("")
}

// Show implements Format.
func (s *StatusLine) Show(ev event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch ev := ev.(type) {
	case event.PlayStarted, event.Recap:
		clear(s.running)
		clear(s.progress)
	case event.TaskStarted:
		if !ev.Task.Free {
			clear(s.progress)
		}
		s.count(ev.Task, taskProgress{of: ev.Hosts})
	case event.HostStarted:
		s.running[ev.Host] = runningHost{ev.Task, time.Now()}
	case event.TaskFinished:
		if _, ok := s.running[ev.Host]; ok {
			delete(s.running, ev.Host)
			s.count(ev.Task, taskProgress{done: 1})
		}
	}
	if len(s.running) == 0 {
		s.console.setStatus("")
	}
}

func (s *StatusLine) count(task *event.TaskInfo, more taskProgress) {
	p := s.progress[task.Loaded]
	s.progress[task.Loaded] = taskProgress{p.done + more.done, p.of + more.of}
}

func (s *StatusLine) refresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	var name string
	var slowest runningHost
	for host, r := range s.running {
		if name == "" || r.since.Before(slowest.since) || r.since.Equal(slowest.since) && host < name {
			name = host
			slowest = r
		}
	}
	if name == "" {
		return
	}
	p := s.progress[slowest.task.Loaded]
	s.console.setStatus(fmt.Sprintf("%d/%d done, %d running, slowest %s (%s): %s",
		p.done, p.of, len(s.running), name, time.Since(slowest.since).Truncate(time.Second), slowest.task.Name))
}

// The status line is written with wrapping off, so that it is one line at any width.
const (
	eraseLine       = "\r\x1b[K"
	noWrap, wrapped = "\x1b[?7l", "\x1b[?7h"
)

func (c *Console) setStatus(text string) {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, Displayed(c.Secrets.Mask(text)))
	c.mu.Lock()
	defer c.mu.Unlock()
	if text != c.status {
		c.eraseStatus()
		c.status = text
		c.drawStatus()
	}
}

// Suspend leaves the terminal to a question or another program, until Resume.
func (c *Console) Suspend() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseStatus()
	c.suspended++
}

// Resume undoes one Suspend.
func (c *Console) Resume() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.suspended > 0 {
		c.suspended--
		c.drawStatus()
	}
}

// eraseStatus and drawStatus are called with mu held.
func (c *Console) eraseStatus() {
	if c.status != "" && c.suspended == 0 {
		_, _ = io.WriteString(c.Out, eraseLine) // the next result finds any fault
	}
}

func (c *Console) drawStatus() {
	if c.status != "" && c.suspended == 0 {
		_, _ = io.WriteString(c.Out, noWrap+c.paint(Aside, c.status)+wrapped) // the next result finds any fault
	}
}
