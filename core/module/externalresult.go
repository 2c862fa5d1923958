package module

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/module/argspec"
	"shevek/core/system"
	"shevek/core/value"
)

// NoResult is the failure of a module whose output holds no JSON. It has the fields and the key
// words of Ansible's. interpreter is "" if none was asked for.
func NoResult(out system.Output, interpreter, why string) Result {
	stdout := string(out.Stdout)
	stderr := string(out.Stderr)
	msg := "Module result deserialization failed: " + cmp.Or(why, "No start of json char found")
	if interpreter != "" && out.Code == 127 && strings.Contains(stdout+stderr, strings.Trim(strings.Fields(interpreter)[0], "'")) {
		msg = "The module interpreter '" + strings.Trim(interpreter, "'") + "' was not found."
	}
	return Result{Failed: true, Cause: strings.TrimSpace(stdout + stderr), Data: Fields("module_stdout", stdout, "module_stderr", stderr, "rc", out.Code, "msg", msg)}
}

// Result reads what the module has printed. Lines before and after its JSON are passed over.
func (f *External) Result(out system.Output) Result {
	lines := strings.Split(string(out.Stdout), "\n")
	first := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "{") })
	if first < 0 {
		return NoResult(out, f.Interpreter, "")
	}
	end := len(lines)
	for end > first && !strings.HasSuffix(strings.TrimSpace(lines[end-1]), "}") {
		end--
	}
	if end == first {
		return NoResult(out, "", "No end of json char found")
	}
	parsed, err := value.ParseJSON(strings.Join(lines[first:end], "\n"))
	if err != nil {
		return NoResult(out, "", value.AsProblem(err).Message())
	}
	res := ResultOf(parsed.(*value.Map))
	if junk := strings.TrimSpace(strings.Join(lines[end:], "\n")); junk != "" {
		res.Warnings = append(res.Warnings, "Module invocation had junk after the JSON data: "+junk)
	}
	res.Stderr = string(out.Stderr)
	AddLines(res.Data)
	res.dropReserved()
	return res
}

// NewSecrets is the key under which a module of ansible-core 2.22 lists the secrets that it has
// met. It stays in a Result's Data for the controller to take.
const NewSecrets = "_ansible_new_secrets"

// ResultOf reads the mapping that a module or an action plugin of Ansible's kind returns, and changes it.
func ResultOf(m *value.Map) Result {
	take := func(key string) value.Value {
		defer m.Delete(key)
		return cmp.Or(argspec.Get(m, key), value.Value(value.Null{}))
	}
	rc := argspec.Get(m, "rc")
	res := Result{Data: m, Failed: !m.Has("failed") && rc != nil && value.Text(rc) != "0"}
	res.Changed = value.Truth(take("changed"))
	res.Skipped = value.Truth(take("skipped"))
	res.Failed = value.Truth(take("failed")) || res.Failed
	invocation, _ := take("invocation").(*value.Map)
	res.Invocation = value.Field[*value.Map](invocation, "module_args")
	if list, ok := argspec.Get(m, "warnings").(*value.List); ok {
		for _, warning := range list.Items {
			res.Warnings = append(res.Warnings, noticeField(warning, "msg"))
		}
		m.Delete("warnings")
	}
	if list, ok := take("deprecations").(*value.List); ok {
		for _, notice := range list.Items {
			res.Deprecations = append(res.Deprecations, parseDeprecation(notice))
		}
	}
	if exception := take("exception"); exception.Type() == "str" {
		res.Traceback = value.Text(exception)
	} else {
		res.Traceback = noticeField(exception, "formatted_traceback")
		if exception.Type() == "dict" && !m.Has("msg") {
			m.Set("msg", value.Str(noticeField(exception, "msg")))
		}
	}
	res.Aborted = SaysAborted(m)
	if id, ok := m.Get("ansible_job_id"); ok {
		res.Job = &JobState{ID: value.Text(id), Finished: value.Truth(argspec.Get(m, "finished"))}
	}
	for _, name := range m.Names() {
		if strings.HasPrefix(name, "_ansible_") && name != NewSecrets {
			m.Delete(name)
		}
	}
	return res
}

// noticeField reads a warning or an error: text, a mapping, or from ansible-core 2.19 a mapping
// with an event in it.
func noticeField(notice value.Value, key string) string {
	m, ok := notice.(*value.Map)
	if !ok && key == "msg" {
		return value.Text(notice)
	}
	return cmp.Or(value.Field[value.String](m, key).Text, value.Field[value.String](value.Field[*value.Map](m, "event"), key).Text)
}
