package module

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

// task is the state of one Call. Modules reach the node through it.
type task struct {
	Call
	ctx context.Context
	sys system.System
	// unguarded is sys without check mode's refusals, for the scratch folder alone.
	unguarded   system.System
	scratchDir  string
	leftovers   leftovers
	mask        *system.Perm // the umask, once it is known
	uid         *int         // whom the task runs as, once that is known
	noSELinux   bool         // known to be off
	undescribed bool         // in Ansible the result comes from no module, and has no attributes

	invocation   *value.Map
	warnings     []string
	deprecations []Deprecation
	secrets      []string // longest first
	lost         error    // the node is gone or flooding, or the call was cancelled

	// What was read stays good until the task changes something.
	seen  map[string]*system.File
	known recollection
	ids   map[account]int
}

func (t *task) warnf(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(t.warnings, text) {
		t.warnings = append(t.warnings, text)
	}
}

// note remembers an error that ends the call, whatever the module makes of it.
func (t *task) note(err error) error {
	if err != nil && t.lost == nil && (errors.Is(err, system.ErrDisconnected) || errors.Is(err, system.ErrFlood) || t.ctx.Err() != nil) {
		t.lost = err
	}
	return err
}

func (t *task) read(q system.Query) (system.Answer, error) {
	a, err := t.sys.Read(t.ctx, q)
	if err != nil {
		return a, t.note(err)
	}
	if q.Host {
		t.uid = new(a.Host.User.UID)
	}
	if t.seen == nil {
		t.seen = map[string]*system.File{}
	}
	for i, p := range q.Paths {
		f := &a.Paths[i]
		if f.Target != nil && t.seen[f.Real] == nil {
			t.seen[f.Real] = &system.File{Info: *f.Target}
		}
		t.seen[p.Path] = f
	}
	return a, nil
}

// inspect asks about one path.
func (t *task) inspect(q system.PathQuery) (*system.File, error) {
	a, err := t.read(system.Query{Paths: []system.PathQuery{q}})
	if err != nil {
		return nil, err
	}
	return &a.Paths[0], nil
}

// lstat returns the attributes of a path, which may be known already.
func (t *task) lstat(path string) (*system.File, error) {
	if f := t.seen[path]; f != nil {
		return f, nil
	}
	return t.inspect(system.PathQuery{Path: path})
}

func (t *task) write(changes ...system.Change) error {
	if len(changes) == 0 {
		return nil
	}
	t.seen, t.known = nil, recollection{}
	return t.note(t.sys.Write(t.ctx, changes...))
}

// run runs a command that may change the node. That it cannot start is an error.
func (t *task) run(cmd system.Command) (system.Output, error) {
	t.seen, t.known = nil, recollection{}
	out, err := t.sys.Run(t.ctx, cmd)
	if err == nil && out.Err != nil && out.Err.Op == "exec" {
		return out, cannotStart(cmd, out.Err)
	}
	return out, t.note(err)
}

// probe is run for a command that changes nothing, and so runs in check mode too.
func (t *task) probe(cmd system.Command) (system.Output, error) {
	a, err := t.recall(system.Query{Commands: []system.Command{cmd}})
	if err != nil {
		return system.Output{}, err
	}
	if out := a.Commands[0]; out.Err != nil {
		return out, cannotStart(cmd, out.Err)
	}
	return a.Commands[0], nil
}

// sleep waits, unless the call is cancelled.
func (t *task) sleep(d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-t.ctx.Done():
		return t.note(t.ctx.Err())
	}
}

func (t *task) sleepSeconds(n int) error { return t.sleep(time.Duration(n) * time.Second) }

// admin is a command that may live in an sbin folder.
func admin(argv ...string) system.Command { return system.Command{Argv: argv, Sbin: true} }

func cannotStart(cmd system.Command, e *system.Error) error {
	return failf("Error executing command.").because(e).
		with("rc", int(e.Errno), "stdout", "", "stderr", "", "cmd", shlex.Join(cmd.Argv))
}

// describePath adds the attributes of the path or dest that a result names, as
// Ansible does for every module.
func (t *task) describePath(data *value.Map) {
	path, ok := data.Get("path")
	if !ok {
		path, _ = data.Get("dest")
	}
	if value.IsNull(path) || t.undescribed {
		return
	}
	f, err := t.lstat(value.Text(path))
	if err != nil || f.Followed() == nil {
		return
	}
	info := f.Info
	data.Update(fields("uid", info.UID, "gid", info.GID, "owner", nameOr(info.Owner, info.UID), "group", nameOr(info.Group, info.GID),
		"mode", octal(info.Perm), "state", stateOf(f)))
	if isContext(info.Context) {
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

// failure is a module's refusal, with the keys that go beside its message.
type failure struct {
	msg, cause string
	data       *value.Map
	changed    bool
}

func failf(format string, args ...any) *failure {
	return &failure{msg: fmt.Sprintf(format, args...), data: &value.Map{}}
}

// crashf is a failure that in Ansible is an exception in the module.
func crashf(format string, args ...any) *failure {
	return failf("Task failed: Module failed: "+format, args...)
}

func (f *failure) Error() string { return f.msg }

// with adds keys and values, as fields takes them.
func (f *failure) with(pairs ...any) *failure {
	return f.withAll(fields(pairs...))
}

func (f *failure) withAll(data *value.Map) *failure {
	f.data.Update(data)
	return f
}

func (f *failure) because(err error) *failure {
	f.cause = osErrorText(err)
	return f
}

// osErrorText words a node's refusal as Python does.
func osErrorText(err error) string {
	e, ok := errors.AsType[*system.Error](err)
	if !ok || e.Errno == 0 {
		return err.Error()
	}
	return fmt.Sprintf("[Errno %d] %s: %s", int(e.Errno), e.Errno, value.Repr(value.Bytes(e.Path)))
}

// textErrorText is osErrorText where Python has the path as text.
func textErrorText(err error) string {
	if e, ok := errors.AsType[*system.Error](err); ok && e.Errno != 0 {
		return fmt.Sprintf("[Errno %d] %s: %s", int(e.Errno), e.Errno, value.Repr(value.Str(e.Path)))
	}
	return err.Error()
}

// fields builds a result from keys and values in turn.
func fields(pairs ...any) *value.Map {
	m := value.NewMap(len(pairs) / 2)
	for i := 0; i < len(pairs); i += 2 {
		m.Set(pairs[i].(string), valueOf(pairs[i+1]))
	}
	return m
}

func valueOf(v any) value.Value {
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
