package system

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func (s osSystem) Run(ctx context.Context, cmd Command) (Output, error) {
	return s.run(ctx, cmd), ctx.Err()
}

func (s osSystem) run(ctx context.Context, c Command) Output {
	if c.Dir != "" {
		if err := unix.Access(c.Dir+"/.", unix.X_OK); err != nil {
			return Output{Err: localError("chdir", c.Dir, err)}
		}
	}
	if c.Unless != "" && len(listings{}.glob(c.Dir, c.Unless)) > 0 {
		return Output{Skipped: SkippedUnless}
	}
	if c.If != "" && len(listings{}.glob(c.Dir, c.If)) == 0 {
		return Output{Skipped: SkippedIf}
	}
	cmd, failure := s.prepare(ctx, c)
	if failure != nil {
		return Output{Err: failure}
	}
	var stdout, stderr bytes.Buffer
	if cmd.Stdout, cmd.Stderr = &stdout, &stderr; c.Watch != nil {
		cmd.Stdout, cmd.Stderr = io.MultiWriter(&stdout, watchWriter{c.Watch, Stdout}), io.MultiWriter(&stderr, watchWriter{c.Watch, Stderr})
	}
	if len(c.Stdin) > 0 {
		cmd.Stdin = bytes.NewReader(c.Stdin)
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Output{Err: localError("exec", c.Argv[0], err)}
	}
	return Output{Code: exitCode(cmd), Stdout: stdout.Bytes(), Stderr: stderr.Bytes()}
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
	cmd := exec.CommandContext(ctx, path)
	cmd.Args, cmd.Dir, cmd.Env, cmd.WaitDelay = c.Argv, c.Dir, env, Linger
	// In a session of its own, a command cannot write to our terminal, which may
	// be carrying the agent's stream, and can be ended with all that it started.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return unix.Kill(-cmd.Process.Pid, unix.SIGTERM) }
	return cmd, nil
}

// searchPath returns the PATH that a command with the added env would get.
func searchPath(env []string) string {
	if path, ok := LookupEnv(env, "PATH"); ok {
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
