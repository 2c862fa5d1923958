package packages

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

// runPip keeps a list of names and versions beside itself. With no index to ask, it
// installs only on a machine that assumes packages.
func runPip(_ context.Context, p machine.Process, o progutil.Options) int {
	self, _ := p.Find(p.Args[0], p.Getenv("PATH")+":/usr/bin")
	prefix := path.Dir(path.Dir(p.Real(self)))
	file := simutil.Pick(prefix == "/usr", "/usr/local", prefix) + "/lib/python3/installed.txt"
	installed := p.Machine.Rows(file, "==", 2)
	verb, specs := o.Verb()
	switch {
	case o.Flag("version"):
		return p.Println("pip 25.1.1 from " + prefix)
	case verb == "freeze" || verb == "list":
		if prefix == "/usr" {
			p.Doubt("the Python packages of a real host are not modelled")
		}
		return p.Print(simutil.JoinRows(installed, simutil.Pick(verb == "list" && o.Setting("format") != "freeze", " ", "==")))
	case verb != "install" && verb != "uninstall":
		return p.NotModelled()
	case o.Has('r') && progutil.EachText(p, o.Set['r'], func(_ string, content []byte) { specs = append(specs, simutil.SplitLines(string(content))...) }) != 0:
		return 1
	}
	var done []string
	for _, spec := range specs {
		spec, _, _ = strings.Cut(strings.ReplaceAll(spec, " ", ""), "#")
		if spec == "" {
			continue
		}
		name := spec[:strings.IndexAny(spec+"=", "=<>~![;")]
		_, version, _ := strings.Cut(spec, "=")
		version, _, _ = strings.Cut(strings.TrimPrefix(version, "="), ",")
		switch at := simutil.RowWith(installed, 0, name); {
		case verb == "uninstall" && at < 0:
			p.Complain(0, "WARNING: Skipping %s as it is not installed.", name)
		case verb == "uninstall":
			done = append(done, name+"-"+installed[at][1])
			installed = slices.Delete(installed, at, at+1)
		case at >= 0 && !o.Flag("force-reinstall") && (!strings.Contains(spec, "==") || version == installed[at][1]):
			p.Println("Requirement already satisfied: " + spec)
		case strings.Contains(name, "/") || !p.Machine.Assume("Python package", name):
			return p.NotModelled()
		default:
			row := []string{name, cmp.Or(version, "1.0")}
			done = append(done, name+"-"+row[1])
			installed = append(slices.DeleteFunc(installed, simutil.Named(name)), row)
		}
	}
	if len(done) == 0 {
		return 0
	} else if p.Save(file, simutil.JoinRows(installed, "==")) != 0 {
		return 1
	}
	return p.Println("Successfully " + verb + "ed " + strings.Join(done, " "))
}
