package machine

import (
	"context"
	"slices"
	"strings"

	"shevek/core/system"
)

func aclPrograms() toolbox {
	return toolbox{
		"setfacl": {run: gnu("m:x:bdRP recursive=R physical=P test mask", runSetfacl)},
		"getfacl": {run: gnu("cpdRP omit-header=c absolute-names=p recursive=R physical=P", runGetfacl)},
	}
}

// aclOf returns the named entries of a path, such as user:ops:r-x and default:group:adm:r--.
func (p Process) aclOf(name string) []string { return strings.Fields(p.fs.ACL(name)) }

// aclEntry spells out an entry that names a user or a group. key is all but the permissions.
func (p Process) aclEntry(text string, info system.Info, byDefault bool) (key string, perm system.Perm, ok bool) {
	if lead, rest, _ := strings.Cut(text, ":"); lead == "d" || lead == "default" {
		text, byDefault = rest, true
	}
	parts := append(strings.Split(text, ":"), "", "")
	kind := map[string]string{"u": "user", "user": "user", "g": "group", "group": "group"}[parts[0]]
	entity := p.machine.entry(pick(kind == "user", "passwd", kind), parts[1])
	perm, ok = changeMode(pick(isID(parts[2]), parts[2], "a="+strings.ReplaceAll(parts[2], "-", "")), info, 0)
	if entity == nil {
		return "", 0, false
	}
	return pick(byDefault, "default:", "") + kind + ":" + entity[0] + ":", perm & 7, ok
}

// runSetfacl models the entries that name someone. Only those of users give access.
func runSetfacl(_ context.Context, p Process, o options) int {
	given := without(strings.Split(strings.Join(append(o.set['m'], o.set['x']...), ","), ","), "")
	for _, text := range given {
		if strings.Contains(text, "::") || strings.IndexAny(text, "mo") == 0 {
			return p.notModelled()
		} else if _, _, ok := p.aclEntry(text, system.Info{}, false); !ok {
			return p.failf(2, "Option -%s: Invalid argument near character %d", pick(o.has('m'), "m", "x"), strings.Index(text, ":")+2)
		}
	}
	return p.each(o.operands, func(top string) error {
		return p.walk(p.real(top), o.has('R'), func(name string, info system.Info) error {
			acl := pick(o.has('b'), nil, p.aclOf(name))
			for _, text := range pick(info.Kind == system.KindLink || o.has('d') && info.Kind != system.KindDir, nil, given) {
				key, perm, _ := p.aclEntry(text, info, o.has('d'))
				if acl = slices.DeleteFunc(acl, func(entry string) bool { return strings.HasPrefix(entry, key) }); o.has('m') {
					acl = append(acl, key+permText(perm))
				}
			}
			if slices.Sort(acl); o.flag("test") {
				p.println(name + ": " + pick(slices.Equal(acl, p.aclOf(name)), "*,*", strings.Join(acl, ",")+",*"))
				return nil
			}
			return p.storeACL(name, acl)
		})
	})
}

func (p Process) storeACL(name string, acl []string) error {
	grants := map[int]system.Perm{}
	for _, entry := range acl {
		if key, perm, ok := p.aclEntry(entry, system.Info{}, false); ok && strings.HasPrefix(key, "user:") {
			grants[p.machine.user(strings.Split(key, ":")[1]).UID] = perm
		}
	}
	return p.fs.SetACL(name, strings.Join(acl, " "), grants)
}

func runGetfacl(_ context.Context, p Process, o options) int {
	return p.each(o.operands, func(top string) error {
		return p.walk(p.real(top), o.has('R'), func(name string, info system.Info) error {
			if info = p.machine.named(info); !o.has('c') {
				p.printf("# file: %s\n# owner: %s\n# group: %s\n", name, info.Owner, info.Group)
			}
			mask, named := info.Perm>>3, map[string]string{}
			for _, entry := range p.aclOf(name) {
				if entry, isDefault := strings.CutPrefix(entry, "default:"); isDefault == o.has('d') {
					_, perm, _ := p.aclEntry(entry, info, false)
					mask, named[entry[:1]] = mask|perm, named[entry[:1]]+entry+"\n"
				}
			}
			if len(named) > 0 || !o.has('d') {
				p.printf("user::%s\n%sgroup::%s\n%s%sother::%s\n", permText(info.Perm>>6), named["u"], permText(info.Perm>>3), named["g"],
					pick(len(named) > 0, "mask::"+permText(mask)+"\n", ""), permText(info.Perm))
			}
			p.println("")
			return nil
		})
	})
}
