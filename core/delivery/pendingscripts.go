package delivery

import (
	"context"
	"sync"
	"time"

	"shevek/core/delivery/agent"
	"shevek/core/module"
	"shevek/core/value"
)

// pendingScripts are the scripts that a session has put on its node, and that a raw command has yet
// to run and remove. The session's cleaner removes them if the session is lost, and so must
// be called off when it is only closed, to make room or because it is stale.
type pendingScripts struct{ bySession sync.Map } // a script's command line, and its *session

func (l *pendingScripts) note(s *session, res module.Result) {
	if res.Script != "" {
		s.lent.Add(1)
		l.bySession.Store(res.Script, s)
	}
}

// ended is told of each raw command that has ended.
func (l *pendingScripts) ended(line string) {
	if s, ok := l.bySession.LoadAndDelete(line); ok {
		s.(*session).lent.Add(-1)
	}
}

func (s *session) cancelCleanups() {
	if s.lent.Load() == 0 || s.ended.Load() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	_, _ = s.runner.Call(ctx, agent.Request{Call: module.Call{Args: &value.Map{}}, CancelCleanups: true}) // a session that is lost clears up
}
