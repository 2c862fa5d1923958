package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/action"
	"shevek/core/delivery"
	"shevek/core/diagnose/finding"
	"shevek/core/engine/task"
	"shevek/core/playbook"
	"shevek/core/recording"
	"shevek/core/secret"
	"shevek/core/system/observe"
	"shevek/core/transport"
	"shevek/core/value"
)

// questions are what a failed task has touched, and how to ask about that.
type questions struct {
	host     string
	target   delivery.Target
	exchange int  // the place of the call that failed
	reached  bool // the task made a call

	down, refused Cause // why the connection failed, and why become did
	asLogin       bool
	// lessPrivileged says that the failing host was asked under become, and this one cannot be.
	lessPrivileged bool

	finding.Subjects
	facts []string
}

// failedItem returns the first item that failed, or the whole result.
func failedItem(r *task.Result) *task.ItemResult {
	for _, item := range r.Items {
		if item.Result.Failed || item.Result.Unreachable {
			return item
		}
	}
	return &r.ItemResult
}

func messageOf(r action.Result) string {
	if r.Problem != nil {
		return r.Problem.Message()
	}
	return r.Msg()
}

// writtenText returns the texts in a task's arguments and conditions.
func writtenText(t *playbook.Task) string {
	var b strings.Builder
	if t != nil {
		finding.EachText("", value.NewList(slices.Concat(t.Args, t.When, t.FailedWhen, t.Until)...), func(_ string, text value.String) {
			if !text.Is(value.Secret) {
				b.WriteString(text.Text + "\n")
			}
		})
	}
	return b.String()
}

// questionsAbout works out what to ask about a failed visit.
func questionsAbout(v *recording.Visit, item *task.ItemResult, secrets *secret.Set) *questions {
	q := &questions{host: v.Host, facts: factsNamed(writtenText(v.Info.Loaded))}
	exchanges := v.Exchanges()
	if len(exchanges) == 0 {
		return q
	}
	q.exchange = len(exchanges) - 1
	for i, x := range exchanges {
		retried := i+1 < len(exchanges) && value.Equal(exchanges[i+1].Call.Args, x.Call.Args)
		if (x.Err != nil || x.Result.Failed) && !retried {
			q.exchange = i
			break
		}
	}
	x := exchanges[q.exchange]
	q.reached = true
	q.target = x.Target
	q.asLogin = slices.ContainsFunc(exchanges, func(x recording.Exchange) bool { return !becomeWorked(x) })
	said := secrets.Mask(errorText(messageOf(item.Result), item.Result.Data))
	if transport.IsUnreachable(x.Err) && !strings.Contains(said, "temporary directory") { // to try again could take long, or lock the account
		q.down = causeOfDown(x.Err)
		return q
	}
	if q.asLogin && x.Target.Become.User != "" {
		q.refused = refusalIn(x.Err, said)
		q.AddBecome(x.Target.Become.Method.String(), x.Target.Become.User)
	}
	q.AddCall(x, secrets)
	q.AddArguments(v.Info.Action, item.Args, secrets)
	q.AddError(said)
	if log, err := observe.Parse(secrets.Mask(x.Result.Observed)); err == nil && !x.Result.Data.Has("ansible_facts") {
		q.AddObserved(log)
	}
	return q
}

// becomeWorked reports whether a call is sure to have got as far as its own work.
func becomeWorked(x recording.Exchange) bool {
	data := x.Result.Data
	if x.Kind == recording.RawCall {
		return x.Err == nil && (value.Text(value.Field[value.Int](data, "rc")) == "0" || refusalIn(nil, errorText("", data)) == "" && x.Target.Become.Password == "")
	}
	return x.Err == nil && !x.Result.Aborted && !data.Has("module_stderr")
}

// refusalIn returns why become failed, or "" if the error is about something else.
func refusalIn(err error, said string) Cause {
	said = strings.ToLower(said)
	switch {
	case strings.Contains(said, "must have a tty"):
		return RequireTTY
	case strings.Contains(said, "failed to set permissions on the temporary files"):
		return NoSetfacl
	case strings.Contains(said, "a password is required"):
		return MissingPassword
	case !finding.ContainsAny(said, []string{"sudo", "su:", "su password", "doas", "become", "privilege escalation", "not allowed to execute"}):
		return ""
	case err != nil:
		return causeOfRefusal(err)
	}
	return causeOfRefusal(fmt.Errorf("%s", said))
}

// isLike reports whether a host that has answered other has answered q.
func (q *questions) isLike(other *questions) bool {
	key := func(q *questions) string {
		return finding.ReplaceWord(fmt.Sprint(q.Subjects, q.down != "", q.refused != "", q.asLogin), q.host, ownName)
	}
	return key(q) == key(other)
}

// forHost returns the questions for a host that has passed with a call. Where that call has the
// host's own name in a subject, so does the question.
func (q *questions) forHost(host string, x recording.Exchange) *questions {
	var own finding.Subjects
	own.AddCall(x, nil)
	theirs := *q
	theirs.target = x.Target
	theirs.Subjects = q.Renamed(q.host, host, own)
	return &theirs
}
