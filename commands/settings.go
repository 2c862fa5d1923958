package commands

import (
	"os"
	"slices"
	"syscall"

	"shevek/core/atomicfile"
	"shevek/core/config"
	"shevek/core/nss"
	"shevek/core/report"
	"shevek/core/value"
)

// loadConfig reads the settings and warns of those that Shevek does not honour.
func (inv *invocation) loadConfig() (*config.Config, error) {
	return inv.loadConfigFile("")
}

// loadConfigFile is loadConfig for a named file, or with "" for the one that a search finds.
func (inv *invocation) loadConfigFile(file string) (*config.Config, error) {
	cfg, err := inv.readConfig(file)
	if err != nil {
		return nil, err
	}
	if inv.Bool("reveal") || cfg.Bool(config.Reveal) {
		inv.console.Secrets = nil
	}
	if inv.logged {
		inv.openLog(cfg)
	}
	inv.configureConsole(cfg)
	inv.console.VerboseToErr = inv.console.VerboseToErr || inv.ownJSON && inv.Bool("json")
	if cfg.File == "" {
		inv.console.Verbose(1, "No config file found; using defaults")
	} else {
		inv.console.Verbose(1, "Using %s as config file", cfg.File)
	}
	warnings := cfg.Warnings
	if !inv.listsSettings {
		warnings = slices.Concat(warnings, cfg.Unhonoured())
	}
	for _, warning := range warnings {
		inv.console.Warn(warning)
	}
	return cfg, nil
}

// quietConfig reads the settings, and says nothing about them.
func (inv *invocation) quietConfig() (*config.Config, error) { return inv.readConfig("") }

// readConfig searches for the file when it is "".
func (inv *invocation) readConfig(file string) (*config.Config, error) {
	dir, err := syscall.Getwd() // without links, like Python's and unlike $PWD
	if err != nil {
		return nil, value.Problemf(nil, "Cannot find the working folder: %w.", err)
	}
	var cfg *config.Config
	if file == "" {
		cfg, err = config.Load(inv.proc.Env, dir)
	} else {
		cfg, err = config.LoadFile(inv.proc.Env, dir, file)
	}
	if err != nil {
		return nil, exitWith(exitOptions, err)
	}
	return cfg, nil
}

// configureConsole applies the settings of colour and verbosity.
func (inv *invocation) configureConsole(cfg *config.Config) {
	console := inv.console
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
func (inv *invocation) openLog(cfg *config.Config) {
	path := cfg.String(config.DefaultLogPath)
	if path == "" {
		return
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err == nil && inv.console.Secrets == nil {
		err = makePrivate(file)
	}
	if err != nil {
		inv.console.Warnf("The run is not logged: %v.", err)
		return
	}
	log := &report.Log{File: file, PID: os.Getpid(), User: inv.proc.Getenv("USER"), Verbosity: cfg.Int(config.LogVerbosity)}
	if me, err := nss.CurrentUser(); err == nil {
		log.User = me.Username
	}
	inv.console.Log = log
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
