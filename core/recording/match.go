package recording

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"shevek/core/engine/event"
)

// asked is a call of a replay, in the form of those that were recorded.
type asked struct {
	Question
	host    string // whose task it is
	info    *event.TaskInfo
	noLog   bool // so nothing of it may be shown
	request Request
	login   Login
	args    string
}

func (a asked) String() string {
	what := "the call of " + a.request.Name
	if a.Kind == PythonCall {
		what = "the search for Python"
	}
	if a.Target.Name != a.host {
		what += " for " + a.Target.Name
	}
	return what
}

// matcher finds the recorded answer to each call. It is safe for concurrent use.
type matcher struct {
	ReplayOptions

	mu   sync.Mutex
	left map[string][]*Call // each host's calls that have not been made again
}

func newMatcher(o ReplayOptions) *matcher {
	m := &matcher{ReplayOptions: o, left: map[string][]*Call{}}
	for _, c := range o.Recording.Calls {
		m.left[c.Host] = append(m.left[c.Host], c)
	}
	return m
}

// answer fails, in whole sentences, if no answer is sure.
func (m *matcher) answer(_ context.Context, a asked) (answer, error) {
	m.mu.Lock()
	left := m.left[a.host]
	if len(left) > 0 {
		m.left[a.host] = left[1:]
	}
	m.mu.Unlock()
	if len(left) == 0 {
		return answer{}, errors.New("The recording has no further call for this host.")
	}
	r := m.Recording
	c := left[0]
	if why := r.LeftOut(c); why != "" {
		return answer{}, fmt.Errorf("The recorded call is left out: %s.", why)
	}
	if edited := m.Project.firstEdited(r.Map(c.Files)); edited != "" {
		return answer{}, fmt.Errorf("It names %s, which has changed since the recording.", edited)
	}
	if c.On != a.Target.Name || r.Text(c.Args) != a.args || r.Text(c.Request) != encode(a.request) || r.Text(c.Login) != encode(a.login) {
		return answer{}, errors.New("It differs from the recorded one.")
	}
	m.Trace(a.Target.Name, "REPLAY "+a.request.Name)
	return r.answerOf(c)
}
