package task

import (
	"bytes"
	"strings"
	"sync"

	"shevek/core/action"
	"shevek/core/engine/event"
	"shevek/core/system"
)

// lineWatcher turns a command's output into events, a line each.
type lineWatcher struct {
	run     *itemRun
	mu      sync.Mutex
	partial map[system.Stream][]byte
}

// watch returns what shows a command's output under --stream, if the task's action streams
// from that source, and what to call when the command is over.
func (it *itemRun) watch(source action.Stream) (watch system.Watcher, done func()) {
	if !it.Flags.Stream || it.NoLog || action.TraitsOf(it.step.Task.Action).Streams != source {
		return nil, func() {}
	}
	w := &lineWatcher{run: it, partial: map[system.Stream][]byte{}}
	return w.take, w.flush
}

func (w *lineWatcher) take(stream system.Stream, data []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	rest := append(w.partial[stream], data...)
	if end := bytes.LastIndexByte(data, '\n'); end >= 0 {
		end += len(rest) - len(data)
		for line := range strings.SplitSeq(string(rest[:end]), "\n") {
			w.emit(stream, line)
		}
		rest = rest[end+1:]
	}
	w.partial[stream] = rest
}

func (w *lineWatcher) flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, stream := range []system.Stream{system.Stdout, system.Stderr} {
		if len(w.partial[stream]) > 0 {
			w.emit(stream, string(w.partial[stream]))
		}
	}
}

func (w *lineWatcher) emit(stream system.Stream, line string) {
	it := w.run
	it.Notify(event.CommandOutput{Task: it.step.Info, Host: it.Host, Stderr: stream == system.Stderr, Line: strings.TrimSuffix(line, "\r")})
}
