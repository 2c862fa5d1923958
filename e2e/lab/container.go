package lab

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/testcontainers/testcontainers-go"
	tcexec "github.com/testcontainers/testcontainers-go/exec"
)

// Available returns nil when Docker answers, and otherwise why it does not.
func Available(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	if err := run(ctx, "docker", "version"); err != nil {
		return fmt.Errorf("Docker is not available: %w", err)
	}
	return nil
}

// Container is a running container. Its owner must Close it.
type Container struct {
	inner *testcontainers.DockerContainer
}

// Output is what a command left behind.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// start runs the recipe's image under an init that reaps orphans.
func start(ctx context.Context, recipe Recipe, host func(*container.HostConfig), options ...testcontainers.ContainerCustomizer) (*Container, error) {
	image, err := recipe.Image(ctx)
	if err != nil {
		return nil, err
	}
	// The reaper is an image that would have to be pulled. Close does its job.
	if err := os.Setenv("TESTCONTAINERS_RYUK_DISABLED", "true"); err != nil {
		return nil, err
	}
	options = append(options, testcontainers.WithLogger(log.New(io.Discard, "", 0)), testcontainers.WithHostConfigModifier(func(config *container.HostConfig) {
		config.Init = new(true)
		host(config)
	}))
	inner, err := testcontainers.Run(ctx, image, options...)
	c := &Container{inner: inner}
	if err != nil {
		_ = c.Close() // the first error says more
		return nil, err
	}
	return c, nil
}

// ID is the container's name to Docker.
func (c *Container) ID() string { return c.inner.GetContainerID() }

// Run runs a program as root and waits for it. A status other than 0 is no error.
func (c *Container) Run(ctx context.Context, dir string, argv ...string) (Output, error) {
	// The output waits in files, where no test mounts anything, so that a daemon that
	// the command leaves behind holds none of Docker's streams.
	const capture = `d=$(mktemp -d -p /var/cache); "$@" </dev/null >"$d/1" 2>"$d/2"; s=$?; cat "$d/1"; cat "$d/2" >&2; exit $s`
	status, stream, err := c.inner.Exec(ctx, append([]string{"sh", "-c", capture, "sh"}, argv...), tcexec.WithWorkingDir(dir))
	if err != nil {
		return Output{}, err
	}
	var stdout, stderr bytes.Buffer
	_, err = stdcopy.StdCopy(&stdout, &stderr, stream)
	return Output{Stdout: stdout.String(), Stderr: stderr.String(), Status: status}, err
}

// Sh runs a shell script that must succeed, and returns its standard output.
func (c *Container) Sh(ctx context.Context, script string) (string, error) {
	out, err := c.Run(ctx, "/", "sh", "-ec", script)
	if err == nil && out.Status != 0 {
		err = fmt.Errorf("%s: exit status %d\n%s%s", script, out.Status, out.Stdout, out.Stderr)
	}
	return out.Stdout, err
}

// Close removes the container at once.
func (c *Container) Close() error {
	return testcontainers.TerminateContainer(c.inner, testcontainers.StopTimeout(0))
}

// Reference says how to start real Ansible.
type Reference struct {
	Recipe   Recipe   // ReferenceRecipe if it is not set
	Shared   []string // folders that appear in the container at the same paths
	Loopback bool     // share this machine's loopback, to reach nodes; otherwise no network
}

// Start starts an idle container that has real Ansible on PATH.
func (r Reference) Start(ctx context.Context) (*Container, error) {
	if r.Recipe.Name == "" {
		r.Recipe = ReferenceRecipe()
	}
	return start(ctx, r.Recipe, func(config *container.HostConfig) {
		config.NetworkMode = "none"
		if r.Loopback {
			config.NetworkMode = "host"
		}
		for _, dir := range r.Shared {
			config.Binds = append(config.Binds, dir+":"+dir)
		}
	}, testcontainers.WithCmd("sleep", "infinity"))
}
