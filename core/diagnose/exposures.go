package diagnose

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/diagnose/finding"
	"shevek/core/recording"
	"shevek/core/system/observe"
	"shevek/core/value"
)

// learnSecrets goes through the variables and arguments of every host, wanted or not, since one may use another's.
func (h *History) learnSecrets() {
	inventories := map[string]recording.Blob{}
	seen := map[recording.Blob]bool{}
	learn := func(blob recording.Blob, host string) {
		if seen[blob] {
			return
		}
		seen[blob] = true
		named := h.rec.Map(blob)
		h.privacy.learn(named, func(name string) (value.Value, bool) {
			if v, found := named.Get(name); found {
				return v, true
			}
			return h.rec.Map(inventories[host]).Get(name)
		})
	}
	for _, host := range h.rec.Hosts {
		inventories[host.Name] = host.Vars
		learn(host.Vars, host.Name)
	}
	for _, o := range h.rec.Outcomes {
		learn(o.Vars, o.Host)
	}
	for _, c := range h.rec.Calls {
		learn(c.Args, c.Host)
		if seen[c.Request] {
			continue
		}
		seen[c.Request] = true
		request, _ := h.rec.Request(c) // one that cannot be read says nothing
		for _, pair := range request.Env {
			if name, text, _ := strings.Cut(pair, "="); namesSecret(name) && !namesNoValue(strings.ToLower(name)) {
				h.privacy.learnt.Add(text)
			}
		}
	}
}

// observed returns an empty log for one that cannot be read.
func (h *History) observed(c *recording.Call) *observe.Log {
	if h.logs[c.Observed] == nil {
		log, _ := observe.Parse(h.rec.Text(c.Observed))
		h.logs[c.Observed] = cmp.Or(log, &observe.Log{})
	}
	return h.logs[c.Observed]
}

// findExposures works out, once, what is private in each of a host's visits.
func (h *History) findExposures(host *recordedHost) {
	if host.modes != nil {
		return
	}
	host.modes = map[string]finding.Modes{}
	for _, v := range host.visits {
		for _, c := range v.calls {
			if _, known := host.modes[c.On]; !known {
				host.modes[c.On] = finding.NewModes()
			}
			host.modes[c.On].AddObserved(h.observed(c))
		}
		if v.wasAsked() && len(v.calls) > 0 {
			host.modes[v.calls[len(v.calls)-1].On].AddAnswers(h.answers(v))
		}
	}
	readUnseen := false // a task has read a file that the recording leaves out
	for _, v := range host.visits {
		read := h.rec.Map(v.Vars)
		if read != nil && readUnseen { // any variable that is not the inventory's may be made of it
			defined := withoutKeys(read, h.rec.Map(host.Vars).Names()...)
			finding.EachText("", defined, func(_ string, text value.String) { host.keepPrivate(text.Text) })
		}
		if read != nil {
			h.noteSlurped(host, host.modes[host.Name], read)
		}
		if read != nil && host.private != nil {
			finding.EachText("", read, func(key string, text value.String) {
				v.exposure.arguments = v.exposure.arguments || !saysNothing(key) && overlaps(text.Text, host.private)
			})
		}
		v.exposure.written = v.exposure.arguments || slices.ContainsFunc(read.Names(), namesSecret)
		v.exposure.output = v.exposure.arguments
		for _, c := range v.calls {
			h.noteExposure(v, c)
			request, _ := h.rec.Request(c) // one that cannot be read says nothing
			readUnseen = readUnseen || c.Withheld != "" && request.Name == "slurp"
		}
	}
}

func (h *History) noteExposure(v *visit, c *recording.Call) {
	if h.gathersFacts(c) {
		return
	}
	modes := v.host.modes[c.On]
	args := h.rec.Map(c.Args)
	data := h.rec.Map(c.Data)
	if c.Content != 0 || slices.ContainsFunc(args.Names(), isFileText) {
		v.exposure.written = v.exposure.written || !modes.WritesPublic(args)
	}
	if data != nil && h.noteSlurped(v.host, modes, data) {
		v.exposure.output = true
	}
	if data.Has("stdout") && (v.exposure.arguments || !modes.PrintsPublic(commandOf(args))) {
		v.exposure.output = true
		v.host.keepPrivate(value.Field[value.String](data, "stdout").Text)
	}
}

// noteSlurped takes the private files from each result of slurp in v, and reports whether there was one.
func (h *History) noteSlurped(host *recordedHost, modes finding.Modes, v value.Value) (found bool) {
	switch v := v.(type) {
	case *value.List:
		for _, item := range v.Items {
			found = h.noteSlurped(host, modes, item) || found
		}
	case *value.Map:
		if content, ok := slurped(v); ok && !modes.IsPublic(value.Field[value.String](v, "source").Text) {
			host.keepPrivate(content)
			host.keepPrivate(value.Field[value.String](v, "content").Text)
			hide(value.Str(content), h.privacy.learnt)
			return true
		}
		for _, item := range v.All() {
			found = h.noteSlurped(host, modes, item) || found
		}
	}
	return found
}

func (host *recordedHost) keepPrivate(text string) {
	if text = strings.TrimSpace(text); text != "" && !slices.Contains(host.private, text) {
		host.private = append(host.private, text)
	}
}
