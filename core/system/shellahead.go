package system

import (
	"path"
	"slices"
	"sync"
	"time"
)

// A module that makes a file asks one thing after another: the file, its folder, the umask, the owner,
// and at last what it has made. Where each would be a round trip, the shell adds those questions to the
// first Read and to each Write, and the call's next Reads are answered from that.

// readAhead is what one call has been told without asking. Its methods do nothing if it is nil.
type readAhead struct {
	likely Query

	mu      sync.Mutex
	known   *readScript // nil if nothing is
	at      time.Time
	stopped bool
}

// forget is called before each request to the node.
func (r *readAhead) forget() { r.learn(nil) }

// stop is called when the call opens a stream, through which the node may change at any time.
func (r *readAhead) stop() {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.stopped = true
	}
}

func (r *readAhead) learn(known *readScript) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.known = known
		r.at = time.Now()
	}
}

// answer reports false unless all of q is known, and has only just arrived: a call that has
// waited may have been waiting for a change.
func (r *readAhead) answer(q Query) (a Answer, known bool) {
	const freshFor = 50 * time.Millisecond
	if r == nil {
		return a, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.known == nil || r.stopped || time.Since(r.at) > freshFor || !q.isPlain() || q.Process && !r.known.query.Process {
		return a, false
	}
	asked := r.known.query
	told := r.known.answer
	known = true
	for _, p := range q.Paths {
		i := slices.IndexFunc(asked.Paths, func(other PathQuery) bool { return other.Path == p.Path })
		if i < 0 {
			return a, false
		}
		file := told.Paths[i]
		if file.Err != nil {
			file.Err = new(*file.Err) // callers may reword it
		}
		a.Paths = append(a.Paths, file)
	}
	a.Globs = answersTo(q.Globs, asked.Globs, told.Globs, &known)
	a.Users = answersTo(q.Users, asked.Users, told.Users, &known)
	a.Groups = answersTo(q.Groups, asked.Groups, told.Groups, &known)
	if q.Process {
		a.Process = told.Process
	}
	return a, known
}

// answersTo clears known if one of the questions is not among those that were asked.
func answersTo[A []string | *User | *Group](questions, asked []string, told []A, known *bool) (answers []A) {
	for _, question := range questions {
		i := slices.Index(asked, question)
		if i < 0 {
			*known = false
			return nil
		}
		answers = append(answers, told[i])
	}
	return answers
}

// isPlain reports whether q asks something, and only for attributes, globs, accounts and the process.
func (q Query) isPlain() bool {
	wantsMore := func(p PathQuery) bool { return p.Content || p.Sum != "" || p.List || p.Access || p.Resolve || p.Space }
	asks := q.Process || len(q.Paths)+len(q.Globs)+len(q.Users)+len(q.Groups) > 0
	return asks && len(q.Texts)+len(q.Programs)+len(q.Commands) == 0 && !q.Host && !q.Network && !slices.ContainsFunc(q.Paths, wantsMore)
}

// addition is the questions that end a request. The zero value has none.
type addition struct {
	script    string
	questions *readScript
	to        *readAhead
}

func (s shellSystem) newAddition(q Query) addition {
	questions := s.newReadScript(q)
	return addition{script: "_r added\n" + questions.text.String(), questions: questions, to: s.ahead}
}

// askAfterRead has the shell say more if a path that is asked for alone is missing.
func (s shellSystem) askAfterRead(q Query) addition {
	const mostFolders = 8
	if s.ahead == nil || len(q.Paths) != 1 || !path.IsAbs(q.Paths[0].Path) {
		return addition{}
	}
	missing := q.Paths[0].Path
	likely := s.ahead.likely
	more := Query{Paths: []PathQuery{{Path: missing}}, Users: likely.Users, Groups: likely.Groups, Globs: SELinuxMarkers(), Process: true}
	for dir := path.Dir(missing); dir != "/" && len(more.Paths) <= mostFolders; dir = path.Dir(dir) {
		more.Paths = append(more.Paths, PathQuery{Path: dir})
	}
	more.Paths = append(more.Paths, likely.Paths...)
	added := s.newAddition(more)
	added.script = "if ! _exists " + pathWord(missing) + "; then\n" + added.script + "fi\n"
	return added
}

// askAfterWrite asks about what the last change has made or altered.
func (s shellSystem) askAfterWrite(changes []Change) addition {
	if s.ahead == nil || len(changes) == 0 {
		return addition{}
	}
	last := changes[len(changes)-1]
	more := Query{Paths: []PathQuery{{Path: last.Target()}}}
	switch last.(type) {
	case Mkdir, Create, Symlink: // it has yet to get its owner
		more.Users = s.ahead.likely.Users
		more.Groups = s.ahead.likely.Groups
	}
	added := s.newAddition(more)
	added.script = isolated(added.script)
	return added
}

// collect gives handle the records of the request itself, and keeps what follows them.
func (a addition) collect(x *exchange, handle func(record)) error {
	answered := false
	err := x.collect(func(r record) {
		switch {
		case answered:
			a.questions.take(r)
		case r.tag == "added" && a.questions != nil:
			answered = true
		default:
			handle(r)
		}
	})
	if err == nil && answered && a.questions.blind == nil {
		a.to.learn(a.questions)
	}
	return err
}
