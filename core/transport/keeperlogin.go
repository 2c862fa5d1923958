package transport

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"golang.org/x/crypto/ssh"
)

// The keeper negotiates a connection that is to outlive its command, and puts each decision to the
// command. It therefore sees no private key, setting or terminal.

// remoteDecider is the keeper's end.
type remoteDecider struct {
	link atomic.Pointer[sshPeer] // nil after the login, since the connection holds on to its decider
}

func askCommand[Result any](d *remoteDecider, name string, argument any) (result Result, err error) {
	link := d.link.Load()
	if link == nil {
		return result, io.EOF
	}
	return ask[Result](link, name, argument)
}

func (d *remoteDecider) checkHostKey(key ssh.PublicKey) error {
	_, err := askCommand[nothing](d, hostKeyRequest, key.Marshal())
	return err
}

func (d *remoteDecider) next(serverVersion string, allowed []string) (attempt, error) {
	reply, err := askCommand[attemptReply](d, nextRequest, serverState{serverVersion, allowed})
	switch {
	case err != nil:
		return attempt{}, err
	case reply.Method == passwordMethod:
		return attempt{password: d.password}, nil
	case reply.Method == interactiveMethod:
		return attempt{answer: d.answer}, nil
	}
	public, err := ssh.ParsePublicKey(reply.Key)
	return attempt{key: remoteKey{d, public, reply.Algorithms}}, err
}

// Secrets travel as bytes, because JSON would mend text that is not UTF-8.
func (d *remoteDecider) password() (string, error) {
	password, err := askCommand[[]byte](d, passwordRequest, nil)
	return string(password), err
}

func (d *remoteDecider) answer(name, instruction string, questions []string, echoed []bool) (answers []string, err error) {
	replies, err := askCommand[[][]byte](d, challengeRequest, challenge{name, instruction, questions, echoed})
	for _, reply := range replies {
		answers = append(answers, string(reply))
	}
	return answers, err
}

// remoteKey is a key that the command signs with.
type remoteKey struct {
	decider    *remoteDecider
	public     ssh.PublicKey
	algorithms []string
}

func (k remoteKey) PublicKey() ssh.PublicKey { return k.public }
func (k remoteKey) Algorithms() []string     { return k.algorithms }

func (k remoteKey) Sign(rand io.Reader, data []byte) (*ssh.Signature, error) {
	return k.SignWithAlgorithm(rand, data, k.algorithms[0])
}

func (k remoteKey) SignWithAlgorithm(_ io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	return askCommand[*ssh.Signature](k.decider, signRequest, signing{data, algorithm})
}

// describeFailure puts what negotiation.run gave in a form that can cross a link.
func describeFailure(err error) *loginFailure {
	failure := &loginFailure{Text: err.Error()}
	_, failure.Declined = errors.AsType[declinedError](err)
	failure.Mismatch, _ = errors.AsType[*ssh.AlgorithmNegotiationError](err)
	if reached, ok := errors.AsType[*negotiationError](err); ok {
		failure.Spoke = reached.spoke
		failure.Greeted = reached.greeted
	}
	return failure
}

// loginServant is the command's end.
type loginServant struct {
	decider
	current  attempt
	declined error // the last answer that was no
}

// runInKeeper is run, for a stream that the keeper has been handed over link.
func (n negotiation) runInKeeper(link sshPeer, d decider) error {
	var failure *loginFailure
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		failure, err = ask[*loginFailure](link, logInRequest, n)
	}()
	servant := &loginServant{decider: d}
	for requests := link.requests; ; {
		select {
		case request, open := <-requests:
			if !open {
				requests = nil
			} else if declined := servant.serve(request); declined != nil {
				servant.declined = declined
			}
		case <-ended:
			if err != nil {
				return &negotiationError{fmt.Errorf("the process that keeps connections has ended: %w", err), true, true}
			}
			return servant.outcome(failure)
		}
	}
}

func (s *loginServant) outcome(failure *loginFailure) error {
	if failure == nil {
		return nil
	}
	cause := errors.New(failure.Text)
	if failure.Declined {
		cause = fmt.Errorf("ssh: handshake failed: %w", s.declined)
	} else if failure.Mismatch != nil {
		cause = failure.Mismatch
	}
	return &negotiationError{cause, failure.Spoke, failure.Greeted}
}

func (s *loginServant) serve(request *ssh.Request) error {
	switch request.Type {
	case hostKeyRequest:
		return respond(request, s.hostKey)
	case nextRequest:
		return respond(request, s.choose)
	case signRequest:
		return respond(request, s.sign)
	case passwordRequest:
		return respond(request, s.password)
	}
	return respond(request, s.answer)
}

func (s *loginServant) hostKey(blob []byte) (nothing, error) {
	key, err := ssh.ParsePublicKey(blob)
	if err != nil {
		return nil, err
	}
	return nil, s.checkHostKey(key)
}

func (s *loginServant) choose(state serverState) (reply attemptReply, err error) {
	s.current, err = s.next(state.Version, state.Allowed)
	switch key := s.current.key; {
	case key != nil:
		return attemptReply{publicKeyMethod, key.PublicKey().Marshal(), key.Algorithms()}, err
	case s.current.password != nil:
		return attemptReply{Method: passwordMethod}, err
	}
	return attemptReply{Method: interactiveMethod}, err
}

func (s *loginServant) sign(what signing) (*ssh.Signature, error) {
	return s.current.key.SignWithAlgorithm(rand.Reader, what.Data, what.Algorithm)
}

func (s *loginServant) password(nothing) ([]byte, error) {
	password, err := s.current.password()
	return []byte(password), err
}

func (s *loginServant) answer(c challenge) (replies [][]byte, err error) {
	answers, err := s.current.answer(c.Name, c.Instruction, c.Questions, c.Echoed)
	for _, answer := range answers {
		replies = append(replies, []byte(answer))
	}
	return replies, err
}
