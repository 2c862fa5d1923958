package cmdutil

import (
	"cmp"
	"os"
	"slices"
	"syscall"

	"shevek/core/atomicfile"
	"shevek/core/config"
	"shevek/core/nss"
	"shevek/core/report"
	"shevek/core/value"
)

// ConfigOptions say how a command wants its settings read.
type ConfigOptions struct {
	File          string // "" for the one that a search finds
	Reveal        bool   // secrets are not masked
	Log           bool   // log_path applies; it never does to a command that prints secrets
	JSON          bool   // the output is JSON of Shevek's own, which -v must not spoil
	ListsSettings bool   // the command itself says which settings are not honoured
}

// LoadConfig reads the settings and warns of those that Shevek does not honour.
func (env *Env) LoadConfig(opts ConfigOptions) (*config.Config, error) {
	cfg, err := env.readConfig(opts.File)
	if err != nil {
		return nil, err
	}
	if opts.Reveal || cfg.Bool(config.Reveal) {
		env.Console.Secrets = nil
	}
	if opts.Log {
		env.openLog(cfg)
	}
	env.ConfigureConsole(cfg)
	env.Console.VerboseToErr = env.Console.VerboseToErr || opts.JSON
	if cfg.File == "" {
		env.Console.Verbose(1, "No config file found; using defaults")
	} else {
		env.Console.Verbose(1, "Using %s as config file", cfg.File)
	}
	warnings := cfg.Warnings
	if !opts.ListsSettings {
		warnings = slices.Concat(warnings, cfg.Unhonoured())
	}
	for _, warning := range warnings {
		env.Console.Warn(warning)
	}
	return cfg, nil
}

// QuietConfig reads the settings, and says nothing about them.
func (env *Env) QuietConfig() (*config.Config, error) { return env.readConfig("") }

// readConfig searches for the file when it is "".
func (env *Env) readConfig(file string) (*config.Config, error) {
	dir, err := syscall.Getwd() // without links, like Python's and unlike $PWD
	dir = cmp.Or(env.Dir, dir)
	if err != nil {
		return nil, value.Problemf(nil, "Cannot find the working folder: %w.", err)
	}
	var cfg *config.Config
	if file == "" {
		cfg, err = config.Load(env.Environ, dir)
	} else {
		cfg, err = config.LoadFile(env.Environ, dir, file)
	}
	if err != nil {
		return nil, Exit(ExitOptions, err)
	}
	return cfg, nil
}

// ConfigureConsole applies the settings of colour and verbosity.
func (env *Env) ConfigureConsole(cfg *config.Config) {
	console := env.Console
	console.Colour = console.Colour && !cfg.Bool(config.AnsibleNocolor) || cfg.Bool(config.AnsibleForceColor)
	console.HideDeprecations = !cfg.Bool(config.DeprecationWarnings)
	console.VerboseToErr = cfg.Bool(config.VerboseToStderr)
	if console.Verbosity == 0 {
		console.Verbosity = cfg.Int(config.DefaultVerbosity)
	}
	for colour, setting := range []config.String{
		report.OK: config.ColorOK, report.Changed: config.ColorChanged, report.Skipped: config.ColorSkip, report.Included: config.ColorIncluded,
		report.Failed: config.ColorError, report.Unreachable: config.ColorUnreachable, report.Warned: config.ColorWarn,
		report.Deprecation: config.ColorDeprecate, report.Verbose: config.ColorVerbose, report.Aside: config.ColorDebug,
		report.DiffAdded: config.ColorDiffAdd, report.DiffRemoved: config.ColorDiffRemove, report.DiffPlace: config.ColorDiffLines,
	} {
		if name := cfg.String(setting); cfg.IsSet(setting) && !console.Palette.Set(report.Colour(colour), name) {
			console.Warn(value.Problemf(cfg.Get(setting).Origin.Pos, "%s is '%s', which is not a colour.", setting, name).
				WithRemedy("Use a name such as 'bright blue', or one of color0-color255, rgb000-rgb555 and gray0-gray23."))
		}
	}
}

// openLog starts the log of log_path, if that is set.
func (env *Env) openLog(cfg *config.Config) {
	path := cfg.String(config.DefaultLogPath)
	if path == "" {
		return
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err == nil && env.Console.Secrets == nil {
		err = makePrivate(file)
	}
	if err != nil {
		env.Console.Warnf("The run is not logged: %v.", err)
		return
	}
	log := &report.Log{File: file, PID: os.Getpid(), User: env.Getenv("USER"), Verbosity: cfg.Int(config.LogVerbosity)}
	if me, err := nss.CurrentUser(); err == nil {
		log.User = me.Username
	}
	env.Console.Log = log
}

// makePrivate keeps an open log to its owner, or else closes it.
func makePrivate(file *os.File) error {
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() && info.Mode()&atomicfile.Private != 0 {
		err = file.Chmod(info.Mode() &^ atomicfile.Private)
	}
	if err != nil {
		file.Close()
	}
	return err
}
