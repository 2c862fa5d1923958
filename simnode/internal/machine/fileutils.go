package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"shevek/core/system"
)

func runStat(_ context.Context, p Process, o options) int {
	if !o.has('c') {
		return p.notModelled()
	}
	return p.each(o.operands, func(name string) error {
		info, err := p.fs.Stat(name, o.has('L') || o.has('f'))
		if err != nil {
			return err
		}
		fields := statFields(name, p.machine.named(info))
		if mount, _ := p.fs.MountOf(name); o.has('f') {
			s := mount.Space()
			fields = decimals("sSbacd", s.BlockSize, s.FragmentSize, s.Blocks, s.BlocksAvailable, s.Inodes, s.InodesFree)
		}
		text, ok := expandFormat(o.value('c'), fields)
		if !ok {
			return errors.New("the simulator does not model this format")
		}
		p.printf("%s\n", text)
		return nil
	})
}

func decimals(letters string, numbers ...int64) map[byte]string {
	fields := map[byte]string{}
	for i, n := range numbers {
		fields[letters[i]] = strconv.FormatInt(n, 10)
	}
	return fields
}

func statFields(name string, info system.Info) map[byte]string {
	const layout = "2006-01-02 15:04:05.000000000 -0700"
	kinds := [...]system.Perm{system.KindFile: 0o100000, system.KindDir: 0o40000, system.KindLink: 0o120000, system.KindChar: 0o20000}
	fields := decimals("ugsidhbotTY", int64(info.UID), int64(info.GID), info.Size, int64(info.Inode), int64(info.Dev),
		int64(info.Links), info.Blocks, info.BlockSize, 0, 0, info.Mtime.Unix())
	fields['n'], fields['f'], fields['a'] = name, fmt.Sprintf("%x", kinds[info.Kind]|info.Perm), fmt.Sprintf("%o", info.Perm)
	fields['x'], fields['y'], fields['z'] = info.Atime.UTC().Format(layout), info.Mtime.UTC().Format(layout), info.Ctime.UTC().Format(layout)
	fields['A'] = modeText(info)
	fields['U'], fields['G'] = cmp.Or(info.Owner, "UNKNOWN"), cmp.Or(info.Group, "UNKNOWN")
	return fields
}

func runReadlink(_ context.Context, p Process, o options) int {
	read := p.fs.Readlink
	if o.has('f') {
		read = p.fs.Real
	}
	status := 0
	for _, name := range o.operands {
		if target, err := read(name); err == nil {
			p.printf("%s\n", target)
		} else {
			status = 1
		}
	}
	return status
}

func runMkdir(_ context.Context, p Process, o options) int {
	status, create := 0, func(dir string, perm system.Perm) error { return p.fs.Make(dir, system.KindDir, perm) }
	if o.has('p') {
		create = p.fs.MakeAll
	}
	for _, dir := range o.operands {
		if o.has('p') && p.isDir(dir) { // which keeps its mode
			continue
		}
		if err := create(dir, 0o777&^p.umask); err != nil {
			for o.has('p') && path.Dir(dir) != dir && p.fs.Access(path.Dir(dir), 0) != nil { // the first that could not be made
				dir = path.Dir(dir)
			}
			status = p.failf(1, "cannot create directory ‘%s’: %v", dir, err)
		} else if perm, valid := changeMode(o.value('m'), system.Info{Kind: system.KindDir, Perm: 0o777}, p.umask); valid {
			status |= p.check(p.fs.Chmod(dir, perm))
		}
	}
	return status
}

func runRm(_ context.Context, p Process, o options) int {
	return p.each(o.operands, func(name string) error {
		info, err := p.fs.Stat(name, false)
		switch {
		case o.has('f') && (errors.Is(err, system.ENOENT) || errors.Is(err, system.ENOTDIR)):
			return nil
		case err == nil && info.Kind == system.KindDir && !o.has('r') && !o.has('R'):
			return system.EISDIR
		}
		return p.fs.RemoveAll(name)
	})
}

func runChmod(_ context.Context, p Process, o options) int {
	if len(o.operands) < 2 {
		return p.notModelled()
	}
	if _, valid := changeMode(o.operands[0], system.Info{}, p.umask); !valid {
		return p.failf(1, "invalid mode: ‘%s’\nTry 'chmod --help' for more information.", o.operands[0])
	}
	return p.each(o.operands[1:], func(name string) error {
		return p.walk(p.real(name), o.has('R'), func(name string, info system.Info) error {
			if perm, _ := changeMode(o.operands[0], info, p.umask); info.Kind != system.KindLink {
				return p.fs.Chmod(name, perm)
			}
			return nil
		})
	})
}

// changeMode returns what an octal or symbolic mode makes of a file's.
func changeMode(mode string, info system.Info, umask system.Perm) (perm system.Perm, valid bool) {
	if octal, err := strconv.ParseUint(mode, 8, 12); err == nil {
		return system.Perm(octal), true
	}
	perm = info.Perm
	for clause := range strings.SplitSeq(mode, ",") {
		actions := strings.TrimLeft(clause, "ugoa")
		var who system.Perm
		for _, letter := range clause[:len(clause)-len(actions)] {
			who |= map[rune]system.Perm{'u': 0o4700, 'g': 0o2070, 'o': 0o1007, 'a': 0o7777}[letter]
		}
		if who = cmp.Or(who, 0o7777&^umask); strings.IndexAny(actions, "+-=") != 0 {
			return 0, false
		}
		bits := map[rune]system.Perm{'r': 0o444, 'w': 0o222, 'x': 0o111, 's': 0o6000, 't': 0o1000, 'X': 0, 'u': perm >> 6 & 7 * 0o111, 'g': perm >> 3 & 7 * 0o111, 'o': perm & 7 * 0o111}
		if info.Kind == system.KindDir || perm&0o111 != 0 {
			bits['X'] = 0o111
		}
		removing := false
		for _, letter := range actions {
			switch bit, known := bits[letter]; {
			case letter == '=':
				perm, removing = perm&^who, false
			case letter == '+' || letter == '-':
				removing = letter == '-'
			case !known:
				return 0, false
			case removing:
				perm &^= bit & who
			default:
				perm |= bit & who
			}
		}
	}
	return perm, true
}

func runChown(_ context.Context, p Process, o options) int {
	if len(o.operands) < 2 {
		return p.notModelled()
	}
	ids := [2]int{-1, -1}
	for i, key := range strings.SplitN(pick(path.Base(p.args[0]) == "chgrp", ":", "")+o.operands[0], ":", 2) {
		if fields := p.machine.entry([]string{"passwd", "group"}[i], key); fields != nil {
			key = fields[2]
		}
		if id, err := strconv.Atoi(key); err == nil {
			ids[i] = id
		} else if key != "" {
			return p.failf(1, "invalid user or group: '%s'", key)
		}
	}
	return p.each(o.operands[1:], func(name string) error {
		if real, err := p.fs.Real(name); err == nil && !o.has('h') {
			name = real
		}
		return p.walk(name, o.has('R'), func(name string, _ system.Info) error { return p.fs.Chown(name, ids[0], ids[1]) })
	})
}

func runTouch(_ context.Context, p Process, o options) int {
	stamp := system.Stamp{Now: true}
	if o.has('t') || o.has('d') {
		at, valid := parseDate(o.value('t') + o.value('d'))
		if !valid {
			return p.notModelled()
		}
		stamp = system.Stamp{Time: at}
	}
	var atime, mtime system.Stamp
	if o.has('a') || !o.has('m') {
		atime = stamp
	}
	if o.has('m') || !o.has('a') {
		mtime = stamp
	}
	return p.each(o.operands, func(name string) error {
		if _, err := p.fs.Stat(name, true); errors.Is(err, system.ENOENT) && o.has('c') {
			return nil
		} else if err != nil {
			if _, err := p.fs.OpenWriter(name, 0, 0o666&^p.umask); err != nil {
				return err
			}
		}
		return p.fs.Chtimes(name, atime, mtime)
	})
}
