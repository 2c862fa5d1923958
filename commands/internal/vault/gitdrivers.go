package vault

import (
	"context"
	"os"
	"os/exec"
	"strings"

	"shevek/commands/internal/cmdutil"
	"shevek/core/value"
	"shevek/core/vaultfile"
)

// driverDir is the working folder for the settings of git-setup's drivers. An ansible.cfg in the
// repository could name a password program, which 'git diff' on a stranger's branch would then run.
const driverDir = "/"

// textconv prints files for git, which ends if it fails. So it shows what it cannot open as it is.
func textconv(ctx context.Context, env *cmdutil.Env, opts Options) error {
	r := &vaultRun{env: env, opts: opts}
	for _, path := range opts.Operands {
		data, err := r.read(path)
		if err != nil {
			return err
		}
		if vaultfile.HoldsVault(data) && !isCommitting(env) {
			if err := r.load(ctx, cmdutil.KeyRequest{}); err != nil {
				env.Console.Warn(value.Because(err, nil, "Vaults stay encrypted in this diff"))
			}
			data = r.Textconv(data)
		}
		if _, err := env.Stdout.Write(data); err != nil {
			return err
		}
	}
	return nil
}

// isCommitting recognises 'git commit', whose --verbose leaves the diff in .git/COMMIT_EDITMSG.
// It gives its children the author's date in this form.
func isCommitting(env *cmdutil.Env) bool {
	return strings.HasPrefix(env.Getenv("GIT_AUTHOR_DATE"), "@")
}

// gitMerge is git's merge driver. It leaves the result in the file of our side.
func gitMerge(ctx context.Context, env *cmdutil.Env, opts Options) error {
	if err := cmdutil.NeedOperands(opts.Operands, 0, "BASE", "OURS", "THEIRS", "PATH"); err != nil {
		return err
	}
	var contents [3][]byte
	anyVault := false
	for i, path := range opts.Operands[:3] {
		var err error
		if contents[i], err = vaultfile.Read(path); err != nil {
			return err
		}
		anyVault = anyVault || vaultfile.HoldsVault(contents[i])
	}
	ours := opts.Operands[1]
	if !anyVault {
		merge := gitCommand(ctx, env, "merge-file", "-L", "ours", "-L", "base", "-L", "theirs", "--", ours, opts.Operands[0], opts.Operands[2])
		merge.Stderr = env.Stderr
		if merge.Run() != nil {
			return cmdutil.Exit(cmdutil.ExitFailure, nil)
		}
		return nil
	}
	r := &vaultRun{env: env, opts: opts}
	if err := r.load(ctx, cmdutil.KeyRequest{}); err != nil {
		if r.Config == nil {
			return err
		}
		env.Console.Warn(value.AsProblem(err)) // different !vault values merge without a password
	}
	merged, conflict := r.Merge(vaultfile.Versions{Base: contents[0], Ours: contents[1], Theirs: contents[2]}, opts.Operands[3])
	if merged != nil {
		if err := os.WriteFile(ours, merged, vaultfile.Mode); err != nil {
			return err
		}
	}
	return conflict
}

func gitCommand(ctx context.Context, env *cmdutil.Env, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Env = env.Environ
	return cmd
}

// git returns what git prints when it is run in dir.
func git(ctx context.Context, env *cmdutil.Env, dir, input string, args ...string) (string, error) {
	var said strings.Builder
	cmd := gitCommand(ctx, env, args...)
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(input)
	cmd.Stderr = &said
	out, err := cmd.Output()
	if err != nil {
		return "", value.Problemf(nil, "git %s failed: %w.", args[0], err).WithRemedy(strings.TrimSpace(said.String()))
	}
	return string(out), nil
}
