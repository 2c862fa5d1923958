package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/core/config"
	"shevek/core/value"
	"shevek/vault"
)

const (
	standardStream = "-"
	secretMode     = 0o600
)

// vaultRun is one call of a vault command.
type vaultRun struct {
	*invocation
	cfg  *config.Config
	keys vault.Keyring
}

func vaultCommand() command {
	output := &cli.StringFlag{Name: "output", Usage: "write to `FILE` instead; - is standard output"}
	encryptID := &cli.StringFlag{Name: "encrypt-vault-id", Usage: "the `ID` to encrypt with, when there are several"}
	action := func(name, operands, usage string, isNew bool, run func(*vaultRun) error, flags ...cli.Flag) command {
		return command{
			name: name, operands: operands, usage: usage, flags: append(flags, vaultKeyFlags()...),
			run: func(inv *invocation) error { return runVault(inv, isNew, run) },
		}
	}
	return command{name: "vault", program: "ansible-vault", usage: "encrypt and decrypt files and strings", subcommands: []command{
		action("create", "FILE", "write a new vault file in an editor", true, (*vaultRun).create, encryptID,
			switchFlag("run the editor even when standard output is not a terminal", "skip-tty-check")),
		action("decrypt", "[FILE...]", "decrypt files in place, or standard input", false, (*vaultRun).decrypt, output),
		action("edit", "FILE...", "change vault files in an editor", false, (*vaultRun).edit, encryptID),
		action("view", "FILE...", "show vault files, or YAML files with their !vault values decrypted", false, (*vaultRun).view,
			switchFlag("for git: pass a file with nothing encrypted through unchanged", "textconv")),
		action("encrypt", "[FILE...]", "encrypt files in place, or standard input", true, (*vaultRun).encrypt, output, encryptID),
		action("encrypt_string", "[TEXT...]", "encrypt text as a !vault value for a YAML file", true, (*vaultRun).encryptString, output, encryptID,
			switchFlag("ask for the name and the text", "prompt", "p"),
			switchFlag("with --prompt, show the text as it is typed", "show-input"),
			listFlag("the variable `NAME` for a TEXT; repeatable", "name", "n"),
			&cli.StringFlag{Name: "stdin-name", Usage: "the variable `NAME` for standard input"}),
		action("rekey", "FILE|FOLDER...", "change the password of vault files and !vault values: of all or of none", false, (*vaultRun).rekey, encryptID,
			&cli.StringFlag{Name: "new-vault-password-file", Usage: "a `FILE` or program that gives the new password"},
			&cli.StringFlag{Name: "new-vault-id", Usage: "the new password, as `[ID@]SOURCE`"}),
	}}
}

func runVault(inv *invocation, isNew bool, run func(*vaultRun) error) (err error) {
	if inv.IsSet("new-vault-id") && inv.IsSet("new-vault-password-file") {
		return usageErrorf("argument --new-vault-password-file: not allowed with argument --new-vault-id")
	}
	for _, id := range append(slices.Clone(inv.StringSlice("vault-id")), inv.String("new-vault-id")) {
		if strings.Contains(id, ";") {
			return optionsErrorf("'%s' is not a valid vault id: it cannot have a semicolon.", id)
		}
	}
	if inv.IsSet("output") && inv.NArg() > 1 {
		return optionsErrorf("At most one input may be used with --output.")
	}
	r := &vaultRun{invocation: inv}
	if r.cfg, err = inv.loadConfig(); err != nil {
		return err
	}
	if r.keys, err = inv.loadKeys(r.cfg, keyRequest{needed: true, isNew: isNew}); err != nil {
		return err
	}
	return run(r)
}

func (r *vaultRun) encryptID() string {
	return cmp.Or(r.String("encrypt-vault-id"), r.cfg.String(config.DefaultVaultEncryptIdentity))
}

// onlyKey returns the key to encrypt with, and refuses to choose among several.
func (r *vaultRun) onlyKey() (vault.Key, error) {
	if r.encryptID() == "" && len(r.keys.Keys) > 1 {
		return vault.Key{}, optionsErrorf("There are several vault ids (%s): choose one with --encrypt-vault-id.", keyIDs(r.keys))
	}
	return r.chosenKey(r.keys)
}

func (r *vaultRun) chosenKey(ring vault.Keyring) (vault.Key, error) {
	id := r.encryptID()
	i := slices.IndexFunc(ring.Keys, func(k vault.Key) bool { return id == "" || k.ID == id })
	if i < 0 {
		return vault.Key{}, value.Problemf(nil, "The id to encrypt with, '%s', is not among the vault ids (%s).", id, keyIDs(ring))
	}
	return ring.Keys[i], nil
}

func keyIDs(ring vault.Keyring) string {
	var ids []string
	for _, k := range ring.Keys {
		ids = append(ids, k.ID)
	}
	return strings.Join(ids, ", ")
}

func (r *vaultRun) seal(key vault.Key, plain []byte) ([]byte, error) {
	if salt := r.cfg.String(config.VaultEncryptSalt); salt != "" {
		return key.EncryptWithSalt(plain, []byte(salt))
	}
	return key.Encrypt(plain)
}

// open decrypts the content of a file, or the value on one of its lines.
func (r *vaultRun) open(data []byte, path string, line int) ([]byte, vault.Key, error) {
	if line == 0 {
		data = []byte(value.DecodeText(string(data)))
	}
	plain, key, err := r.keys.Open(data)
	if err != nil {
		return nil, key, value.Problemf(nil, "Cannot decrypt %s: %w.", &value.Pos{Source: &value.Source{Name: path}, Line: line}, err)
	}
	return plain, key, nil
}

func (r *vaultRun) read(path string) (data []byte, err error) {
	if path == standardStream {
		if isTerminal(r.proc.Stdin) {
			fmt.Fprintln(r.proc.Stderr, "Reading from standard input. End it with Ctrl-D, twice if the last line has no line break.")
		}
		data, err = io.ReadAll(r.proc.Stdin)
	} else {
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, value.Problemf(nil, "Cannot read %s: %w.", path, cmp.Or(errors.Unwrap(err), err))
	}
	return data, nil
}

// convert runs each operand, or standard input, through change. No file is
// written unless all can be.
func (r *vaultRun) convert(done string, decrypts bool, change func(data []byte, path string) ([]byte, error)) error {
	paths := r.Args().Slice()
	if len(paths) == 0 {
		paths = []string{standardStream}
	}
	var changes []fileChange
	for _, path := range paths {
		data, err := r.read(path)
		if err == nil {
			data, err = change(data, path)
		}
		if target := cmp.Or(r.fileOf(r.cfg, "output"), path); err == nil && target == standardStream {
			_, err = r.proc.Stdout.Write(data)
		} else {
			changes = append(changes, fileChange{path: target, data: data, newMode: secretMode, private: decrypts, allNames: !decrypts})
		}
		if err != nil {
			return err
		}
	}
	return r.finish(done, replaceFiles(changes...))
}

// finish tells someone at a terminal that all went well.
func (r *vaultRun) finish(done string, err error) error {
	if err == nil && isTerminal(r.proc.Stdout) {
		fmt.Fprintln(r.proc.Stderr, done)
	}
	return err
}

func (r *vaultRun) encrypt() error {
	key, err := r.onlyKey()
	if err != nil {
		return err
	}
	return r.convert("Encryption successful", false, func(data []byte, path string) ([]byte, error) {
		if vault.IsVaulted(data) {
			return nil, value.Problemf(nil, "%s is already encrypted.", path)
		}
		return r.seal(key, data)
	})
}

func (r *vaultRun) decrypt() error {
	return r.convert("Decryption successful", true, func(data []byte, path string) ([]byte, error) {
		plain, _, err := r.open(data, path, 0)
		return plain, err
	})
}
