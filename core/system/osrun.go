package system

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"shevek/core/python"
)

func (s osSystem) Run(ctx context.Context, cmd Command) (Output, error) {
	zone := time.UTC
	if cmd.Timed {
		zone = localZone(s.env)
	}
	start := time.Now()
	out, err := s.run(ctx, cmd, s.osCleaner)
	if cmd.Timed {
		out.Start = start.In(zone)
		out.End = time.Now().In(zone)
	}
	return out, cmp.Or(ctx.Err(), err)
}

// run fails only with ErrFlood. A probe has no cleaner, so that a task that changes nothing starts none.
func (s osSystem) run(ctx context.Context, c Command, cleaner *osCleaner) (Output, error) {
	if c.Dir != "" {
		if err := unix.Access(c.Dir+"/.", unix.X_OK); err != nil {
			return Output{Err: localError("chdir", c.Dir, err)}, nil
		}
	}
	if c.Unless != "" && len(listings{}.glob(c.Dir, c.Unless)) > 0 {
		return Output{Skipped: SkippedUnless}, nil
	}
	if c.If != "" && len(listings{}.glob(c.Dir, c.If)) == 0 {
		return Output{Skipped: SkippedIf}, nil
	}
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	cmd, failure := s.prepare(life, c)
	if failure != nil {
		return Output{Err: failure}, nil
	}
	stdout := Capture{Watch: c.Watch, Stream: Stdout}
	stderr := Capture{Watch: c.Watch, Stream: Stderr}
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if len(c.Stdin) > 0 {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	if !c.Finish {
		hangUpWithUs(cmd.SysProcAttr) // the cleaner hears of it only once it runs
	}
	if err := ctx.Err(); err != nil {
		return Output{Err: localError("exec", c.Argv[0], err)}, nil
	}
	if err := cmd.Start(); err != nil {
		return Output{Err: localError("exec", c.Argv[0], err)}, nil
	}
	group := -cmd.Process.Pid
	if cleaner != nil && !c.Finish {
		defer cleaner.OnDisconnect("kill -HUP " + strconv.Itoa(group))()
	}
	defer context.AfterFunc(ctx, func() {
		if !errors.Is(context.Cause(ctx), ErrDisconnected) {
			end()
		} else if !c.Finish {
			_ = unix.Kill(group, unix.SIGHUP) // it may have ended
		}
	})()
	err := cmd.Wait()
	if cmd.ProcessState == nil {
		return Output{Err: localError("exec", c.Argv[0], err)}, nil
	}
	if life.Err() != nil && !c.Finish {
		_ = unix.Kill(group, unix.SIGKILL) // what has outlived SIGTERM, if anything
	}
	printed, outErr := stdout.Bytes()
	complaints, errErr := stderr.Bytes()
	return Output{Code: exitCode(cmd), Stdout: printed, Stderr: complaints}, cmp.Or(outErr, errErr)
}

// prepare finds a command's program, and returns it ready for its streams.
func (s osSystem) prepare(ctx context.Context, c Command) (*exec.Cmd, *Error) {
	env := MergeEnv(os.Environ(), s.env, c.Env)
	search := searchPath(env)
	if c.Sbin {
		search += ":" + SbinDirs
	}
	path, errno := findProgram(c.Argv[0], c.Dir, search)
	if path == "" {
		return nil, &Error{Op: "exec", Path: c.Argv[0], Errno: errno}
	}
	if c.Through != nil {
		return s.prepare(ctx, Command{Argv: slices.Concat(c.Through, c.Argv), Dir: c.Dir, Env: c.Env})
	}
	cmd := exec.CommandContext(ctx, path)
	cmd.Args = c.Argv
	cmd.Dir = c.Dir
	cmd.Env = env
	cmd.WaitDelay = Linger
	// In a session of its own, a command cannot write to our terminal, which may
	// be carrying the agent's stream, and can be ended with all that it started.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return unix.Kill(-cmd.Process.Pid, unix.SIGTERM) }
	return cmd, nil
}

// searchPath returns the PATH that a command with the added env would get.
func searchPath(env []string) string {
	if path, ok := python.LookupEnv(env, "PATH"); ok {
		return path
	}
	if path, ok := os.LookupEnv("PATH"); ok {
		return path
	}
	return "/bin:/usr/bin"
}

// findProgram returns the path of a program as seen from dir, or why there is
// none.
func findProgram(name, dir, search string) (string, Errno) {
	candidates := []string{name}
	if !strings.Contains(name, "/") {
		candidates = strings.Split(search, ":")
		for i, folder := range candidates {
			if folder == "" {
				folder = "."
			}
			candidates[i] = folder + "/" + name
		}
	}
	errno := ENOENT
	for _, path := range candidates {
		var st unix.Stat_t
		if unix.Stat(within(dir, path), &st) != nil {
			continue
		}
		if kindOf(uint32(st.Mode)) == KindFile && unix.Access(within(dir, path), unix.X_OK) == nil { //nolint:unconvert // 16 bits on darwin
			return path, 0
		}
		errno = EACCES
	}
	return "", errno
}
