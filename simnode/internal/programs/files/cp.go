package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
	"shevek/simnode/internal/vfs"
)

func runCp(_ context.Context, p machine.Process, o progutil.Options) int {
	deep := o.Has('r') || o.Has('R') || o.Has('a')
	return fromTo(p, o, true, func(source, target string) error {
		if o.Flag("attributes-only") { // as shell delivery asks for it: the mode and the ACL
			info, err := p.FS.Stat(source, true)
			if err != nil {
				return err
			}
			return cmp.Or(p.FS.Chmod(target, info.Perm), p.StoreACL(target, p.ACLOf(source)))
		} else if p.IsDir(source) && !deep {
			return fmt.Errorf("-r not specified; omitting directory '%s'", source)
		} else if strings.HasPrefix(p.Real(target)+"/", p.Real(source)+"/") {
			return errors.New("cannot copy a path onto or into itself")
		}
		if o.Has('f') && !o.Has('n') && !p.IsDir(target) && errors.Is(p.FS.Access(target, vfs.Write), system.EACCES) {
			_ = p.FS.Remove(target) // copying says what is in the way
		}
		if o.Flag("no-preserve") || o.Setting("preserve") != "" {
			p.Doubt("cp did not choose which attributes to preserve")
		}
		return progutil.CopyTree(p, simutil.Pick(deep || o.Has('P'), source, p.Real(source)), target, progutil.Copying{Keep: o.Has('p') || o.Flag("preserve") || o.Has('a'), Spare: o.Has('n')})
	})
}
