package payload

import (
	"bytes"
	"encoding/base64"
	"io"
	"strings"

	"shevek/core/value"
)

// manifestMark parts the script that starts a PowerShell payload from its JSON manifest.
const manifestMark = "\x00\x00\x00\x00"

func parsePowerShell(text string) (*Payload, error) {
	manifest, err := parseObject("its manifest", text[strings.LastIndex(text, manifestMark)+len(manifestMark):])
	if err != nil {
		return nil, err
	}
	read := oldManifest
	if manifest.Has("scripts") {
		read = newManifest
	}
	args, env, scripts := read(manifest)
	p, err := fromAnsibleArgs(PowerShell, args)
	if err != nil {
		return nil, err
	}
	for name, v := range env.All() {
		p.Env = append(p.Env, name+"="+value.Text(v))
	}
	for name, encoded := range scripts.All() {
		content, err := base64.StdEncoding.DecodeString(value.Text(encoded))
		if err != nil {
			return nil, damagedf("%s is not base64: %w", name, err)
		}
		p.ArchiveSize += int64(len(content))
		p.Entries = append(p.Entries, Entry{Name: name, Size: int64(len(content)), open: func() (io.ReadCloser, error) {
			return io.NopCloser(bytes.NewReader(content)), nil
		}})
	}
	return p, nil
}

// oldManifest reads that of ansible-core before 2.19. The scripts are in base64, by name.
func oldManifest(m *value.Map) (args, env, scripts *value.Map) {
	scripts = value.NewMap(4).Set("module.ps1", value.Field[value.String](m, "module_entry"))
	for name, encoded := range value.Field[*value.Map](m, "powershell_modules").All() {
		scripts.Set(name+".psm1", encoded)
	}
	for name, encoded := range value.Field[*value.Map](m, "csharp_utils").All() {
		scripts.Set(name+".cs", encoded)
	}
	return value.Field[*value.Map](m, "module_args"), value.Field[*value.Map](m, "environment"), scripts
}

// newManifest reads that of ansible-core 2.19 and later.
func newManifest(m *value.Map) (args, env, scripts *value.Map) {
	scripts = &value.Map{}
	for name, script := range value.Field[*value.Map](m, "scripts").All() {
		fields, _ := script.(*value.Map)
		scripts.Set(name, value.Field[value.String](fields, "script"))
	}
	for _, action := range objects(m, "actions") {
		params := value.Field[*value.Map](action, "params")
		for _, variable := range objects(params, "Variables") {
			if value.Field[value.String](variable, "Name").Text == "complex_args" {
				args = value.Field[*value.Map](variable, "Value")
				env = value.Field[*value.Map](params, "Environment")
			}
		}
	}
	return args, env, scripts
}

// objects returns the mappings in the list under a key.
func objects(m *value.Map, key string) (found []*value.Map) {
	list, _ := m.Get(key)
	for _, item := range value.Items(list) {
		if object, ok := item.(*value.Map); ok {
			found = append(found, object)
		}
	}
	return found
}
