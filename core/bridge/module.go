package bridge

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/module"
	"shevek/core/value"
)

// importsUtils matches what makes a module one that Ansible packs.
var importsUtils = value.LazyRegexp(`(?:from|import) +(?:ansible|ansible_collections\.\w+\.\w+\.plugins)\.module_utils\b|from +\.\.+ *module_utils\b|INCLUDE_ANSIBLE_MODULE_COMMON`)

// readModule returns a module's file, and how it takes its arguments.
func readModule(path string) (module.Style, []byte, error) {
	content, err := value.ReadFile(path)
	isControl := func(r rune) bool { return r < ' ' && !strings.ContainsRune("\a\b\t\n\f\r\x1b", r) || r == 0x7f }
	switch {
	case err != nil:
		return "", nil, err
	case bytes.ContainsFunc(content[:min(len(content), 1024)], isControl):
		return module.StyleBinary, content, nil
	case importsUtils().Match(content):
		return module.StylePython, content, nil
	case bytes.Contains(content, []byte(module.JSONArgsMark)):
		return module.StyleJSONArgs, content, nil
	case bytes.Contains(content, []byte("WANT_JSON")):
		return module.StyleWantJSON, content, nil
	}
	return module.StyleOld, content, nil
}

// Packed is a module, ready to be sent to any node.
type Packed struct {
	Style   module.Style
	Shebang string // the words after #!, if the file has one
	Upload  *module.Upload
	// Version is that of the ansible-core that packed it, and Takes names the _ansible_* arguments
	// that it knows. Both are empty for a module that needs no packing.
	Version string
	Takes   []string
}

// Settings are what a module is told of its task.
type Settings struct {
	Interpreter string
	NoLog       bool
	Facility    value.Value // for syslog, if not the one in Config
	RemoteTmp   string
	Config      *config.Config
}

// Prepare makes call one of this module.
func (p Packed) Prepare(call *module.Call, s Settings) {
	var tracebacks []string
	if call.Verbosity >= 3 {
		tracebacks = []string{"error"}
	}
	all := value.NewMap(16).Set("check_mode", value.Bool(call.Check)).Set("no_log", value.Bool(s.NoLog)).Set("debug", value.Bool(false)).
		Set("diff", value.Bool(call.Diff)).Set("verbosity", value.NewInt(call.Verbosity)).
		Set("version", value.Str(cmp.Or(p.Version, s.Config.String(config.CompatVersion)))).Set("module_name", value.Str(call.Name)).
		Set("syslog_facility", cmp.Or(s.Facility, s.Config.Get(config.DefaultSyslogFacility).Value)).
		Set("selinux_special_fs", value.Strs(s.Config.List(config.DefaultSelinuxSpecialFs))).Set("socket", value.Null{}).
		Set("shell_executable", value.Str(s.Config.String(config.DefaultExecutable))).
		Set("keep_remote_files", value.Bool(s.Config.Bool(config.DefaultKeepRemoteFiles))).Set("tmpdir", value.Null{}).
		Set("remote_tmp", value.Str(s.RemoteTmp)).Set("tracebacks_for", value.Strs(tracebacks))
	internal := value.NewMap(all.Len())
	for name, v := range all.All() {
		if p.Takes == nil || slices.Contains(p.Takes, name) {
			internal.Set("_ansible_"+name, v)
		}
	}
	call.Upload = p.Upload
	call.External = &module.External{Style: p.Style, Interpreter: s.Interpreter, Internal: internal}
}

// Pack returns the module of a name, whose file is at path. One that imports module_utils is packed
// by ansible-core, with all that it imports, once unless the file changes.
func (b *Bridge) Pack(name, path string) (Packed, error) {
	return b.packed.Get(path, func(path string) (Packed, error) {
		style, content, err := readModule(path)
		p := Packed{Style: style}
		if first, _, _ := bytes.Cut(content, []byte("\n")); style != module.StyleBinary && bytes.HasPrefix(first, []byte("#!")) {
			p.Shebang = strings.TrimSpace(string(first[2:]))
		}
		if style == module.StylePython {
			content, err = b.build(name, path, &p)
		}
		p.Upload = module.BytesUpload(content)
		return p, err
	})
}

func (b *Bridge) build(name, path string, p *Packed) ([]byte, error) {
	args := value.NewMap(2).Set("name", value.Str(name)).Set("path", value.Str(path)).Set("placeholder", value.Str(module.ParamsName))
	// The tasks of other hosts may be waiting for this, so no one task can cancel it.
	result, err := b.call(context.Background(), request{op: "modules.pack", what: "The module '" + name + "'", args: args})
	if err != nil {
		return nil, err
	}
	built, _ := result.(*value.Map)
	takes, _ := built.Get("takes")
	p.Version = text(built, "version")
	p.Takes = value.Texts(takes)
	return []byte(text(built, "wrapper")), nil
}
