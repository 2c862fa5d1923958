package inside

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/pkg/sftp"
	"golang.org/x/sys/unix"

	"shevek/core/system"
)

// Main does the job that args name. It refuses to run anywhere but in a node's container.
func Main(args []string) error {
	if self, _ := os.Executable(); self != Program || len(args) == 0 {
		return errors.New("This command is for the container of a node.")
	}
	confined := slices.Contains(args, Confined)
	switch {
	case args[0] == Boot:
		return boot(confined)
	case args[0] == Serve:
		return serve(confined)
	case args[0] == Shell && len(args) > 1:
		return becomeShell(args[1], confined)
	case args[0] == SFTP:
		return serveSFTP()
	case args[0] == hold && len(args) == 3:
		return holdLock(args[1], args[2])
	}
	return fmt.Errorf("A node's container has no job %q.", args)
}

// becomeShell has no more rights than a task of that user.
func becomeShell(name string, confined bool) error {
	if confined {
		if err := withholdAdmin(); err != nil {
			return err
		}
	}
	s := &server{sys: system.NewOS().System(system.Context{}), plan: Plan{Plain: true}}
	user, err := s.identify(name)
	if err != nil {
		return err
	}
	var groups []int
	for _, gid := range credentialOf(user).Groups {
		groups = append(groups, int(gid))
	}
	l := s.plainLogin(user, "")
	if err := cmp.Or(syscall.Setgroups(groups), syscall.Setgid(user.GID), syscall.Setuid(user.UID)); err != nil {
		return err
	}
	return unix.Exec(l.program, l.argv, l.env)
}

func serveSFTP() error {
	server, err := sftp.NewServer(Streams{os.Stdin, os.Stdout})
	if err != nil {
		return err
	}
	if err := server.Serve(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// holdLock closes standard output once it has the lock.
func holdLock(name, duration string) error {
	length, err := time.ParseDuration(duration)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o640)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := unix.FcntlFlock(file.Fd(), unix.F_SETLKW, &unix.Flock_t{Type: unix.F_WRLCK}); err != nil {
		return err
	}
	_ = os.Stderr.Close()
	_ = os.Stdout.Close()
	time.Sleep(length)
	return nil
}
