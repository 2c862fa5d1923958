package recording

import (
	"errors"
	"fmt"

	"shevek/core/payload"
	"shevek/core/template"
	"shevek/core/value"
)

// key is the same wherever the project lies.
func (p Project) key(q template.Outside) string {
	return digest(q.Name + " " + p.portable(format(q.Args)))
}

// Outside implements template.Witness.
func (v *Visit) Outside(q template.Outside, find func() (value.Value, error)) (value.Value, error) {
	r := v.recorder
	var named *value.Map
	if q.NamesFiles {
		named = r.Project.named(q.Args)
	}
	found, err := find()
	m := Memo{Place: v.Place}
	if w := r.writer; !w.encrypts() && (q.Hidden || payload.FromVault(q.Args) || payload.FromVault(found) || r.Secrets.FoundIn(format(q.Args))) {
		r.hide(found)
		return found, err
	}
	m.Key = r.Project.key(q)
	m.Files = r.writer.blob(format(r.Project.unchanged(named)))
	if err != nil {
		m.Error = r.writer.blob(err.Error())
	} else {
		m.Value = r.writer.blob(format(found))
	}
	r.writer.add(tagMemo, encode(m))
	return found, err
}

const cachedFacts = "the fact cache"

func cacheQuestion(host string) template.Outside {
	return template.Outside{Name: cachedFacts, Args: value.Str(host), Chance: true}
}

// CachedFacts is for vars.Cache's Through.
func (r *Recorder) CachedFacts(host string, read func() (*value.Map, error)) (*value.Map, error) {
	facts, err := read()
	if err == nil {
		r.writer.add(tagMemo, encode(Memo{Key: r.Project.key(cacheQuestion(host)), Value: r.writer.blob(format(value.NewList(orNull(facts))))}))
	}
	return facts, err
}

func orNull(m *value.Map) value.Value {
	if m == nil {
		return value.Null{}
	}
	return m
}

// CachedFacts is for vars.Cache's Through. It gives what the recorded run found there.
func (p *Replayer) CachedFacts(host string, read func() (*value.Map, error)) (*value.Map, error) {
	m := p.takeMemo("", p.Project.key(cacheQuestion(host)))
	if m == nil || p.Recording.Masked(m.Value) {
		return read()
	}
	found, err := value.ParseJSON(p.Recording.Text(m.Value))
	for _, item := range value.Items(found) {
		facts, _ := item.(*value.Map)
		return facts, nil
	}
	return nil, err
}

type memoKey struct{ host, key string }

func (p *Replayer) takeMemo(host, key string) *Memo {
	p.mu.Lock()
	defer p.mu.Unlock()
	queue := p.memos[memoKey{host, key}]
	if len(queue) == 0 {
		return nil
	}
	if len(queue) > 1 || host != "" { // outside a task, how often something is evaluated depends on the hosts
		p.memos[memoKey{host, key}] = queue[1:]
	}
	return queue[0]
}

// Read implements template.Witness.
func (v *replayVisit) Read(string, value.Value) {}

// Outside implements template.Witness. What is only chance is drawn anew if it was not recorded.
func (v *replayVisit) Outside(q template.Outside, find func() (value.Value, error)) (value.Value, error) {
	p := v.replayer
	r := p.Recording
	m := p.takeMemo(v.host, p.Project.key(q))
	why := "The recording has no answer for these arguments."
	if m != nil {
		found, err := value.ParseJSON(r.Text(m.Value))
		edited := p.Project.firstEdited(r.Map(m.Files))
		switch {
		case edited != "":
			why = fmt.Sprintf("It names %s, which has changed since the recording.", edited)
		case r.Masked(m.Value) || r.Masked(m.Error):
			why = "Its answer is left out: " + heldSecret + "."
		case m.Error != 0:
			return nil, errors.New(r.Text(m.Error))
		case err == nil:
			return found, nil
		}
	} else if !r.Encrypted && (q.Hidden || payload.FromVault(q.Args)) {
		why = "Its answer is left out: " + heldSecret + "."
	}
	if q.Chance {
		return find()
	}
	return nil, v.giveUp(q.Name, why)
}
