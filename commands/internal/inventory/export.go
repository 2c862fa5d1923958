package inventory

import (
	"context"
	"io"
	"slices"
	"strings"

	"shevek/commands/internal/cmdutil"
	"shevek/core/export"
	"shevek/core/inventory"
	"shevek/core/report"
	"shevek/core/terminal"
	"shevek/core/value"
)

// Formats returns the choices of --format.
func Formats() []string { return []string{"csv", "ssh-config", "file-sd"} }

func (opts Options) evaluates() bool { return opts.Resolve || opts.Format.Given }

// fields returns nil if none are chosen.
func (opts Options) fields() (names []string) {
	for name := range strings.SplitSeq(strings.Join(opts.Fields, ","), ",") {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func checkExportOptions(opts Options) error {
	if opts.Format.Given {
		if err := cmdutil.NeedChoice("--format", opts.Format.Value, Formats()); err != nil {
			return err
		}
	}
	switch {
	case opts.Format.Given && opts.Diff.Given:
		return cmdutil.OptionsErrorf("--format cannot be used with --diff.")
	case (opts.Format.Given || opts.Diff.Given) && (opts.YAML || opts.TOML):
		return cmdutil.OptionsErrorf("--yaml and --toml cannot be used with --format or --diff.")
	case opts.evaluates() && (opts.Export || opts.Graph || opts.Explain.Given):
		return cmdutil.OptionsErrorf("Templates are evaluated for each host, so --resolve and --format cannot be used with --export, --graph or --explain.")
	case opts.Fields != nil && (!opts.evaluates() || opts.fields() == nil):
		return cmdutil.OptionsErrorf("--fields needs the names of variables, and --resolve or --format.")
	case opts.Reveal && !opts.evaluates() && !opts.Diff.Given:
		return cmdutil.OptionsErrorf("--reveal needs --resolve, --format or --diff.")
	case opts.Port != "" && opts.Format.Value != "file-sd":
		return cmdutil.OptionsErrorf("--port needs --format file-sd.")
	}
	for _, name := range opts.fields() {
		if opts.Format.Value == "ssh-config" && !slices.Contains(export.SSHVariables(), name) {
			return cmdutil.OptionsErrorf("ssh-config has no use for '%s'. It takes %s.", name, strings.Join(export.SSHVariables(), ", "))
		}
	}
	return nil
}

// show writes the result of the chosen action. differs is for --diff.
func show(ctx context.Context, env *cmdutil.Env, opts Options, view inventory.View, facts *cmdutil.CachedFacts, w io.Writer) (differs bool, err error) {
	end := "\n"
	if opts.Output != "" {
		end = ""
	}
	if !opts.evaluates() && !opts.Diff.Given {
		return false, showInventory(opts, view, w, end)
	}
	exporter := export.New(export.Options{View: view, Facts: facts.Cache(), Secrets: env.Secrets, Reveal: opts.Reveal, Fields: opts.fields()})
	defer func() {
		for _, warning := range exporter.Warnings() {
			env.Console.Warn(warning)
		}
	}()
	var data []byte
	switch opts.Format.Value {
	case "csv":
		data, err = exporter.CSV(ctx)
	case "ssh-config":
		data, err = exporter.SSHConfig(ctx)
	case "file-sd":
		data, err = exporter.FileSD(ctx, opts.Port)
	default:
		if opts.Resolve {
			if view, err = resolve(ctx, opts, exporter); err != nil {
				return false, err
			}
		}
		if !opts.Diff.Given {
			return false, showInventory(opts, view, w, end)
		}
		data, err = diff(env, opts, exporter, view)
		differs = len(data) > 0
	}
	if err != nil {
		return false, err
	}
	if terminal.Is(w) {
		data = []byte(report.Inert(string(data)))
	}
	_, err = w.Write(data)
	return differs, err
}

func resolve(ctx context.Context, opts Options, exporter *export.Exporter) (inventory.View, error) {
	view := exporter.View
	hosts, err := view.Select(inventory.Pattern{inventory.All}, view.Limit)
	if opts.Host.Given {
		hosts, err = oneHost(opts, view)
	}
	if err != nil {
		return view, err
	}
	return exporter.Resolve(ctx, hosts)
}

func diff(env *cmdutil.Env, opts Options, exporter *export.Exporter, view inventory.View) ([]byte, error) {
	earlier, err := view.Reader.Open(view.Config.ExpandPath(opts.Diff.Value, view.Config.Dir()))
	if err != nil {
		return nil, value.Because(err, nil, "Cannot read the listing to compare with")
	}
	lines, err := exporter.Diff(earlier, view, env.Console.Verbosity > 0)
	var text []byte
	for _, line := range lines {
		text = append(text, report.Inert(strings.ReplaceAll(line, "\n", `\n`))+"\n"...)
	}
	return text, err
}
