package facts

import (
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/python/fnmatch"
	"shevek/core/system"
	"shevek/core/value"
)

// Collector lets collectors be plain code that asks one thing at a time, and still
// makes few round trips. A question with no answer yet gets an empty one and
// joins the next batch; then its collector runs again, until it has no new
// question. A collector that must not act on an empty answer checks waiting.
type Collector struct {
	Options
	t       *module.Context
	parts   []part
	present *part

	host     system.Host
	process  system.Process
	network  *system.Network
	texts    memo[[]system.Text]
	globs    memo[[]string]
	programs memo[string]
	users    memo[*system.User]
	paths    memo[system.File]
	outputs  memo[system.Output]

	batch   system.Query
	waiting bool // the present collector has had an empty answer
}

// part is what one collector has found.
type part struct {
	subset
	facts    []fact // of two with one name, the later counts
	warnings []string
	finished bool
}

type fact struct {
	name  string
	value value.Value
}

// memo holds the answers to one kind of question.
type memo[A any] struct {
	answers map[string]A
	asked   []string // keys of the questions in the batch
}

// ask returns the answer under key, or else adds the question to the batch.
func ask[Q, A any](s *Collector, m *memo[A], key string, question Q, batch *[]Q) A {
	answer, known := m.answers[key]
	if !known {
		s.waiting = true
		if !slices.Contains(m.asked, key) {
			m.asked = append(m.asked, key)
			*batch = append(*batch, question)
		}
	}
	return answer
}

func (m *memo[A]) learn(answers []A) {
	if m.answers == nil {
		m.answers = make(map[string]A, len(answers))
	}
	for i, key := range m.asked {
		m.answers[key] = answers[i]
	}
	m.asked = nil
}

// Gather returns the facts of the named collectors, without their prefix.
func Gather(t *module.Context, names []string, args Options) (*value.Map, error) {
	s := &Collector{Options: args, t: t}
	s.batch.Host = true
	s.batch.Process = true
	s.batch.Network = slices.Contains(names, "network")
	for _, c := range allSubsets() {
		if slices.Contains(names, c.name) {
			s.parts = append(s.parts, part{subset: c})
		}
	}
	for {
		if finished := s.collect(); finished || t.Fatal != nil {
			return s.join(), t.Fatal
		}
		a, err := t.Prefetch(s.batch)
		if err != nil {
			return nil, err
		}
		s.learn(a)
	}
}

// collect runs each collector that has yet to finish, and reports whether all now have.
func (s *Collector) collect() (finished bool) {
	finished = true
	for i := range s.parts {
		p := &s.parts[i]
		if p.finished {
			continue
		}
		*p = part{subset: p.subset, facts: p.facts[:0]}
		s.present = p
		s.waiting = s.batch.Host
		p.collect(s)
		p.finished = !s.waiting
		finished = finished && p.finished
	}
	return finished
}

// join returns the facts of all collectors, and gives their warnings.
func (s *Collector) join() *value.Map {
	size := 0
	for _, p := range s.parts {
		size += len(p.facts)
	}
	facts := value.NewMap(size)
	for _, p := range s.parts {
		s.t.Warnings = append(s.t.Warnings, p.warnings...)
		for _, fact := range p.facts {
			facts.Set(fact.name, fact.value)
		}
	}
	return facts
}

// earlier returns the text of a fact of a collector that comes before the present one.
func (s *Collector) earlier(collector, name string) (text string) {
	for _, p := range s.parts {
		if p.name != collector {
			continue
		}
		s.waiting = s.waiting || !p.finished
		for _, fact := range p.facts {
			if fact.name == name {
				text = value.Text(fact.value)
			}
		}
	}
	return text
}

func (s *Collector) warn(text string) { s.present.warnings = append(s.present.warnings, text) }

func (s *Collector) learn(a system.Answer) {
	if s.batch.Host {
		s.host = a.Host
		s.process = a.Process
		s.network = a.Network
	}
	s.texts.learn(a.Texts)
	s.globs.learn(a.Globs)
	s.programs.learn(a.Programs)
	s.users.learn(a.Users)
	s.paths.learn(a.Paths)
	s.outputs.learn(a.Commands)
	s.batch = system.Query{}
}

// set records facts, as module.Fields takes them.
func (s *Collector) set(pairs ...any) {
	for i := 0; i < len(pairs); i += 2 {
		s.present.facts = append(s.present.facts, fact{pairs[i].(string), module.ValueOf(pairs[i+1])})
	}
}

func (s *Collector) textsOf(pattern string) []system.Text {
	return ask(s, &s.texts, pattern, pattern, &s.batch.Texts)
}

// text returns a small file without the space around it, or "".
func (s *Collector) text(path string) string {
	if texts := s.textsOf(fnmatch.Escape(path)); len(texts) > 0 {
		return strings.TrimSpace(texts[0].Data)
	}
	return ""
}

// content is text for a file that may be large.
func (s *Collector) content(path string) string {
	return string(s.file("content", system.PathQuery{Path: path, Content: true}).Data)
}

// file inspects a path. purpose tells apart the questions about one path.
func (s *Collector) file(purpose string, q system.PathQuery) system.File {
	return ask(s, &s.paths, purpose+" "+q.Path, q, &s.batch.Paths)
}

func (s *Collector) glob(pattern string) []string {
	return ask(s, &s.globs, pattern, pattern, &s.batch.Globs)
}

func (s *Collector) exists(pattern string) bool { return len(s.glob(pattern)) > 0 }

func (s *Collector) program(name string) string {
	return ask(s, &s.programs, name, name, &s.batch.Programs)
}

func (s *Collector) output(cmd system.Command) system.Output {
	return ask(s, &s.outputs, module.CommandKey(cmd), cmd, &s.batch.Commands)
}

// stdout returns what a command prints, or "" if it fails or is not there.
func (s *Collector) stdout(argv ...string) string {
	if out := s.output(module.SbinCommand(argv...)); out.OK() {
		return string(out.Stdout)
	}
	return ""
}
