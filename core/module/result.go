package module

import (
	"fmt"
	"strings"

	"shevek/core/module/argspec"
	"shevek/core/value"
)

// dropReserved keeps a node from steering the controller through a module's result.
func (res *Result) dropReserved() {
	res.Data.Delete("add_host")
	res.Data.Delete("add_group")
	if results := argspec.Get(res.Data, "results"); results != nil && results.Type() != "list" {
		res.Data.Set("ansible_module_results", results).Delete("results")
		res.Warnings = append(res.Warnings, "Found internal 'results' key in module return, renamed to 'ansible_module_results'.")
	}
	facts := value.Field[*value.Map](res.Data, "ansible_facts")
	for _, name := range facts.Names() {
		if strings.HasPrefix(strings.TrimPrefix(name, "ansible_"), "discovered_interpreter_") {
			facts.Delete(name)
		}
	}
}

// Result is what a module reports.
type Result struct {
	Changed, Failed, Skipped bool

	Data         *value.Map // every other key, in Ansible's order; never nil
	Invocation   *value.Map // the arguments with their defaults; nil if they were refused
	Warnings     []string
	Deprecations []Deprecation
	// Cause explains a failure further than msg does. Ansible shows it in the
	// error line, and keeps it out of the result.
	Cause     string
	Traceback string // of an external module
	Stderr    string // what an external module has printed there, which only a job reports
	// Aborted marks a failure that in Ansible ends the task, and is no module's result. Its msg
	// is AbortedPrefix and the whole error line.
	Aborted bool
	// HidSecrets says that the module met secrets that the controller cannot know as such.
	HidSecrets bool

	Job      *JobState // of the async job that the call has started or asked about
	Observed string    // what the call read, wrote and ran, as package observe writes it; "" if that is not known
	Script   string    // a command line that runs what the call has staged, and is for the caller to run
}

// AbortedPrefix starts the msg of a Result that is Aborted.
const AbortedPrefix = "Task failed: "

// JobState is how far an async job has come.
type JobState struct {
	ID       string `json:"id"`
	Finished bool   `json:"finished,omitempty"`
	TimedOut bool   `json:"timed_out,omitempty"` // it was ended at its limit
}

// SaysAborted reports whether a result in Ansible's form, such as a job's file holds, is an Aborted one.
func SaysAborted(fields *value.Map) bool {
	return strings.HasPrefix(value.Field[value.String](fields, "msg").Text, AbortedPrefix)
}

// AddLines gives each output stream its list of lines.
func AddLines(data *value.Map) {
	for _, stream := range []string{"stdout", "stderr"} {
		if text := argspec.Get(data, stream); text != nil {
			data.Set(stream+"_lines", value.Strs(value.SplitLines(value.Text(text))))
		}
	}
}

// DescribePath adds the attributes of the path or dest that a result names, as
// Ansible does for every module.
func (t *Context) DescribePath(data *value.Map) {
	path, ok := data.Get("path")
	if !ok {
		path, _ = data.Get("dest")
	}
	if value.IsNull(path) || t.OmitPathAttrs {
		return
	}
	f, err := t.Lstat(value.Text(path))
	if err != nil || f.Followed() == nil {
		return
	}
	info := f.Info
	data.Update(Fields("uid", info.UID, "gid", info.GID, "owner", nameOr(info.Owner, info.UID), "group", nameOr(info.Group, info.GID),
		"mode", Octal(info.Perm), "state", StateOf(f)))
	if IsContext(info.Context) {
		data.Set("secontext", value.Str(info.Context))
	}
	data.Set("size", value.NewInt(info.Size))
}

func nameOr(name string, id int) string {
	if name == "" {
		return fmt.Sprint(id)
	}
	return name
}

// Fields builds a result from keys and values in turn.
func Fields(pairs ...any) *value.Map {
	m := value.NewMap(len(pairs) / 2)
	for i := 0; i < len(pairs); i += 2 {
		m.Set(pairs[i].(string), ValueOf(pairs[i+1]))
	}
	return m
}

// ValueOf converts a Go value for a result. It panics at a type that none can hold.
func ValueOf(v any) value.Value {
	switch v := v.(type) {
	case nil:
		return value.Null{}
	case value.Value:
		return v
	case string:
		return value.Str(v)
	case *string:
		if v == nil {
			return value.Null{}
		}
		return value.Str(*v)
	case []byte:
		return value.Str(strings.ToValidUTF8(string(v), "?"))
	case []string:
		return value.Strs(v)
	case bool:
		return value.Bool(v)
	case int:
		return value.NewInt(v)
	case int64:
		return value.NewInt(v)
	case uint64:
		n, _ := value.ParseInt(fmt.Sprint(v), 10)
		return n
	case float64:
		return value.Float(v)
	}
	panic(fmt.Sprintf("a result cannot hold a %T", v))
}

// CannotCheck is the result, in check mode, of a module that has none.
func (t *Context) CannotCheck() Result {
	return Result{Skipped: true, Data: Fields("msg", fmt.Sprintf("remote module (%s) does not support check mode", t.Name))}
}
