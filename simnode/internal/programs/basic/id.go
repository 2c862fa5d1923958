package basic

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runID(_ context.Context, p machine.Process, o progutil.Options) int {
	name, _ := o.Verb()
	user := p.Machine.User(cmp.Or(name, strconv.Itoa(p.FS.UID)))
	if user == nil && name != "" {
		return p.Failf(1, "‘%s’: no such user", name)
	} else if user == nil {
		user = &system.User{UID: p.FS.UID, GID: p.FS.GID}
	}
	show := func(g system.Group) string {
		return simutil.Pick(len(o.Set) == 0, fmt.Sprintf("%d(%s)", g.GID, g.Name), simutil.Pick(o.Has('n'), g.Name, strconv.Itoa(g.GID)))
	}
	self := show(system.Group{Name: user.Name, GID: user.UID})
	groups := simutil.Collect(p.Machine.GroupsOf(user), show)
	if len(o.Set) == 0 {
		return p.Println("uid=" + self + " gid=" + groups[0] + " groups=" + strings.Join(groups, ","))
	}
	return p.Println(simutil.Pick(o.Has('u'), self, simutil.Pick(o.Has('g'), groups[0], strings.Join(groups, " "))))
}
