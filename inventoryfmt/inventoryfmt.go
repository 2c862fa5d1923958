// Package inventoryfmt reads Ansible inventories as ansible-core 2.19 does: INI,
// YAML, JSON and TOML files, scripts, folders and host lists, with their
// group_vars and host_vars.
package inventoryfmt

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"shevek/core/config"
	"shevek/core/inventory"
	"shevek/core/value"
	"shevek/vault"
)

// Options adjust Load. The zero value is ready to use.
type Options struct {
	Vault       vault.Keyring // opens vaulted files and !vault values
	PlaybookDir string        // a further folder with group_vars and host_vars
	Warn        func(error)   // told of what is doubtful, perhaps by several goroutines at once
}

// Inventory is hosts in groups. It is safe for concurrent use.
type Inventory struct{ view inventory.View }

// Load reads sources in order, under the settings of the process's environment and
// ansible.cfg. It runs those that are executable. It fails if any source is absent,
// holds no inventory or cannot be read.
func Load(ctx context.Context, o Options, sources ...string) (*Inventory, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	cfg, err := config.Load(os.Environ(), dir)
	if err != nil {
		return nil, err
	}
	options := inventory.Options{Config: cfg, Strict: true}
	if len(o.Vault.Keys) > 0 {
		options.Reader.Keys = o.Vault
	}
	if o.Warn != nil {
		options.Warn = func(p *value.Problem) { o.Warn(p) }
	}
	loaded, err := inventory.Load(ctx, sources, options)
	if err != nil {
		return nil, err
	}
	view := inventory.View{Inventory: loaded}
	if o.PlaybookDir != "" {
		view.PlaybookDir, err = filepath.Abs(o.PlaybookDir)
	}
	return &Inventory{view}, err
}

// Hosts returns the names of the hosts that a pattern such as "web:&eu:!canary" matches.
func (inv *Inventory) Hosts(pattern string) ([]string, error) {
	hosts, err := inv.view.Select(inventory.ParsePattern(pattern), nil)
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names, err
}

// Groups returns the name of every group, in order of first mention.
func (inv *Inventory) Groups() []string { return inv.view.Groups().Names() }

// Children returns the names of a group's child groups.
func (inv *Inventory) Children(group string) []string { return inv.view.Children(group) }

// Vars returns a host's variables, decrypted but not templated. A value is nil, a
// bool, int64, *big.Int, float64, string, []byte, time.Time, []any or map[string]any.
func (inv *Inventory) Vars(host string) (map[string]any, error) {
	h := inv.view.Host(host)
	if h == nil {
		return nil, fmt.Errorf("the inventory has no host %q", host)
	}
	vars, err := inv.view.HostVars(h)
	if err != nil {
		return nil, err
	}
	return plainMap(vars)
}

func plainMap(m *value.Map) (_ map[string]any, err error) {
	result := make(map[string]any, m.Len())
	for name, v := range m.All() {
		if result[name], err = plain(v); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func plain(v value.Value) (_ any, err error) {
	switch v := v.(type) {
	case value.Bool:
		return bool(v), nil
	case value.Int:
		if n, fits := v.Int64(); fits {
			return n, nil
		}
		return v.Big(), nil
	case value.Float:
		return float64(v), nil
	case value.String:
		return v.Text, nil
	case value.Bytes:
		return []byte(v), nil
	case value.Date:
		return v.Time, nil
	case *value.Encrypted:
		text, err := v.Open()
		return text.Text, err
	case *value.Map:
		return plainMap(v)
	case *value.List:
		items := make([]any, len(v.Items))
		for i := 0; err == nil && i < len(items); i++ {
			items[i], err = plain(v.Items[i])
		}
		return items, err
	}
	return nil, nil
}
