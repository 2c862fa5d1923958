package packages

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runDivert(_ context.Context, p machine.Process, o progutil.Options) int {
	const file = "/var/lib/dpkg/diversions"
	name, _ := o.Verb()
	if !path.IsAbs(name) {
		return p.Failf(2, "error: filename \"%s\" is not absolute", name)
	}
	all := slices.DeleteFunc(slices.Collect(slices.Chunk(simutil.SplitLines(p.Machine.FileText(file)), 3)), func(d []string) bool { return len(d) < 3 })
	d := []string{name, cmp.Or(o.Setting("divert"), name+".distrib"), cmp.Or(o.Setting("package"), ":")}
	at := simutil.RowWith(all, 0, name)
	describe := func(d []string) string {
		return fmt.Sprintf("'%sdiversion of %s to %s%s'", simutil.Pick(d[2] == ":", "local ", ""), d[0], d[1], simutil.Pick(d[2] == ":", "", " by "+d[2]))
	}
	from := d[0]
	to := d[1]
	switch {
	case at < 0 && (o.Flag("listpackage") || o.Flag("truename")):
		return p.Print(simutil.Pick(o.Flag("truename"), name+"\n", ""))
	case o.Flag("listpackage") || o.Flag("truename"):
		return p.Println(simutil.Pick(o.Flag("truename"), all[at][1], strings.Replace(all[at][2], ":", "LOCAL", 1)))
	case o.Flag("remove") && at < 0:
		return p.Println("No diversion 'any diversion of " + name + "', none removed.")
	case o.Flag("remove"):
		p.Println("Removing " + describe(all[at]))
		from = all[at][1]
		to = name
		all = slices.Delete(all, at, at+1)
	case at >= 0 && slices.Equal(all[at], d):
		return p.Println("Leaving " + describe(d))
	case at >= 0:
		return p.Failf(2, "error: %s clashes with %s", describe(d), describe(all[at]))
	default:
		p.Println("Adding " + describe(d))
		all = append(all, d)
	}
	renaming := o.Flag("rename") && p.Machine.Exists(from)
	switch {
	case renaming && p.Machine.Exists(to):
		return p.Failf(2, "error: rename involves overwriting '%s' with\n  different file '%s', not allowed", to, from)
	case o.Flag("test"):
		return 0
	case renaming && p.Check(progutil.Move(p, from, to)) != 0:
		return 2
	}
	return 2 * p.Save(file, simutil.JoinRows(all, "\n"))
}
