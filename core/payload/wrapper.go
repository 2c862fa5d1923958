package payload

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/value"
)

// A wrapper is a POSIX shell script. Its second line gives the version of the format, and
// it ends in the call, as JSON in a here-document that the shell never reaches.
const (
	wrapperHead    = "#!/bin/sh\n# Shevek payload, format "
	wrapperVersion = "1"
	callOpen       = "\n: <<'SHEVEK_CALL'\n"
	callClose      = "\nSHEVEK_CALL\n"
)

// New returns the payload of a call. It notes which values come from a vault, so they
// must still have their marks.
func New(call module.Call, env []string) *Payload {
	p := &Payload{
		Format: Wrapper, Version: wrapperVersion, Module: call.Name, Args: call.Args, Env: env,
		Check: call.Check, Diff: call.Diff, Verbosity: call.Verbosity, RemoteTmp: call.RemoteTmp, OpenFiles: call.OpenFiles, Python: call.Python,
	}
	for name, v := range call.Args.All() {
		if FromVault(v) {
			p.Vaulted = append(p.Vaulted, name)
		}
	}
	if call.Upload != nil && call.Upload.Secret {
		p.Vaulted = append(p.Vaulted, SourceName)
	}
	return p
}

// FileName returns what a wrapper is called on a node.
func (p *Payload) FileName() string { return "Shevek_" + all.Modules().ShortName(p.Module) + ".sh" }

// Wrap returns the wrapper's text. It first runs start, which is shell that may replace the
// process, and then looks for shevek on the PATH.
func (p *Payload) Wrap(start string) ([]byte, error) {
	m := value.NewMap(12).Set("module", value.Str(p.Module)).Set("args", p.Args).Set("environment", value.Strs(p.Env)).
		Set("check", value.Bool(p.Check)).Set("diff", value.Bool(p.Diff)).Set("verbosity", value.NewInt(p.Verbosity)).
		Set("remote_tmp", value.Str(p.RemoteTmp)).Set("python", value.Str(p.Python)).
		Set("no_log", value.Bool(p.NoLog)).Set("vaulted", value.Strs(p.Vaulted))
	if p.OpenFiles > 0 {
		m.Set("open_files", value.NewInt(p.OpenFiles))
	}
	if p.Source != nil {
		m.Set("source", EncodeUpload(p.Source.Upload).Set("path", value.Str(p.Source.Path)))
	}
	call, err := value.JSON{Indent: "  "}.Format(m)
	if err != nil {
		return nil, err
	}
	return []byte(wrapperHead + wrapperVersion + `
# One module call. To repeat it, run this file with sh, as the user that the task ran as.
# Its arguments are at the end, and may be edited.
` + start + `
command -v shevek >/dev/null && exec shevek payload run "$0"
echo "$0: this user has no Shevek agent here, and shevek is not on the PATH" >&2
exit 127` + callOpen + call + callClose), nil
}

func parseWrapper(text string) (*Payload, error) {
	version, _, _ := strings.Cut(text[len(wrapperHead):], "\n")
	if version != wrapperVersion {
		return nil, fmt.Errorf("it has format %.20q, which needs a later Shevek", version)
	}
	_, call, opened := strings.Cut(text, callOpen)
	call, _, closed := strings.Cut(call+"\n", callClose)
	if !opened || !closed {
		return nil, damagedf("it is cut short")
	}
	m, err := parseObject("its call", call)
	if err != nil {
		return nil, err
	}
	known := []string{"module", "args", "environment", "check", "diff", "verbosity", "remote_tmp", "python", "no_log", "vaulted", "source"}
	kinds := []string{"str", "dict", "list", "bool", "bool", "int", "str", "str", "bool", "list", "dict"}
	for name, v := range m.All() {
		if i := slices.Index(known, name); i < 0 {
			return nil, damagedf("its call has the unknown key %q. %s", name, value.DidYouMean(name, known))
		} else if v.Type() != kinds[i] {
			return nil, damagedf("%q must be a %s, and is a %s", name, kinds[i], v.Type())
		}
	}
	word := func(name string) string { return value.Field[value.String](m, name).Text }
	flag := func(name string) bool { return bool(value.Field[value.Bool](m, name)) }
	list := func(name string) []string { v, _ := m.Get(name); return value.Texts(v) }
	p := &Payload{
		Format: Wrapper, Version: version, Module: word("module"), Args: value.Field[*value.Map](m, "args"), Env: list("environment"),
		Check: flag("check"), Diff: flag("diff"), Verbosity: int(intField(m, "verbosity")), RemoteTmp: word("remote_tmp"), OpenFiles: int(intField(m, "open_files")), Python: word("python"),
		NoLog: flag("no_log"), Vaulted: list("vaulted"),
	}
	if p.Module == "" || p.Args == nil {
		return nil, damagedf("its call lacks the module or the arguments")
	}
	if source := value.Field[*value.Map](m, "source"); source != nil {
		p.Source = &Source{Path: value.Field[value.String](source, "path").Text, Upload: DecodeUpload(source)}
	}
	return p, nil
}

func intField(m *value.Map, name string) int64 {
	n, _ := value.Field[value.Int](m, name).Int64()
	return n
}
