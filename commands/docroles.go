package commands

import (
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/doc"
	"shevek/core/value"
)

// This file has the two types of page that are not of plugins.

func (r *docRun) keywords() error {
	all, chosen := doc.Keywords(), &value.Map{}
	if r.listing() {
		for name, page := range all.All() {
			description, _ := page.(*value.Map).Get("description")
			chosen.Set(name, description)
		}
	} else {
		for _, name := range r.Args().Slice() {
			if page, ok := all.Get(name); ok {
				chosen.Set(name, page)
			} else {
				r.shelf.Warn(strings.TrimSpace("Skipping invalid keyword '" + name + "'. " + value.DidYouMean(name, all.Names())))
			}
		}
	}
	text, err := value.YAML{SortKeys: true}.Format(chosen)
	if err != nil || chosen.Len() == 0 {
		text = ""
	}
	return r.show(chosen, text)
}

func (r *docRun) roles() error {
	r.shelf.Dirs = []string{filepath.Join(r.fileOf(r.cfg, "playbook-dir"), "roles")}
	r.shelf.Dirs = append(r.shelf.Dirs, r.foldersOf(r.cfg, "roles-path")...)
	r.shelf.Dirs = append(r.shelf.Dirs, r.cfg.List(config.DefaultRolesPath)...)
	names, data := r.Args().Slice(), &value.Map{}
	roles, err := r.shelf.Roles(func(role doc.Role) bool {
		if r.listing() {
			return len(names) == 0 || slices.Contains(names, role.Collection)
		}
		return slices.Contains(names, role.Name)
	})
	if err != nil {
		return err
	}
	if r.listing() {
		for _, role := range roles {
			data.Set(role.Name, role.Listing())
		}
		return r.show(data, doc.RoleTable(roles))
	}
	var pages []string
	for _, name := range names {
		at := slices.IndexFunc(roles, func(role doc.Role) bool { return role.Name == name })
		if at >= 0 && r.IsSet("entry-point") {
			all := roles[at].EntryPoints
			roles[at].EntryPoints = &value.Map{}
			if spec, ok := all.Get(r.String("entry-point")); ok {
				roles[at].EntryPoints.Set(r.String("entry-point"), spec)
			}
		}
		if at < 0 || roles[at].EntryPoints.Len() == 0 {
			r.shelf.Warn("No role " + name + " was found that has such an argument spec.")
			continue
		}
		data.Set(name, roles[at].Data())
		pages = append(pages, roles[at].Text())
	}
	return r.show(data, strings.Join(pages, "\n"))
}
