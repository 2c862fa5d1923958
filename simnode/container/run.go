package container

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"shevek/core/delivery/agent"
	"shevek/core/value"
	"shevek/simnode"
	"shevek/simnode/container/inside"
)

// containerName is the engine's for a node. The number keeps apart the hosts whose names come out alike.
func containerName(fleetID string, number int, host string) string {
	return fmt.Sprintf("shevek-%s-%d-%s", fleetID, number+1, hostName(host))
}

// hostName returns as much of an inventory's name as a kernel and an engine take.
func hostName(host string) string {
	const longest = 63
	name := strings.Trim(regexp.MustCompile(`[^\w.-]+`).ReplaceAllString(host, "-"), ".-")
	return cmp.Or(name[:min(len(name), longest)], "node")
}

// start runs the container, and sets it up.
func (n *Node) start(ctx context.Context) error {
	c := n.described.Container
	image, err := n.engine.image(ctx, c)
	if err != nil {
		return err
	}
	machine := cmp.Or(map[string]string{"amd64": "x86_64"}[image.Architecture], image.Architecture)
	build, err := n.fleet.builds.Program(agent.Platform{Kernel: "Linux", Machine: machine})
	if err != nil {
		return value.Problemf(nil, "The container needs a static build of Shevek for Linux on %s, and %w.", image.Architecture, err).
			WithRemedy("Use a release, which has the agents for other platforms beside it.")
	}
	for _, name := range c.Networks {
		network, err := n.engine.network(name)
		if err != nil {
			return fmt.Errorf("Cannot make the network %s: %w", name, err)
		}
		n.networks = append(n.networks, network)
	}
	// A mount is the faster way in, but an engine on another machine or under SELinux cannot use ours.
	program := n.fleet.mountable(build)
	err = n.launch(ctx, build, program)
	if err != nil && program != "" && ctx.Err() == nil {
		_, _ = output(n.engine.command(ctx, "rm", "--force", "--volumes", cmp.Or(n.id, n.name))) // it need not exist
		err = n.launch(ctx, build, "")
	}
	if err != nil {
		return err
	}
	return n.setUp(ctx, image)
}

// mountable returns the path of a build that any user of a container could run from a mount, or "".
func (f *Fleet) mountable(build *agent.Build) string {
	const anyone = 0o005
	program, _ := filepath.Abs(f.program) // Stat says so
	info, err := os.Stat(program)
	if err != nil || info.Mode()&anyone != anyone || f.builds.WhyNot != nil || build != f.builds.All[0] || strings.ContainsAny(program, `,"`) {
		return ""
	}
	return program
}

// launch starts the container and connects to it. Shevek is mounted from program, or with "" copied in.
func (n *Node) launch(ctx context.Context, build *agent.Build, program string) (err error) {
	if err := ctx.Err(); err != nil {
		return err
	}
	args := []string{"create"}
	if program != "" {
		args = []string{"run", "--detach", "--mount", "type=bind,readonly,source=" + program + ",target=" + inside.Program}
	}
	options, lines, pairs := n.environment()
	cmd := n.engine.maker(slices.Concat(args, options, n.runArgs())...)
	cmd.Stdin = strings.NewReader(lines)
	cmd.Env = append(os.Environ(), pairs...)
	if n.id, err = output(cmd); err != nil {
		return err
	}
	if program == "" {
		if err := n.copyInAndStart(ctx, build); err != nil {
			return err
		}
	}
	for _, network := range n.networks[min(1, len(n.networks)):] {
		if _, err := output(n.engine.command(ctx, "network", "connect", "--alias", hostName(n.described.Name), network, n.id)); err != nil {
			return err
		}
	}
	return n.connect(ctx, build)
}

func (n *Node) copyInAndStart(ctx context.Context, build *agent.Build) error {
	content, err := build.Whole()
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	err = w.WriteHeader(&tar.Header{Name: filepath.Base(inside.Program), Mode: 0o755, Size: int64(len(content))})
	_, _ = w.Write(content) // Close reports it
	if err := cmp.Or(err, w.Close()); err != nil {
		return err
	}
	copyIn := n.engine.command(ctx, "cp", "-", n.id+":"+filepath.Dir(inside.Program))
	copyIn.Stdin = &archive
	if _, err := output(copyIn); err != nil {
		return err
	}
	_, err = output(n.engine.maker("start", n.id))
	return err
}

// environment returns the options that give the container its variables, with what the engine must find
// on its standard input and in its own environment. A file of variables cannot hold a line's end.
func (n *Node) environment() (options []string, lines string, pairs []string) {
	const longestLine = 60_000
	for _, pair := range n.described.Container.Env {
		if !strings.ContainsAny(pair, "\r\n") && len(pair) < longestLine {
			lines += pair + "\n"
			continue
		}
		name, _, _ := strings.Cut(pair, "=")
		options = append(options, "--env", name)
		pairs = append(pairs, pair)
	}
	if lines != "" {
		options = append(options, "--env-file", "/dev/stdin")
	}
	return options, lines, pairs
}

// boots reports whether the first process is ours.
func (n *Node) boots() bool {
	return len(n.described.Container.Command) == 0 && !n.described.Container.OwnCommand
}

// confinement returns the argument of our programs in the container that keeps CAP_SYS_ADMIN from its tasks,
// unless the node has asked for that.
func (n *Node) confinement() []string {
	args := n.described.Container.Args
	grants := func(name string) bool {
		return slices.Contains([]string{"ALL", "SYS_ADMIN"}, strings.TrimPrefix(name, "CAP_"))
	}
	capabilities := strings.Split(strings.ToUpper(strings.Join(valuesOf(args, "--cap-add"), ",")), ",")
	if !n.boots() || slices.Contains(args, "--privileged") || slices.Contains(args, "--privileged=true") || slices.ContainsFunc(capabilities, grants) {
		return nil
	}
	return []string{inside.Confined}
}

// valuesOf returns what args give for an option that has these names.
func valuesOf(args []string, names ...string) (values []string) {
	for i, arg := range args {
		switch name, text, joined := strings.Cut(arg, "="); {
		case !slices.Contains(names, name):
		case joined:
			values = append(values, text)
		case i+1 < len(args):
			values = append(values, args[i+1])
		}
	}
	return values
}

// runArgs returns what follows the engine's run or create.
func (n *Node) runArgs() []string {
	c := n.described.Container
	host := hostName(n.described.Name)
	args := []string{"--name", n.name, "--hostname", host, "--pull", "never", "--stop-timeout", "0"}
	if n.engine.program == "podman" {
		args = append(args, "--http-proxy=false") // or it would pass on the controller's, passwords and all
	}
	switch {
	case len(n.networks) == 0:
	case n.networks[0] == simnode.NoNetwork:
		args = append(args, "--network", simnode.NoNetwork, "--add-host", host+":127.0.1.1") // sudo looks the name up
	default:
		args = append(args, "--network", n.networks[0], "--network-alias", host)
	}
	command := c.Command
	var last []string // what the node's own options must not override
	if n.boots() {
		command = inside.Command(append([]string{inside.Boot}, n.confinement()...)...)
		args = append(args, "--cap-add", "SYS_ADMIN", "--security-opt", "apparmor=unconfined", "--cgroupns", "private")
		last = []string{"--user", "0", "--init=false"}
	}
	if len(command) > 0 {
		args = append(args, "--entrypoint", command[0])
		command = command[1:]
	}
	return slices.Concat(args, c.Args, last, []string{"--label", n.engine.label(), c.Image}, command)
}
