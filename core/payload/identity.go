package payload

import (
	"fmt"
	"path"
	"strings"

	"shevek/core/module/all"
)

// Origin returns the full name of the module whose code an AnsiballZ payload holds, such as
// ansible.legacy.ping for one from a library folder. For any other it is p.Module.
func (p *Payload) Origin() string {
	for _, e := range p.Entries {
		dir, file := path.Split(e.Name)
		name, isPython := strings.CutSuffix(file, ".py")
		parts := strings.Split(dir, "/")
		switch {
		case !isPython || name == "__init__":
		case dir == "ansible/modules/":
			return "ansible.builtin." + name
		case dir == "ansible/legacy/":
			return "ansible.legacy." + name
		case strings.HasPrefix(dir, "ansible_collections/") && len(parts) > 5 && parts[3] == "plugins" && parts[4] == "modules":
			return parts[1] + "." + parts[2] + "." + name
		}
	}
	return p.Module
}

// HasOwnCode reports whether the payload holds another module than the one that Shevek has by that name.
func (p *Payload) HasOwnCode() bool {
	if p.Format != AnsiballZ {
		return false
	}
	origin := p.Origin()
	_, known := all.Modules().Lookup(origin)
	return !known || strings.HasPrefix(origin, "ansible.legacy.")
}

// ShowsOrigin is false for a payload from before ansible-core 2.19 that seems to hold a built-in
// module: one from a library folder was packed under the same path.
func (p *Payload) ShowsOrigin() bool {
	var minor int
	_, _ = fmt.Sscanf(p.Version, "2.%d", &minor) // an unknown version counts as old
	return p.Format != AnsiballZ || minor >= 19 || !strings.HasPrefix(p.Origin(), "ansible.builtin.")
}
