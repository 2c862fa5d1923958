package files

import (
	"context"
	"math"
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/simutil"
)

// findTest is a test or an action of find's.
type findTest func(name string, info system.Info) bool

// finder is a run of find.
type finder struct {
	machine.Process
	ctx     context.Context
	args    []string // that are still to be parsed
	refused bool

	least, most                         int // depths
	follow, oneDevice, acts, depthFirst bool

	holds   findTest
	pruned  bool
	batches []func() // of -exec with +
	status  int
}

func runFind(ctx context.Context, p machine.Process) int {
	const mostWords = 1000
	f := &finder{Process: p, ctx: ctx, args: p.Args[1:], most: math.MaxInt}
	f.follow = f.take("-L")
	followTops := f.follow || f.take("-H")
	f.take("-P")
	n := slices.IndexFunc(append(slices.Clip(f.args), "-"), func(arg string) bool { return strings.IndexAny(arg, "-!(") == 0 })
	tops := simutil.Pick(n == 0, []string{"."}, f.args[:n])
	f.args = f.args[n:]
	if len(f.args) > mostWords {
		return p.NotModelled()
	} else if len(f.args) == 0 {
		f.args = []string{"-true"}
	}
	f.holds = f.parseEither()
	if f.refused || len(f.args) > 0 {
		return p.NotModelled()
	} else if f.status != 0 {
		return f.status
	}
	for _, top := range tops {
		f.walk(top, followTops, nil)
	}
	for _, batch := range f.batches {
		batch()
	}
	return f.status
}

// walk visits a path and what is in it. above are the folders that lead to it.
func (f *finder) walk(name string, follow bool, above []system.Info) {
	info, err := f.FS.Stat(name, follow)
	if err != nil && follow { // a link that leads nowhere stands for itself
		info, err = f.FS.Stat(name, false)
	}
	if err != nil {
		f.status = f.Failf(1, "'%s': %v", name, err)
		return
	} else if slices.ContainsFunc(above, func(dir system.Info) bool { return dir.Inode == info.Inode }) {
		f.status = f.Failf(1, "File system loop detected; '%s' is part of a file system loop", name)
		return
	}
	f.pruned = false
	if f.depthFirst {
		defer f.visit(name, info, len(above))
	} else {
		f.visit(name, info, len(above))
	}
	if f.pruned || info.Kind != system.KindDir || len(above) >= f.most || f.oneDevice && len(above) > 0 && info.Dev != above[0].Dev {
		return
	}
	names, err := f.FS.List(name)
	if err != nil {
		f.status = f.Failf(1, "'%s': %v", name, err)
	}
	for i := 0; i < len(names) && f.ctx.Err() == nil; i++ {
		f.walk(strings.TrimSuffix(name, "/")+"/"+names[i], f.follow, append(above, info))
	}
}

func (f *finder) visit(name string, info system.Info, depth int) {
	if depth >= f.least && f.holds(name, info) && !f.acts {
		f.Println(name)
	}
}

// take reports whether the next word is among words, and if so passes it.
func (f *finder) take(words string) bool {
	found := len(f.args) > 0 && simutil.OneOf(f.args[0], words)
	if found {
		f.next()
	}
	return found
}

func (f *finder) next() string {
	if len(f.args) == 0 {
		f.refused = true
		return ""
	}
	word := f.args[0]
	f.args = f.args[1:]
	return word
}

func (f *finder) parseEither() findTest {
	tests := []findTest{f.parseAll()}
	for f.take("-o -or") {
		tests = append(tests, f.parseAll())
	}
	return func(name string, info system.Info) bool {
		return slices.ContainsFunc(tests, func(test findTest) bool { return test(name, info) })
	}
}

func (f *finder) parseAll() findTest {
	tests := []findTest{f.parseOne()}
	for len(f.args) > 0 && !simutil.OneOf(f.args[0], "-o -or )") {
		f.take("-a -and")
		tests = append(tests, f.parseOne())
	}
	return func(name string, info system.Info) bool {
		return !slices.ContainsFunc(tests, func(test findTest) bool { return !test(name, info) })
	}
}

func (f *finder) parseOne() findTest {
	switch word := f.next(); word {
	case "!", "-not":
		test := f.parseOne()
		return func(name string, info system.Info) bool { return !test(name, info) }
	case "(":
		test := f.parseEither()
		f.refused = !f.take(")") || f.refused
		return test
	case "-maxdepth":
		f.most = f.number(f.next())
	case "-mindepth":
		f.least = f.number(f.next())
	case "-depth":
		f.depthFirst = true
	case "-xdev", "-mount":
		f.oneDevice = true
	case "-true":
	case "-prune":
		return func(string, system.Info) bool {
			f.pruned = true
			return true
		}
	case "-print", "-print0", "-delete", "-exec":
		f.acts = true
		return f.parseAction(word)
	default:
		return f.parseTest(word)
	}
	return func(string, system.Info) bool { return true }
}

func (f *finder) number(text string) int {
	f.refused = f.refused || !simutil.IsID(text)
	return simutil.Number(text)
}

func (f *finder) parseAction(word string) findTest {
	switch word {
	case "-exec":
		return f.parseExec()
	case "-delete":
		f.depthFirst = true
		return func(name string, _ system.Info) bool {
			status := f.Each(simutil.Without([]string{name}, "."), f.FS.Remove)
			f.status |= status
			return status == 0
		}
	}
	return func(name string, _ system.Info) bool {
		return f.Print(name+simutil.Pick(word == "-print", "\n", "\x00")) == 0
	}
}

func (f *finder) parseExec() findTest {
	command := []string{f.next()}
	for !f.refused && !f.take(";") {
		if command[len(command)-1] == "{}" && f.take("+") {
			return f.inOneBatch(command[:len(command)-1])
		}
		command = append(command, f.next())
	}
	return func(name string, _ system.Info) bool {
		return f.Exec(f.ctx, simutil.Collect(command, func(word string) string { return strings.ReplaceAll(word, "{}", name) })...) == 0
	}
}

func (f *finder) inOneBatch(command []string) findTest {
	var names []string
	f.batches = append(f.batches, func() {
		if names != nil && f.Exec(f.ctx, slices.Concat(command, names)...) != 0 {
			f.status = 1
		}
	})
	return func(name string, _ system.Info) bool {
		names = append(names, name)
		return true
	}
}
