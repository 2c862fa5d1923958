package transport

import (
	"net"

	"golang.org/x/crypto/ssh"
)

// negotiation is the key exchange and the authentication of one connection, less every decision.
// It runs where the connection is to stay: in this process, or in the keeper.
type negotiation struct {
	Address, User                      string
	Ciphers, Exchanges, MACs, HostKeys []string
}

// decider makes the decisions of a negotiation. It is always the command's, which has the
// settings, the keys and the terminal.
type decider interface {
	// checkHostKey is asked once, before anything else.
	checkHostKey(key ssh.PublicKey) error
	// next chooses what to try, each time that the server has not let us in.
	next(serverVersion string, allowed []string) (attempt, error)
}

// attempt is one try at authenticating. Exactly one field is set.
type attempt struct {
	key      ssh.MultiAlgorithmSigner
	password func() (string, error)
	answer   ssh.KeyboardInteractiveChallenge
}

func (a attempt) method() ssh.AuthMethod {
	switch {
	case a.key != nil:
		return ssh.PublicKeys(a.key)
	case a.password != nil:
		return ssh.PasswordCallback(a.password)
	}
	return a.answer
}

// sshPeer is the other end of a connection, and what it asks for.
type sshPeer struct {
	ssh.Conn
	channels <-chan ssh.NewChannel
	requests <-chan *ssh.Request
}

// negotiationError says how far a server got before a negotiation failed.
type negotiationError struct {
	error
	spoke   bool // it sent something
	greeted bool // it began to give its version
}

func (e *negotiationError) Unwrap() error { return e.error }

// run logs in over stream. It closes stream if it fails, and gives a *negotiationError.
func (n negotiation) run(stream net.Conn, d decider) (sshPeer, error) {
	greeting := &greetingConn{Conn: stream}
	var hostKey ssh.PublicKey
	conn, channels, requests, err := ssh.NewClientConn(greeting, n.Address, &ssh.ClientConfig{
		Config: ssh.Config{Ciphers: n.Ciphers, KeyExchanges: n.Exchanges, MACs: n.MACs},
		User:   n.User, HostKeyAlgorithms: n.HostKeys,
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) error {
			if hostKey == nil {
				hostKey = key
				return d.checkHostKey(key)
			}
			if !sameKey(hostKey, key) { // in a later key exchange
				return refuseHostKey("The host key changed during the connection.")
			}
			return nil
		},
		AuthCallback: func(state *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
			next, err := d.next(string(state.Metadata.ServerVersion()), state.AllowedMethods)
			return next.method(), err
		},
	})
	if err != nil {
		return sshPeer{}, &negotiationError{err, greeting.spoke.Load(), greeting.greeted.Load()}
	}
	return sshPeer{conn, channels, requests}, nil
}
