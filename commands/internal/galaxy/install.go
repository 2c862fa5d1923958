package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/config"
	"shevek/core/galaxy"
	"shevek/core/report"
	"shevek/core/terminal"
	"shevek/core/value"
)

// InstallOptions are the flags and operands of install.
type InstallOptions struct {
	ServerOptions
	Roles, Collections bool // what this form of the command installs
	Names              []string
	RequirementsFile   string

	Force, ForceWithDeps, NoDeps bool
	IgnoreErrors                 bool
	Lock                         string
	UpdateLock                   bool

	// For roles.
	RolesPath   []string
	KeepSCMMeta bool

	// For collections.
	CollectionsPath       string
	Upgrade, Pre, Offline bool
	ClearResponseCache    bool
	NoCache               bool // has no effect
	DisableGPGVerify      bool
	SignatureValues       []string // of one of signatureFlags; nil if none is given
}

func installCommand(opts InstallOptions, usage, example string) cmdutil.Command {
	cmd := cmdutil.Command{Name: "install", Usage: usage, Examples: []string{example}}
	if opts.Roles {
		cmd.Operands = "[ROLE...]"
		cmd.Flags = opts.roleInstallFlags()
	} else {
		cmd.Operands = "[COLLECTION...]"
		cmd.Flags = opts.collectionInstallFlags()
	}
	cmd.Run = func(ctx context.Context, env *cmdutil.Env, operands []string) error {
		opts.Names = operands
		return Install(ctx, env, opts)
	}
	return cmd
}

func (opts *InstallOptions) installFlags() []cli.Flag {
	return append(opts.serverFlags(),
		cmdutil.SwitchFlag(&opts.Force, "replace what is asked for, even if it is installed", "force", "f"),
		cmdutil.SwitchFlag(&opts.ForceWithDeps, "replace its dependencies too", "force-with-deps"),
		cmdutil.SwitchFlag(&opts.NoDeps, "install no dependencies", "no-deps", "n"),
		cmdutil.SwitchFlag(&opts.IgnoreErrors, "go on when one fails to install", "ignore-errors", "i"),
		cmdutil.TextFlag(&opts.Lock, "install exactly what `FILE` records; write it if it does not exist", "lock"),
		cmdutil.SwitchFlag(&opts.UpdateLock, "choose versions afresh, and rewrite the file of --lock", "update-lock"),
	)
}

func (opts *InstallOptions) roleInstallFlags() []cli.Flag {
	return append(opts.installFlags(), rolesPathFlag(&opts.RolesPath),
		cmdutil.TextFlag(&opts.RequirementsFile, "install what the requirements `FILE` lists", "role-file", "r"),
		cmdutil.SwitchFlag(&opts.KeepSCMMeta, "keep the .git folder of a role", "keep-scm-meta", "g"),
	)
}

// signatureFlags matter only to the real ansible-galaxy, which takes over an install that has one.
func signatureFlags() []string {
	return []string{"keyring", "signature", "required-valid-signature-count", "ignore-signature-status-code", "ignore-signature-status-codes"}
}

func (opts *InstallOptions) collectionInstallFlags() []cli.Flag {
	flags := append(opts.installFlags(),
		cmdutil.TextFlag(&opts.CollectionsPath, "install under `FOLDER`", "collections-path", "p"),
		cmdutil.TextFlag(&opts.RequirementsFile, "install what the requirements `FILE` lists", "requirements-file", "r"),
		cmdutil.SwitchFlag(&opts.Upgrade, "take the newest versions that are allowed", "upgrade", "U"),
		cmdutil.SwitchFlag(&opts.Pre, "allow pre-releases", "pre"),
		cmdutil.SwitchFlag(&opts.Offline, "ask no Galaxy server", "offline"),
		cmdutil.SwitchFlag(&opts.ClearResponseCache, "remove ansible-galaxy's cache of answers", "clear-response-cache"),
		cmdutil.SwitchFlag(&opts.NoCache, "use no cache of answers, as is always so", "no-cache"),
		cmdutil.SwitchFlag(&opts.DisableGPGVerify, "verify no signatures", "disable-gpg-verify"),
	)
	for _, name := range signatureFlags() {
		flags = append(flags, cmdutil.ListFlag(&opts.SignatureValues, "for signatures; ansible-core then does the install", name))
	}
	return flags
}

// Install installs roles, collections or both.
func Install(ctx context.Context, env *cmdutil.Env, opts InstallOptions) error {
	if opts.NoDeps && opts.ForceWithDeps {
		return cmdutil.UsageErrorf("argument --force-with-deps: not allowed with argument -n/--no-deps")
	} else if opts.UpdateLock && opts.Lock == "" {
		return cmdutil.UsageErrorf("argument --update-lock: needs --lock FILE")
	}
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{})
	if err != nil {
		return err
	}
	in, err := newInstaller(env, opts, cfg)
	if err != nil {
		return err
	}
	if in.Upgrade && in.Lock != nil && in.Lock.Collections != nil && !opts.UpdateLock {
		return cmdutil.OptionsErrorf("--upgrade cannot move what is locked. Use --update-lock.")
	}
	wanted, err := requirements(env, opts, cfg, in)
	if err != nil {
		return err
	}
	if len(wanted.Roles)+len(wanted.Collections) == 0 {
		in.Say("Skipping install, no requirements found")
		return nil
	}
	if len(wanted.Collections) > 0 && wantsSignatures(opts, cfg, wanted.Collections) {
		if in.Lock != nil {
			return cmdutil.OptionsErrorf("--lock cannot be used while signatures are verified.")
		}
		return handOverGalaxy(env, cfg, "the verifying of signatures")
	}
	if opts.ClearResponseCache {
		if err := os.Remove(filepath.Join(cfg.String(config.GalaxyCacheDir), "api.json")); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	ctx, stop := signal.NotifyContext(ctx, terminal.EndingSignals()...)
	defer stop()
	if err = installWanted(ctx, env, opts, cfg, in, wanted); err != nil && ctx.Err() != nil {
		return terminal.ErrInterrupted
	} else if err != nil || in.Lock == nil || !in.Lock.Changed {
		return err
	}
	text, err := in.Lock.Text()
	if err != nil {
		return err
	}
	return cmdutil.ReplaceFiles(cmdutil.FileChange{Path: in.Lock.File, Data: []byte(text), NewMode: 0o666})
}

func installWanted(ctx context.Context, env *cmdutil.Env, opts InstallOptions, cfg *config.Config, in *galaxy.Installer, wanted galaxy.Requirements) error {
	if len(wanted.Roles) > 0 {
		if opts.UpdateLock {
			in.Lock.UnlockRoles()
		}
		paths := cmdutil.ExpandFolders(cfg, opts.RolesPath)
		if paths == nil {
			paths = cfg.List(config.DefaultRolesPath)
		}
		if len(paths) == 0 {
			return cmdutil.OptionsErrorf("roles_path is empty; give a folder with -p.")
		}
		if err := in.InstallRoles(ctx, wanted.Roles, galaxy.FirstWritable(paths)); err != nil {
			return err
		}
	}
	if len(wanted.Collections) == 0 {
		return nil
	}
	if opts.UpdateLock {
		in.Lock.Collections = nil
	}
	configured := cfg.List(config.CollectionsPaths)
	searched := env.Installation(cfg).CollectionRoots
	dest := cmp.Or(append([]string{opts.CollectionsPath}, configured...)...)
	if dest == "" {
		return cmdutil.OptionsErrorf("collections_path is empty; give a folder with -p.")
	}
	dest = cfg.ExpandPath(dest, cfg.Dir())
	if cfg.Bool(config.GalaxyCollectionsPathWarning) && !slices.ContainsFunc(searched, func(path string) bool {
		return galaxy.CollectionsFolder(path) == galaxy.CollectionsFolder(dest)
	}) {
		env.Console.Warnf("The specified collections path '%s' is not part of the configured Ansible collections paths '%s'. "+
			"A run will find what is installed there only if it is the folder 'collections' beside the playbook.", dest, strings.Join(configured, ":"))
	}
	return in.InstallCollections(ctx, wanted.Collections, append([]string{dest}, searched...))
}

func wantsSignatures(opts InstallOptions, cfg *config.Config, wanted []galaxy.Collection) bool {
	return !opts.DisableGPGVerify && !cfg.Bool(config.GalaxyDisableGPGVerify) &&
		(cfg.IsSet(config.GalaxyGPGKeyring) || cfg.IsSet(config.GalaxySignatureCount) || opts.SignatureValues != nil ||
			slices.ContainsFunc(wanted, func(c galaxy.Collection) bool { return c.Signed }))
}

func requirements(env *cmdutil.Env, opts InstallOptions, cfg *config.Config, in *galaxy.Installer) (wanted galaxy.Requirements, err error) {
	file := opts.RequirementsFile
	switch {
	case file == "" && len(opts.Names) == 0 && opts.Roles:
		return wanted, cmdutil.OptionsErrorf("- you must specify a user/role name or a roles file")
	case file == "" && len(opts.Names) == 0:
		return wanted, errors.New("You must specify a collection name or a requirements file.")
	case file == "":
		return opts.parseNames()
	case len(opts.Names) > 0 && !opts.Roles:
		return wanted, errors.New("The positional collection_name arg and --requirements-file are mutually exclusive.")
	case len(opts.Names) > 0:
		env.Console.Warnf("With a requirements file, these are not installed: %s.", strings.Join(opts.Names, " "))
	}
	file = cfg.ExpandPath(file, cfg.Dir())
	if wanted, err = in.ReadRequirements(file); err != nil {
		return wanted, err
	}
	const ignored = "The requirements file '%s' contains %ss which will be ignored. To install them run 'ansible-galaxy %[2]s install -r', " +
		"or to install both at the same time run 'ansible-galaxy install -r' without a custom install path."
	switch {
	case !opts.Roles && wanted.RolesOnly:
		return wanted, value.Problemf(nil, "The requirements file '%s' is a list, which is the form for roles alone.", file).WithRemedy("Put collections under the key 'collections'.")
	case !opts.Roles && len(wanted.Roles) > 0:
		env.Console.Verbose(3, ignored, file, "role")
		wanted.Roles = nil
	case !opts.Collections && len(wanted.Collections) > 0:
		env.Console.Verbose(3, ignored, file, "collection")
		wanted.Collections = nil
	case opts.RolesPath != nil && len(wanted.Collections) > 0:
		env.Console.Warnf(ignored, file, "collection")
		wanted.Collections = nil
	}
	return wanted, nil
}

func (opts *InstallOptions) parseNames() (wanted galaxy.Requirements, err error) {
	for _, spec := range opts.Names {
		if opts.Roles {
			role, fault := galaxy.ParseRole(spec, nil)
			wanted.Roles = append(wanted.Roles, role)
			err = errors.Join(err, fault)
		} else {
			collection, fault := galaxy.ParseCollection(spec, nil)
			wanted.Collections = append(wanted.Collections, collection)
			err = errors.Join(err, fault)
		}
	}
	return wanted, err
}

func newInstaller(env *cmdutil.Env, opts InstallOptions, cfg *config.Config) (in *galaxy.Installer, err error) {
	in = &galaxy.Installer{
		Env: env.Environ, Force: opts.Force, ForceDeps: opts.ForceWithDeps, NoDeps: opts.NoDeps,
		IgnoreErrors: opts.IgnoreErrors, Upgrade: opts.Upgrade, Pre: opts.Pre, Offline: opts.Offline,
		KeepSCM: opts.KeepSCMMeta, Warn: env.Console.Warn, Web: opts.forGalaxy().Plain(cfg, "", ""),
		Say: func(format string, args ...any) { env.Console.Print(report.Plain, fmt.Sprintf(format, args...)) },
	}
	in.Servers, err = opts.forGalaxy().Servers(cfg, env.Secrets)
	if err != nil {
		return nil, cmdutil.Exit(cmdutil.ExitOptions, err)
	}
	if opts.Lock == "" {
		return in, nil
	}
	in.Lock, err = galaxy.ReadLock(cfg.ExpandPath(opts.Lock, cfg.Dir()))
	return in, err
}
