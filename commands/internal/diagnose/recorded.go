package diagnose

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/config"
	"shevek/core/diagnose"
	"shevek/core/inventory"
	"shevek/core/recording"
	"shevek/core/value"
)

// fromFlag refuses the flags that say where hosts come from, or how they are reached.
func (opts *Options) fromFlag() cli.Flag {
	allowed := []string{"from", "json", "html", "save", "image", "limit", "reveal", "verbose", "vault-id", "vault-password-file", "ask-vault-password"}
	return &cli.StringFlag{Name: "from", Usage: "reach no host, but explain the failures of the recording in `FILE`", Action: func(c *cli.Context, path string) error {
		for _, flag := range c.App.Flags {
			if name := flag.Names()[0]; c.IsSet(name) && !slices.Contains(allowed, name) {
				return cmdutil.UsageErrorf("argument --%s: not allowed with argument --from, which reads no inventory and reaches no host", name)
			}
		}
		if path == "" {
			return cmdutil.UsageErrorf("--from needs the name of a file")
		}
		opts.From = cmdutil.Optional[string]{Value: path, Given: true}
		return nil
	}}
}

func fromRecording(ctx context.Context, env *cmdutil.Env, opts Options) error {
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{Reveal: opts.Reveal, JSON: opts.JSON})
	if err != nil {
		return err
	}
	keys, err := env.LoadKeys(ctx, cfg, opts.KeyOptions, cmdutil.KeyRequest{})
	if err != nil {
		return err
	}
	reader := value.Reader{Secrets: env.Secrets}
	if len(keys.Keys) > 0 {
		reader.Keys = keys
	}
	recorded, err := recording.Open(opts.From.Value, reader)
	if err != nil {
		return err
	}
	if !recorded.Complete {
		env.Console.Warnf("The recording %s ends before its run did: the run was interrupted or killed, or the file is cut short.", recorded.Path)
	}
	wanted, err := selectHosts(env, cfg, opts, recorded)
	if err != nil {
		return err
	}
	history := diagnose.NewHistory(recorded, func(host string) bool { return wanted[host] }, env.Secrets, env.Console.Secrets == nil)
	found := history.Explain()
	var hosts []*diagnose.Host
	if opts.Save != "" {
		hosts = history.Hosts(found, env.Secrets)
	}
	return show(env, opts, hosts, found)
}

// selectHosts returns the recorded hosts that the pattern and the limit match.
func selectHosts(env *cmdutil.Env, cfg *config.Config, opts Options, recorded *recording.Recording) (_ map[string]bool, err error) {
	var limit inventory.Pattern
	if opts.Limit.Given {
		if limit, err = inventory.ParseLimit(opts.Limit.Value); err != nil {
			return nil, err
		}
	}
	inv := inventory.New(inventory.Options{Config: cfg, Warn: env.Console.Warn})
	for _, h := range recorded.Hosts {
		inv.AddHost(h.Name, h.Groups, nil)
	}
	hosts, err := inv.Select(inventory.ParsePattern(opts.Pattern), limit)
	if err != nil {
		return nil, err
	}
	if len(hosts) == 0 {
		return nil, value.Problemf(nil, "No host in the recording %s matches '%s'.", recorded.Path, opts.Pattern)
	}
	wanted := map[string]bool{}
	for _, h := range hosts {
		wanted[h.Name] = true
	}
	return wanted, nil
}
