package host

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// runAlternatives keeps a file for each group: its mode and link, and then a row for each
// choice with its path, its priority, and the link, name and path of each follower.
func runAlternatives(_ context.Context, p machine.Process, o progutil.Options) int {
	args := o.Operands
	link := ""
	if o.Flag("family") && p.Machine.Spec.Distribution.Family == machine.Debian {
		return p.Failf(2, "unknown option '--family'")
	} else if o.Flag("family") {
		return p.NotModelled()
	}
	if o.Flag("install") && len(args) >= 4 && len(args)%3 == 1 {
		link = args[0]
		args = args[1:]
	} else if o.Flag("install") || len(o.Long) == 0 || len(args) != simutil.Pick(o.Flag("set") || o.Flag("remove"), 2, 1) {
		return p.NotModelled()
	}
	name := path.Base(args[0])
	file := "/var/lib/alternatives/" + name
	rows := p.Machine.Rows(file, "\t", 2)
	if rows == nil && link == "" {
		return simutil.Pick(o.Flag("remove"), func() int { return 0 }, func() int { return p.Failf(2, "error: no alternatives for %s", name) })()
	} else if rows == nil {
		rows = [][]string{{"auto", link}}
	}
	head := rows[0]
	choices := rows[1:]
	current, _ := p.FS.Readlink("/etc/alternatives/" + name)
	switch {
	case o.Flag("display") || o.Flag("list"):
		return showAlternatives(p, name, current, rows, o.Flag("list"))
	case o.Flag("install") && !path.IsAbs(link):
		return p.Failf(2, "error: alternative link is not absolute as it should be: %s", link)
	case o.Flag("install") && !simutil.IsID(strings.TrimPrefix(args[2], "-")):
		return p.Failf(2, "priority '%s' must be an integer", args[2])
	case o.Flag("install") && link == args[1]:
		return p.Failf(2, "<link> '%s' is the same as <path>", link)
	case o.Flag("install") && !p.Machine.Exists(args[1]):
		return p.Failf(2, "error: alternative path %s doesn't exist", args[1])
	case o.Flag("set") && simutil.RowWith(choices, 0, args[1]) < 0:
		return p.Failf(2, "error: alternative %s for %s not registered; not setting", args[1], name)
	}
	err := linkAlternative(p, name, head[1], choices, current, false)
	switch {
	case o.Flag("install"):
		head[1] = link
		choices = append(slices.DeleteFunc(choices, simutil.Named(args[1])), args[1:])
	case o.Flag("remove"):
		choices = slices.DeleteFunc(choices, simutil.Named(args[1]))
	case o.Flag("set"):
		head[0] = "manual"
		current = args[1]
	default:
		head[0] = "auto"
	}
	if len(choices) == 0 {
		return p.Check(cmp.Or(err, p.FS.Remove(file)))
	}
	slices.SortFunc(choices, slices.Compare)
	if at := simutil.RowWith(choices, 0, current); head[0] == "auto" || at < 0 {
		best := slices.MaxFunc(choices, func(a, b []string) int { return simutil.Number(a[1]) - simutil.Number(b[1]) })
		head[0] = "auto"
		current = simutil.Pick(at >= 0 && choices[max(at, 0)][1] == best[1], current, best[0])
	}
	return 2 * (p.Check(cmp.Or(err, linkAlternative(p, name, head[1], choices, current, true))) | p.Save(file, simutil.JoinRows(append([][]string{head}, choices...), "\t")))
}

// linkAlternative makes or removes the links of one choice.
func linkAlternative(p machine.Process, name, link string, choices [][]string, chosen string, present bool) (err error) {
	at := simutil.RowWith(choices, 0, chosen)
	if at < 0 {
		return nil
	}
	for f := range slices.Chunk(append([]string{link, name, chosen}, choices[at][2:]...), 3) {
		middle := "/etc/alternatives/" + f[1]
		err = cmp.Or(err, p.Relink(simutil.Pick(present, f[2], ""), middle), p.Relink(simutil.Pick(present, middle, ""), f[0]))
	}
	return err
}

func showAlternatives(p machine.Process, name, current string, rows [][]string, pathsOnly bool) int {
	links := ""
	list := ""
	for _, choice := range rows[1:] {
		list += choice[0] + simutil.Pick(pathsOnly, "", " - priority "+choice[1]) + "\n"
		for f := range slices.Chunk(simutil.Pick(pathsOnly, nil, choice[2:]), 3) {
			links += "  slave " + f[1] + " is " + f[0] + "\n"
			list += "  slave " + f[1] + ": " + f[2] + "\n"
		}
	}
	if !pathsOnly {
		p.Printf("%s - %s mode\n  link currently points to %s\n  link %[1]s is %[4]s\n%s", name, rows[0][0], current, rows[0][1], links)
	}
	return p.Print(list)
}
