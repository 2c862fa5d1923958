package module

import (
	"fmt"
	"strings"

	"shevek/core/value"
)

// Deprecation is a module's notice of something that a later Ansible will refuse.
type Deprecation struct {
	Msg     string
	Version string // of ansible-core, that will no longer have it
	Module  string // the short name; empty if it is not the module's own doing, as with an alias
}

func (t *task) deprecatef(version, format string, args ...any) {
	t.deprecations = append(t.deprecations, Deprecation{fmt.Sprintf(format, args...), version, ShortName(t.Name)})
}

// String returns the warning as it is shown.
func (d Deprecation) String() string {
	return fmt.Sprintf("%s. This feature will be removed from %sansible-core version %s.",
		strings.TrimSuffix(d.Msg, "."), flagIf(d.Module != "", "module '"+d.Module+"' in "), d.Version)
}

// DeprecationList returns notices as a result holds them under the key deprecations.
func DeprecationList(notices []Deprecation) *value.List {
	list := value.NewList()
	for _, d := range notices {
		source := fields("resolved_name", builtin, "type", nil)
		if d.Module != "" {
			source = fields("resolved_name", builtin+"."+d.Module, "type", "module")
		}
		list.Items = append(list.Items, fields("msg", d.Msg, "collection_name", builtin, "version", d.Version, "deprecator", source))
	}
	return list
}

// ParseDeprecations undoes DeprecationList.
func ParseDeprecations(list value.Value) (notices []Deprecation) {
	for _, item := range value.Items(list) {
		if m, ok := item.(*value.Map); ok {
			source, _ := get(m, "deprecator").(*value.Map)
			name := strings.TrimPrefix(strings.TrimPrefix(textAt(source, "resolved_name"), builtin), ".")
			notices = append(notices, Deprecation{textAt(m, "msg"), textAt(m, "version"), name})
		}
	}
	return notices
}
