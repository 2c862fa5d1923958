package files

import (
	"context"
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// runSetfacl models the entries that name someone, and that for others. Those of groups give no access.
func runSetfacl(_ context.Context, p machine.Process, o progutil.Options) int {
	given := simutil.Without(strings.Split(strings.Join(append(o.Set['m'], o.Set['x']...), ","), ","), "")
	if perm, found := strings.CutPrefix(strings.Join(o.Set['m'], ","), "other::"); found && len(given) == 1 && !o.Has('d') {
		return setOthers(p, perm, o)
	}
	for _, text := range given {
		if strings.Contains(text, "::") || strings.IndexAny(text, "mo") == 0 {
			return p.NotModelled()
		} else if _, _, ok := p.ACLEntry(text, system.Info{}, false); !ok {
			return p.Failf(2, "Option -%s: Invalid argument near character %d", simutil.Pick(o.Has('m'), "m", "x"), strings.Index(text, ":")+2)
		} else if o.Has('m') && (o.Has('d') || o.Flag("no-mask") || text[0] != 'u') {
			p.Doubt("the ACL entry " + text + " was kept, but has no effect")
		}
	}
	return p.Each(o.Operands, func(top string) error {
		return p.Walk(p.Real(top), o.Has('R'), func(name string, info system.Info) error {
			acl := simutil.Pick(o.Has('b'), nil, p.ACLOf(name))
			for _, text := range simutil.Pick(info.Kind == system.KindLink || o.Has('d') && info.Kind != system.KindDir, nil, given) {
				key, perm, _ := p.ACLEntry(text, info, o.Has('d'))
				acl = slices.DeleteFunc(acl, func(entry string) bool { return strings.HasPrefix(entry, key) })
				if o.Has('m') {
					acl = append(acl, key+permText(perm))
				}
			}
			slices.Sort(acl)
			if o.Flag("test") {
				p.Println(name + ": " + simutil.Pick(slices.Equal(acl, p.ACLOf(name)), "*,*", strings.Join(acl, ",")+",*"))
				return nil
			}
			return p.StoreACL(name, acl)
		})
	})
}

// setOthers sets the entry for everyone else, which is a part of the mode.
func setOthers(p machine.Process, perm string, o progutil.Options) int {
	mode := "o=" + strings.ReplaceAll(perm, "-", "")
	if strings.Trim(perm, "rwxX-") != "" {
		return p.NotModelled()
	}
	return p.Each(o.Operands, func(top string) error {
		return p.Walk(p.Real(top), o.Has('R'), func(name string, info system.Info) error {
			wanted, _ := machine.ChangeMode(mode, info, 0)
			wanted = info.Perm&^7 | wanted&7
			switch {
			case info.Kind == system.KindLink:
			case o.Flag("test"):
				p.Println(name + ": " + simutil.Pick(wanted == info.Perm, "*", "o::"+permText(wanted)) + ",*")
			default:
				return p.FS.Chmod(name, wanted)
			}
			return nil
		})
	})
}
