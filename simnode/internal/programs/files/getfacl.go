package files

import (
	"context"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runGetfacl(_ context.Context, p machine.Process, o progutil.Options) int {
	return p.Each(o.Operands, func(top string) error {
		return p.Walk(p.Real(top), o.Has('R'), func(name string, info system.Info) error {
			info = p.Machine.WithNames(info)
			if !o.Has('c') {
				p.Printf("# file: %s\n# owner: %s\n# group: %s\n", name, info.Owner, info.Group)
			}
			mask := info.Perm >> 3
			named := map[string]string{}
			for _, entry := range p.ACLOf(name) {
				if entry, isDefault := strings.CutPrefix(entry, "default:"); isDefault == o.Has('d') {
					_, perm, _ := p.ACLEntry(entry, info, false)
					mask = mask | perm
					named[entry[:1]] = named[entry[:1]] + entry + "\n"
				}
			}
			if len(named) > 0 || !o.Has('d') {
				p.Printf("user::%s\n%sgroup::%s\n%s%sother::%s\n", permText(info.Perm>>6), named["u"], permText(info.Perm>>3), named["g"],
					simutil.Pick(len(named) > 0, "mask::"+permText(mask)+"\n", ""), permText(info.Perm))
			}
			p.Println("")
			return nil
		})
	})
}
