package recording

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/payload"
	"shevek/core/secret"
	"shevek/core/system"
	"shevek/core/system/observe"
	"shevek/core/value"
)

// This file decides what a recording that is not encrypted leaves out.

var (
	secretName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + secret.Words) })
	// secretsOwnName matches db_password, and not password_length.
	secretsOwnName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)(?:" + secret.Words + ")(?:s|_key|_value)?$") })
)

func (r *Recorder) hidesName(name string) bool {
	hidden, known := r.hiddenNames.Load(name)
	if !known && !r.writer.encrypts() {
		hidden, _ = r.hiddenNames.LoadOrStore(name, secretName().MatchString(name))
	}
	return hidden == true
}

// seemsSecret reports whether the text of a variable whose name suggests a secret may be one, and
// not a path or a setting about one.
func seemsSecret(name, text string) bool {
	const shortestUnderOtherName = 12
	switch {
	case len(text) < secret.Shortest || slices.Contains([]string{"true", "false", "none"}, strings.ToLower(text)):
		return false
	case secretsOwnName().MatchString(name):
		return true
	}
	return len(text) >= shortestUnderOtherName && !strings.HasPrefix(text, "/") && !strings.Contains(text, "{{") && secretName().MatchString(name)
}

// isNewlyMet is false for a list or a mapping that it has been given before, since many hosts may share a large one.
func (r *Recorder) isNewlyMet(v value.Value) bool {
	switch v.(type) {
	case *value.List, *value.Map:
		_, met := r.met.LoadOrStore(v, true)
		return !met
	}
	return true
}

// hideNamed has the texts in a variable that seem secret masked in what is recorded later.
// It reports whether the variable is itself such a text.
func (r *Recorder) hideNamed(name string, v value.Value) bool {
	switch v := v.(type) {
	case value.String:
		if r.hidesName(name) && seemsSecret(name, v.Text) {
			r.writer.hidden.Add(v.Text)
			return true
		}
	case *value.List:
		for _, item := range v.Items {
			r.hideNamed(name, item)
		}
	case *value.Map:
		if r.hidesName(name) && secretsOwnName().MatchString(name) {
			r.hide(v)
		}
		for _, e := range v.Entries() {
			r.hideNamed(value.Text(e.Key), e.Value)
		}
	}
	return false
}

var identifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z_]\w*`) })

// noteSecret is told of each variable that a task reads. v.mu must be held.
func (v *Visit) noteSecret(name string, written value.Value, kept bool) {
	r := v.recorder
	_, derived := r.derived.Load(name)
	named := !kept && r.isNewlyMet(written) && r.hideNamed(name, written)
	v.metSecret = v.metSecret || derived || named
	isSource := slices.Contains(v.sources, name)
	if isSource {
		r.writer.guard([]string{name})
	}
	if text, isText := written.(value.String); isText && (named || isSource) && strings.Contains(text.Text, "{") {
		v.sources = append(v.sources, identifier().FindAllString(text.Text, -1)...)
	}
}

// noteDerived marks what a task that has met a secret gives to later ones.
func (r *Recorder) noteDerived(v *Visit) {
	names := v.Info.Loaded.Registered()
	for _, item := range v.Result.Items {
		names = append(names, item.Result.Variables.Names()...)
	}
	for _, name := range names {
		r.derived.Store(name, true)
		r.hiddenNames.Store(name, true)
	}
}

// hideDefined keeps out what a task with no_log has given to later ones.
func (r *Recorder) hideDefined(v *Visit) {
	for _, name := range v.Info.Loaded.Registered() {
		r.hiddenNames.Store(name, true)
	}
	for _, item := range v.Result.Items {
		for _, defined := range []*value.Map{item.Result.Variables, item.Result.Loaded, item.Result.Facts} {
			r.hide(defined)
			for name := range defined.All() {
				r.hiddenNames.Store(name, true)
			}
		}
	}
}

// hide has the texts in v masked in what is recorded later. Short ones, such as an owner or a
// mode, would be found everywhere.
func (r *Recorder) hide(v value.Value) {
	const shortest = 8
	switch v := v.(type) {
	case value.String:
		if len(v.Text) >= shortest {
			r.writer.hidden.Add(v.Text)
		}
	case *value.List:
		for _, item := range v.Items {
			r.hide(item)
		}
	case *value.Map:
		for _, e := range v.Entries() {
			r.hide(e.Value)
		}
	}
}

// sendsSecret reports whether a call has a secret, so that even a sum of what it made would give that away.
func (r *Recorder) sendsSecret(x Exchange, args, upload string) bool {
	found := false
	for _, pair := range x.Env {
		name, text, _ := strings.Cut(pair, "=")
		found = r.hideNamed(name, value.Str(text)) || found
	}
	if found || payload.FromVault(x.Call.Args) || x.Call.Upload != nil && x.Call.Upload.Secret {
		return true
	}
	sent := args + "\n" + strings.Join(x.Env, "\n") + "\n" + upload
	return r.writer.mask(sent) != sent
}

// metPrivateFile reports whether a call may have read or written what not every user of its host may read.
func (x Exchange) metPrivateFile() bool {
	return x.Result.Observed == "" || observe.IsPrivate(x.Result.Observed)
}

// shownContent returns the parts of a call's result that are the content of the host's files.
func (x Exchange) shownContent() (parts []value.Value) {
	data := x.Result.Data
	if x.Call.Diff {
		diff, _ := data.Get("diff")
		parts = diffTexts(diff)
	}
	if !all.Modules().Of(x.Call).ReturnsContent {
		return parts
	}
	if content := value.Field[value.String](data, "content"); content.Text != "" {
		decoded, _ := base64.StdEncoding.DecodeString(content.Text) // a later task may use it in either form
		parts = append(parts, content, value.Str(string(decoded)))
	}
	if entries, found := data.Get("ansible_facts"); found {
		parts = append(parts, entries)
	}
	return parts
}

// diffTexts returns the sides of a diff, or of a list of them, that are more than attributes.
func diffTexts(diff value.Value) (texts []value.Value) {
	switch diff := diff.(type) {
	case *value.List:
		for _, item := range diff.Items {
			texts = append(texts, diffTexts(item)...)
		}
	case *value.Map:
		for _, side := range []string{"before", "after", "prepared"} {
			if text := value.Field[value.String](diff, side); text.Text != "" {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// uploadsPrivateFile reports whether the content that a call sends is not for every user of the host.
// The call may have failed before it wrote, so its mode counts too.
func (x Exchange) uploadsPrivateFile(upload string) bool {
	const open, othersRead = 0o644, 0o4
	if x.metPrivateFile() || observe.HoldsCredentials([]byte(upload)) {
		return true
	}
	mode, given := x.Call.Args.Get("mode")
	if _, isNull := mode.(value.Null); !given || isNull {
		return false
	}
	perm, _ := module.ParseMode(mode, system.Info{Perm: open}, func() system.Perm { return 0o022 }) // 0 if it is no mode
	return perm&othersRead == 0
}
