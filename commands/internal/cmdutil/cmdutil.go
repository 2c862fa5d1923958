// Package cmdutil is what commands share: their streams, flags, settings, vault keys, sources and runner.
package cmdutil

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"shevek/core/config"
	"shevek/core/report"
	"shevek/core/secret"
	"shevek/core/template"
	"shevek/core/terminal"
)

// Command is one entry of the table of commands: it has either Subcommands or Run.
type Command struct {
	Name        string
	Program     string // the Ansible program that it stands in for, if any
	Usage       string
	Operands    string   // as help shows them
	Examples    []string // command lines, without the program's name
	Hidden      bool
	Verbatim    bool       // its arguments are another program's to parse
	Flags       []cli.Flag // beside -v, -h and --version, which all commands have
	Subcommands []Command
	// Internal may return a hidden command to run in place of this one, for arguments that only Shevek gives.
	Internal func(args []string) (Command, bool)
	// Run is called once Flags have filled in the command's options.
	Run func(ctx context.Context, env *Env, operands []string) error
}

// Env is the surroundings of one call of a command.
type Env struct {
	terminal.Process
	Console     *report.Console
	Secrets     *secret.Set         // all that the command has met, even if the console reveals them
	Title       string              // as the user typed it: "ansible-vault view"
	AfterDashes int                 // how many of its operands have come after --
	Completing  bool                // it runs for a press of Tab, and so must run nothing of the project's
	Dir         string              // the working folder for its settings; "" for the process's
	Passwords   *template.Passwords // of the password lookup, if earlier runs share them; otherwise nil

	closers []func() // end what the command has started
}

// NewEnv returns the surroundings of a command in proc. The caller must close them.
func NewEnv(proc terminal.Process) *Env {
	env := &Env{Process: proc, Console: newConsole(proc), Secrets: &secret.Set{}, Title: filepath.Base(proc.Args[0])}
	env.Console.Secrets = env.Secrets
	return env
}

// Within returns the surroundings of a part of the command that runs beside others, with an environment,
// a folder and streams of its own, and no input. The caller must close them.
func (env *Env) Within(environ []string, dir string, stdout, stderr io.Writer) *Env {
	proc := terminal.Process{Args: env.Args, Environ: environ, Stdin: strings.NewReader(""), Stdout: stdout, Stderr: stderr}
	console := &report.Console{Out: stdout, Err: stderr, Colour: env.Console.Colour, Width: env.Console.Width, Secrets: env.Console.Secrets}
	return &Env{Process: proc, Console: console, Secrets: env.Secrets, Title: env.Title, Dir: dir}
}

// Close ends what the command has started.
func (env *Env) Close() {
	for _, end := range slices.Backward(env.closers) {
		end()
	}
	env.Console.CloseLog()
}

// newConsole returns a console that has colour and the terminal's width when
// standard output is a terminal.
func newConsole(proc terminal.Process) *report.Console {
	console := &report.Console{Out: proc.Stdout, Err: proc.Stderr}
	if file, ok := proc.Stdout.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		console.Terminal = proc.Getenv("TERM") != "dumb"
		console.Colour = console.Terminal && proc.Getenv("NO_COLOR") == ""
		if width, _, err := term.GetSize(int(file.Fd())); err == nil {
			console.Width = width - 1
			console.Watched = console.Terminal && width > 0 && proc.Getenv("TERM") != "" && proc.Getenv("CI") == ""
		}
	}
	return console
}

// Page shows text through the pager when standard output is a terminal.
func (env *Env) Page(cfg *config.Config, text string) {
	if !env.Process.Page(cfg.String(config.Pager), text) {
		env.Console.PrintData(text)
	}
}
