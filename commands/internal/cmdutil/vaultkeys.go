package cmdutil

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"shevek/core/config"
	"shevek/core/value"
	"shevek/vault"
)

const (
	promptSource    = "prompt"
	askPassSource   = "prompt_ask_vault_pass"
	asciiWhitespace = " \t\r\n\v\f"
)

// KeyOptions name the sources of vault passwords.
type KeyOptions struct {
	VaultID           []string
	VaultPasswordFile []string
	AskVaultPassword  bool
	Known             []vault.Key // read already; they come first
}

// KeyFlags returns the flags that fill in opts.
func (opts *KeyOptions) KeyFlags() []cli.Flag {
	return []cli.Flag{
		ListFlag(&opts.VaultID, "a vault password as `[ID@]SOURCE`, where SOURCE is a file, a program, env:NAME or 'prompt'; repeatable", "vault-id"),
		ListFlag(&opts.VaultPasswordFile, "a `FILE` or program that gives a vault password; repeatable", "vault-password-file", "vault-pass-file"),
		SwitchFlag(&opts.AskVaultPassword, "prompt for a vault password", "ask-vault-password", "J", "ask-vault-pass"),
	}
}

// KeyRequest says how a command wants its vault passwords.
type KeyRequest struct {
	Needed bool // prompt when no source is named
	New    bool // prompt twice
	Strict bool // fail if any source does
}

// LoadKeys reads the vault passwords that the flags and settings name.
func (env *Env) LoadKeys(ctx context.Context, cfg *config.Config, opts KeyOptions, how KeyRequest) (vault.Keyring, error) {
	if opts.AskVaultPassword && len(opts.VaultPasswordFile) > 0 {
		return vault.Keyring{}, UsageErrorf("argument --vault-password-file: not allowed with argument -J/--ask-vault-password")
	}
	opts.VaultID = slices.Concat(cfg.List(config.DefaultVaultIdentityList), opts.VaultID)
	return env.ReadKeys(ctx, cfg, opts, how)
}

// UnattendedSources returns each source that LoadKeys would read, as a value for --vault-id that holds
// in any folder. It fails if one is a prompt.
func UnattendedSources(cfg *config.Config, opts KeyOptions) ([]string, error) {
	ids := slices.Concat(cfg.List(config.DefaultVaultIdentityList), opts.sources(cfg, KeyRequest{}))
	for i, id := range ids {
		_, source := splitVaultID(id)
		if source == promptSource || source == askPassSource {
			return nil, OptionsErrorf("A prompt cannot be the source of this password. Use a file, a program or env:NAME.")
		}
		ids[i] = strings.TrimSuffix(id, source) + expandVaultSource(cfg, source)
		if !strings.Contains(id, "@") && strings.Contains(ids[i], "@") {
			ids[i] = "@" + ids[i]
		}
	}
	return ids, nil
}

// sources returns each as [ID@]SOURCE, in order.
func (opts KeyOptions) sources(cfg *config.Config, how KeyRequest) []string {
	ids := slices.Clone(opts.VaultID)
	unnamed := cfg.String(config.DefaultVaultIdentity)
	for _, file := range append(slices.Clone(opts.VaultPasswordFile), cfg.String(config.DefaultVaultPasswordFile)) {
		if file != "" {
			ids = append(ids, unnamed+"@"+file)
		}
	}
	if opts.AskVaultPassword || cfg.Bool(config.DefaultAskVaultPass) || how.Needed && len(ids) == 0 {
		ids = append(ids, unnamed+"@"+askPassSource)
	}
	return ids
}

func splitVaultID(id string) (label, source string) {
	label, source, labelled := strings.Cut(id, "@")
	if !labelled {
		return "", id
	}
	return label, source
}

// expandVaultSource takes - for the name of a file, as Ansible does here.
func expandVaultSource(cfg *config.Config, source string) string {
	if _, isEnv := config.EnvSource(source); isEnv {
		return source
	}
	return cfg.ExpandPath(source, cfg.Dir())
}

// ReadKeys is LoadKeys without vault_identity_list. It warns of a source that fails, and fails only if they all do.
func (env *Env) ReadKeys(ctx context.Context, cfg *config.Config, opts KeyOptions, how KeyRequest) (vault.Keyring, error) {
	unnamed := cfg.String(config.DefaultVaultIdentity)
	ring := vault.Keyring{Keys: slices.Clone(opts.Known), MatchID: cfg.Bool(config.DefaultVaultIDMatch), UnnamedID: unnamed}
	var failures []error
	for _, id := range opts.sources(cfg, how) {
		label, source := splitVaultID(id)
		key := vault.Key{ID: cmp.Or(label, unnamed)}
		var err error
		if source == promptSource || source == askPassSource {
			if key.Password, err = env.promptPassword(key.ID, source, how.New); err != nil {
				return ring, err
			}
		} else if key.Password, err = env.readPassword(ctx, expandVaultSource(cfg, source), label, ring); err != nil {
			failures = append(failures, err)
			continue
		}
		env.Secrets.Add(string(key.Password))
		ring.Keys = append(ring.Keys, key)
		// Ansible takes a byte order mark as part of the password, so a vault may be under either form.
		if clean, marked := bytes.CutPrefix(key.Password, []byte("\ufeff")); marked && !how.New {
			ring.Keys = append(ring.Keys, vault.Key{ID: key.ID, Password: clean})
		}
	}
	if env.Completing { // what needs no password is still worth offering
		return ring, nil
	}
	if len(ring.Keys) == 0 || how.Strict {
		return ring, errors.Join(failures...)
	}
	for _, err := range failures {
		env.Console.Warn(value.AsProblem(err))
	}
	return ring, nil
}

func (env *Env) promptPassword(id, source string, isNew bool) ([]byte, error) {
	prompts := []string{"Vault password (" + id + "): "}
	switch {
	case isNew && source == askPassSource:
		prompts = []string{"New Vault password: ", "Confirm New Vault password: "}
	case isNew:
		prompts = []string{"New vault password (" + id + "): ", "Confirm new vault password (" + id + "): "}
	case source == askPassSource:
		prompts = []string{"Vault password: "}
	}
	var password string
	for i, prompt := range prompts {
		typed, err := env.AskSecret(prompt)
		typed = strings.Trim(typed, asciiWhitespace)
		switch {
		case err != nil:
			return nil, err
		case typed == "":
			return nil, value.Problemf(nil, "A vault password cannot be empty.")
		case i > 0 && typed != password:
			return nil, value.Problemf(nil, "Passwords do not match")
		}
		password = typed
	}
	return []byte(password), nil
}

// readPassword runs path if it is executable, and otherwise reads it, or env:NAME. The file may
// itself be vaulted, under one of the earlier keys.
func (env *Env) readPassword(ctx context.Context, path, label string, earlier vault.Keyring) ([]byte, error) {
	const execute = 1
	if name, ok := config.EnvSource(path); ok {
		password, err := env.passwordInEnv(name)
		return []byte(password), err
	}
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, value.Problemf(nil, "The vault password file %s was not found", path)
	}
	var password []byte
	if err == nil && info.Mode().IsRegular() && syscall.Access(path, execute) == nil {
		if password, err = env.runPasswordProgram(ctx, path, label); err != nil {
			return nil, err
		}
	} else {
		if password, err = readPasswordFile(path); err == nil && vault.IsVaulted(password) {
			password, err = earlier.Decrypt(password)
			password = bytes.Trim(password, "\r\n")
		} else {
			password = bytes.Trim(password, asciiWhitespace)
		}
		if err != nil {
			return nil, value.Problemf(nil, "Cannot read the vault password file %s: %w.", path, err)
		}
	}
	if len(password) == 0 {
		return nil, value.Problemf(nil, "The vault password from %s is empty.", path)
	}
	return password, nil
}

// runPasswordProgram tells a program whose name ends in -client which id is wanted.
func (env *Env) runPasswordProgram(ctx context.Context, path, label string) ([]byte, error) {
	const unknownID = 2
	if env.Completing {
		return nil, errors.New("completion runs no program")
	}
	cmd := exec.CommandContext(ctx, path)
	isClient := strings.HasSuffix(strings.TrimSuffix(path, filepath.Ext(path)), "-client")
	if isClient && label != "" {
		cmd.Args = append(cmd.Args, "--vault-id", label)
	}
	cmd.Env = env.Environ
	cmd.Stderr = env.Stderr
	if stdin, ok := env.Stdin.(*os.File); ok {
		cmd.Stdin = stdin
	}
	out, err := printedBy(cmd)
	switch {
	case err == nil:
		return bytes.Trim(out, "\r\n"), nil
	case errors.Is(err, syscall.ENOEXEC):
		return nil, value.Problemf(nil, "The vault password file %s is executable, but is not a program.", path).
			WithRemedy("If it holds the password itself, run 'chmod -x' on it.")
	case isClient && cmd.ProcessState.ExitCode() == unknownID:
		return nil, value.Problemf(nil, "The vault password program %s has no password for the vault id '%s'.", path, label)
	}
	return nil, value.Problemf(nil, "The vault password program %s failed: %w.", path, err)
}
