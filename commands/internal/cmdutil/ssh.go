package cmdutil

import (
	"cmp"

	"shevek/core/nss"
	"shevek/core/terminal"
	"shevek/core/transport"
)

// sshClient returns a client with the user's OpenSSH settings, agent and terminal.
func (env *Env) sshClient() *transport.Client {
	c := &transport.Client{AgentSocket: env.Getenv("SSH_AUTH_SOCK")}
	c.Home = env.Getenv("HOME")
	c.LocalUser = env.Getenv("USER")
	c.Env = env.Environ
	c.SystemFile = "/etc/ssh/ssh_config"
	if me, err := nss.CurrentUser(); err == nil {
		c.Home = cmp.Or(c.Home, me.HomeDir)
		c.LocalUser = me.Username
	}
	if tty, err := terminal.Open(); err == nil {
		_ = tty.Close()
		c.Ask = env.askDuringRun
		c.Confirm = env.confirm
	}
	return c
}

// askDuringRun reads a secret from the controlling terminal, with the status line out of the way.
func (env *Env) askDuringRun(prompt string) (string, error) {
	tty, err := terminal.Open()
	if err != nil {
		return "", err
	}
	defer tty.Close()
	env.Console.Suspend()
	defer env.Console.Resume()
	return terminal.ReadSecret(tty, prompt)
}

// confirm asks a question on the controlling terminal. With none, the answer is no.
func (env *Env) confirm(question string) bool {
	tty, err := terminal.Open()
	if err != nil {
		return false
	}
	defer tty.Close()
	env.Console.Suspend()
	defer env.Console.Resume()
	return terminal.Confirm(tty, question)
}
