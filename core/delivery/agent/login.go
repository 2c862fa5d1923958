package agent

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"shevek/core/nss"
	"shevek/core/transport"
)

// Login is how an agent repeats, on its own host, what sshd does to start a session. The result is not
// that of a real login. It is only compared with an earlier one, to learn whether a real one would differ.
type Login struct {
	Command string `json:"command"` // for the login shell
	Key     string `json:"key"`     // comes before the digest, and is in each line that varies by itself
	Becomes bool   `json:"becomes"`
}

// NewLogin returns nil if a session that has become another user in this way cannot repeat that.
func NewLogin(become transport.Become) *Login {
	key := rand.Text()
	command, ok := become.Unattended(oneLine(inheritedScript)+`echo; echo "`+key+` $_sum"`, key)
	if !ok {
		return nil
	}
	return &Login{Command: command, Key: key, Becomes: become.User != ""}
}

// loginAccount is the user who has logged in.
type loginAccount struct {
	name, home, shell string
	credential        *syscall.Credential // nil for the agent's own
}

var errNoLogin = errors.New("the login cannot be repeated")

// repeater returns what makes the login and gives a digest of it. Like sshd for a connection, it looks
// the account up once.
func (l *Login) repeater(ctx context.Context) (func(context.Context) (string, error), error) {
	uid := strconv.Itoa(os.Getuid())
	if l.Becomes {
		if uid != "0" {
			return nil, errNoLogin
		}
		uid = os.Getenv("SUDO_UID")
	}
	const fields = 7
	entry := new(nss.Accounts).Entry(ctx, "passwd", uid)
	if len(entry) < fields {
		return nil, errNoLogin
	}
	account := loginAccount{name: entry[0], home: entry[5], shell: cmp.Or(entry[6], "/bin/sh")}
	if l.Becomes {
		groups, err := exec.CommandContext(ctx, "id", "-G", "--", account.name).Output()
		if err != nil {
			return nil, err
		}
		account.credential, err = parseCredential(append([]string{entry[2], entry[3]}, strings.Fields(string(groups))...))
		if err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context) (string, error) { return l.digest(ctx, account) }, nil
}

// parseCredential takes a user's id, that of the primary group, and those of all groups.
func parseCredential(words []string) (*syscall.Credential, error) {
	var ids []uint32
	for _, word := range words {
		id, err := strconv.ParseUint(word, 10, 32)
		if err != nil {
			return nil, err
		}
		ids = append(ids, uint32(id))
	}
	return &syscall.Credential{Uid: ids[0], Gid: ids[1], Groups: ids[2:]}, nil
}

func (l *Login) digest(ctx context.Context, account loginAccount) (string, error) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	output, printed := io.Pipe()
	defer output.Close()
	cmd := l.command(ctx, account)
	cmd.Stdout = printed
	cmd.Stderr = printed
	go func() { printed.CloseWithError(cmd.Run()) }()

	sum := sha256.New()
	greeted := false
	lines := bufio.NewScanner(output)
	for lines.Scan() {
		inherited, isGreeting := strings.CutPrefix(lines.Text(), l.Key+" ")
		greeted = greeted || isGreeting && inherited != ""
		if isGreeting || !strings.Contains(lines.Text(), l.Key) {
			fmt.Fprintln(sum, lines.Text())
		}
	}
	if lines.Err() != nil || !greeted {
		return "", cmp.Or(lines.Err(), errNoLogin)
	}
	describeLoginFiles(sum, account.home)
	return string(sum.Sum(nil)), nil
}

// command has a shell that can do so print its start-up files as it reads them. The login inherits the agent's
// limits and priority, so its digest would not show that a line which set one has gone.
func (l *Login) command(ctx context.Context, account loginAccount) *exec.Cmd {
	args := []string{
		"-c", `umask 022; exec env -i "$@"`, "sh",
		"HOME=" + account.home, "USER=" + account.name, "LOGNAME=" + account.name, "SHELL=" + account.shell,
		"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
		"SSH_CLIENT=" + cmp.Or(os.Getenv("SSH_CLIENT"), "127.0.0.1 1024 22"),
		"SSH_CONNECTION=" + cmp.Or(os.Getenv("SSH_CONNECTION"), "127.0.0.1 1024 127.0.0.1 22"),
		account.shell,
	}
	if slices.Contains([]string{"bash", "zsh"}, filepath.Base(account.shell)) {
		args = append(args, "-v")
	}
	cmd := exec.CommandContext(ctx, "/bin/sh", append(args, "-c", l.Command)...)
	cmd.Dir = account.home
	cmd.Env = []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: account.credential}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}

// describeLoginFiles covers what a repeated login may not show: the files that sshd itself reads for each
// command, and those whose effect the agent has inherited already.
func describeLoginFiles(w io.Writer, home string) {
	var paths []string
	for _, name := range []string{".ssh/rc", ".ssh/environment", ".bashrc", ".cshrc", ".tcshrc", ".config/fish/config.fish"} {
		paths = append(paths, filepath.Join(home, name))
	}
	for _, pattern := range []string{"ssh/sshrc", "nologin", "login.defs", "sudoers", "sudoers.d/*", "pam.d/*", "security/limits.conf", "security/limits.d/*"} {
		matches, _ := filepath.Glob("/etc/" + pattern) // the patterns are valid
		paths = append(paths, matches...)
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(w, path, info.Size(), info.Mode(), info.ModTime().UnixNano())
		}
	}
}
