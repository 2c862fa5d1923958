package transport

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// keyring holds the private keys of a run: those in files, and ssh-agent's.
type keyring struct {
	mu        sync.Mutex
	files     map[string]keyFile
	agentOnce sync.Once
	agentConn net.Conn
	agentKeys []ssh.Signer
}

type keyFile struct {
	signer ssh.Signer
	public ssh.PublicKey // also known for a key that has a passphrase
	err    error
}

func (k *keyring) file(path string) keyFile {
	k.mu.Lock()
	defer k.mu.Unlock()
	key, seen := k.files[path]
	if !seen {
		key = readKey(path)
		if k.files == nil {
			k.files = map[string]keyFile{}
		}
		k.files[path] = key
	}
	return key
}

func readKey(path string) keyFile {
	data, err := os.ReadFile(path)
	if err != nil {
		return keyFile{err: err}
	}
	signer, err := ssh.ParsePrivateKey(data)
	if err == nil {
		return keyFile{signer: signer, public: signer.PublicKey()}
	}
	var locked *ssh.PassphraseMissingError
	if errors.As(err, &locked) {
		return keyFile{public: locked.PublicKey, err: fmt.Errorf("%s has a passphrase: load it with ssh-add", path)}
	}
	public, _, _, _, _ := ssh.ParseAuthorizedKey(data) // a public key picks one of the agent's
	return keyFile{public: public, err: fmt.Errorf("%s: %w", path, err)}
}

// fromAgent returns the agent's keys. Like OpenSSH, it does without an agent that
// does not answer.
func (k *keyring) fromAgent(socket string) []ssh.Signer {
	k.agentOnce.Do(func() {
		if socket == "" {
			return
		}
		if conn, err := net.Dial("unix", socket); err == nil {
			k.agentConn = conn
			k.agentKeys, _ = agent.NewClient(conn).Signers()
		}
	})
	return k.agentKeys
}

func (k *keyring) close() {
	if k.fromAgent(""); k.agentConn != nil {
		_ = k.agentConn.Close()
	}
}

// login is one attempt to authenticate. It remembers what it tried, to say so.
type login struct {
	client   *Client
	opts     *options
	password string
	hostKey  *hostKeyCheck
	offered  []string // the methods that the server let us try
	notes    []string
}

func (c *Client) newLogin(opts *options, password string, hostKey *hostKeyCheck) *login {
	return &login{client: c, opts: opts, password: password, hostKey: hostKey}
}

func (l *login) methods() []ssh.AuthMethod {
	var methods []ssh.AuthMethod
	if l.opts.useKeys {
		methods = append(methods, ssh.PublicKeysCallback(l.signers))
	}
	if l.opts.usePassword && l.password != "" {
		methods = append(methods, ssh.PasswordCallback(l.revealPassword), ssh.KeyboardInteractive(l.answer))
	}
	return methods
}

// signers returns the named keys first and then the rest of the agent's, because a
// server allows only a few tries.
func (l *login) signers() ([]ssh.Signer, error) {
	l.offered = append(l.offered, "publickey")
	paths := l.opts.identities
	if len(paths) == 0 && l.client.Home != "" {
		for _, name := range []string{"id_rsa", "id_ecdsa", "id_ed25519"} {
			paths = append(paths, filepath.Join(l.client.Home, ".ssh", name))
		}
	}
	others := slices.Clone(l.client.keys.fromAgent(l.client.AgentSocket))
	var signers []ssh.Signer
	for _, path := range paths {
		key := l.client.keys.file(path)
		held := slices.IndexFunc(others, func(s ssh.Signer) bool { return key.public != nil && sameKey(s.PublicKey(), key.public) })
		if held >= 0 {
			if key.signer == nil {
				key.signer = others[held]
			}
			others = slices.Delete(others, held, held+1)
		}
		if key.signer != nil {
			signers = append(signers, key.signer)
		} else if len(l.opts.identities) > 0 || !errors.Is(key.err, fs.ErrNotExist) {
			l.notes = append(l.notes, key.err.Error())
		}
	}
	if l.opts.identitiesOnly {
		return signers, nil
	}
	return append(signers, others...), nil
}

func sameKey(a, b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }

func (l *login) revealPassword() (string, error) {
	if l.hostKey.changed {
		return "", &hostKeyError{"The host key has changed, so the password was not sent. " + verificationFailed}
	}
	l.offered = append(l.offered, "password")
	return l.password, nil
}

func (l *login) answer(_, _ string, questions []string, echoed []bool) ([]string, error) {
	answers := make([]string, len(questions))
	for i := range questions {
		if !echoed[i] {
			var err error
			if answers[i], err = l.revealPassword(); err != nil {
				return nil, err
			}
		}
	}
	return answers, nil
}

// denied says that logging in failed, and which keys could not be used.
func (l *login) denied() string {
	lead := fmt.Sprintf("%s@%s: Permission denied (%s).", l.opts.user, l.opts.host, strings.Join(slices.Compact(l.offered), ","))
	return strings.Join(append([]string{lead}, l.notes...), " ")
}
