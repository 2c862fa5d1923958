package files

import (
	"cmp"
	"context"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"shevek/core/python/fnmatch"
	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/simutil"
)

// findTest is a test or an action of find's.
type findTest func(name string, info system.Info) bool

// finder is a command line of find: alternatives, each a series of tests.
type finder struct {
	machine.Process
	either           [][]findTest
	least, most      int // depths
	acts, depthFirst bool
	status           int
}

func runFind(ctx context.Context, p machine.Process) int {
	args := p.Args[1:]
	f := &finder{Process: p, either: make([][]findTest, 1), most: math.MaxInt}
	n := slices.IndexFunc(append(slices.Clip(args), "-"), func(arg string) bool { return strings.IndexAny(arg, "-!(") == 0 })
	if !f.parse(ctx, args[n:]) {
		return p.NotModelled()
	}
	status := p.Each(simutil.Pick(n == 0, []string{"."}, args[:n]), func(top string) error {
		var visits []func()
		err := p.Walk(top, true, func(name string, info system.Info) error {
			depth := strings.Count(strings.TrimSuffix(name, "/"), "/") - strings.Count(strings.TrimSuffix(top, "/"), "/")
			visits = append(visits, func() {
				if depth >= f.least && f.holds(name, info) && !f.acts {
					p.Println(name)
				}
			})
			return simutil.Pick(depth >= f.most, fs.SkipDir, ctx.Err())
		})
		if f.depthFirst {
			slices.Reverse(visits)
		}
		for _, visit := range visits {
			visit()
		}
		return err
	})
	return status | f.status
}

func (f *finder) holds(name string, info system.Info) bool {
	return slices.ContainsFunc(f.either, func(all []findTest) bool {
		return !slices.ContainsFunc(all, func(test findTest) bool { return !test(name, info) })
	})
}

func (f *finder) parse(ctx context.Context, args []string) bool {
	for negated := false; len(args) > 0; {
		word := args[0]
		operand := ""
		args = args[1:]
		if len(args) > 0 && simutil.OneOf(word, "-name -iname -path -type -user -mtime -mmin -maxdepth -mindepth") {
			operand = args[0]
			args = args[1:]
		}
		test := f.test(word, operand)
		switch end := slices.IndexFunc(args, func(arg string) bool { return arg == ";" || arg == "+" }); {
		case word == "!" || word == "-not":
			negated = !negated
		case word == "-o":
			f.either = append(f.either, nil)
		case word == "-maxdepth" || word == "-mindepth":
			*simutil.Pick(word == "-maxdepth", &f.most, &f.least) = simutil.Number(operand)
		case word == "-exec" && end > 0: // once for each path, even with +
			command := args[:end]
			f.acts = true
			args = args[end+1:]
			test = func(name string, _ system.Info) bool {
				return f.Exec(ctx, simutil.Collect(command, func(word string) string { return strings.ReplaceAll(word, "{}", name) })...) == 0
			}
		case test == nil:
			return false
		}
		last := len(f.either) - 1
		wanted := !negated
		if test != nil {
			f.either[last] = append(f.either[last], func(name string, info system.Info) bool { return test(name, info) == wanted })
			negated = false
		}
	}
	return true
}

func (f *finder) test(word, operand string) findTest {
	f.acts = f.acts || simutil.OneOf(word, "-print -print0 -delete")
	f.depthFirst = f.depthFirst || word == "-delete"
	age := func(unit time.Duration) findTest {
		return func(_ string, info system.Info) bool {
			return cmp.Compare(int(time.Since(info.Mtime)/unit), simutil.Number(strings.TrimLeft(operand, "+-"))) == strings.Count(operand, "+")-strings.Count(operand, "-")
		}
	}
	return map[string]findTest{
		"-name": func(name string, _ system.Info) bool { return fnmatch.Match(operand, path.Base(name)) },
		"-iname": func(name string, _ system.Info) bool {
			return fnmatch.Match(strings.ToLower(operand), strings.ToLower(path.Base(name)))
		},
		"-path": func(name string, _ system.Info) bool { return simutil.Wildcard(operand, name) },
		"-type": func(_ string, info system.Info) bool {
			return strings.Replace(modeText(info)[:1], "-", "f", 1) == operand
		},
		"-user":  func(_ string, info system.Info) bool { return f.Machine.WithNames(info).Owner == operand },
		"-mtime": age(24 * time.Hour), "-mmin": age(time.Minute),
		"-print":  func(name string, _ system.Info) bool { return f.Println(name) == 0 },
		"-print0": func(name string, _ system.Info) bool { return f.Print(name+"\x00") == 0 },
		"-delete": func(name string, _ system.Info) bool {
			f.status |= f.Each(simutil.Without([]string{name}, "."), f.FS.Remove)
			return true
		},
	}[word]
}
