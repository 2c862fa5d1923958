package files

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/python/fnmatch"
	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/simutil"
	"shevek/simnode/internal/vfs"
)

// parseTest reads a test of find's, with its operand.
func (f *finder) parseTest(word string) findTest {
	switch word {
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		return f.nameTest(word, f.next())
	case "-type":
		kinds := strings.Split(f.next(), ",")
		f.refused = f.refused || slices.ContainsFunc(kinds, func(kind string) bool { return !simutil.OneOf(kind, "b c d f l p s") })
		return func(_ string, info system.Info) bool {
			return slices.Contains(kinds, strings.Replace(modeText(info)[:1], "-", "f", 1))
		}
	case "-perm":
		return f.permTest(f.next())
	case "-user", "-group":
		return f.ownerTest(word, f.next())
	case "-nouser":
		return func(_ string, info system.Info) bool { return f.Machine.WithNames(info).Owner == "" }
	case "-nogroup":
		return func(_ string, info system.Info) bool { return f.Machine.WithNames(info).Group == "" }
	case "-readable", "-writable", "-executable":
		want := map[byte]system.Perm{'r': vfs.Read, 'w': vfs.Write, 'e': vfs.Execute}[word[1]]
		return func(name string, _ system.Info) bool { return f.FS.Access(name, want) == nil }
	case "-empty":
		return func(name string, info system.Info) bool {
			names, err := f.FS.List(name)
			return info.Kind == system.KindFile && info.Size == 0 || info.Kind == system.KindDir && err == nil && len(names) == 0
		}
	case "-newer":
		other, err := f.FS.Stat(f.next(), f.follow)
		f.refused = f.refused || err != nil
		return func(_ string, info system.Info) bool { return info.Mtime.After(other.Mtime) }
	case "-false":
		return func(string, system.Info) bool { return false }
	case "-uid":
		return f.countTest(f.next(), func(info system.Info) int { return info.UID })
	case "-gid":
		return f.countTest(f.next(), func(info system.Info) int { return info.GID })
	case "-size":
		return f.sizeTest(f.next())
	case "-atime", "-ctime", "-mtime", "-amin", "-cmin", "-mmin":
		return f.ageTest(word, f.next())
	}
	f.refused = true
	return nil
}

func (f *finder) nameTest(word, pattern string) findTest {
	f.refused = f.refused || strings.Contains(pattern, `\`) || strings.Contains(pattern, "[:")
	pattern = strings.ReplaceAll(pattern, "[^", "[!")
	return func(name string, _ system.Info) bool {
		if word == "-name" || word == "-iname" {
			name = path.Base(name)
		}
		if word[1] == 'i' {
			return fnmatch.Match(strings.ToLower(pattern), strings.ToLower(name))
		}
		return fnmatch.Match(pattern, name)
	}
}

// permTest wants just these bits, all of them after -, or any after /.
func (f *finder) permTest(operand string) findTest {
	bits, valid := machine.ChangeMode(strings.TrimLeft(operand, "-/"), system.Info{}, 0)
	f.refused = f.refused || !valid || strings.HasPrefix(operand, "+")
	return func(_ string, info system.Info) bool {
		switch operand[0] {
		case '-':
			return info.Perm&bits == bits
		case '/':
			return info.Perm&bits != 0 || bits == 0
		}
		return info.Perm == bits
	}
}

func (f *finder) ownerTest(word, key string) findTest {
	if entry := f.Machine.Entry(simutil.Pick(word == "-user", "passwd", "group"), key); entry != nil {
		key = entry[2]
	} else if !simutil.IsID(key) {
		f.status = f.Failf(1, "'%s' is not the name of a known %s", key, word[1:])
	}
	return func(_ string, info system.Info) bool {
		return strconv.Itoa(simutil.Pick(word == "-user", info.UID, info.GID)) == key
	}
}

// countTest compares a measure with N, +N or -N.
func (f *finder) countTest(operand string, measure func(system.Info) int) findTest {
	n := f.number(strings.TrimLeft(operand, "+-"))
	order := strings.Count(operand, "+") - strings.Count(operand, "-")
	return func(_ string, info system.Info) bool { return cmp.Compare(measure(info), n) == order }
}

func (f *finder) sizeTest(operand string) findTest {
	count := strings.TrimRight(operand, "bckMG")
	unit, known := map[string]int64{"": 512, "b": 512, "c": 1, "k": 1 << 10, "M": 1 << 20, "G": 1 << 30}[operand[len(count):]]
	f.refused = f.refused || !known
	return f.countTest(count, func(info system.Info) int { return int((info.Size + unit - 1) / unit) })
}

// ageTest rounds days down. Minutes are rounded up, unless they are to be fewer.
func (f *finder) ageTest(word, operand string) findTest {
	return f.countTest(operand, func(info system.Info) int {
		age := time.Since(map[byte]time.Time{'a': info.Atime, 'c': info.Ctime, 'm': info.Mtime}[word[1]])
		if strings.HasSuffix(word, "time") {
			return int(age / (24 * time.Hour))
		}
		return int(age/time.Minute) + simutil.Pick(operand[0] == '-', 0, 1)
	})
}
