// Package galaxy is the command shevek galaxy, which stands in for ansible-galaxy.
package galaxy

import (
	"context"
	"os/exec"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/config"
	"shevek/core/galaxy"
	"shevek/core/value"
)

// ServerOptions are the flags that say which Galaxy server to ask, and how.
type ServerOptions struct {
	Server      string
	Token       string
	IgnoreCerts bool
	Timeout     cmdutil.Optional[int]
}

func (opts ServerOptions) forGalaxy() galaxy.ServerOptions {
	return galaxy.ServerOptions{Server: opts.Server, Token: opts.Token, IgnoreCerts: opts.IgnoreCerts, Timeout: opts.Timeout.Pointer()}
}

func (opts *ServerOptions) serverFlags() []cli.Flag {
	return []cli.Flag{
		cmdutil.TextFlag(&opts.Server, "the `SERVER`: an address, or a name from server_list", "server", "s"),
		cmdutil.TextFlag(&opts.Token, "the server's `TOKEN`", "token", "api-key"),
		cmdutil.SwitchFlag(&opts.IgnoreCerts, "accept any TLS certificate", "ignore-certs", "c"),
		cmdutil.OptionalIntFlag(&opts.Timeout, "give up on a server that is silent for `SECONDS`", "timeout"),
	}
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	const roleVerbs, collectionVerbs = "init remove delete search import setup info", "download init build publish verify"
	collection := cmdutil.Command{Name: "collection", Usage: "work on collections", Subcommands: append([]cmdutil.Command{
		installCommand(InstallOptions{Collections: true}, "install collections", "galaxy collection install 'community.general:>=9.0.0' -p collections"),
		listCollectionsCommand(),
	}, handedOver(collectionVerbs)...)}
	role := cmdutil.Command{Name: "role", Usage: "work on roles", Subcommands: append([]cmdutil.Command{
		installCommand(InstallOptions{Roles: true}, "install roles", "galaxy role install git+https://example.org/ops/web.git,v1.2"),
		listRolesCommand("galaxy role list -p roles"),
	}, handedOver(roleVerbs)...)}
	return cmdutil.Command{Name: "galaxy", Program: "ansible-galaxy", Usage: "install and list roles and collections", Subcommands: append([]cmdutil.Command{
		collection,
		role,
		installCommand(InstallOptions{Roles: true, Collections: true}, "install roles, and the collections of a requirements file",
			"galaxy install -r requirements.yml --lock requirements.lock"),
		listRolesCommand("galaxy list"),
	}, handedOver(roleVerbs)...)}
}

func rolesPathFlag(dest *[]string) cli.Flag {
	return cmdutil.ListFlag(dest, "`FOLDERS` of roles, before those of roles_path", "roles-path", "p")
}

func handedOver(verbs string) (commands []cmdutil.Command) {
	run := func(_ context.Context, env *cmdutil.Env, _ []string) error {
		cfg, err := env.QuietConfig()
		if err != nil {
			return err
		}
		return handOverGalaxy(env, cfg, "'"+env.Title+"'")
	}
	for verb := range strings.FieldsSeq(verbs) {
		commands = append(commands, cmdutil.Command{Name: verb, Usage: "done by the installed ansible-core", Verbatim: true, Run: run})
	}
	return commands
}

// handOverGalaxy gives the command line to the real ansible-galaxy, for the sake of what.
// The program of that name may be Shevek, so it is started through its Python.
func handOverGalaxy(env *cmdutil.Env, cfg *config.Config, what string) error {
	python := env.Installation(cfg).Python
	if python == "" {
		return value.Problemf(nil, "Shevek leaves %s to ansible-core, which was not found.", what).
			WithRemedy("Install it, with 'apt install ansible-core' or 'pipx install ansible-core', or set SHEVEK_PYTHON to the Python that has it.")
	}
	args := slices.Clone(env.Args[1:])
	at := slices.Index(args, "galaxy")
	if !strings.HasPrefix(env.Title, "ansible-galaxy") {
		args = slices.Delete(args, at, at+1)
	}
	// With -m, a folder called ansible in the working folder would be imported in the package's place.
	const start = `import sys; sys.path[:] = filter(None, sys.path); sys.argv[0] = "ansible-galaxy"; from ansible.cli.galaxy import main; main()`
	cmd := exec.Command(python, append([]string{"-c", start}, args...)...)
	cmd.Env = env.Environ
	cmd.Stdin = env.Stdin
	cmd.Stdout = env.Stdout
	cmd.Stderr = env.Stderr
	return cmdutil.PassStatus(cmd.Run())
}
