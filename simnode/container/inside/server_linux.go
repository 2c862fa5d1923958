package inside

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"sync"

	gossh "golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"

	"shevek/core/delivery/agent"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/system"
	"shevek/core/value"
)

// server answers the controller.
type server struct {
	sys system.System
	dir string // the image's working folder

	// These are set by the first request, and only read after it.
	plan    Plan
	user    string          // the name of the image's
	images  map[string]bool // the accounts that the image and its packages have
	systemd bool
	mounts  []mount
	foreign []string // where the engine has mounted something

	mu       sync.Mutex // held for each request
	admitted map[string]bool
	baseline *snapshot
}

// serve returns when the controller has gone. Only whoever may run the engine's exec can be at the
// other end, so nobody is asked for a key.
func serve(confined bool) error {
	if confined {
		if err := withholdAdmin(); err != nil {
			return err
		}
	}
	builds := agent.FindBuilds(Program)
	dir, err := os.Getwd()
	if err := cmp.Or(builds.WhyNot, err, os.Chdir("/")); err != nil {
		return err
	}
	unix.Umask(0o022)
	_, private, _ := ed25519.GenerateKey(nil) // it cannot fail
	key, err := gossh.NewSignerFromKey(private)
	if err != nil {
		return err
	}
	config := &gossh.ServerConfig{NoClientAuth: true, ServerVersion: Version(builds.All[0].Name)}
	config.AddHostKey(key)
	_, channels, requests, err := gossh.NewServerConn(Streams{os.Stdin, os.Stdout}, config)
	if err != nil {
		return err
	}
	go gossh.DiscardRequests(requests)
	node := system.NewOS()
	defer node.Close()
	s := &server{sys: node.System(system.Context{}), dir: dir, admitted: map[string]bool{}}
	for offered := range channels {
		channel, requests, err := offered.Accept()
		switch {
		case err != nil:
		case offered.ChannelType() == SessionChannel:
			go (&session{server: s, user: string(offered.ExtraData()), channel: channel}).serve(requests)
		default:
			go gossh.DiscardRequests(requests)
			go s.control(channel)
		}
	}
	return nil
}

func (s *server) control(channel gossh.Channel) {
	defer channel.Close()
	var request Request
	var reply Reply
	err := json.NewDecoder(channel).Decode(&request)
	if err == nil {
		reply, err = s.answer(request)
	}
	if err != nil {
		problem := value.AsProblem(err)
		reply = Reply{Problem: problem.Message(), Remedy: problem.Remedy}
	}
	_ = json.NewEncoder(channel).Encode(reply) // the controller says if it was cut short
}

func (s *server) answer(r Request) (reply Reply, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case r.SetUp != nil:
		s.plan = *r.SetUp
		err = s.setUp()
		reply.User = s.user
	case r.Admit != "":
		err = s.admit(r.Admit)
	case r.AuthorizedKeys != "":
		if user := s.findUser(r.AuthorizedKeys); user != nil {
			reply.Keys, _ = os.ReadFile(user.Home + "/.ssh/authorized_keys") // most have none
		}
	default:
		reply.Changes, err = s.changes(r.Changes, r.Mark)
	}
	return reply, err
}

// module runs one of Shevek's modules, which know the programs of each distribution.
func (s *server) module(name string, args ...any) error {
	result, err := all.Modules().Run(context.Background(), s.sys, module.Call{Name: name, Args: module.Fields(args...)})
	if err == nil && result.Failed {
		return errors.New(strings.TrimSpace(value.Field[value.String](result.Data, "msg").Text))
	}
	return err
}

// run runs a program that must succeed, and returns what it printed either way.
func (s *server) run(input string, argv ...string) (string, error) {
	out, err := s.sys.Run(context.Background(), system.Command{Argv: argv, Sbin: true, Stdin: []byte(input), Env: []string{"LC_ALL=C"}})
	switch {
	case err != nil:
		return "", err
	case out.Err != nil:
		return "", out.Err
	case !out.OK():
		err = errors.New(argv[0] + " failed: " + strings.TrimSpace(string(out.Stderr)+string(out.Stdout)))
	}
	return string(out.Stdout), err
}

// findProgram returns the path of a program, or "".
func (s *server) findProgram(name string) string {
	answer, err := s.sys.Read(context.Background(), system.Query{Programs: []string{name}})
	if err != nil {
		return ""
	}
	return answer.Programs[0]
}

// findUser returns the account of a name or an id, or nil.
func (s *server) findUser(key string) *system.User {
	answer, err := s.sys.Read(context.Background(), system.Query{Users: []string{key}})
	if err != nil {
		return nil
	}
	return answer.Users[0]
}

// findGroup returns the group of a name or an id, or nil.
func (s *server) findGroup(key string) *system.Group {
	answer, err := s.sys.Read(context.Background(), system.Query{Groups: []string{key}})
	if err != nil {
		return nil
	}
	return answer.Groups[0]
}
