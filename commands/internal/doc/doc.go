// Package doc is the command shevek doc, which stands in for ansible-doc.
package doc

import (
	"context"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/doc"
	"shevek/core/report"
	"shevek/core/value"
)

// Options are the command's flags and operands.
type Options struct {
	Names                 []string
	Type                  string
	List, ListFiles       bool
	Snippet               bool
	JSON                  bool
	ModulePath, RolesPath []string
	EntryPoint            cmdutil.Optional[string]
	PlaybookDir           string
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	opts := Options{Type: "module"}
	return cmdutil.Command{
		Name: "doc", Program: "ansible-doc", Usage: "describe modules, plugins, roles and keywords", Operands: "[PLUGIN...]",
		Examples: []string{
			"doc copy",
			"doc --list",
		},
		Flags: []cli.Flag{
			cmdutil.TextFlag(&opts.Type, "the `TYPE` of plugin: "+strings.Join(doc.Types(), ", "), "type", "t"),
			cmdutil.SwitchFlag(&opts.List, "list the plugins, or those of the named collections", "list", "l"),
			cmdutil.SwitchFlag(&opts.ListFiles, "list the plugins with their files", "list_files", "F"),
			cmdutil.SwitchFlag(&opts.Snippet, "show a task or a lookup to fill in", "snippet", "s"),
			cmdutil.SwitchFlag(&opts.JSON, "answer in JSON", "json", "j"),
			cmdutil.ListFlag(&opts.ModulePath, "look for plugins in `FOLDERS` too", "module-path", "M"),
			cmdutil.ListFlag(&opts.RolesPath, "look for roles in `FOLDERS` too", "roles-path", "r"),
			cmdutil.OptionalTextFlag(&opts.EntryPoint, "show only the entry point `NAME` of a role", "entry-point", "e"),
			cmdutil.TextFlag(&opts.PlaybookDir, "look for plugins and collections as a playbook in `FOLDER` would", "playbook-dir"),
		},
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			opts.Names = operands
			return Run(ctx, env, opts)
		},
	}
}

// Run shows the pages, or lists them.
func Run(ctx context.Context, env *cmdutil.Env, opts Options) error {
	if err := cmdutil.NeedChoice("-t/--type", opts.Type, doc.Types()); err != nil {
		return err
	}
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{})
	if err != nil {
		return err
	}
	if len(opts.Names) == 0 && !opts.List && !opts.ListFiles {
		return cmdutil.OptionsErrorf("Missing name(s), incorrect options passed for detailed documentation.")
	}
	query := doc.Query{
		Type: opts.Type, Names: opts.Names, List: opts.List, ListFiles: opts.ListFiles, Snippet: opts.Snippet, EntryPoint: opts.EntryPoint.Pointer(),
		PluginDirs: cmdutil.ExpandFolders(cfg, opts.ModulePath), RoleDirs: cmdutil.ExpandFolders(cfg, opts.RolesPath),
		PlaybookDir: cmdutil.ExpandFile(cfg, opts.PlaybookDir),
	}
	answer, err := env.LookUpDoc(cfg, env.NewBridge(cfg, cmdutil.SourceOptions{}, &cmdutil.Sources{}, nil), query)
	if err != nil {
		return err
	}
	if opts.JSON {
		text, err := value.JSON{Indent: "    ", SortKeys: true}.Format(answer.Data)
		env.Console.Print(report.Plain, text)
		return err
	}
	if answer.Text != "" {
		env.Page(cfg, answer.Text)
	}
	return nil
}
