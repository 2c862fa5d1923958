package container

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"shevek/core/value"
	"shevek/simnode"
)

// engine is docker or podman, as one fleet uses it.
type engine struct {
	program string
	fleetID string
	watcher *watcher

	mu       sync.Mutex
	images   map[imageKey]func() (image, error)
	networks map[string]func() error // by the engine's name for each
}

func findEngine(name string) (string, error) {
	candidates := []string{"docker", "podman"}
	if name != "" {
		candidates = []string{name}
	}
	for _, program := range candidates {
		if _, err := exec.LookPath(program); err == nil {
			return program, nil
		}
	}
	wanted := strings.Join(candidates, " or ")
	return "", value.Problemf(nil, "A node with an image needs %s, and PATH has no such program.", wanted).
		WithRemedy("Install " + wanted + ", or leave out the image to have the node simulated.")
}

func newEngine(program, fleetID string) (e *engine, err error) {
	e = &engine{program: program, fleetID: fleetID, images: map[imageKey]func() (image, error){}, networks: map[string]func() error{}}
	e.watcher, err = startWatcher(program, "label="+e.label())
	return e, err
}

func (e *engine) label() string { return Label + "=" + e.fleetID }

// command returns one that ends with ctx. It must make nothing that would have to be removed.
func (e *engine) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, e.program, args...)
	cmd.WaitDelay = time.Second
	return cmd
}

// maker returns a command that makes a container or a network, and so is not to be interrupted.
func (e *engine) maker(args ...string) *exec.Cmd {
	return e.watcher.outlast(append([]string{e.program}, args...))
}

// output runs a command, whose error is what it has said.
func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", errors.New(cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return strings.TrimSpace(string(out)), nil
}

type imageKey struct {
	name string
	pull bool
}

// image is what the engine knows of one.
type image struct {
	Architecture string
	Config       struct{ User string }
}

// image asks about each only once.
func (e *engine) image(ctx context.Context, c *simnode.Container) (image, error) {
	key := imageKey{c.Image, c.Pull}
	e.mu.Lock()
	if e.images[key] == nil {
		e.images[key] = sync.OnceValues(func() (image, error) { return e.inspect(ctx, key) })
	}
	ask := e.images[key]
	e.mu.Unlock()
	return ask()
}

func (e *engine) inspect(ctx context.Context, key imageKey) (image, error) {
	if key.pull {
		if _, err := output(e.command(ctx, "pull", "--quiet", key.name)); err != nil {
			return image{}, fmt.Errorf("%s cannot pull the image %s: %w", e.program, key.name, err)
		}
	}
	text, err := output(e.command(ctx, "image", "inspect", key.name))
	if err != nil {
		return image{}, e.explain(ctx, key.name)
	}
	var found []image
	if err := json.Unmarshal([]byte(text), &found); err != nil || len(found) == 0 {
		return image{}, fmt.Errorf("Cannot read what %s says of the image %s.", e.program, key.name)
	}
	return found[0], nil
}

// explain tells an image that is missing from an engine that does not work.
func (e *engine) explain(ctx context.Context, image string) error {
	if _, err := output(e.command(ctx, "images", "--quiet")); err != nil {
		return value.Problemf(nil, "%s does not answer: %w", e.program, err).WithRemedy("Start it, and see that your user may run '" + e.program + " ps'.")
	}
	return value.Problemf(nil, "%s has no image %s.", e.program, image).WithRemedy("Get it with: " + e.program + " pull " + image)
}

// network returns the engine's name for one of the fleet's, which it makes at first use.
func (e *engine) network(name string) (string, error) {
	if name == simnode.NoNetwork {
		return name, nil
	}
	full := "shevek-" + e.fleetID + "-" + name
	args := []string{"network", "create", "--label", e.label()}
	if name == simnode.PrivateNetwork {
		args = append(args, "--internal")
	}
	e.mu.Lock()
	if e.networks[full] == nil {
		e.networks[full] = sync.OnceValue(func() error {
			e.watcher.expectNetwork()
			_, err := output(e.maker(slices.Concat(args, []string{full})...))
			return err
		})
	}
	create := e.networks[full]
	e.mu.Unlock()
	return full, create()
}
