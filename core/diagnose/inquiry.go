package diagnose

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"shevek/core/delivery"
	"shevek/core/diagnose/finding"
	"shevek/core/recording"
	"shevek/core/secret"
	"shevek/core/system"
	"shevek/core/value"
)

// The bounds of an Inquiry. docs/diagnose.md states them.
const (
	maxAskedForCause = 3  // failing hosts, for one cause at one task
	manyAsked        = 50 // failing hosts; beyond that, only one for each cause
	maxAskedInRun    = 100
	maxPassers       = 3
	askingLimit      = 10 * time.Second // for one host and one failure
)

// Inquiry asks a host on which a task has failed, and a few on which it has passed, the same
// read-only questions. The answers go into the recording.
type Inquiry struct {
	Pool    *delivery.Pool
	Secrets *secret.Set

	mu     sync.Mutex
	tasks  map[recording.TaskID]*taskInquiry
	latest map[string]int // each host's last visit
	asked  int
}

type taskInquiry struct {
	causes  map[string]int // how many hosts have been asked for each
	failed  map[string]bool
	sheets  []*questions // no two are alike
	passers []*passer
}

// passer is a host that has passed a task.
type passer struct {
	visit    *recording.Visit
	answered int // how many of the task's sheets
}

// AfterTask is for recording.Options. It returns once all whom it asks have answered.
func (in *Inquiry) AfterTask(ctx context.Context, v *recording.Visit) {
	res := v.Result.Result
	fails := res.Failed || res.Unreachable
	var own *questions
	switch {
	case v.Result.NoLog || fails && v.Result.Ignored || ctx.Err() != nil:
		in.noteVisit(v)
		return
	case fails:
		own = in.noteFailure(v)
	case res.Skipped || len(v.Exchanges()) == 0:
		in.noteVisit(v)
		return
	default:
		in.notePass(v)
	}
	var asking sync.WaitGroup
	for _, due := range in.takeDue(v.Task) {
		asking.Go(func() {
			for _, sheet := range due.sheets {
				due.visit.AddFindings(in.askPasser(ctx, due.visit, sheet, due.movedOn))
			}
		})
	}
	if own != nil {
		v.AddFindings(in.askFailing(ctx, own))
	}
	asking.Wait()
}

func (in *Inquiry) noteVisit(v *recording.Visit) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.taskOf(v)
}

// taskOf also notes the visit as its host's last. It needs in.mu.
func (in *Inquiry) taskOf(v *recording.Visit) *taskInquiry {
	if in.tasks == nil {
		in.tasks = map[recording.TaskID]*taskInquiry{}
		in.latest = map[string]int{}
	}
	in.latest[v.Host] = v.Visit
	if in.tasks[v.Task] == nil {
		in.tasks[v.Task] = &taskInquiry{causes: map[string]int{}, failed: map[string]bool{}}
	}
	return in.tasks[v.Task]
}

// notePass keeps the latest hosts to pass, since they are the least likely to have changed since.
func (in *Inquiry) notePass(v *recording.Visit) {
	in.mu.Lock()
	defer in.mu.Unlock()
	t := in.taskOf(v)
	if t.failed[v.Host] {
		return
	}
	if at := slices.IndexFunc(t.passers, func(p *passer) bool { return p.visit.Host == v.Host }); at >= 0 {
		t.passers[at].visit = v
		return
	}
	if len(t.passers) == maxPassers && len(t.sheets) == 0 {
		t.passers = slices.Delete(t.passers, 0, 1)
	}
	if len(t.passers) < maxPassers {
		t.passers = append(t.passers, &passer{visit: v})
	}
}

// noteFailure returns the questions for the host, or nil if enough have been asked.
func (in *Inquiry) noteFailure(v *recording.Visit) *questions {
	item := failedItem(v.Result)
	cause := causeKey(summaryOf(messageOf(item.Result), item.Result.Data, in.Secrets), v.Host)
	in.mu.Lock()
	defer in.mu.Unlock()
	t := in.taskOf(v)
	t.failed[v.Host] = true
	t.passers = slices.DeleteFunc(t.passers, func(p *passer) bool { return p.visit.Host == v.Host })
	if t.causes[cause] == maxAskedForCause || t.causes[cause] > 0 && in.asked >= manyAsked || in.asked == maxAskedInRun {
		return nil
	}
	t.causes[cause]++
	in.asked++
	q := questionsAbout(v, item, in.Secrets)
	if q.reached && !slices.ContainsFunc(t.sheets, q.isLike) {
		t.sheets = append(t.sheets, q)
	}
	return q
}

// dueQuestions are those that a passer has yet to answer.
type dueQuestions struct {
	visit   *recording.Visit
	sheets  []*questions
	movedOn bool // it has run later tasks
}

func (in *Inquiry) takeDue(id recording.TaskID) (due []dueQuestions) {
	in.mu.Lock()
	defer in.mu.Unlock()
	t := in.tasks[id]
	for _, p := range t.passers {
		if p.answered < len(t.sheets) {
			due = append(due, dueQuestions{p.visit, slices.Clone(t.sheets[p.answered:]), in.latest[p.visit.Host] != p.visit.Visit})
			p.answered = len(t.sheets)
		}
	}
	return due
}

func (in *Inquiry) askFailing(ctx context.Context, q *questions) *value.Map {
	answers := &value.Map{}
	if q.facts != nil {
		answers.Set(string(finding.AboutFacts), value.Str(strings.Join(q.facts, " ")))
	}
	if q.down != "" {
		return answers.Set(string(finding.AboutConnection), value.Str(string(q.down)))
	}
	if q.refused != "" {
		answers.Set(string(finding.AboutBecome), value.Str(string(q.refused)))
	}
	if q.reached {
		in.ask(ctx, q, q.target, answers)
	}
	return answers
}

func (in *Inquiry) askPasser(ctx context.Context, v *recording.Visit, q *questions, movedOn bool) *value.Map {
	exchanges := v.Exchanges()
	x := exchanges[min(q.exchange, len(exchanges)-1)]
	answers := value.NewMap(1).Set(string(finding.AboutConnection), value.Str(finding.OK)).Set(finding.AboutLogin.Of(finding.LoginError), value.Str(finding.None))
	if q.refused != "" && x.Target.Become.User != "" {
		answers.Set(string(finding.AboutBecome), value.Str(finding.OK))
	}
	if q.down != "" || x.Err != nil || movedOn && x.Target.Place.SSH.Password != "" { // a later task may have changed a password
		return answers
	}
	q = q.forHost(v.Host, x)
	if movedOn && x.Target.Become.Password != "" || !becomeWorked(x) {
		q.lessPrivileged = !q.asLogin
		q.asLogin = true
	}
	in.ask(ctx, q, x.Target, answers)
	return answers
}

// ask adds what the host says in time.
func (in *Inquiry) ask(ctx context.Context, q *questions, t delivery.Target, answers *value.Map) {
	ctx, cancel := context.WithTimeout(ctx, askingLimit)
	defer cancel()
	t.Name = delivery.Unannounced
	if q.asLogin {
		t = t.AsLogin()
	}
	err := in.Pool.Inspect(ctx, t, func(sys system.System) error {
		session := finding.Session{Login: t.Place.User(), Become: t.Become.User != "", LessPrivileged: q.lessPrivileged}
		if err := finding.Ask(ctx, sys, q.Subjects, session, answers); err != nil || !q.asLogin || q.lessPrivileged || t.Staging == nil {
			return err
		}
		p := prober{Host: &Host{}, target: t}
		err := p.surroundings(ctx, sys)
		if err == nil && len(p.Folders) > 0 {
			answers.Set(string(finding.AboutTmp), value.Str(cmp.Or(string(p.causeAt(p.Folders[0])), finding.OK)))
		}
		return err
	})
	if err != nil && ctx.Err() == nil && q.asLogin && !answers.Has(string(finding.AboutRelease)) {
		answers.Set(string(finding.AboutConnection), value.Str(string(causeOfDown(err))))
		answers.Set(finding.AboutLogin.Of(finding.LoginError), value.Str(err.Error()))
	}
}
