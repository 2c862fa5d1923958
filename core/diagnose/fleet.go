package diagnose

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/engine"
	"shevek/core/inventory"
	"shevek/core/value"
)

// ProbeHost asks a host of a run.
func ProbeHost(ctx context.Context, pool *delivery.Pool, reached engine.Route) *Host {
	h := &Host{Name: reached.Host.Name}
	if reached.Err != nil {
		h.Down = BadSettings
		h.Detail = reached.Err.Error()
		return h
	}
	if overriding := "ansible_ssh_pipelining"; reached.Defines(overriding) {
		h.PipeliningVar = overriding
	}
	Probe(ctx, pool, reached.Target, h)
	return h
}

// ExplainInventory is Explain for hosts of an inventory. It fills in their groups, and its
// remedies name files beside that inventory.
func ExplainInventory(hosts []*Host, inv *inventory.Inventory, cfg *config.Config) Report {
	for _, h := range hosts {
		groups := slices.Clone(inv.GroupNames(inv.Host(h.Name)))
		h.Groups = slices.DeleteFunc(groups, func(group string) bool { return group == inventory.Ungrouped })
	}
	sizes := map[string]int{}
	for group, members := range inv.Groups().All() {
		sizes[group] = len(value.Items(members))
	}
	found := Explain(hosts, sizes)
	found.aimEdits(varsFolder(inv, cfg), cfg.List(config.YAMLFilenameExtensions))
	return found
}

// varsFolder returns where the inventory's group_vars and host_vars are.
func varsFolder(inv *inventory.Inventory, cfg *config.Config) string {
	i := slices.IndexFunc(inv.Sources(), filepath.IsAbs)
	if i < 0 {
		return cfg.Dir()
	}
	source := inv.Sources()[i]
	if info, err := os.Stat(source); err == nil && info.Mode().IsRegular() {
		return filepath.Dir(source)
	}
	return source
}

// aimEdits has each remedy name a file that would be read. Of NAME, NAME.yml and so on only the first
// that exists is, and that may be a folder.
func (r Report) aimEdits(dir string, extensions []string) {
	for _, o := range slices.Concat(r.Failing, r.Warnings) {
		for i, edit := range o.Edits {
			for _, extension := range append([]string{""}, extensions...) {
				file := strings.TrimSuffix(edit.File, ".yml") + extension
				if info, err := os.Stat(filepath.Join(dir, file)); err == nil {
					o.Edits[i].File = file
					if info.IsDir() {
						o.Edits[i].File += "/" + string(o.Cause) + ".yml"
					}
					break
				}
			}
		}
	}
}
