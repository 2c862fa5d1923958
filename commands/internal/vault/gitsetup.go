package vault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"shevek/commands/internal/cmdutil"
	"shevek/core/python/shlex"
	"shevek/core/value"
	"shevek/core/vaultfile"
)

const gitAttributes = " diff=vault merge=vault"

// gitSetup installs the drivers in the repository's own settings, and names the files that get them.
func gitSetup(ctx context.Context, env *cmdutil.Env, opts Options) error {
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{})
	if err != nil {
		return err
	}
	top, err := git(ctx, env, "", "", "rev-parse", "--show-toplevel")
	if err != nil {
		return err
	}
	top = strings.TrimSuffix(top, "\n")
	sources, err := cmdutil.UnattendedSources(cfg, opts.KeyOptions)
	if err != nil {
		return err
	}
	if len(sources) == 0 {
		return cmdutil.OptionsErrorf("The drivers need the source of a password. Name it with --vault-id.")
	}
	if _, err := env.LoadKeys(ctx, cfg, opts.KeyOptions, cmdutil.KeyRequest{Strict: true}); err != nil {
		env.Console.Warn(value.Because(err, nil, "The drivers cannot use this password yet"))
	}
	settings, err := driverSettings(sources)
	if err != nil {
		return err
	}
	for _, setting := range settings {
		if _, err := git(ctx, env, top, "", "config", "--local", "--replace-all", setting[0], setting[1]); err != nil {
			return err
		}
	}
	fmt.Fprintln(env.Stdout, "Installed the diff and merge drivers 'vault' in this clone.")
	if err := addAttributes(env, top, opts.Operands); err != nil {
		return err
	}
	vaults, err := vaultFiles(ctx, env, top)
	if err != nil {
		return err
	}
	if len(vaults) == 0 && len(opts.Operands) == 0 {
		env.Console.Warnf("No file here holds a vault yet. Run git-setup again when one does, or give it a pattern such as '*vault.yml'.")
	}
	missing, err := withoutDrivers(ctx, env, top, vaults)
	if err != nil {
		return err
	}
	return addAttributes(env, top, missing)
}

// driverSettings go through a shell, so that git goes on even when the program is gone.
func driverSettings(sources []string) ([][2]string, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	call := func(driver string) string {
		words := []string{program, "vault", driver}
		if filepath.Base(program) == "ansible-vault" {
			words = []string{program, driver}
		}
		for _, source := range sources {
			words = append(words, "--vault-id="+source)
		}
		return shlex.Join(words)
	}
	return [][2]string{
		{"diff.vault.textconv", "f() { " + call("git-textconv") + ` -- "$1" || cat -- "$1"; }; f`},
		{"diff.vault.cachetextconv", "false"}, // it would keep the plain text among git's objects
		{"merge.vault.name", "Ansible Vault, by key"},
		{"merge.vault.driver", strings.ReplaceAll(call("git-merge"), "%", "%%") + " -- %O %A %B %P || exit 1"},
		{"merge.vault.recursive", "binary"}, // several bases: a conflict among them must not pass for our side
	}, nil
}

// vaultFiles returns the files that git does not ignore, and that are vaults or have !vault values.
func vaultFiles(ctx context.Context, env *cmdutil.Env, top string) ([]string, error) {
	found, err := git(ctx, env, top, "", "grep", "--untracked", "--no-textconv", "--no-color", "-lzFe", "$ANSIBLE_VAULT;")
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == exitNoMatch {
		return nil, nil
	}
	return slices.DeleteFunc(strings.Split(found, "\x00"), func(name string) bool { return name == "" || !holdsVault(filepath.Join(top, name)) }), err
}

// withoutDrivers returns a pattern for each of the files that lacks one of the drivers.
func withoutDrivers(ctx context.Context, env *cmdutil.Env, top string, files []string) (patterns []string, err error) {
	answer, err := git(ctx, env, top, strings.Join(files, "\x00"), "check-attr", "-z", "--stdin", "diff", "merge")
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
	for fields := range slices.Chunk(strings.Split(answer, "\x00"), 3) {
		if len(fields) == 3 && fields[2] != "vault" {
			patterns = append(patterns, "/"+literal.Replace(fields[0]))
		}
	}
	return slices.Compact(patterns), err
}

// addAttributes gives the drivers to each pattern that .gitattributes has no such line for.
func addAttributes(env *cmdutil.Env, top string, patterns []string) error {
	path := filepath.Join(top, ".gitattributes")
	data, err := vaultfile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text := string(data)
	lineBreak := "\n"
	if strings.Contains(text, "\r\n") {
		lineBreak = "\r\n"
	}
	present := map[string]bool{}
	for _, line := range value.SplitLines(value.DecodeText(text)) {
		present[line] = true
	}
	var added []string
	for _, pattern := range patterns {
		if strings.ContainsAny(pattern, " \t\r\n\"#") {
			pattern = strconv.Quote(pattern)
		}
		if !present[pattern+gitAttributes] {
			present[pattern+gitAttributes] = true
			added = append(added, pattern+gitAttributes)
		}
	}
	if added == nil {
		return nil
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += lineBreak
	}
	text += strings.Join(added, lineBreak) + lineBreak
	if err := cmdutil.ReplaceFiles(cmdutil.FileChange{Path: path, Data: []byte(text)}); err != nil {
		return err
	}
	_, err = fmt.Fprintf(env.Stdout, "Added to .gitattributes:\n  %s\n", strings.Join(added, "\n  "))
	return err
}
