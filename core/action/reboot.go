package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"shevek/core/python/shlex"
	"shevek/core/value"
)

// rebooter restarts one node. It uses only raw commands, which leave no session to lose.
type rebooter struct {
	*Call
	options
	start time.Time
}

func runReboot(ctx context.Context, c *Call, o options) (Result, error) {
	r := rebooter{c, o, time.Now()}
	if local, err := c.Node.IsLocal(); err != nil || local {
		return r.failed(false, "Running reboot with local connection would reboot the control node."), err
	}
	if c.Check {
		return Result{Changed: true, Data: r.fields(true)}, nil
	}
	line, err := r.commandLine(ctx)
	if err != nil {
		return Result{}, err
	}
	boot, err := r.ask(ctx, o.text("boot_time_command"))
	if err != nil {
		return Result{}, fmt.Errorf("reboot: failed to get host boot time info, %w", err)
	}
	// The node may well go down before it answers.
	if out, err := c.Node.Raw(ctx, line, ""); err == nil && out.Status != 0 && out.Status != connectionLost {
		res := r.failed(false, fmt.Sprintf("Reboot command failed. Error was: '%s, %s'", strings.TrimSpace(out.Stdout), strings.TrimSpace(out.Stderr)))
		res.Data.Set("start", value.Str(r.start.UTC().Format("2006-01-02T15:04:05.000000-07:00")))
		return res, nil
	}
	if err := sleep(ctx, r.seconds("post_reboot_delay")); err != nil {
		return Result{}, err
	}
	waited := "last boot time check"
	err = r.await(ctx, o.text("boot_time_command"), func(out string) bool { return out != "" && out != boot })
	if err == nil {
		waited = "post-reboot test command"
		err = r.await(ctx, o.text("test_command"), func(string) bool { return true })
	}
	if errors.Is(err, errStillDown) {
		return r.failed(true, fmt.Sprintf("Timed out waiting for %s (timeout=%s)", waited, o.text("reboot_timeout"))), nil
	}
	return Result{Changed: true, Data: r.fields(true)}, err
}

// connectionLost is the status that ssh gives to a command that never ended.
const connectionLost = 255

func (r rebooter) fields(rebooted bool) *value.Map {
	return value.NewMap(3).Set("elapsed", value.NewInt(int(time.Since(r.start).Seconds()))).Set("rebooted", value.Bool(rebooted))
}

func (r rebooter) failed(rebooted bool, msg string) Result {
	return failure(r.fields(rebooted).Set("msg", value.Str(msg)))
}

// ask returns what a command prints, and fails if the command does.
func (r rebooter) ask(ctx context.Context, line string) (string, error) {
	out, err := r.Node.Raw(ctx, line, "")
	if err == nil && out.Status != 0 {
		err = fmt.Errorf("rc: %d, stdout: %s, stderr: %s", out.Status, out.Stdout, out.Stderr)
	}
	return strings.TrimSpace(out.Stdout), err
}

// commandLine finds the command in search_paths. Alpine has no shutdown.
func (r rebooter) commandLine(ctx context.Context) (string, error) {
	program, arguments, _ := strings.Cut(r.text("reboot_command"), " ")
	if program == "" {
		alpine, err := r.Node.Raw(ctx, "test -e /etc/alpine-release", "")
		if err != nil {
			return "", err
		}
		program = "reboot"
		if alpine.Status != 0 {
			program = "shutdown"
			arguments = fmt.Sprintf("-r %d %s", int(r.seconds("pre_reboot_delay").Minutes()), shlex.Quote(r.text("msg")))
		}
	}
	if strings.HasPrefix(program, "/") {
		return program + " " + arguments, nil
	}
	paths := r.given("search_paths").(*value.List)
	script := ""
	for _, dir := range paths.Items {
		script += fmt.Sprintf("test -f %s && echo %[1]s && exit; ", shlex.Quote(value.Text(dir)+"/"+program))
	}
	out, err := r.Node.Raw(ctx, script+"exit 1", "")
	lines := value.SplitLines(out.Stdout) // the login may have printed something first
	if err != nil || out.Status != 0 || len(lines) == 0 {
		return "", cmp.Or(err, error(value.Problemf(nil, `Unable to find command "%s" in search paths: %s`, program, value.Repr(paths))))
	}
	return shlex.Quote(lines[len(lines)-1]) + " " + arguments, nil
}

var errStillDown = errors.New("the node has not come back")

// await runs a command, each time on a new connection, until its output is as wanted.
func (r rebooter) await(ctx context.Context, line string, wanted func(string) bool) error {
	deadline := time.Now().Add(r.seconds("reboot_timeout"))
	for time.Now().Before(deadline) {
		if err := r.Node.Reset(); err != nil {
			return err
		}
		try, cancel := context.WithTimeout(ctx, cmp.Or(r.seconds("connect_timeout"), time.Until(deadline)))
		out, err := r.ask(try, line)
		cancel()
		if err == nil && wanted(out) {
			return nil
		}
		if err := sleep(ctx, time.Second); err != nil {
			return err
		}
	}
	return errStillDown
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
