package net

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/opt"
	"shevek/core/python/re"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed wait_for.yml
var waitForDoc string

// WaitFor is the wait_for module.
func WaitFor() module.Definition { return module.Define(waitForDoc, runWaitFor) }

type waitArgs struct {
	Host           string   `arg:"host"`
	Port           *int     `arg:"port"`
	Path           *string  `arg:"path"`
	State          string   `arg:"state"`
	Search         *string  `arg:"search_regex"`
	Timeout        int      `arg:"timeout"`
	ConnectTimeout int      `arg:"connect_timeout"`
	Delay          int      `arg:"delay"`
	Sleep          int      `arg:"sleep"`
	Msg            string   `arg:"msg"`
	ActiveStates   []string `arg:"active_connection_states"`
	ExcludeHosts   []string `arg:"exclude_hosts"`
}

// waiter is one run of the wait_for module.
type waiter struct {
	*module.Context
	waitArgs
	port          int
	path          string
	pattern       *re.Regexp
	deadline      time.Time
	groups, named value.Value // of the match in a file
}

func runWaitFor(t *module.Context, a waitArgs) (module.Result, error) {
	if t.Check {
		return t.CannotCheck(), nil
	}
	start := time.Now()
	w := &waiter{Context: t, waitArgs: a, port: opt.OrZero(a.Port), path: opt.OrZero(a.Path), groups: value.NewList(), named: &value.Map{}}
	w.deadline = start.Add(time.Duration(a.Timeout) * time.Second)
	err := w.wait()
	elapsed := int(time.Since(start).Seconds())
	if f, ok := errors.AsType[*module.Failure](err); ok {
		return module.Result{}, f.With("elapsed", elapsed)
	}
	return module.Result{Data: module.Fields("state", a.State, "port", argspec.Get(t.Invocation, "port"), "search_regex", a.Search,
		"match_groups", w.groups, "match_groupdict", w.named, "path", a.Path, "elapsed", elapsed)}, err
}

func (w *waiter) check() error {
	switch {
	case w.port != 0 && w.path != "":
		return module.Failf("port and path parameter can not both be passed to wait_for")
	case w.path != "" && (w.State == "stopped" || w.State == "drained"):
		return module.Failf("state=%s should only be used for checking a port in the wait_for module", w.State)
	case w.ExcludeHosts != nil && w.State != "drained":
		return module.Failf("exclude_hosts should only be with state=drained")
	}
	for _, state := range w.ActiveStates {
		if connectionState(state) == "" {
			return module.Failf("unknown active_connection_state (%s) defined", state)
		}
	}
	if w.Search != nil && *w.Search != "" {
		pattern, err := re.Compile(*w.Search, re.Multiline|re.OnNode)
		w.pattern = pattern
		if err != nil {
			return module.Failf("Invalid regular expression: %v", err)
		}
	}
	return nil
}

// condition returns what is waited for, and how a timeout words it.
func (w *waiter) condition() (holds func() (bool, error), what string) {
	place := fmt.Sprintf("%s:%d", w.Host, w.port)
	gone := w.State == "absent" || w.State == "stopped"
	holds = w.portAnswers
	switch {
	case w.State == "drained":
		return w.drained, place + " to drain"
	case gone && w.path != "":
		return w.pathIsGone, w.path + " to be absent."
	case gone:
		return w.portIsClosed, place + " to stop."
	case w.path != "" && w.pattern == nil:
		return w.pathIsReady, "file " + w.path
	case w.path != "":
		holds = w.pathIsReady
		place = w.path
	}
	if w.pattern != nil {
		place = "search string " + *w.Search + " in " + place
	}
	return holds, place
}

func (w *waiter) wait() error {
	if err := w.check(); err != nil {
		return err
	}
	if err := w.WaitSeconds(w.Delay); err != nil {
		return err
	}
	if w.port == 0 && w.path == "" && w.State != "drained" {
		return w.WaitSeconds(w.Timeout)
	}
	holds, what := w.condition()
	for time.Now().Before(w.deadline) {
		if done, err := holds(); done || err != nil {
			return err
		}
		if err := w.WaitSeconds(w.Sleep); err != nil {
			return err
		}
	}
	return module.Failf("%s", cmp.Or(w.Msg, "Timeout when waiting for "+what))
}

func (w *waiter) pathIsGone() (bool, error) {
	file, err := w.Inspect(system.PathQuery{Path: w.path})
	return err == nil && file.Followed() == nil, err
}

func (w *waiter) pathIsReady() (bool, error) {
	file, err := w.Inspect(system.PathQuery{Path: w.path, Content: w.pattern != nil, MaxContent: module.MaxTextFile})
	switch {
	case err != nil:
		return false, err
	case file.Err != nil && file.Err.Errno != system.ENOENT:
		return false, module.Failf("Failed to stat %s, %s", w.path, file.Err.Reason())
	case file.Followed() == nil || w.pattern == nil || file.ReadErr != nil:
		return file.Followed() != nil && w.pattern == nil, nil
	case file.Followed().Size > module.MaxTextFile:
		return false, module.CheckText(w.path, file)
	}
	match, err := w.pattern.Find(string(file.Data))
	if match == nil {
		return false, err
	}
	groups := value.NewList()
	named := &value.Map{}
	for n := 1; n <= w.pattern.Groups(); n++ {
		var text value.Value = value.Null{}
		if captured, matched := match.Group(n); matched {
			text = module.ValueOf([]byte(captured))
		}
		groups.Items = append(groups.Items, text)
		if name := w.pattern.GroupName(n); name != "" {
			named.Set(name, text)
		}
	}
	w.groups = groups
	w.named = named
	return true, nil
}

// connect returns nil if the port does not answer. An error means that it cannot be tried.
func (w *waiter) connect() (net.Conn, error) {
	ctx, cancel := context.WithTimeout(w.Ctx, time.Duration(w.ConnectTimeout)*time.Second)
	defer cancel()
	conn, err := w.Sys.Dial(ctx, "tcp", net.JoinHostPort(w.Host, strconv.Itoa(w.port)))
	if errors.Is(w.NoteFatal(err), system.ENOTSUP) {
		return nil, err
	} else if err != nil {
		return nil, w.Fatal
	}
	return conn, nil
}

func (w *waiter) portIsClosed() (bool, error) {
	conn, err := w.connect()
	if conn != nil {
		_ = conn.Close()
	}
	return conn == nil && err == nil, err
}

func (w *waiter) portAnswers() (bool, error) {
	conn, err := w.connect()
	if conn == nil {
		return false, err
	}
	defer conn.Close()
	if w.pattern == nil {
		return true, nil
	}
	ctx, cancel := context.WithDeadline(w.Ctx, w.deadline)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	const maxGreeting = 16 << 20
	var said []byte
	for buffer := make([]byte, 32<<10); len(said) < maxGreeting; {
		n, readErr := conn.Read(buffer)
		said = append(said, buffer[:n]...)
		if match, err := w.pattern.Find(string(said)); match != nil || err != nil || readErr != nil {
			return match != nil, err
		}
	}
	return false, nil
}
