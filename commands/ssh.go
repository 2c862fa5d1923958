package commands

import (
	"cmp"
	"os"

	"shevek/core/nss"
	"shevek/core/transport"
)

// sshClient returns a client with the user's OpenSSH settings, agent and terminal.
func (inv *invocation) sshClient() *transport.Client {
	c := &transport.Client{AgentSocket: inv.proc.Getenv("SSH_AUTH_SOCK")}
	c.Home, c.LocalUser, c.Env, c.SystemFile = inv.proc.Getenv("HOME"), inv.proc.Getenv("USER"), inv.proc.Env, "/etc/ssh/ssh_config"
	if me, err := nss.CurrentUser(); err == nil {
		c.Home, c.LocalUser = cmp.Or(c.Home, me.HomeDir), me.Username
	}
	if tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0); err == nil {
		_ = tty.Close()
		c.Ask, c.Confirm = inv.askDuringRun, inv.confirm
	}
	return c
}

// askDuringRun reads a secret from the controlling terminal, with the status line out of the way.
func (inv *invocation) askDuringRun(prompt string) (string, error) {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return "", err
	}
	defer tty.Close()
	inv.console.Suspend()
	defer inv.console.Resume()
	return askTerminal(tty, prompt)
}
