package inventory

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"shevek/core/config"
	"shevek/core/value"
)

// format is one of Ansible's inventory plugins.
type format struct {
	name    string
	accepts func(*file) bool
	read    func(*file) error
}

func allFormats() []format {
	return []format{
		{"host_list", (*file).isHostList, func(f *file) error { return f.readHostList(false) }},
		{"advanced_host_list", (*file).isHostList, func(f *file) error { return f.readHostList(true) }},
		{"script", (*file).isExecutable, (*file).readScript},
		{"auto", func(f *file) bool { return f.hasExt(".yml", ".yaml") }, (*file).readAuto},
		{"yaml", func(f *file) bool { return f.hasExt("") || f.hasExt(f.files.extensions...) }, (*file).readYAML},
		{"ini", func(f *file) bool { return f.info != nil && !f.hasExt(".toml") }, (*file).readINI},
		{"toml", func(f *file) bool { return f.hasExt(".toml") }, (*file).readTOML},
		{"constructed", (*file).isPluginConfig, func(f *file) error { return f.readPlugin("constructed") }},
		{"generator", (*file).isPluginConfig, func(f *file) error { return f.readPlugin("generator") }},
	}
}

func (inv *Inventory) enabledFormats() []format {
	var enabled []format
	known := allFormats()
	for _, name := range inv.Config.List(config.InventoryEnabled) {
		if i := slices.IndexFunc(known, func(f format) bool { return f.name == value.PluginName(name) }); i >= 0 {
			enabled = append(enabled, known[i])
		} else if inv.hasPythonPlugin(name) {
			enabled = append(enabled, format{name, func(*file) bool { return true }, func(f *file) error { return f.readWithPython(name) }})
		} else {
			inv.warnf(nil, "There is no inventory plugin '%s', which enable_plugins names.", name)
		}
	}
	return enabled
}

// file is a source that is not a folder. It is read and parsed at most once,
// however many formats try it.
type file struct {
	*loader
	name    string
	info    fs.FileInfo // nil when there is no such file
	statErr error
	origin  *value.Map
	text    func() (*value.Source, error)
	data    func() (value.Value, error)
	reading Reading // of the format that is being tried
}

// Reading is a source, and the plugin that read it.
type Reading struct {
	Source, Plugin string
	InPython       bool
}

// Readings returns the files and host lists that Load could read.
func (inv *Inventory) Readings() []Reading { return inv.readings }

func (l *loader) newFile(name string, info fs.FileInfo, statErr error) *file {
	f := &file{loader: l, name: name, info: info, statErr: statErr, origin: originLayer(value.Str(name), value.Str("None"))} // text, in Ansible
	if info != nil {
		f.origin = originLayer(value.Str(name), value.Str(filepath.Dir(l.absolute(name))))
	}
	f.text = sync.OnceValues(func() (*value.Source, error) {
		src, err := l.Reader.Open(l.absolute(name))
		if err == nil {
			src.Text = value.DecodeText(src.Text)
		}
		return src, err
	})
	f.data = sync.OnceValues(func() (value.Value, error) {
		src, err := f.text()
		if err != nil {
			return nil, err
		}
		return l.Reader.Data(src)
	})
	return f
}

func (f *file) hasExt(extensions ...string) bool {
	return f.info != nil && slices.Contains(extensions, filepath.Ext(strings.TrimLeft(filepath.Base(f.name), ".")))
}

func (f *file) isPluginConfig() bool {
	return f.hasExt("", ".config") || f.hasExt(f.files.extensions...)
}

func (f *file) pos() *value.Pos { return &value.Pos{Source: &value.Source{Name: f.name}} }

// otherFormat marks the failure of a format that the file was probably not meant to be in.
type otherFormat struct{ error }

func (e otherFormat) Unwrap() error { return e.error }

// lastWord marks a failure after which no other format is tried.
type lastWord struct{ error }

// tryFormats returns nil once a format has read f. Otherwise it returns one
// failure: that of the format which the file was most likely meant to be in.
func (l *loader) tryFormats(f *file) error {
	var likely, other error
	for _, format := range l.formats {
		// INI would take what is left of damaged YAML or JSON for the name of a host.
		if !format.accepts(f) || format.name == "ini" && likely != nil && f.looksLikeYAML() {
			continue
		}
		f.reading = Reading{Source: f.name, Plugin: format.name}
		err := format.read(f)
		if onlyOurFault(err) {
			return err
		}
		switch err := err.(type) { //nolint:errorlint // the marks are never wrapped
		case nil:
			l.Verbose(3, "Parsed %s inventory source with %s plugin", f.name, format.name)
			l.readings = append(l.readings, f.reading)
			return nil
		case lastWord:
			return err.error
		case otherFormat:
			other = err.error
		default:
			likely = cmp.Or[error](likely, value.Because(err, nil, "Failed to parse inventory with '"+format.name+"' plugin"))
		}
	}
	var missing *fs.PathError
	if errors.As(f.statErr, &missing) {
		other = missing.Err
	}
	return cmp.Or(likely, other, errors.New("no enabled inventory plugin reads this kind of file"))
}

func (f *file) isHostList() bool { return f.info == nil && strings.Contains(f.name, ",") }

func (f *file) readHostList(ranges bool) error {
	for _, entry := range appendTerms(nil, strings.Split(f.name, ",")) {
		if ranges {
			err := f.addHosts(entry, f.ungrouped, nil, nil)
			if errors.As(err, new(notARange)) {
				f.Verbose(3, "Unable to parse address from hostname, leaving unchanged: %s", value.AsProblem(err).Message())
				f.ungrouped.add(f.addHost(entry, f.origin, nil))
			} else if err != nil {
				return err
			}
		} else if name, port := SplitAddress(entry); f.hostNamed[name] == nil {
			f.ungrouped.add(f.addHost(name, f.origin, portLayer(port, nil)))
		}
	}
	return nil
}

func portLayer(port int, pos *value.Pos) *value.Map {
	if port == 0 {
		return nil
	}
	layer := value.NewMap(1)
	layer.Put(value.String{Text: "ansible_port", Pos: pos}, value.NewInt(port))
	return layer
}

// addHosts adds the hosts of an entry such as web[1:3]:2222 to g. They share vars.
func (f *file) addHosts(entry string, g *group, vars *value.Map, pos *value.Pos) error {
	if entry == "" {
		return value.Problemf(pos, "A host's name cannot be empty.")
	}
	names := []string{entry}
	port := 0
	if strings.Contains(entry, ":") {
		names[0], port, _ = splitAddress(entry, true)
	}
	if strings.Contains(names[0], "[") {
		var err error
		if names, err = ExpandRanges(names[0], f.Config.Int(config.InventoryMaxRange), pos); err != nil {
			return err
		}
	}
	ports := portLayer(port, pos)
	for _, name := range names {
		h := f.addHost(name, f.origin, ports)
		g.add(h)
		h.addVars(vars)
	}
	return nil
}

// namedGroup returns the group that a key or list item of a structured source names.
func (f *file) namedGroup(name value.Value, near *value.Pos) (*group, error) {
	text, ok := name.(value.String)
	if !ok || text.Text == "" {
		return nil, value.Problemf(cmp.Or(value.PosOf(name), near), "A group's name must be text, not %s.", value.Repr(name)).
			WithRemedy("Put quotes around it.")
	}
	return f.addGroup(f.groupName(text.Text)), nil
}
