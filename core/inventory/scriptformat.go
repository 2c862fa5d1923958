package inventory

import "shevek/core/value"

// isListing recognises a file that holds what a script, or --list, printed.
func isListing(groups *value.Map) bool {
	meta, _ := groups.Get("_meta")
	m, _ := meta.(*value.Map)
	return m.Has("hostvars")
}

// readListing reads the format of scripts. Without _meta, ask supplies the hosts' variables.
func (f *file) readListing(groups *value.Map, ask func([]*Host) error) error {
	var hosts hostSet
	for _, e := range groups.Entries() {
		if value.Text(e.Key) != "_meta" {
			if err := f.listedGroup(e, &hosts); err != nil {
				return err
			}
		}
	}
	meta, hasMeta := groups.Get("_meta")
	if !hasMeta {
		return ask(hosts.order)
	}
	metaMap, _ := meta.(*value.Map)
	v, _ := metaMap.Get("hostvars")
	hostvars, ok := v.(*value.Map)
	if !ok {
		return value.Problemf(groups.KeyPos("_meta"), "_meta must have the object 'hostvars'.")
	}
	for _, h := range hosts.order {
		v, listed := hostvars.Get(h.Name)
		vars, ok := v.(*value.Map)
		if listed && !ok {
			return value.Problemf(hostvars.KeyPos(h.Name), "The variables of the host '%s' must be an object, not a %s.", h.Name, v.Type())
		}
		h.addVars(vars)
	}
	return nil
}

func (f *file) listedGroup(e value.Entry, hosts *hostSet) error {
	pos := value.PosOf(e.Key)
	g, err := f.namedGroup(e.Key, nil)
	if err != nil {
		return err
	}
	body, isMap := e.Value.(*value.Map)
	if !isMap {
		body = value.NewMap(1).Set("hosts", e.Value)
	} else if !body.Has("hosts") && !body.Has("vars") && !body.Has("children") {
		f.warnf(pos, "The group '%s' has no hosts, vars or children, so it is taken as one host with its variables.", g.name)
		body = value.NewMap(2).Set("hosts", value.NewList(e.Key)).Set("vars", Untrusted(body))
	}
	if v, ok := body.Get("hosts"); ok {
		if err := f.listedHosts(g, v, hosts, pos); err != nil {
			return err
		}
	}
	if v, ok := body.Get("vars"); ok {
		vars, ok := v.(*value.Map)
		if !ok {
			return value.Problemf(pos, "'vars' of the group '%s' must be an object, not a %s.", g.name, v.Type())
		}
		if err := g.addVars(vars); err != nil {
			return err
		}
	}
	if v, ok := body.Get("children"); ok {
		if named, ok := v.(*value.Map); ok {
			v = value.Strs(named.Names())
		}
		return f.childList(g, v, pos)
	}
	return nil
}

func (f *file) listedHosts(g *group, v value.Value, hosts *hostSet, pos *value.Pos) error {
	list, ok := v.(*value.List)
	if !ok {
		return value.Problemf(pos, "'hosts' of the group '%s' must be a list, not a %s.", g.name, v.Type())
	}
	for _, item := range list.Items {
		name, ok := item.(value.String)
		if !ok || name.Text == "" {
			return value.Problemf(pos, "Host pattern %s must be a string.", value.Repr(item))
		}
		h := f.addHost(name.Text, f.origin, nil)
		g.add(h)
		hosts.add(h)
	}
	return nil
}

// childList reads the children of a script's or TOML group.
func (f *file) childList(g *group, v value.Value, pos *value.Pos) error {
	list, ok := v.(*value.List)
	if !ok {
		return value.Problemf(pos, "'children' of the group '%s' must be a list, not a %s.", g.name, v.Type())
	}
	for _, name := range list.Items {
		child, err := f.namedGroup(name, pos)
		if err == nil {
			err = g.addChild(child, pos)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
