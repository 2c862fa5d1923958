package cmdutil

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"shevek/core/config"
	"shevek/core/engine"
	"shevek/core/value"
)

// readPasswords gets the login and become passwords from their prompts or files.
func (env *Env) readPasswords(ctx context.Context, cfg *config.Config, opts RunOptions, f *engine.Flags) error {
	if opts.AskPass && opts.ConnectionPasswordFile.Given {
		return UsageErrorf("argument --ask-pass: not allowed with argument --connection-password-file")
	}
	if opts.AskBecomePass && opts.BecomePasswordFile.Given {
		return UsageErrorf("argument --ask-become-pass: not allowed with argument --become-password-file")
	}
	askLogin := opts.AskPass || cfg.Bool(config.DefaultAskPass)
	askBecome := opts.AskBecomePass || cfg.Bool(config.DefaultBecomeAskPass)
	var err error
	f.Password, err = env.password(ctx, askLogin, "SSH password: ", cmp.Or(cfg.ExpandSource(opts.ConnectionPasswordFile.Value), cfg.String(config.ConnectionPasswordFile)))
	if err != nil {
		return err
	}
	prompt := "BECOME password: "
	if askLogin {
		prompt = "BECOME password[defaults to SSH password]: "
	}
	f.BecomePassword, err = env.password(ctx, askBecome, prompt, cmp.Or(cfg.ExpandSource(opts.BecomePasswordFile.Value), cfg.String(config.BecomePasswordFile)))
	if askLogin && askBecome && f.BecomePassword == nil {
		f.BecomePassword = f.Password
	}
	return err
}

// password returns nil when none is given.
func (env *Env) password(ctx context.Context, ask bool, prompt, file string) (value.Value, error) {
	var secret string
	var err error
	if ask {
		secret, err = env.AskSecret(prompt)
	} else if file != "" {
		secret, err = env.passwordFrom(ctx, file)
	}
	if err != nil || secret == "" {
		return nil, err
	}
	env.Secrets.Add(secret)
	return value.String{Text: secret, Marks: value.Secret}, nil
}

// passwordInEnv reads the source env:NAME. Blanks around it do not count, as they do not in a file.
func (env *Env) passwordInEnv(name string) (string, error) {
	password := strings.Trim(env.Getenv(name), asciiWhitespace)
	if password == "" {
		return "", value.Problemf(nil, "The environment variable '%s', which should hold a password, is empty or not set.", name)
	}
	return password, nil
}

// passwordFrom reads a file, the output of an executable, env:NAME, or for "-" standard input.
func (env *Env) passwordFrom(ctx context.Context, path string) (string, error) {
	if name, ok := config.EnvSource(path); ok {
		return env.passwordInEnv(name)
	}
	var data []byte
	info, err := os.Stat(path)
	switch {
	case path == "-":
		data, err = value.ReadAll(env.Stdin)
	case err != nil:
	case info.Mode().IsRegular() && info.Mode()&0o111 != 0:
		if path, err = filepath.Abs(path); err == nil {
			script := exec.CommandContext(ctx, path)
			script.Env = env.Environ
			script.Stderr = env.Stderr
			data, err = printedBy(script)
		}
	default:
		data, err = readPasswordFile(path)
		data = bytes.TrimSpace([]byte(value.DecodeText(string(data))))
	}
	if err != nil {
		return "", value.Problemf(nil, "Cannot read the password from %s: %w.", path, err)
	}
	data = bytes.Trim(data, "\r\n")
	if len(data) == 0 {
		return "", value.Problemf(nil, "The password in %s is empty.", path)
	}
	return string(data), nil
}

// readPasswordFile waits for the writer of a named pipe, which may be asking the user something.
func readPasswordFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return value.ReadAll(file)
}

// printedBy is cmd.Output for a program that may print without end.
func printedBy(cmd *exec.Cmd) ([]byte, error) {
	var printed value.BoundedText
	cmd.Stdout = &printed
	err := cmd.Run()
	return []byte(printed.String()), cmp.Or(printed.Err, err)
}
