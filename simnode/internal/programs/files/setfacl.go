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

// runSetfacl models the entries that name someone. Only those of users give access.
func runSetfacl(_ context.Context, p machine.Process, o progutil.Options) int {
	given := simutil.Without(strings.Split(strings.Join(append(o.Set['m'], o.Set['x']...), ","), ","), "")
	for _, text := range given {
		if strings.Contains(text, "::") || strings.IndexAny(text, "mo") == 0 {
			return p.NotModelled()
		} else if _, _, ok := p.ACLEntry(text, system.Info{}, false); !ok {
			return p.Failf(2, "Option -%s: Invalid argument near character %d", simutil.Pick(o.Has('m'), "m", "x"), strings.Index(text, ":")+2)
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
