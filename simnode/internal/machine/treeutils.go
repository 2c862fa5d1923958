package machine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/python/fnmatch"
	"shevek/core/system"
)

func filePrograms() toolbox {
	return toolbox{
		"stat": {run: gnu("Lfc: format=c", runStat)}, "readlink": {run: gnu("f", runReadlink)}, "ls": {run: gnu("1Aadlh", runLs)},
		"mkdir": {run: gnu("pm: parents=p", runMkdir)}, "ln": {run: gnu("sfnT", runLn)}, "mv": {run: gnu("fTn", runMv)},
		"rm": {run: gnu("rRf recursive=r force=f", runRm)}, "chmod": {run: withOptions("R", runChmod)}, "chown": {run: gnu("hR", runChown)},
		"chgrp": {run: gnu("hR", runChown)}, "touch": {run: gnu("camt:d:", runTouch)}, "cp": {run: gnu("rRapfnPT recursive=r attributes-only preserve no-preserve:", runCp)},
		"mktemp": {run: gnu("dp:", runMktemp)}, "find": {run: runFind}, "du": {run: gnu("skh", runDu)},
		"rmdir": {run: gnu("", func(_ context.Context, p Process, o options) int {
			return p.each(o.operands, p.removeFolder)
		})},
	}
}

// removeFolder removes a folder that is empty.
func (p Process) removeFolder(dir string) error {
	if _, err := p.fs.Stat(dir+"/.", true); err != nil {
		return err
	}
	return p.fs.Remove(dir)
}

// modeText is a mode as ls shows it.
func modeText(info system.Info) string {
	text := []byte(map[system.Kind]string{system.KindFile: "-", system.KindDir: "d", system.KindLink: "l", system.KindChar: "c"}[info.Kind])
	for i := range 3 {
		text = append(text, permText(info.Perm>>(6-3*i))...)
		if last := &text[len(text)-1]; info.Perm&(0o4000>>i) != 0 {
			*last = pick(*last == 'x', "sst", "SST")[i]
		}
	}
	return string(text)
}

func permText(perm system.Perm) string {
	return pick(perm&4 != 0, "r", "-") + pick(perm&2 != 0, "w", "-") + pick(perm&1 != 0, "x", "-")
}

func runLs(_ context.Context, p Process, o options) int {
	show := func(file, name string) {
		if info, _ := p.fs.Stat(file, false); o.has('l') {
			target, _ := p.fs.Readlink(file)
			info = p.machine.named(info)
			name = fmt.Sprintf("%s %d %s %s %4s %s %s", modeText(info), info.Links, info.Owner, info.Group,
				pick(o.has('h'), humanSize(info.Size), strconv.FormatInt(info.Size, 10)), info.Mtime.UTC().Format("Jan _2 15:04"), name+pick(target == "", "", " -> "+target))
		}
		p.println(name)
	}
	var dirs []string
	shown := false
	status := p.each(slices.Sorted(slices.Values(pick(len(o.operands) == 0, []string{"."}, o.operands))), func(name string) error {
		_, err := p.fs.Stat(name, false)
		if err == nil && p.isDir(name) && !o.has('d') {
			dirs = append(dirs, name)
		} else if err == nil {
			shown = true
			show(name, name)
		}
		return err
	})
	return 2 * (status | p.each(dirs, func(dir string) error {
		names, err := p.fs.List(dir)
		p.print(pick(shown, "\n", "") + pick(len(o.operands) > 1, dir+":\n", "") + pick(o.has('l'), fmt.Sprintf("total %d\n", 4*len(names)), ""))
		shown = true
		for _, name := range append(pick(o.has('a'), []string{".", ".."}, nil), names...) {
			if name[0] != '.' || o.has('A') || o.has('a') {
				show(dir+"/"+name, name)
			}
		}
		return err
	}))
}

// fromTo runs do on each source of cp, ln or mv. A target that is a folder stands for the
// source's name in it.
func (p Process) fromTo(o options, into bool, do func(source, target string) error) int {
	last := len(o.operands) - 1
	if last < 1 {
		return p.notModelled()
	} else if into = into && !o.has('T') && p.isDir(o.operands[last]); last > 1 && !into {
		return p.failf(1, "target '%s': Not a directory", o.operands[last])
	}
	status := 0
	for _, source := range o.operands[:last] {
		target := o.operands[last] + pick(into, "/"+path.Base(source), "")
		status |= p.each([]string{target}, func(string) error { return do(source, target) })
	}
	return status
}

func runLn(_ context.Context, p Process, o options) int {
	_, notLink := p.fs.Readlink(p.args[len(p.args)-1])
	return p.fromTo(o, !o.has('n') || notLink != nil, func(source, target string) error {
		if o.has('f') {
			_ = p.fs.Remove(target) // making the link says what is in the way
		}
		return pick(o.has('s'), p.fs.Symlink, p.fs.Link)(source, target)
	})
}

func runMv(_ context.Context, p Process, o options) int {
	return p.fromTo(o, true, func(source, target string) error {
		if _, err := p.fs.Stat(target, false); err == nil && o.has('n') {
			return nil
		}
		return p.move(source, target)
	})
}

func (p Process) move(source, target string) error {
	if err := p.fs.Rename(source, target); !errors.Is(err, system.EXDEV) {
		return err
	} else if err := p.relink("", target); err != nil {
		return err
	} else if err := p.copyTree(source, target, copying{keep: true}); err != nil {
		return err
	}
	return p.fs.RemoveAll(source)
}

func runCp(_ context.Context, p Process, o options) int {
	deep := o.has('r') || o.has('R') || o.has('a')
	return p.fromTo(o, true, func(source, target string) error {
		if o.flag("attributes-only") { // as shell delivery asks for it: the mode and the ACL
			info, err := p.fs.Stat(source, true)
			if err != nil {
				return err
			}
			return cmp.Or(p.fs.Chmod(target, info.Perm), p.storeACL(target, p.aclOf(source)))
		} else if p.isDir(source) && !deep {
			return fmt.Errorf("-r not specified; omitting directory '%s'", source)
		} else if strings.HasPrefix(p.real(target)+"/", p.real(source)+"/") {
			return errors.New("cannot copy a path onto or into itself")
		}
		return p.copyTree(pick(deep || o.has('P'), source, p.real(source)), target, copying{keep: o.has('p') || o.flag("preserve") || o.has('a'), spare: o.has('n')})
	})
}

// copying says whether a copy keeps owners, modes and times, and spares files that are there.
type copying struct{ keep, spare bool }

func (p Process) copyTree(source, target string, how copying) error {
	info, err := p.fs.Stat(source, false)
	if _, missing := p.fs.Stat(target, false); err != nil || how.spare && missing == nil && info.Kind != system.KindDir {
		return err
	}
	switch info.Kind {
	case system.KindLink:
		to, _ := p.fs.Readlink(source)
		return p.relink(to, target)
	case system.KindDir:
		var names []string
		if names, err = p.fs.List(source); err == nil && !p.isDir(target) {
			err = p.fs.Make(target, system.KindDir, info.Perm&^p.umask|0o700)
		}
		for i := 0; err == nil && i < len(names); i++ {
			err = p.copyTree(source+"/"+names[i], target+"/"+names[i], how)
		}
	default:
		var data []byte
		if data, err = p.fs.ReadFile(source); err == nil {
			err = p.fs.WriteFile(target, data, info.Perm&0o777&^p.umask)
		}
	}
	if err != nil || !how.keep {
		return err
	}
	_ = p.fs.Chown(target, info.UID, info.GID) // as far as the user may
	return cmp.Or(p.fs.Chmod(target, info.Perm), p.fs.Chtimes(target, system.Stamp{Time: info.Atime}, system.Stamp{Time: info.Mtime}))
}

func runMktemp(_ context.Context, p Process, o options) int {
	template, _ := o.verb()
	if template == "" || o.has('p') {
		template = cmp.Or(o.value('p'), p.getenv("TMPDIR"), "/tmp") + "/" + cmp.Or(template, "tmp.XXXXXXXXXX")
	}
	stem := strings.TrimRight(template, "X")
	if len(template)-len(stem) < 3 {
		return p.notModelled()
	}
	name := stem + rand.Text()[:min(len(template)-len(stem), 26)]
	if err := p.fs.Make(name, pick(o.has('d'), system.KindDir, system.KindFile), pick[system.Perm](o.has('d'), 0o700, 0o600)); err != nil {
		return p.failf(1, "failed to create ‘%s’: %v", template, err)
	}
	return p.println(name)
}

func runDu(_ context.Context, p Process, o options) int {
	if !o.has('s') {
		return p.notModelled()
	}
	return p.each(pick(len(o.operands) == 0, []string{"."}, o.operands), func(top string) error {
		var size int64
		err := p.walk(top, true, func(_ string, info system.Info) error {
			size += info.Blocks * 512
			return nil
		})
		p.printf("%s\t%s\n", pick(o.has('h'), humanSize(size), strconv.FormatInt(size>>10, 10)), top)
		return err
	})
}

// findTest is a test or an action of find's.
type findTest func(name string, info system.Info) bool

// finder is a command line of find: alternatives, each a series of tests.
type finder struct {
	Process
	either           [][]findTest
	least, most      int // depths
	acts, depthFirst bool
	status           int
}

func runFind(ctx context.Context, p Process) int {
	args, f := p.args[1:], &finder{Process: p, either: make([][]findTest, 1), most: math.MaxInt}
	n := slices.IndexFunc(append(slices.Clip(args), "-"), func(arg string) bool { return strings.IndexAny(arg, "-!(") == 0 })
	if !f.parse(ctx, args[n:]) {
		return p.notModelled()
	}
	status := p.each(pick(n == 0, []string{"."}, args[:n]), func(top string) error {
		var visits []func()
		err := p.walk(top, true, func(name string, info system.Info) error {
			depth := strings.Count(strings.TrimSuffix(name, "/"), "/") - strings.Count(strings.TrimSuffix(top, "/"), "/")
			visits = append(visits, func() {
				if depth >= f.least && f.holds(name, info) && !f.acts {
					p.println(name)
				}
			})
			return pick(depth >= f.most, fs.SkipDir, ctx.Err())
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
		word, operand := args[0], ""
		if args = args[1:]; len(args) > 0 && oneOf(word, "-name -iname -path -type -user -mtime -mmin -maxdepth -mindepth") {
			operand, args = args[0], args[1:]
		}
		test := f.test(word, operand)
		switch end := slices.IndexFunc(args, func(arg string) bool { return arg == ";" || arg == "+" }); {
		case word == "!" || word == "-not":
			negated = !negated
		case word == "-o":
			f.either = append(f.either, nil)
		case word == "-maxdepth" || word == "-mindepth":
			*pick(word == "-maxdepth", &f.most, &f.least) = number(operand)
		case word == "-exec" && end > 0: // once for each path, even with +
			command := args[:end]
			f.acts, args = true, args[end+1:]
			test = func(name string, _ system.Info) bool {
				return f.exec(ctx, collect(command, func(word string) string { return strings.ReplaceAll(word, "{}", name) })...) == 0
			}
		case test == nil:
			return false
		}
		if last, wanted := len(f.either)-1, !negated; test != nil {
			f.either[last], negated = append(f.either[last], func(name string, info system.Info) bool { return test(name, info) == wanted }), false
		}
	}
	return true
}

func (f *finder) test(word, operand string) findTest {
	f.acts, f.depthFirst = f.acts || oneOf(word, "-print -print0 -delete"), f.depthFirst || word == "-delete"
	age := func(unit time.Duration) findTest {
		return func(_ string, info system.Info) bool {
			return cmp.Compare(int(time.Since(info.Mtime)/unit), number(strings.TrimLeft(operand, "+-"))) == strings.Count(operand, "+")-strings.Count(operand, "-")
		}
	}
	return map[string]findTest{
		"-name": func(name string, _ system.Info) bool { return fnmatch.Match(operand, path.Base(name)) },
		"-iname": func(name string, _ system.Info) bool {
			return fnmatch.Match(strings.ToLower(operand), strings.ToLower(path.Base(name)))
		},
		"-path": func(name string, _ system.Info) bool { return wildcard(operand, name) },
		"-type": func(_ string, info system.Info) bool {
			return strings.Replace(modeText(info)[:1], "-", "f", 1) == operand
		},
		"-user":  func(_ string, info system.Info) bool { return f.machine.named(info).Owner == operand },
		"-mtime": age(24 * time.Hour), "-mmin": age(time.Minute),
		"-print":  func(name string, _ system.Info) bool { return f.println(name) == 0 },
		"-print0": func(name string, _ system.Info) bool { return f.print(name+"\x00") == 0 },
		"-delete": func(name string, _ system.Info) bool {
			f.status |= f.each(without([]string{name}, "."), f.fs.Remove)
			return true
		},
	}[word]
}
