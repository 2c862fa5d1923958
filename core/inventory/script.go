package inventory

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"shevek/core/config"
	"shevek/core/confine"
	"shevek/core/value"
)

func (f *file) isExecutable() bool {
	const execute = 1
	return f.info != nil && f.info.Mode().IsRegular() && syscall.Access(f.absolute(f.name), execute) == nil
}

func (f *file) readScript() error {
	if f.SkipScripts && f.hasShebang() {
		return nil
	} else if f.SkipScripts {
		return otherFormat{errors.New("it is not run")}
	}
	var err error
	if f.Config.Int(config.InventoryCacheAge) > 0 || f.Config.Bool(config.InventoryFallback) {
		err = f.readCachedScript()
	} else {
		err = f.readAnswers(f.runScript)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOEXEC) && !f.hasShebang(): // an ordinary file with the wrong mode
		return otherFormat{err}
	}
	// Ansible would go on to read the script's own text as YAML and INI, and can find "hosts" in it.
	return lastWord{err}
}

// asker returns what a script prints for --list, or for --host NAME.
type asker func(ctx context.Context, call string) (string, error)

func (f *file) readAnswers(ask asker) error {
	groups, err := f.scriptOutput(f.ctx, ask, "--list")
	if err != nil {
		return err
	}
	if groups == nil {
		return value.Problemf(nil, "The inventory script printed nothing for --list.")
	}
	return f.readListing(groups, func(hosts []*Host) error { return f.askHosts(ask, hosts) })
}

func (f *file) hasShebang() bool {
	script, err := os.Open(f.absolute(f.name))
	if err != nil {
		return false
	}
	defer script.Close()
	start := make([]byte, 2)
	_, err = io.ReadFull(script, start)
	return err == nil && string(start) == "#!"
}

// runScript is the asker that runs the script.
func (f *file) runScript(ctx context.Context, call string) (string, error) {
	args := strings.SplitN(call, " ", 2)
	call = f.name + " " + call
	seconds := f.Config.Int(config.InventoryTimeout)
	if seconds > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
		defer cancel()
	}
	var stdout, stderr value.BoundedText
	cmd := exec.CommandContext(ctx, f.absolute(f.name), args...)
	cmd.Dir = f.Config.Dir()
	cmd.Env = f.Config.Environ()
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second // for a child of the script that keeps its output open
	confine.EndWithChildren(cmd)
	notice := time.AfterFunc(patience(seconds), func() { f.warnf(nil, "Still waiting for the inventory script %s.", f.name) })
	err := cmd.Run()
	notice.Stop()
	said := strings.TrimSpace(stderr.String())
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", value.Problemf(nil, "'%s' did not finish in %d seconds.", call, seconds).
			WithRemedy(strings.TrimSpace(said + "\nIf it needs longer, raise inventory_timeout in [shevek].")).OverLimit()
	case stdout.Err != nil || stderr.Err != nil:
		return "", value.Problemf(nil, "'%s' failed: %w.", call, cmp.Or(stdout.Err, stderr.Err))
	case errors.Is(err, os.ErrNotExist):
		return "", value.Problemf(nil, "'%s' cannot start: its interpreter does not exist.", call).
			WithRemedy("Check the #! line, and that it does not end in a carriage return.")
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", value.Problemf(nil, "'%s' failed: %w.", call, err).WithRemedy(said)
	case said != "" && f.Config.Bool(config.ScriptShowStderr):
		f.warnf(nil, "%s: %s", f.name, said)
	}
	return value.DecodeText(stdout.String()), nil
}

// patience is how long a script may run before the user is told what the wait is for.
func patience(limitSeconds int) time.Duration {
	const usual = 10 * time.Second
	if limitSeconds <= 0 {
		return usual
	}
	return min(usual, time.Duration(limitSeconds)*time.Second/2)
}

// scriptOutput returns the object that the script prints, or nil if it prints nothing.
func (f *file) scriptOutput(ctx context.Context, ask asker, call string) (*value.Map, error) {
	text, err := ask(ctx, call)
	if err != nil || strings.TrimSpace(text) == "" {
		return nil, err
	}
	src := &value.Source{Name: "<output of " + f.name + " " + call + ">", Text: text}
	data, err := f.Reader.JSON(src)
	if err != nil {
		return nil, value.Because(err, nil, "The inventory script's output is not JSON")
	}
	object, ok := data.(*value.Map)
	if !ok {
		return nil, value.Problemf(&value.Pos{Source: src}, "The inventory script must print a JSON object, not a %s.", data.Type())
	}
	return object, nil
}

// askHosts calls the script with --host for each host, several at a time.
func (f *file) askHosts(ask asker, hosts []*Host) error {
	calls, ctx := errgroup.WithContext(f.ctx)
	calls.SetLimit(max(8, 2*runtime.NumCPU()))
	answers := make([]*value.Map, len(hosts))
	for i, h := range hosts {
		calls.Go(func() (err error) {
			answers[i], err = f.scriptOutput(ctx, ask, "--host "+h.Name)
			return err
		})
	}
	err := calls.Wait()
	for i := 0; err == nil && i < len(hosts); i++ {
		hosts[i].addVars(answers[i])
	}
	return err
}
