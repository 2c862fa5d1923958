package cmdutil

import (
	"cmp"

	"shevek/core/config"
	"shevek/core/playbook"
	"shevek/core/secret"
	"shevek/core/value"
)

// AdHocCall is the module of an ad-hoc run, and its arguments as they were typed.
type AdHocCall struct{ Module, Args string }

// callbackFlags returns the command line as Ansible's callbacks find it in CLIARGS, without its secrets.
func (r *Runner) callbackFlags(operands []string) *value.Map {
	opts := &r.opts
	cfg := r.Config
	secrets := r.env.Console.Secrets
	var extraVars []string
	for _, text := range opts.ExtraVars {
		extraVars = append(extraVars, secrets.MaskSource(text))
	}
	tags := r.Flags.Tags
	if len(tags) == 0 {
		tags = []string{"all"}
	}
	flags := &value.Map{}
	for name, v := range map[string]value.Value{
		"args": value.Strs(operands), "verbosity": value.NewInt(r.Flags.Verbosity), "forks": value.NewInt(r.Flags.Forks), "version": nil,
		"inventory": value.Strs(r.Inventory.Sources()), "subset": givenText(opts.Limit), "listhosts": value.Bool(false), "extra_vars": value.Strs(extraVars),
		"check": value.Bool(r.Flags.Check), "diff": value.Bool(r.Flags.Diff), "flush_cache": value.Bool(opts.FlushCache),
		"connection": cmp.Or(givenText(opts.Connection), cfg.Get(config.DefaultTransport).Value), "remote_user": givenText(opts.User),
		"private_key_file": givenText(opts.PrivateKey), "timeout": r.Flags.Timeout, "ask_pass": value.Bool(opts.AskPass),
		"connection_password_file": givenText(opts.ConnectionPasswordFile), "ssh_common_args": givenText(opts.SSHCommonArgs),
		"ssh_extra_args": givenText(opts.SSHExtraArgs), "scp_extra_args": givenText(opts.SCPExtraArgs),
		"sftp_extra_args": givenText(Optional[string]{opts.SFTPExtraArgs, opts.SFTPExtraArgs != ""}),
		"become":          value.Bool(r.Flags.Keywords[playbook.Become] != nil || cfg.Bool(config.DefaultBecome)), "become_user": givenText(opts.BecomeUser),
		"become_method":   cmp.Or(givenText(opts.BecomeMethod), cfg.Get(config.DefaultBecomeMethod).Value),
		"become_ask_pass": value.Bool(opts.AskBecomePass), "become_password_file": givenText(opts.BecomePasswordFile),
		"vault_ids": value.Strs(opts.VaultID), "ask_vault_pass": value.Bool(opts.AskVaultPassword), "vault_password_files": value.Strs(opts.VaultPasswordFile),
		"module_path": nil, "tags": value.Strs(tags), "skip_tags": value.Strs(r.Flags.SkipTags), "force_handlers": value.Bool(r.Flags.ForceHandlers),
		"syntax": value.Bool(false), "listtasks": value.Bool(false), "listtags": value.Bool(false), "step": value.Bool(opts.Step),
		"start_at_task": givenText(Optional[string]{opts.StartAtTask, opts.StartAtTask != ""}),
	} {
		flags.Set(name, cmp.Or[value.Value](v, value.Null{}))
	}
	if opts.ModulePath != nil {
		flags.Set("module_path", value.Strs(ExpandFolders(cfg, opts.ModulePath)))
	}
	if r.AdHoc != nil {
		flags.Set("module_name", value.Str(r.AdHoc.Module)).Set("module_args", value.Str(secrets.MaskSource(r.AdHoc.Args)))
		if cfg.Bool(config.DefaultNoLog) {
			flags.Set("module_args", value.Str(secret.Placeholder))
		}
	}
	return value.MaskedMap(secrets, flags)
}
