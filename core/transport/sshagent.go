package transport

import (
	"encoding/binary"
	"io"
	"net"
	"os"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// sshAgent is the connection to an ssh-agent that all logins share.
type sshAgent struct {
	mu     sync.Mutex
	conn   net.Conn // nil until it has answered
	client agent.Agent
	socket os.FileInfo // that conn was made to
}

// agentKeys returns the keys that the agent at a socket holds now. Like OpenSSH, we do without
// one that does not answer.
func (c *Client) agentKeys(path string) []ssh.Signer {
	socket, err := os.Stat(path)
	if err != nil {
		return nil
	}
	a := c.agents.get(path, func(string) *sshAgent { return &sshAgent{} })
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.conn != nil {
		if os.SameFile(socket, a.socket) {
			if keys, err := a.client.Signers(); err == nil {
				return keys
			}
		}
		_ = a.conn.Close() // that agent has ended, or another has its place
	}
	if a.conn, err = net.Dial("unix", path); err != nil {
		return nil
	}
	a.client = agent.NewClient(a.conn)
	a.socket = socket
	keys, _ := a.client.Signers()
	return keys
}

func (a *sshAgent) close() {
	if a.conn != nil {
		_ = a.conn.Close() // the run is over
	}
}

// forwardAgent joins a node's request to a connection of its own to the agent.
func forwardAgent(request ssh.NewChannel, socket string) {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		_ = request.Reject(ssh.ConnectionFailed, "ssh-agent does not answer")
		return
	}
	defer conn.Close()
	channel, others, err := request.Accept()
	if err != nil {
		return
	}
	defer channel.Close()
	go ssh.DiscardRequests(others)
	relayAgent(channel, conn)
}

// relayAgent passes requests and replies until either side ends. ssh-agent loads no
// library for a client that it knows to be remote. x/crypto cannot tell it so, and
// therefore those requests are refused here.
func relayAgent(node, local io.ReadWriter) {
	const failure, addCard, addCardConstrained = 5, 20, 26
	for {
		request := readAgentMessage(node)
		if request == nil {
			return
		}
		reply := []byte{0, 0, 0, 1, failure}
		if kind := request[4]; kind != addCard && kind != addCardConstrained {
			_, _ = local.Write(request) // if that fails, there is no reply
			reply = readAgentMessage(local)
		}
		if _, err := node.Write(reply); err != nil || reply == nil {
			return
		}
	}
}

// readAgentMessage returns a message with its length, or nil.
func readAgentMessage(r io.Reader) []byte {
	const maxSize = 256 << 10
	message := make([]byte, 4)
	_, err := io.ReadFull(r, message)
	size := binary.BigEndian.Uint32(message)
	if err != nil || size == 0 || size > maxSize {
		return nil
	}
	message = append(message, make([]byte, size)...)
	if _, err := io.ReadFull(r, message[4:]); err != nil {
		return nil
	}
	return message
}
