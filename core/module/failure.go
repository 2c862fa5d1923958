package module

import (
	"errors"
	"fmt"

	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

// FailedResult returns the result of a module that has returned err.
func FailedResult(err error) Result {
	if f, ok := errors.AsType[*Failure](err); ok {
		return Result{Failed: true, Changed: f.Changed, Data: f.Data.Set("msg", value.Str(f.Msg)), Cause: f.cause, Aborted: f.aborted}
	}
	if p, ok := errors.AsType[*value.Problem](err); ok {
		return Result{Failed: true, Data: Fields("msg", p.Summary), Cause: p.Remedy}
	}
	return Result{Failed: true, Data: Fields("msg", err.Error())}
}

// CannotStart is the failure for a command whose program could not be started.
func CannotStart(cmd system.Command, e *system.Error) error {
	return Failf("Error executing command.").Because(e).
		With("rc", int(e.Errno), "stdout", "", "stderr", "", "cmd", shlex.Join(cmd.Argv))
}

// Failure is a module's refusal, with the keys that go beside its message.
type Failure struct {
	Msg, cause string
	Data       *value.Map
	Changed    bool
	aborted    bool
}

// Failf returns a failure with a message, which should have Ansible's words.
func Failf(format string, args ...any) *Failure {
	return &Failure{Msg: fmt.Sprintf(format, args...), Data: &value.Map{}}
}

// Abortf is a failure that in Ansible ends the task on the controller.
func Abortf(format string, args ...any) *Failure {
	f := Failf(AbortedPrefix+format, args...)
	f.aborted = true
	return f
}

// Crashf is a failure that in Ansible is an exception in the module.
func Crashf(format string, args ...any) *Failure {
	return Abortf("Module failed: "+format, args...)
}

func (f *Failure) Error() string { return f.Msg }

// With adds keys and values, as Fields takes them.
func (f *Failure) With(pairs ...any) *Failure {
	return f.WithAll(Fields(pairs...))
}

// WithAll adds all the keys of data.
func (f *Failure) WithAll(data *value.Map) *Failure {
	f.Data.Update(data)
	return f
}

// Because gives the cause, which the error line shows and the result does not hold.
func (f *Failure) Because(err error) *Failure {
	f.cause = OSErrorText(err)
	return f
}

// OSErrorText words a node's refusal as Python does.
func OSErrorText(err error) string {
	e, ok := errors.AsType[*system.Error](err)
	if !ok || e.Errno == 0 {
		return err.Error()
	}
	return fmt.Sprintf("[Errno %d] %s: %s", int(e.Errno), e.Errno, value.Repr(value.Bytes(e.Path)))
}

// TextErrorText is OSErrorText where Python has the path as text.
func TextErrorText(err error) string {
	if e, ok := errors.AsType[*system.Error](err); ok && e.Errno != 0 {
		return fmt.Sprintf("[Errno %d] %s: %s", int(e.Errno), e.Errno, value.Repr(value.Str(e.Path)))
	}
	return err.Error()
}
