package commands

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

	"golang.org/x/sys/unix"

	"shevek/core/config"
	"shevek/core/galaxy"
	"shevek/core/report"
	"shevek/core/value"
)

// galaxyInstall says what a form of the command installs.
type galaxyInstall struct{ roles, collections bool }

func (g galaxyInstall) run(inv *invocation) error {
	if inv.Bool("no-deps") && inv.Bool("force-with-deps") {
		return usageErrorf("argument --force-with-deps: not allowed with argument -n/--no-deps")
	} else if inv.Bool("update-lock") && inv.String("lock") == "" {
		return usageErrorf("argument --update-lock: needs --lock FILE")
	}
	cfg, err := inv.loadConfig()
	if err != nil {
		return err
	}
	in, err := inv.newInstaller(cfg)
	if err != nil {
		return err
	}
	if in.Upgrade && in.Lock != nil && in.Lock.Collections != nil && !inv.Bool("update-lock") {
		return optionsErrorf("--upgrade cannot move what is locked. Use --update-lock.")
	}
	wanted, err := g.requirements(inv, cfg, in)
	if err != nil {
		return err
	}
	if len(wanted.Roles)+len(wanted.Collections) == 0 {
		in.Say("Skipping install, no requirements found")
		return nil
	}
	if len(wanted.Collections) > 0 && inv.wantsSignatures(cfg, wanted.Collections) {
		if in.Lock != nil {
			return optionsErrorf("--lock cannot be used while signatures are verified.")
		}
		return inv.handOverGalaxy(cfg, "the verifying of signatures")
	}
	if inv.Bool("clear-response-cache") {
		if err := os.Remove(filepath.Join(cfg.String(config.GalaxyCacheDir), "api.json")); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), endingSignals()...)
	defer stop()
	if err = inv.installWanted(ctx, cfg, in, wanted); err != nil && ctx.Err() != nil {
		return exitWith(exitInterrupted, errInterrupted)
	} else if err != nil || in.Lock == nil || !in.Lock.Changed {
		return err
	}
	text, err := in.Lock.Text()
	if err != nil {
		return err
	}
	return replaceFiles(fileChange{path: in.Lock.File, data: []byte(text), newMode: 0o666})
}

func (inv *invocation) installWanted(ctx context.Context, cfg *config.Config, in *galaxy.Installer, wanted galaxy.Requirements) error {
	if len(wanted.Roles) > 0 {
		if inv.Bool("update-lock") {
			in.Lock.UnlockRoles()
		}
		paths := inv.foldersOf(cfg, "roles-path")
		if paths == nil {
			paths = cfg.List(config.DefaultRolesPath)
		}
		if len(paths) == 0 {
			return optionsErrorf("roles_path is empty; give a folder with -p.")
		}
		if err := in.InstallRoles(ctx, wanted.Roles, paths[max(slices.IndexFunc(paths, canCreateIn), 0)]); err != nil {
			return err
		}
	}
	if len(wanted.Collections) == 0 {
		return nil
	}
	if inv.Bool("update-lock") {
		in.Lock.Collections = nil
	}
	configured, searched := cfg.List(config.CollectionsPaths), inv.installation(cfg).collectionRoots
	dest := cmp.Or(append([]string{inv.String("collections-path")}, configured...)...)
	if dest == "" {
		return optionsErrorf("collections_path is empty; give a folder with -p.")
	}
	dest = cfg.ExpandPath(dest, cfg.Dir())
	if cfg.Bool(config.GalaxyCollectionsPathWarning) && !slices.ContainsFunc(searched, func(path string) bool {
		return galaxy.CollectionsFolder(path) == galaxy.CollectionsFolder(dest)
	}) {
		inv.console.Warnf("The specified collections path '%s' is not part of the configured Ansible collections paths '%s'. "+
			"A run will find what is installed there only if it is the folder 'collections' beside the playbook.", dest, strings.Join(configured, ":"))
	}
	return in.InstallCollections(ctx, wanted.Collections, append([]string{dest}, searched...))
}

// canCreateIn looks at the nearest folder of dir's path that exists.
func canCreateIn(dir string) bool {
	err := unix.Access(dir, unix.W_OK)
	return err == nil || errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) && canCreateIn(filepath.Dir(dir))
}

func (inv *invocation) wantsSignatures(cfg *config.Config, wanted []galaxy.Collection) bool {
	return !inv.Bool("disable-gpg-verify") && !cfg.Bool(config.GalaxyDisableGPGVerify) &&
		(cfg.IsSet(config.GalaxyGPGKeyring) || cfg.IsSet(config.GalaxySignatureCount) || slices.ContainsFunc(signatureFlags(), inv.IsSet) ||
			slices.ContainsFunc(wanted, func(c galaxy.Collection) bool { return c.Signed }))
}

func (g galaxyInstall) requirements(inv *invocation, cfg *config.Config, in *galaxy.Installer) (wanted galaxy.Requirements, err error) {
	file := cmp.Or(inv.String("role-file"), inv.String("requirements-file"))
	switch {
	case file == "" && inv.NArg() == 0 && g.roles:
		return wanted, optionsErrorf("- you must specify a user/role name or a roles file")
	case file == "" && inv.NArg() == 0:
		return wanted, errors.New("You must specify a collection name or a requirements file.")
	case file == "":
		return g.operands(inv.Args().Slice())
	case inv.NArg() > 0 && !g.roles:
		return wanted, errors.New("The positional collection_name arg and --requirements-file are mutually exclusive.")
	case inv.NArg() > 0:
		inv.console.Warnf("With a requirements file, these are not installed: %s.", strings.Join(inv.Args().Slice(), " "))
	}
	file = cfg.ExpandPath(file, cfg.Dir())
	if wanted, err = in.ReadRequirements(file); err != nil {
		return wanted, err
	}
	const ignored = "The requirements file '%s' contains %ss which will be ignored. To install them run 'ansible-galaxy %[2]s install -r', " +
		"or to install both at the same time run 'ansible-galaxy install -r' without a custom install path."
	switch {
	case !g.roles && wanted.RolesOnly:
		return wanted, value.Problemf(nil, "The requirements file '%s' is a list, which is the form for roles alone.", file).WithRemedy("Put collections under the key 'collections'.")
	case !g.roles && len(wanted.Roles) > 0:
		inv.console.Verbose(3, ignored, file, "role")
		wanted.Roles = nil
	case !g.collections && len(wanted.Collections) > 0:
		inv.console.Verbose(3, ignored, file, "collection")
		wanted.Collections = nil
	case inv.IsSet("roles-path") && len(wanted.Collections) > 0:
		inv.console.Warnf(ignored, file, "collection")
		wanted.Collections = nil
	}
	return wanted, nil
}

func (g galaxyInstall) operands(specs []string) (wanted galaxy.Requirements, err error) {
	for _, spec := range specs {
		if g.roles {
			role, fault := galaxy.ParseRole(spec, nil)
			wanted.Roles, err = append(wanted.Roles, role), errors.Join(err, fault)
		} else {
			collection, fault := galaxy.ParseCollection(spec, nil)
			wanted.Collections, err = append(wanted.Collections, collection), errors.Join(err, fault)
		}
	}
	return wanted, err
}

func (inv *invocation) newInstaller(cfg *config.Config) (in *galaxy.Installer, err error) {
	in = &galaxy.Installer{
		Env: inv.proc.Env, Force: inv.Bool("force"), ForceDeps: inv.Bool("force-with-deps"), NoDeps: inv.Bool("no-deps"),
		IgnoreErrors: inv.Bool("ignore-errors"), Upgrade: inv.Bool("upgrade"), Pre: inv.Bool("pre"), Offline: inv.Bool("offline"),
		KeepSCM: inv.Bool("keep-scm-meta"), Warn: inv.console.Warn, Web: inv.plainServer(cfg, "", ""),
		Say: func(format string, args ...any) { inv.console.Print(report.Plain, fmt.Sprintf(format, args...)) },
	}
	if in.Servers, err = inv.galaxyServers(cfg); err != nil || inv.String("lock") == "" {
		return in, err
	}
	in.Lock, err = galaxy.ReadLock(cfg.ExpandPath(inv.String("lock"), cfg.Dir()))
	return in, err
}
