package inside

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
)

// imageUser returns the name of the image's user, or their id if they have no account.
func (s *server) imageUser() string {
	key, _, _ := strings.Cut(s.plan.User, ":")
	key = cmp.Or(key, "0")
	if user := s.findUser(key); user != nil {
		return user.Name
	}
	return key
}

// identify returns who a session runs as. As for the engine, an id needs no account on a plain node.
func (s *server) identify(name string) (system.User, error) {
	user := s.findUser(name)
	uid, err := strconv.ParseUint(name, 10, 31)
	switch {
	case user == nil && err == nil && s.plan.Plain:
		user = &system.User{Name: name, UID: int(uid), Home: "/"}
	case user == nil:
		return system.User{}, fmt.Errorf("the container has no user %s", name)
	}
	if _, key, given := strings.Cut(s.plan.User, ":"); given && name == s.user {
		user.GID, _ = strconv.Atoi(key)
		if group := s.findGroup(key); group != nil {
			user.GID = group.GID
		}
	}
	return *user, nil
}

func credentialOf(user system.User) *syscall.Credential {
	credential := &syscall.Credential{Uid: uint32(user.UID), Gid: uint32(user.GID), Groups: []uint32{uint32(user.GID)}}
	for _, group := range groupsWith(user.Name) {
		if gid, err := strconv.ParseUint(group[2], 10, 32); err == nil {
			credential.Groups = append(credential.Groups, uint32(gid))
		}
	}
	return credential
}

// login is how a session's first program starts.
type login struct {
	program string
	argv    []string
	env     []string
	dir     string
}

// plainLogin is that of the engine's exec, with the container's environment and working folder.
func (s *server) plainLogin(user system.User, command string) login {
	l := login{program: "/bin/sh", argv: []string{"/bin/sh", "-c", command}, env: os.Environ(), dir: s.dir}
	if command == "" {
		l.program = cmp.Or(s.findProgram("bash"), l.program)
		l.argv = []string{l.program}
	}
	if root := s.findUser("0"); root == nil || root.Home == os.Getenv("HOME") { // or else the image has set it
		l.env = system.MergeEnv(l.env, []string{"HOME=" + user.Home})
	}
	return l
}

// sshdLogin is that of sshd: the user's shell, in their home, with only /etc/environment to add to its own variables.
func sshdLogin(user system.User, command string) login {
	shell := cmp.Or(user.Shell, "/bin/sh")
	l := login{program: shell, argv: []string{path.Base(shell), "-c", command}, dir: user.Home}
	if command == "" {
		l.argv = []string{"-" + path.Base(shell)}
	}
	search := "/usr/local/bin:/usr/bin:/bin"
	if user.UID == 0 {
		search = machine.RootPath
	}
	l.env = []string{
		"USER=" + user.Name, "LOGNAME=" + user.Name, "HOME=" + user.Home, "SHELL=" + shell, "PATH=" + search,
		"SSH_CLIENT=127.0.0.1 50000 22", "SSH_CONNECTION=127.0.0.1 50000 127.0.0.1 22", // by which bash knows to read .bashrc
	}
	text, _ := os.ReadFile("/etc/environment") // an image need not have it
	for line := range strings.Lines(string(text)) {
		key, text, isPair := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		if isPair && !strings.HasPrefix(key, "#") {
			l.env = system.MergeEnv(l.env, []string{key + "=" + strings.Trim(text, `"'`)})
		}
	}
	return l
}
