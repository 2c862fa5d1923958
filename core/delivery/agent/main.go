package agent

import (
	"context"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"shevek/core/system"
)

// Main makes this process the agent. args are Serve's, which may follow --ignored and a mask of signals as
// /proc gives it.
func Main(ctx context.Context, args []string, in io.Reader, out io.Writer) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if len(args) > 1 && args[0] == "--ignored" {
		ignoreSignals(args[1])
		args = args[2:]
	}
	node := system.NewOS()
	defer node.Close()
	if pipe, ok := in.(syscall.Conn); ok {
		system.WidenPipe(pipe)
	}
	return Serve(ctx, args, in, out, node)
}

// ignoreSignals ignores what the login did, so that commands inherit that. A mask that
// cannot be read counts as empty.
func ignoreSignals(mask string) {
	ignored, err := strconv.ParseUint(mask, 16, 64)
	if err != nil {
		return
	}
	for bit := range 64 {
		switch sig := syscall.Signal(bit + 1); {
		case ignored&(1<<bit) == 0:
		case sig == syscall.SIGPIPE, sig == syscall.SIGXFSZ: // Ansible's commands get these back
		case sig == syscall.SIGCHLD, sig == syscall.SIGURG: // Go needs these
		default:
			signal.Ignore(sig)
		}
	}
}
