package commands

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"shevek/core/config"
	"shevek/core/engine"
	"shevek/core/value"
)

// readPasswords gets the login and become passwords from their prompts or files.
func (inv *invocation) readPasswords(cfg *config.Config, f *engine.Flags) error {
	for _, pair := range [][2]string{{"ask-pass", "connection-password-file"}, {"ask-become-pass", "become-password-file"}} {
		if inv.IsSet(pair[0]) && inv.IsSet(pair[1]) {
			return usageErrorf("argument --%s: not allowed with argument --%s", pair[0], pair[1])
		}
	}
	askLogin, askBecome := inv.Bool("ask-pass") || cfg.Bool(config.DefaultAskPass), inv.Bool("ask-become-pass") || cfg.Bool(config.DefaultBecomeAskPass)
	var err error
	f.Password, err = inv.password(askLogin, "SSH password: ", cmp.Or(inv.fileOf(cfg, "connection-password-file"), cfg.String(config.ConnectionPasswordFile)))
	if err != nil {
		return err
	}
	prompt := "BECOME password: "
	if askLogin {
		prompt = "BECOME password[defaults to SSH password]: "
	}
	f.BecomePassword, err = inv.password(askBecome, prompt, cmp.Or(inv.fileOf(cfg, "become-password-file"), cfg.String(config.BecomePasswordFile)))
	if askLogin && askBecome && f.BecomePassword == nil {
		f.BecomePassword = f.Password
	}
	return err
}

// password returns nil when none is given.
func (inv *invocation) password(ask bool, prompt, file string) (value.Value, error) {
	var secret string
	var err error
	if ask {
		secret, err = inv.askSecret(prompt)
	} else if file != "" {
		secret, err = inv.passwordFrom(file)
	}
	if err != nil || secret == "" {
		return nil, err
	}
	inv.secrets.Add(secret)
	return value.String{Text: secret, Marks: value.Secret}, nil
}

// passwordFrom reads a file, the output of an executable, or for "-" standard input.
func (inv *invocation) passwordFrom(path string) (string, error) {
	var data []byte
	info, err := os.Stat(path)
	switch {
	case path == "-":
		data, err = io.ReadAll(inv.proc.Stdin)
	case err != nil:
	case info.Mode().IsRegular() && info.Mode()&0o111 != 0:
		if path, err = filepath.Abs(path); err == nil {
			script := exec.CommandContext(inv.Context.Context, path)
			script.Env, script.Stderr = inv.proc.Env, inv.proc.Stderr
			data, err = script.Output()
		}
	default:
		data, err = os.ReadFile(path)
		data = bytes.TrimSpace([]byte(value.DecodeText(string(data))))
	}
	if err != nil {
		return "", value.Problemf(nil, "Cannot read the password from %s: %w.", path, err)
	}
	if data = bytes.Trim(data, "\r\n"); len(data) == 0 {
		return "", value.Problemf(nil, "The password in %s is empty.", path)
	}
	return string(data), nil
}
