package module

import (
	"cmp"
	"fmt"
	"strings"

	"shevek/core/module/internal/strs"
	"shevek/core/value"
)

// Deprecation is a module's notice of something that a later Ansible will refuse.
type Deprecation struct {
	Msg        string
	Version    string // of ansible-core, that will no longer have it
	Date       string // after which a release will not, in place of Version
	Module     string // the short name; empty if it is not the module's own doing, as with an alias
	Collection string // "" for ansible-core
	Shown      bool   // the user has seen it, with its place
}

// Deprecatef warns of a feature of the module that version will remove.
func (t *Context) Deprecatef(version, format string, args ...any) {
	t.Deprecations = append(t.Deprecations, Deprecation{Msg: fmt.Sprintf(format, args...), Version: version, Module: t.Modules.ShortName(t.Name)})
}

// String returns the warning as it is shown.
func (d Deprecation) String() string {
	owner := "ansible-core"
	when := " in a future release"
	if d.Collection != "" && d.Collection != builtin {
		owner = "collection '" + d.Collection + "'"
	}
	if d.Version != "" {
		when = " version " + d.Version
	} else if d.Date != "" {
		when = " in a release after " + d.Date
	}
	return fmt.Sprintf("%s. This feature will be removed from %s%s%s.", strings.TrimSuffix(d.Msg, "."), strs.If(d.Module != "", "module '"+d.Module+"' in "), owner, when)
}

// DeprecationList returns notices as a result holds them under the key deprecations.
func DeprecationList(notices []Deprecation) *value.List {
	list := value.NewList()
	for _, d := range notices {
		collection := cmp.Or(d.Collection, builtin)
		source := Fields("resolved_name", collection, "type", nil)
		if d.Module != "" {
			source = Fields("resolved_name", collection+"."+d.Module, "type", "module")
		}
		when := Fields("version", d.Version)
		if d.Date != "" {
			when = Fields("date", d.Date)
		}
		list.Items = append(list.Items, Fields("msg", d.Msg, "collection_name", collection).Update(when).Set("deprecator", source))
	}
	return list
}

// ParseDeprecations undoes DeprecationList.
func ParseDeprecations(list value.Value) (notices []Deprecation) {
	for _, item := range value.Items(list) {
		notices = append(notices, parseDeprecation(item))
	}
	return notices
}

func parseDeprecation(notice value.Value) Deprecation {
	m, _ := notice.(*value.Map)
	d := Deprecation{Msg: noticeField(notice, "msg"), Version: noticeField(m, "version"), Date: noticeField(m, "date"), Collection: noticeField(m, "collection_name")}
	if name := noticeField(value.Field[*value.Map](m, "deprecator"), "resolved_name"); strings.Count(name, ".") > 0 {
		parts := strings.SplitN(name+".", ".", 3)
		d.Collection = parts[0] + "." + parts[1]
		d.Module = strings.TrimSuffix(parts[2], ".")
	}
	return d
}
