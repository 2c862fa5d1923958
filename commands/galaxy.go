package commands

import (
	"errors"
	"os/exec"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/core/config"
	"shevek/core/value"
)

func galaxyCommand() command {
	const roleVerbs, collectionVerbs = "init remove delete search import setup info", "download init build publish verify"
	installRoles := command{name: "install", usage: "install roles", operands: "[ROLE...]", flags: roleInstallFlags(), run: galaxyInstall{roles: true}.run}
	installBoth := installRoles
	installBoth.usage, installBoth.run = "install roles, and the collections of a requirements file", galaxyInstall{roles: true, collections: true}.run
	listOfRoles := command{name: "list", usage: "list the installed roles", operands: "[ROLE]", flags: append(serverFlags(), rolesPathFlag()), run: listRoles}
	return command{
		name: "galaxy", program: "ansible-galaxy", usage: "install and list roles and collections",
		subcommands: append([]command{
			{name: "collection", usage: "work on collections", subcommands: append([]command{
				{name: "install", usage: "install collections", operands: "[COLLECTION...]", flags: collectionInstallFlags(), run: galaxyInstall{collections: true}.run},
				{name: "list", usage: "list the installed collections", operands: "[COLLECTION]", run: listCollections, flags: append(serverFlags(),
					listFlag("more `FOLDERS` to look in", "collections-path", "p"), textFlag("print in this `FORMAT`: human, yaml or json", "format"))},
			}, handedOver(collectionVerbs)...)},
			{name: "role", usage: "work on roles", subcommands: append([]command{installRoles, listOfRoles}, handedOver(roleVerbs)...)},
			installBoth, listOfRoles,
		}, handedOver(roleVerbs)...),
	}
}

func rolesPathFlag() cli.Flag {
	return listFlag("`FOLDERS` of roles, before those of roles_path", "roles-path", "p")
}

func installFlags() []cli.Flag {
	return append(serverFlags(),
		switchFlag("replace what is asked for, even if it is installed", "force", "f"),
		switchFlag("replace its dependencies too", "force-with-deps"),
		switchFlag("install no dependencies", "no-deps", "n"),
		switchFlag("go on when one fails to install", "ignore-errors", "i"),
		textFlag("install exactly what `FILE` records; write it if it does not exist", "lock"),
		switchFlag("choose versions afresh, and rewrite the file of --lock", "update-lock"),
	)
}

func roleInstallFlags() []cli.Flag {
	return append(installFlags(), rolesPathFlag(),
		textFlag("install what the requirements `FILE` lists", "role-file", "r"),
		switchFlag("keep the .git folder of a role", "keep-scm-meta", "g"),
	)
}

// signatureFlags matter only to the real ansible-galaxy, which takes over an install that has one.
func signatureFlags() []string {
	return []string{"keyring", "signature", "required-valid-signature-count", "ignore-signature-status-code", "ignore-signature-status-codes"}
}

func collectionInstallFlags() []cli.Flag {
	flags := append(installFlags(),
		textFlag("install under `FOLDER`", "collections-path", "p"),
		textFlag("install what the requirements `FILE` lists", "requirements-file", "r"),
		switchFlag("take the newest versions that are allowed", "upgrade", "U"),
		switchFlag("allow pre-releases", "pre"),
		switchFlag("ask no Galaxy server", "offline"),
		switchFlag("remove ansible-galaxy's cache of answers", "clear-response-cache"),
		switchFlag("use no cache of answers, as is always so", "no-cache"),
		switchFlag("verify no signatures", "disable-gpg-verify"),
	)
	for _, name := range signatureFlags() {
		flags = append(flags, listFlag("for signatures; ansible-core then does the install", name))
	}
	return flags
}

func handedOver(verbs string) (commands []command) {
	for verb := range strings.FieldsSeq(verbs) {
		commands = append(commands, command{name: verb, usage: "done by the installed ansible-core", verbatim: true, run: func(inv *invocation) error {
			cfg, err := inv.quietConfig()
			if err != nil {
				return err
			}
			return inv.handOverGalaxy(cfg, "'"+inv.title+"'")
		}})
	}
	return commands
}

// handOverGalaxy gives the command line to the real ansible-galaxy, for the sake of what.
// The program of that name may be Shevek, so it is started through its Python.
func (inv *invocation) handOverGalaxy(cfg *config.Config, what string) error {
	python := inv.installation(cfg).python
	if python == "" {
		return value.Problemf(nil, "Shevek leaves %s to ansible-core, which was not found.", what).
			WithRemedy("Install it, with 'apt install ansible-core' or 'pipx install ansible-core', or set SHEVEK_PYTHON to the Python that has it.")
	}
	args := slices.Clone(inv.proc.Args[1:])
	if at := slices.Index(args, "galaxy"); !strings.HasPrefix(inv.title, "ansible-galaxy") {
		args = slices.Delete(args, at, at+1)
	}
	// With -m, a folder called ansible in the working folder would be imported in the package's place.
	const start = `import sys; sys.path[:] = filter(None, sys.path); sys.argv[0] = "ansible-galaxy"; from ansible.cli.galaxy import main; main()`
	cmd := exec.Command(python, append([]string{"-c", start}, args...)...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = inv.proc.Env, inv.proc.Stdin, inv.proc.Stdout, inv.proc.Stderr
	return passStatus(cmd.Run())
}

// passStatus makes the exit status of a child, which has had its say, our own.
func passStatus(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() > 0 {
		return exitWith(exit.ExitCode(), nil)
	}
	return err
}
