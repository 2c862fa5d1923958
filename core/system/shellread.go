package system

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"shevek/core/nss"
	"shevek/core/python"
	"shevek/core/python/shlex"
)

// readScript is the script for a Query, with a handler for the records of each
// question in turn.
type readScript struct {
	shell    *Shell
	query    Query
	text     strings.Builder
	handlers []func(record)

	begun  int // how many questions the shell has come to
	answer Answer
	blind  error
}

func (r *readScript) ask(script string, handle func(record)) {
	r.text.WriteString("_r next\n" + script + "\n")
	r.handlers = append(r.handlers, handle)
}

func (r *readScript) take(rec record) {
	r.blind = cmp.Or(r.blind, r.shell.blindness(rec))
	if rec.tag == "next" {
		r.begun++
	} else if r.begun > 0 && r.begun <= len(r.handlers) {
		r.handlers[r.begun-1](rec)
	}
}

func (s shellSystem) newReadScript(q Query) *readScript {
	script := &readScript{shell: s.Shell, query: q, answer: Answer{
		Paths: make([]File, len(q.Paths)), Globs: make([][]string, len(q.Globs)), Texts: make([][]Text, len(q.Texts)),
		Users: make([]*User, len(q.Users)), Groups: make([]*Group, len(q.Groups)),
		Programs: make([]string, len(q.Programs)), Commands: make([]Output, len(q.Commands)),
	}}
	a := &script.answer
	script.askFiles(q, a)
	script.askAccounts(q, a)
	for i, name := range q.Programs {
		script.ask(fmt.Sprintf(`_find %s %s:%s && _t program "$_p"`, shlex.Quote(name), searchWord(s.env), SbinDirs),
			func(r record) { a.Programs[i] = r.text() })
	}
	for i, cmd := range q.Commands {
		script.ask(s.probeScript(cmd), func(r record) { takeOutput(r, cmd, &a.Commands[i]) })
	}
	if q.Process {
		script.ask("_process", func(r record) { takeProcess(r, s.env, &a.Process) })
	}
	if q.Host {
		host := "_host"
		if zone, ok := python.LookupEnv(s.env, "TZ"); ok {
			host = "(export TZ=" + shlex.Quote(zone) + "; _host)"
		}
		script.ask(host, func(r record) { takeHost(r, &a.Host) })
	}
	return script
}

func (s shellSystem) Read(ctx context.Context, q Query) (Answer, error) {
	if a, known := s.ahead.answer(q); known && ctx.Err() == nil {
		return a, nil
	}
	s.ahead.forget()
	script := s.newReadScript(q)
	more := s.askAfterRead(q)
	x, err := s.begin(ctx)
	if err != nil {
		return Answer{}, err
	}
	defer x.end()
	x.send(isolated(script.text.String() + more.script + "_r end\n"))
	x.passTurn()
	err = more.collect(x, script.take)
	sortAnswer(&script.answer)
	return script.answer, cmp.Or(err, script.blind)
}

// sortAnswer undoes the order of the shell's locale.
func sortAnswer(a *Answer) {
	for _, f := range a.Paths {
		slices.Sort(f.Names)
	}
	for _, matches := range a.Globs {
		slices.Sort(matches)
	}
	for _, texts := range a.Texts {
		slices.SortFunc(texts, func(a, b Text) int { return strings.Compare(a.Path, b.Path) })
	}
}

func (r *readScript) askFiles(q Query, a *Answer) {
	const mostInOneStat = 100
	for start := 0; start < len(q.Paths); start += mostInOneStat {
		end := min(start+mostInOneStat, len(q.Paths))
		r.askPaths(q.Paths[start:end], a.Paths[start:end])
	}
	for i, pattern := range q.Globs {
		r.ask("_glob "+patternWord(pattern), func(rec record) {
			if path, ok := matchedPath(pattern, rec); ok {
				a.Globs[i] = append(a.Globs[i], path)
			}
		})
	}
	for i, pattern := range q.Texts {
		var path string
		r.ask("_texts "+patternWord(pattern), func(rec record) {
			if rec.tag == "match" {
				path, _ = matchedPath(pattern, rec)
			} else {
				a.Texts[i] = append(a.Texts[i], Text{path, strings.ReplaceAll(rec.text(), "\x00", "")})
			}
		})
	}
}

// askPaths starts one stat for all, unless they are few. Starting a program is most of what a question costs.
func (r *readScript) askPaths(queries []PathQuery, files []File) {
	const few = 3
	if len(queries) > few {
		var words strings.Builder
		for _, p := range queries {
			words.WriteString(" " + pathWord(p.Path))
		}
		r.ask("_infos"+words.String(), func(rec record) {
			lines := rec.data
			for i, p := range queries {
				info := record{tag: "info"}
				info.data, lines, _ = bytes.Cut(lines, []byte("\n"))
				r.blind = cmp.Or(r.blind, r.shell.blindness(info))
				takeFile(info, p, &files[i])
			}
		})
		defer r.text.WriteString("_told=\n")
	}
	for i, p := range queries {
		r.ask(pathScript(p), func(rec record) { takeFile(rec, p, &files[i]) })
	}
}

// matchedPath undoes patternWord's prefix, and refuses the . and .. that some
// shells give for .*.
func matchedPath(pattern string, r record) (string, bool) {
	path := r.text()
	if !strings.HasPrefix(pattern, "/") {
		path = strings.TrimPrefix(path, "./")
	}
	parts := strings.Split(pattern, "/")
	for i, name := range strings.Split(path, "/") {
		if (name == "." || name == "..") && !slices.Contains(parts[min(i, len(parts)):], name) {
			return "", false
		}
	}
	return path, true
}

func (r *readScript) askAccounts(q Query, a *Answer) {
	askEntry := func(database, key string, take func(fields []string)) {
		if plainKey(key) && !strings.ContainsAny(key, "\n\x00") {
			r.ask("_entry "+database+" "+shlex.Quote(key), func(rec record) { take(entryFields(rec)) })
		}
	}
	for i, key := range q.Users {
		askEntry("passwd", key, func(fields []string) { a.Users[i] = parseUser(fields) })
	}
	for i, key := range q.Groups {
		askEntry("group", key, func(fields []string) { a.Groups[i] = parseGroup(fields) })
	}
}

func entryFields(r record) []string {
	if r.tag == "entries" {
		return nss.FindEntry(r.text(), r.field)
	}
	return nss.SplitEntry(r.text())
}

func pathScript(q PathQuery) string {
	path := pathWord(q.Path)
	var steps []string
	step := func(wanted bool, script string) {
		if wanted {
			steps = append(steps, script)
		}
	}
	step(q.Resolve, "_real "+path)
	step(q.Access, "_access "+path)
	step(q.Space, "_space "+path)
	step(q.List, "_list "+path)
	step(q.Content, "_file data "+path+" "+contentCommand(q))
	ifSmall := ""
	if q.MaxSum > 0 {
		ifSmall = fmt.Sprintf("_within %d %s && ", q.MaxSum, path)
	}
	step(q.Sum != "", ifSmall+"_file sum "+path+" "+shlex.Quote(q.Sum+"sum"))
	if steps == nil {
		return "_path " + path
	}
	return "_path " + path + " && { " + strings.Join(steps, "; ") + "; }"
}

// partBlock is the unit in which a part of a file is read.
const partBlock = 64 << 10

func contentCommand(q PathQuery) string {
	switch {
	case q.Length > 0:
		return fmt.Sprintf("_blocks %d %d %d", partBlock, q.Offset/partBlock, (q.Offset%partBlock+q.Length+partBlock-1)/partBlock)
	case q.Stanzas != nil:
		escape := strings.NewReplacer(`\`, `\\`, `/`, `\/`, `.`, `\.`, `*`, `\*`, `[`, `\[`, `^`, `\^`, `$`, `\$`, "\n", `\n`)
		command := "sed -n -e ''"
		for _, first := range slices.Compact(slices.Sorted(slices.Values(q.Stanzas))) {
			command += " -e " + shlex.Quote("/^"+escape.Replace(first)+"$/,/^$/p")
		}
		return command
	case q.MaxContent > 0:
		return fmt.Sprintf("head -c %d", q.MaxContent)
	}
	return "cat"
}

func takeFile(r record, q PathQuery, f *File) {
	if f.Err != nil {
		return
	}
	if r.failed() {
		if r.tag == "data" || r.tag == "sum" || r.tag == "name" {
			f.ReadErr = SpokenError("read", q.Path, r.text())
		}
		return
	}
	switch r.tag {
	case "missing":
		f.Err = SpokenError("stat", q.Path, r.text())
	case "info":
		var ok bool
		if f.Info, ok = parseStat(r.line()); !ok {
			f.Err = &Error{Op: "stat", Path: q.Path, Detail: "the node's stat printed " + strconv.Quote(r.line())}
		}
	case "target":
		if info, ok := parseStat(r.line()); ok {
			f.Target = &info
		}
	case "context":
		f.Info.Context = contextIn(r)
	case "target-context":
		if f.Target != nil {
			f.Target.Context = contextIn(r)
		}
	case "link":
		f.Link = r.line()
	case "real":
		f.Real = r.line()
	case "access":
		f.Readable = slices.Contains(r.data, 'r')
		f.Writable = slices.Contains(r.data, 'w')
		f.Executable = slices.Contains(r.data, 'x')
	case "space":
		var s Space
		if _, err := fmt.Sscan(r.text(), &s.BlockSize, &s.FragmentSize, &s.Blocks, &s.BlocksAvailable, &s.Inodes, &s.InodesFree); err == nil {
			f.Space = &s
		}
	case "name":
		f.Names = append(f.Names, r.text())
	case "data":
		if q.Length > 0 {
			part := r.data[min(int(q.Offset%partBlock), len(r.data)):]
			f.Data = part[:min(int(q.Length), len(part))]
		} else if info := f.Followed(); info != nil && (q.MaxContent <= 0 || info.Size <= q.MaxContent) {
			f.Data = r.data
		}
	case "sum": // a backslash first means that the name was escaped
		f.Sum, _, _ = strings.Cut(strings.TrimPrefix(r.text(), `\`), " ")
	}
}

func contextIn(r record) string {
	if !strings.Contains(r.line(), ":") { // not every stat knows %C
		return "?"
	}
	return r.line()
}

// parseStat reads the format that _stat asks for.
func parseStat(line string) (info Info, ok bool) {
	parts := strings.Split(line, "|")
	if len(parts) != 6 {
		return info, false
	}
	var mode, major, minor uint32
	_, err := fmt.Sscanf(parts[0], "%x %d %d %d %d %d %d %d %d %x %x", &mode, &info.UID, &info.GID,
		&info.Size, &info.Inode, &info.Dev, &info.Links, &info.Blocks, &info.BlockSize, &major, &minor)
	ok = err == nil
	info.Kind = kindOf(mode)
	info.Perm = Perm(mode & 0o7777)
	info.Rdev = unix.Mkdev(major, minor)
	for i, field := range []*time.Time{&info.Atime, &info.Mtime, &info.Ctime} {
		at, err := time.Parse(time.DateTime, strings.TrimSuffix(parts[1+i], " +0000"))
		*field = at
		ok = ok && err == nil
	}
	for i, field := range []*string{&info.Owner, &info.Group} {
		if parts[4+i] != "UNKNOWN" {
			*field = parts[4+i]
		}
	}
	return info, ok
}

func takeProcess(r record, added []string, p *Process) {
	switch r.tag {
	case "env":
		own := strings.FieldsFunc(r.text(), func(c rune) bool { return c == 0 })
		p.Env = MergeEnv(own, added)
	case "dir":
		p.Dir = r.line()
	case "umask":
		mask, _ := strconv.ParseUint(r.line(), 8, 32)
		p.Umask = Perm(mask)
	}
}

func takeHost(r record, h *Host) {
	if r.tag != "host" {
		if user := parseUser(entryFields(r)); user != nil {
			h.User = *user
		}
		return
	}
	lines := strings.Split(r.text(), "\n")
	if len(lines) != 5 {
		return
	}
	// What a utility leaves out stays zero.
	_, _ = fmt.Sscan(lines[0], &h.Sysname, &h.Nodename, &h.Release, &h.Machine)
	h.Version = lines[1]
	h.Now = ParseClock(lines[2])
	h.GID, _ = strconv.Atoi(lines[3])
	h.User.UID, _ = strconv.Atoi(lines[4])
	h.User.GID = h.GID
}
