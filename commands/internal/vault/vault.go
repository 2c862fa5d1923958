// Package vault is the command shevek vault, which stands in for ansible-vault.
package vault

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/config"
	"shevek/core/terminal"
	"shevek/core/value"
	"shevek/core/vaultfile"
	"shevek/vault"
)

// Options are the command's flags and operands.
type Options struct {
	cmdutil.KeyOptions
	Action         string   // the name of a subcommand
	Operands       []string // files; for encrypt_string, texts
	Output         cmdutil.Optional[string]
	EncryptVaultID cmdutil.Optional[string]

	SkipTTYCheck bool // for create
	Textconv     bool // for view
	Merge        bool // for edit
	Raw          bool // for get and set

	// For grep.
	IgnoreCase, FixedText, NamesOnly bool
	PatternFile                      cmdutil.Optional[string]

	// For encrypt_string.
	Prompt, ShowInput bool
	Names             []string
	StdinName         cmdutil.Optional[string]

	// For rekey.
	NewVaultID, NewVaultPasswordFile cmdutil.Optional[string]
}

// vaultRun is one call of a vault command.
type vaultRun struct {
	vaultfile.Crypter
	env  *cmdutil.Env
	opts Options
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	var opts Options
	output := cmdutil.OptionalTextFlag(&opts.Output, "write to `FILE` instead; - is standard output", "output")
	encryptID := cmdutil.OptionalTextFlag(&opts.EncryptVaultID, "the `ID` to encrypt with, when there are several", "encrypt-vault-id")
	action := func(name, operands, usage, example string, flags ...cli.Flag) cmdutil.Command {
		return cmdutil.Command{
			Name: name, Operands: operands, Usage: usage, Examples: []string{example}, Flags: append(flags, opts.KeyFlags()...),
			Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
				opts.Action = name
				opts.Operands = operands
				return Run(ctx, env, opts)
			},
		}
	}
	driver := func(name, operands, usage string) cmdutil.Command {
		cmd := action(name, operands, usage, "")
		cmd.Hidden = true
		cmd.Examples = nil
		return cmd
	}
	return cmdutil.Command{Name: "vault", Program: "ansible-vault", Usage: "encrypt and decrypt files and strings", Subcommands: []cmdutil.Command{
		action("create", "FILE", "write a new vault file in an editor",
			"vault create --vault-id prod@prompt group_vars/prod/vault.yml", encryptID,
			cmdutil.SwitchFlag(&opts.SkipTTYCheck, "run the editor even when standard output is not a terminal", "skip-tty-check")),
		action("decrypt", "[FILE...]", "decrypt files or their !vault values in place, or standard input",
			"vault decrypt --output - files/server.key", output),
		action("edit", "FILE...", "change vault files, or YAML files with !vault values, in an editor",
			"vault edit group_vars/all/vault.yml", encryptID,
			cmdutil.SwitchFlag(&opts.Merge, "resolve the conflicts that a git merge has found in a vault file", "merge")),
		action("get", "FILE KEY", "print one value of a vault file, or of a file with !vault values",
			"vault get group_vars/all/vault.yml db.password",
			cmdutil.SwitchFlag(&opts.Raw, "add no line end", "raw")),
		action("set", "FILE KEY", "encrypt one value into a file, from standard input or a prompt",
			"vault set group_vars/all/vault.yml db.password", encryptID,
			cmdutil.SwitchFlag(&opts.Raw, "keep every byte of the input, even the end of a single line", "raw")),
		action("grep", "PATTERN [FILE|FOLDER...]", "search files as they would be in clear",
			"vault grep -i password group_vars",
			cmdutil.SwitchFlag(&opts.IgnoreCase, "match upper and lower case alike", "ignore-case", "i"),
			cmdutil.SwitchFlag(&opts.FixedText, "take the pattern as text, not as a regular expression", "fixed-strings", "F"),
			cmdutil.SwitchFlag(&opts.NamesOnly, "print only the names of the files that match", "files-with-matches", "l"),
			cmdutil.OptionalTextFlag(&opts.PatternFile, "take the patterns from the lines of `FILE`, to keep a secret off the command line; - is standard input", "file", "f")),
		action("git-setup", "[PATTERN...]", "have git diff and merge the vaults of this repository, and the files that match",
			"vault git-setup --vault-id ~/.vault-password"),
		driver("git-textconv", "FILE", "git-setup's diff driver"),
		driver("git-merge", "BASE OURS THEIRS PATH", "git-setup's merge driver"),
		action("view", "FILE...", "show vault files, or YAML files with their !vault values decrypted",
			"vault view group_vars/all/vault.yml",
			cmdutil.SwitchFlag(&opts.Textconv, "for git: pass what is not encrypted, or does not open, through unchanged", "textconv")),
		action("encrypt", "[FILE...]", "encrypt files in place, or standard input",
			"vault encrypt group_vars/all/vault.yml", output, encryptID),
		action("encrypt_string", "[TEXT...]", "encrypt text as a !vault value for a YAML file",
			"vault encrypt_string --stdin-name db_password", output, encryptID,
			cmdutil.SwitchFlag(&opts.Prompt, "ask for the name and the text", "prompt", "p"),
			cmdutil.SwitchFlag(&opts.ShowInput, "with --prompt, show the text as it is typed", "show-input"),
			cmdutil.ListFlag(&opts.Names, "the variable `NAME` for a TEXT; repeatable", "name", "n"),
			cmdutil.OptionalTextFlag(&opts.StdinName, "the variable `NAME` for standard input", "stdin-name")),
		action("rekey", "FILE|FOLDER...", "change the password of vault files and !vault values: of all or of none",
			"vault rekey --vault-id old.txt --new-vault-id prod@new.txt inventories/prod", encryptID,
			cmdutil.OptionalTextFlag(&opts.NewVaultPasswordFile, "a `FILE` or program that gives the new password", "new-vault-password-file"),
			cmdutil.OptionalTextFlag(&opts.NewVaultID, "the new password, as `[ID@]SOURCE`", "new-vault-id")),
	}}
}

// Run does the action.
func Run(ctx context.Context, env *cmdutil.Env, opts Options) error {
	if opts.NewVaultID.Given && opts.NewVaultPasswordFile.Given {
		return cmdutil.UsageErrorf("argument --new-vault-password-file: not allowed with argument --new-vault-id")
	}
	for _, id := range append(slices.Clone(opts.VaultID), opts.NewVaultID.Value) {
		if strings.Contains(id, ";") {
			return cmdutil.OptionsErrorf("'%s' is not a valid vault id: it cannot have a semicolon.", id)
		}
	}
	if opts.Output.Given && len(opts.Operands) > 1 {
		return cmdutil.OptionsErrorf("At most one input may be used with --output.")
	}
	isNew := opts.Action == "create" || opts.Action == "encrypt" || opts.Action == "encrypt_string"
	switch {
	case opts.Action == "git-setup":
		return gitSetup(ctx, env, opts)
	case opts.Action == "git-merge":
		env.Dir = driverDir
		return gitMerge(ctx, env, opts)
	case opts.Action == "git-textconv":
		env.Dir = driverDir
		return textconv(ctx, env, opts)
	case opts.Textconv:
		return textconv(ctx, env, opts)
	case opts.Action == "get" || opts.Action == "set":
		if err := checkKeyOperands(opts); err != nil {
			return err
		}
		isNew = opts.Action == "set" && !holdsVault(opts.Operands[0])
	case opts.Action == "grep" && !opts.PatternFile.Given && len(opts.Operands) == 0:
		return cmdutil.NeedOperands(opts.Operands, 0, "PATTERN")
	}
	r := &vaultRun{env: env, opts: opts}
	err := r.load(ctx, cmdutil.KeyRequest{Needed: true, New: isNew})
	if err != nil && opts.Action == "grep" {
		return cmdutil.Exit(exitNotSearched, err)
	} else if err != nil {
		return err
	}
	return r.act(ctx)
}

// load reads the settings and the passwords.
func (r *vaultRun) load(ctx context.Context, how cmdutil.KeyRequest) (err error) {
	r.Warnf = r.env.Console.Warnf
	forPrograms := r.opts.Textconv || slices.Contains([]string{"get", "grep", "git-textconv"}, r.opts.Action)
	if r.Config, err = r.env.LoadConfig(cmdutil.ConfigOptions{JSON: forPrograms}); err != nil {
		return err
	}
	r.Keys, err = r.env.LoadKeys(ctx, r.Config, r.opts.KeyOptions, how)
	return err
}

func (r *vaultRun) act(ctx context.Context) error {
	switch r.opts.Action {
	case "get":
		return r.get()
	case "set":
		return r.set()
	case "grep":
		return r.grep()
	case "create":
		return r.create()
	case "decrypt":
		return r.decrypt()
	case "edit":
		return r.edit(ctx)
	case "view":
		return r.view()
	case "encrypt":
		return r.encrypt()
	case "encrypt_string":
		return r.encryptString()
	case "rekey":
		return r.rekey(ctx)
	}
	return cmdutil.UsageErrorf("invalid choice: '%s'", r.opts.Action)
}

func (r *vaultRun) encryptID() string {
	return cmp.Or(r.opts.EncryptVaultID.Value, r.Config.String(config.DefaultVaultEncryptIdentity))
}

// onlyKey returns the key to encrypt with, and refuses to choose among several.
func (r *vaultRun) onlyKey() (vault.Key, error) {
	if r.encryptID() == "" && len(r.Keys.Keys) > 1 {
		return vault.Key{}, cmdutil.OptionsErrorf("There are several vault ids (%s): choose one with --encrypt-vault-id.", keyIDs(r.Keys))
	}
	return r.chosenKey(r.Keys)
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

func (r *vaultRun) read(path string) ([]byte, error) {
	if path != cmdutil.StandardStream {
		return vaultfile.Read(path)
	}
	if terminal.Is(r.env.Stdin) {
		fmt.Fprintln(r.env.Stderr, "Reading from standard input. End it with Ctrl-D, twice if the last line has no line break.")
	}
	read := io.ReadAll // what is to be encrypted may be of any length
	if isDevice(r.env.Stdin) {
		read = value.ReadAll
	}
	data, err := read(r.env.Stdin)
	return data, vaultfile.ReadError(path, err)
}

func isDevice(input io.Reader) bool {
	file, ok := input.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeDevice != 0
}

// convert runs each operand, or standard input, through change. No file is
// written unless all can be.
func (r *vaultRun) convert(done string, decrypts bool, change func(data []byte, path string) ([]byte, error)) error {
	paths := r.opts.Operands
	if len(paths) == 0 {
		paths = []string{cmdutil.StandardStream}
	}
	var changes []cmdutil.FileChange
	for _, path := range paths {
		data, err := r.read(path)
		if err == nil {
			data, err = change(data, path)
		}
		if target := cmp.Or(cmdutil.ExpandFile(r.Config, r.opts.Output.Value), path); err == nil && target == cmdutil.StandardStream {
			_, err = r.env.Stdout.Write(data)
		} else {
			changes = append(changes, cmdutil.FileChange{Path: target, Data: data, NewMode: vaultfile.Mode, Private: decrypts, AllNames: !decrypts})
		}
		if err != nil {
			return err
		}
	}
	return r.finish(done, cmdutil.ReplaceFiles(changes...))
}

// finish tells someone at a terminal that all went well.
func (r *vaultRun) finish(done string, err error) error {
	if err == nil && terminal.Is(r.env.Stdout) {
		fmt.Fprintln(r.env.Stderr, done)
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
		return r.Seal(key, data)
	})
}

func (r *vaultRun) decrypt() error {
	return r.convert("Decryption successful", true, r.Decrypt)
}

func (r *vaultRun) view() error {
	for _, path := range r.opts.Operands {
		data, err := r.read(path)
		if err != nil {
			return err
		}
		plain, err := r.View(data, path)
		if err != nil {
			return err
		}
		if !utf8.Valid(plain) {
			r.env.Console.Warnf("%s has bytes that are not UTF-8, shown as '?'. 'decrypt --output -' gives them as they are.", path)
		}
		r.env.Page(r.Config, string(plain))
	}
	return nil
}
