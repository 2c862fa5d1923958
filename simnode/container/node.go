package container

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"syscall"

	gossh "golang.org/x/crypto/ssh"

	"shevek/core/delivery/agent"
	"shevek/core/python/shlex"
	"shevek/core/value"
	"shevek/simnode"
	"shevek/simnode/container/inside"
	"shevek/simnode/internal/machine"
)

// Node is one container. It is a simnode.Backend, and safe for concurrent use once it has started.
type Node struct {
	described simnode.Described
	fleet     *Fleet
	engine    *engine
	name, id  string   // the engine's
	networks  []string // and its names for those
	user      string   // the image's

	conn    gossh.Conn // to package inside
	endExec func()     // that carries it; nil if there is none
}

// Host returns the node's name in the fleet.
func (n *Node) Host() string { return n.described.Name }

// Engine returns docker or podman.
func (n *Node) Engine() string { return n.engine.program }

// Login returns the command that opens a shell in the container.
func (n *Node) Login() []string {
	return slices.Concat([]string{n.engine.program, "exec", "-it", "-u", "0", n.shortID()}, inside.Command(inside.Shell, n.User()), n.confinement())
}

func (n *Node) shortID() string { return n.id[:min(len(n.id), 12)] }

// Remove returns the command that removes the container, and each of its networks that no other is on.
func (n *Node) Remove() []string {
	argv := []string{n.engine.program, "rm", "-f", "-v", n.shortID()}
	if len(n.networks) == 0 || n.networks[0] == simnode.NoNetwork {
		return argv
	}
	return []string{"sh", "-c", shlex.Join(argv) + " && " + shlex.Join([]string{n.engine.program, "network", "prune", "-f", "--filter", "label=" + n.engine.label()})}
}

// connect starts the other half in the container, and sees that it is the same build.
func (n *Node) connect(ctx context.Context, build *agent.Build) error {
	running, kill := context.WithCancel(context.Background())
	cmd := n.engine.command(running, slices.Concat([]string{"exec", "--interactive", "--user", "0", n.id}, inside.Command(inside.Serve), n.confinement())...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // after Ctrl-C, a run still has tasks to end
	var said bytes.Buffer
	cmd.Stderr = &said
	input, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr, cmd.Start()); err != nil {
		kill()
		return err
	}
	end := sync.OnceFunc(func() {
		_ = input.Close()
		kill()
		_ = cmd.Wait() // what it has said tells more
	})
	defer context.AfterFunc(ctx, kill)()
	// Both ends of the pipe are ours, so there is no key to check.
	conn, channels, requests, err := gossh.NewClientConn(inside.Streams{Reader: out, WriteCloser: input}, "", &gossh.ClientConfig{HostKeyCallback: gossh.InsecureIgnoreHostKey()})
	if err == nil && string(conn.ServerVersion()) != inside.Version(build.Name) {
		err = errors.New("the container has another build of Shevek")
	}
	if err != nil {
		end()
		return cmp.Or(ctx.Err(), n.whyNoAnswer(ctx, cmp.Or(strings.TrimSpace(said.String()), err.Error())))
	}
	n.conn = gossh.NewClient(conn, channels, requests)
	n.endExec = end
	return nil
}

// whyNoAnswer prefers the last words of a container that has ended to what exec has said.
func (n *Node) whyNoAnswer(ctx context.Context, said string) error {
	state, _ := output(n.engine.command(ctx, "inspect", "--format", "{{.State.Running}} {{.State.ExitCode}}", n.id))
	status, ended := strings.CutPrefix(state, "false ")
	if !ended {
		return errors.New(said)
	}
	logs, _ := n.engine.command(ctx, "logs", "--tail", "5", n.id).CombinedOutput()
	problem := &value.Problem{Summary: strings.TrimSpace(fmt.Sprintf("Its first process has ended with status %s. %s", status, logs))}
	if !n.boots() {
		problem.Remedy = "Give it a command that stays, or none. systemd needs no command, and then gets the rights that it needs."
	}
	return problem
}

func (n *Node) disconnect() {
	if n.endExec != nil {
		n.endExec()
	}
}

func (n *Node) ask(ctx context.Context, request inside.Request) (reply inside.Reply, err error) {
	channel, requests, err := n.conn.OpenChannel(inside.ControlChannel, nil)
	if err == nil {
		defer channel.Close()
		defer context.AfterFunc(ctx, n.disconnect)()
		go gossh.DiscardRequests(requests)
		err = cmp.Or(json.NewEncoder(channel).Encode(request), json.NewDecoder(channel).Decode(&reply))
	}
	switch {
	case err != nil:
		return reply, cmp.Or(ctx.Err(), errors.New("The container has stopped."))
	case reply.Problem != "":
		return reply, &value.Problem{Summary: reply.Problem, Remedy: reply.Remedy}
	}
	return reply, nil
}

// CheckLogin says why a user cannot log in.
func (n *Node) CheckLogin(user string) error {
	_, err := n.ask(context.Background(), inside.Request{Admit: user})
	return err
}

// MarkUnchanged makes Changes start from the container as it is now. It must come before the first.
func (n *Node) MarkUnchanged(ctx context.Context) error {
	_, err := n.ask(ctx, inside.Request{Mark: true})
	return err
}

// Changes returns what has changed since the last mark. With mark it also sets a new one.
func (n *Node) Changes(mark bool) (simnode.Changes, error) {
	reply, err := n.ask(context.Background(), inside.Request{Changes: true, Mark: mark})
	return reply.Changes, err
}

// User implements simnode.Backend.
func (n *Node) User() string {
	if len(n.described.Users) > 0 {
		return n.described.Users[0].Name
	}
	return n.user
}

// Admit implements simnode.Backend.
func (n *Node) Admit(user string) bool {
	return user != "" && n.CheckLogin(user) == nil
}

// Account implements simnode.Backend.
func (n *Node) Account(user string) (machine.Account, bool) {
	accounts := n.described.Spec.Accounts
	if i := slices.IndexFunc(accounts, func(a machine.Account) bool { return a.Name == user }); i >= 0 {
		return accounts[i], true
	}
	return machine.Account{}, false
}

// AuthorizedKeys implements simnode.Backend.
func (n *Node) AuthorizedKeys(user string) []byte {
	if user == "" {
		return nil
	}
	reply, _ := n.ask(context.Background(), inside.Request{AuthorizedKeys: user}) // then there are none
	return reply.Keys
}

// MaxSessions implements simnode.Backend. It is sshd's own default, or for the engine's exec no real limit.
func (n *Node) MaxSessions() int {
	if n.IsPlain() {
		return 1000
	}
	return cmp.Or(n.described.Spec.MaxSessions, 10)
}

// Subsystem implements simnode.Backend.
func (n *Node) Subsystem(name string) (string, bool) {
	return shlex.Join(inside.Command(inside.SFTP)), name == "sftp" && !n.described.Spec.NoSFTP
}

// Open implements simnode.Backend.
func (n *Node) Open(user string) (gossh.Channel, <-chan *gossh.Request, error) {
	return n.conn.OpenChannel(inside.SessionChannel, []byte(user))
}
