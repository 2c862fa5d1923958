package transport

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"shevek/core/python/shlex"
)

// Container is a running container, reached by "docker exec" or "podman exec". As under
// Ansible, its commands get no terminal. Equal values share a connection.
type Container struct {
	Program  string // docker or podman; "" for no container
	Args     string // shell words that go before exec
	ExecArgs string // and those that go after it
	Name     string
	User     string // "" for the container's own
	Opener   Opener // if set, it connects in place of the program
}

// Opener connects to a container that this program has started. Its values must be comparable.
type Opener interface {
	// Open logs in as a user, or with "" as the container's own.
	Open(ctx context.Context, user string) (Conn, error)
}

// Connect checks that the container runs commands. If not, the error is an *UnreachableError.
func (c Container) Connect(ctx context.Context) (Conn, error) {
	if c.Opener != nil {
		return c.Opener.Open(ctx, c.User)
	}
	path, err := exec.LookPath(c.Program)
	if err != nil {
		return nil, fmt.Errorf("%s command not found in PATH", c.Program)
	}
	args, err := shlex.Split(c.Args + " exec " + c.ExecArgs)
	if err != nil {
		return nil, fmt.Errorf("Cannot read the extra arguments of %s: %w", c.Program, err)
	} else if strings.HasPrefix(c.Name, "-") {
		return nil, fmt.Errorf("%q is not the name of a container.", c.Name)
	}
	if c.User != "" {
		args = append(args, "--user", c.User)
	}
	args = append(args, "-i", c.Name, "/bin/sh", "-c")
	command := func(ctx context.Context, line string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, path, slices.Concat(args, []string{line})...)
		cmd.WaitDelay = time.Second
		return cmd
	}
	if said, err := command(ctx, ":").CombinedOutput(); err != nil {
		return nil, &UnreachableError{Via: c.Program, Reason: cmp.Or(strings.TrimSpace(string(said)), err.Error())}
	}
	ctx = context.WithoutCancel(ctx)
	return &programConn{
		command: func(line string, _ Pty) *exec.Cmd { return command(ctx, line) },
		lost:    func(int) bool { return command(ctx, ":").Run() != nil }, // no status is docker's alone
	}, nil
}
