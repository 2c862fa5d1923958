package inventory

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/python/re"
	"shevek/core/template"
	"shevek/core/value"
)

// Options is what loading needs beside the sources. Only Config is required.
type Options struct {
	Config        *config.Config
	Reader        value.Reader     // for its vault keys and warnings; strings are always trusted
	Templates     *template.Engine // for constructed and generator
	PythonPlugins PythonPlugins

	CachedFacts func(host string) (*value.Map, error) // for constructed

	SkipScripts bool // they count as empty
	AskAfresh   bool // scripts are run, however young their cached answers

	ExtraVars *value.Map // for the option use_extra_vars
	Slice     Slice
	MustMatch bool // a part of a pattern that names nothing is an error
	Strict    bool // even a source that is absent or holds nothing is an error

	Warn    func(*value.Problem) // may be called by several goroutines at once
	Verbose func(level int, format string, args ...any)
	// Fallback is the inventory if no source is named, and the default one is not there.
	Fallback []Member
}

// Member is a host and its groups.
type Member struct {
	Name   string
	Groups []string
}

// New returns an inventory with no host, for AddHost to fill.
func New(o Options) *Inventory { return newInventory(o.withDefaults()) }

// Load reads sources in order: files, folders, scripts and comma-separated host
// lists. With none it reads those of the inventory setting. A source that cannot be read
// in full is an error, because a run on the rest could reach the wrong hosts.
func Load(ctx context.Context, sources []string, o Options) (*Inventory, error) {
	inv := newInventory(o.withDefaults())
	inv.files.reader = inv.Reader
	inv.files.extensions = o.Config.List(config.YAMLFilenameExtensions)
	inv.precedence = o.Config.List(config.VariablePrecedence)
	inv.mergesDeep = o.Config.String(config.DefaultHashBehaviour) == "merge"
	inv.given = sources
	if len(sources) == 0 {
		sources = o.Config.List(config.DefaultHostList)
	}
	l := loader{Inventory: inv, ctx: ctx, formats: inv.enabledFormats()}
	lenient := o.Config.IsSet(config.InventoryAnyUnparsedIsFailed) && !o.Config.Bool(config.InventoryAnyUnparsedIsFailed)
	anyRead := false
	for _, source := range sources {
		if source == "" {
			continue
		}
		// '-i localhost' is a common way to ask for the implicit host alone.
		optional := len(inv.given) == 0 || IsLocalhost(source) || lenient
		if !strings.Contains(source, ",") {
			source = o.Config.ExpandPath(source, o.Config.Dir())
		}
		inv.sources = append(inv.sources, source)
		inv.varsDirs = l.appendVarsDir(inv.varsDirs, source)
		read, err := l.source(source, optional)
		if err != nil {
			return nil, err
		}
		anyRead = anyRead || read
	}
	if err := l.checkDefined(); err != nil {
		return nil, err
	}
	if !anyRead && len(inv.given) == 0 && !o.Config.IsSet(config.DefaultHostList) && len(o.Fallback) > 0 {
		for _, member := range o.Fallback {
			inv.AddHost(member.Name, member.Groups, nil)
		}
		anyRead = true
	}
	switch {
	case anyRead:
		defer inv.keepSlice()
		return inv, inv.reconcile()
	case o.Config.Bool(config.InventoryUnparsedIsFailed):
		return nil, value.Problemf(nil, "No inventory was parsed, please check your configuration and options.")
	case o.Config.Bool(config.InventoryUnparsedWarning):
		inv.warnf(nil, "No inventory was parsed, only implicit localhost is available")
	}
	return inv, nil
}

func (o Options) withDefaults() Options {
	o.Reader.Marks |= value.Trusted
	if o.Warn == nil {
		o.Warn = func(*value.Problem) {}
	}
	if o.Verbose == nil {
		o.Verbose = func(int, string, ...any) {}
	}
	if o.Templates == nil {
		o.Templates = template.New(template.Options{Keys: o.Reader.Keys, Environ: o.Config.Environ(), Warn: o.Warn})
	}
	return o
}

// loader is the state of one Load.
type loader struct {
	undefined []undefinedGroup
	*Inventory
	ctx      context.Context
	formats  []format
	readDirs []string // beside the sources that have been read so far
}

func (l *loader) absolute(source string) string {
	if filepath.IsAbs(source) {
		return source
	}
	return filepath.Join(l.Config.Dir(), source)
}

func (l *loader) appendVarsDir(dirs []string, source string) []string {
	dir := l.absolute(source)
	info, err := os.Stat(dir)
	if err != nil && strings.Contains(source, ",") {
		return dirs
	}
	if err != nil || !info.IsDir() {
		dir = filepath.Dir(dir)
	}
	return append(slices.DeleteFunc(dirs, func(old string) bool { return old == dir }), dir)
}

// errNothing is the cause when a source has no content that a run could miss.
var errNothing = errors.New("holds no inventory")

// source reads one source, and reports whether it held an inventory. An optional one may be absent.
func (l *loader) source(name string, optional bool) (bool, error) {
	info, statErr := os.Stat(l.absolute(name))
	var cause error
	f := l.newFile(name, info, statErr)
	if statErr == nil && info.IsDir() {
		if read, err := l.folder(l.absolute(name)); read || err != nil {
			return read, err
		}
		cause = fmt.Errorf("the folder %w", errNothing)
	} else {
		cause = l.tryFormats(f)
	}
	if cause == nil {
		l.readDirs = l.appendVarsDir(l.readDirs, name)
		return true, nil
	}
	absent := optional && errors.Is(statErr, fs.ErrNotExist)
	if name == "/etc/ansible/hosts" && absent {
		return false, nil
	}
	problem := value.Because(cause, nil, "Unable to parse "+name+" as an inventory source")
	if errors.Is(cause, errors.ErrUnsupported) {
		problem.Err = &UnreadError{f.reading, cause}
	}
	harmless := absent || errors.Is(cause, errNothing)
	if !harmless || l.Strict || l.Config.Bool(config.InventoryAnyUnparsedIsFailed) {
		return false, problem
	}
	l.Warn(problem)
	return false, nil
}

// UnreadError is the cause when the plugin that a source needs cannot be run.
type UnreadError struct {
	Reading
	Cause error
}

func (e *UnreadError) Error() string { return e.Cause.Error() }

func (e *UnreadError) Unwrap() error { return e.Cause }

// onlyOurFault reports whether Ansible might have read the source. No other format
// is tried then.
func onlyOurFault(err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, value.ErrLimit)
}

func (l *loader) folder(dir string) (anyRead bool, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return false, value.Problemf(nil, "Cannot read the inventory folder: %w.", err)
	}
	for _, entry := range entries {
		ignored, err := l.ignored(entry.Name())
		if err == nil && !ignored {
			var read bool
			read, err = l.source(filepath.Join(dir, entry.Name()), false)
			anyRead = anyRead || read
		}
		if problem, ok := errors.AsType[*value.Problem](err); ok && !entry.IsDir() && !onlyOurFault(err) {
			problem.Remedy = "If " + entry.Name() + " is no inventory, add it to inventory_ignore_patterns, or move it."
		}
		if err != nil {
			return false, err
		}
	}
	return anyRead, nil
}

func (l *loader) ignored(name string) (bool, error) {
	if name[0] == '.' || name == "group_vars" || name == "host_vars" || name == "vars_plugins" ||
		slices.ContainsFunc(l.Config.List(config.InventoryIgnoreExts), func(end string) bool { return strings.HasSuffix(name, end) }) {
		return true, nil
	}
	for _, expression := range l.Config.List(config.InventoryIgnorePatterns) {
		compiled, err := re.Compile(expression, 0)
		if err != nil {
			return false, value.Problemf(nil, "inventory_ignore_patterns has an invalid expression: %w.", err)
		}
		if matched, err := compiled.Matches(name); matched || err != nil {
			return matched, err
		}
	}
	return false, nil
}

// SourceLayers returns the variables that the sources themselves give to each group and host.
func (inv *Inventory) SourceLayers() (layers []*value.Map) {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	for _, g := range inv.groups {
		layers = append(layers, g.vars...)
	}
	for _, h := range inv.hosts {
		layers = append(layers, h.vars...)
	}
	return layers
}
