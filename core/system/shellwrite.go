package system

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"strconv"
	"strings"

	"shevek/core/python/shlex"
)

// chunkSize keeps a piece of content, even in base64, within what one argument
// may hold where printf is not built in.
const chunkSize = 90 << 10

// shellWriter sends the steps of a Write, and does not wait for their results.
type shellWriter struct {
	*exchange
	changes []Change
	script  strings.Builder // steps not yet sent
	failure *Error
}

func (s shellSystem) Write(ctx context.Context, changes ...Change) error {
	x, err := s.begin(ctx)
	if err != nil {
		return err
	}
	defer x.end()
	s.ahead.forget()
	w := &shellWriter{exchange: x, changes: changes}
	w.script.WriteString("_f=\n")
	var contentErr error
	for i, change := range changes {
		c, ok := change.(Create)
		if !ok {
			w.step(i, changeScript(change))
			continue
		}
		contentErr = w.create(i, c)
		if contentErr != nil {
			break
		}
	}
	more := s.askAfterWrite(changes)
	x.send(w.script.String() + more.script + "_r end\n")
	if err := more.collect(x, w.take); err != nil {
		return err
	}
	if w.failure != nil {
		return w.failure
	}
	return contentErr
}

func (w *shellWriter) step(index int, script string) {
	w.script.WriteString(isolated(fmt.Sprintf("[ -n \"$_f\" ] || { (export LC_ALL=C; %s); _w %d $?; }\n", script, index)))
}

func (w *shellWriter) take(r record) {
	if i := r.number(); r.tag == "failed" && i >= 0 && i < len(w.changes) {
		w.failure = SpokenError("write", w.changes[i].Target(), r.text())
		w.failure.Index = i
	}
}

// flush sends the steps so far, once the stream has taken the previous ones.
func (w *shellWriter) flush() error {
	previous := w.sent
	w.send(w.script.String())
	w.script.Reset()
	for previous != nil {
		r, err := w.next(previous, nil)
		if err != nil || r.tag == "" {
			return err
		}
		w.take(r)
	}
	return nil
}

// create writes through cat or base64, because a shell's own printf does not
// say why a write failed.
func (w *shellWriter) create(index int, c Create) error {
	path := pathWord(c.Path)
	setup := ""
	redirect := " >" + path
	if c.Private {
		setup = "umask 077; "
	}
	if c.Append {
		redirect = " >>" + path
	} else if !c.InPlace {
		setup += "set -C 2>/dev/null; _absent " + path + " && "
		if c.Private { // a folder's default ACL overrides the umask
			setup += "true >" + path + " && chmod 600 " + path + " && "
			redirect = " >>" + path
		}
	}
	finish := ""
	if !c.Unsynced && (c.From != "" || c.Content != nil) {
		finish = " && _sync " + path
	}
	if c.From != "" || c.Content == nil {
		source := "/dev/null"
		if c.From != "" {
			source = pathWord(c.From)
		}
		w.step(index, setup+"_stat -L "+source+" >/dev/null && cat "+source+redirect+finish)
		return nil
	}
	chunk := make([]byte, chunkSize)
	for w.failure == nil {
		n, err := Fill(c.Content, chunk)
		if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a broken source, not its end
			return err
		}
		script := setup + printCommand(chunk[:n], " | cat") + redirect
		if err != nil {
			w.step(index, script+finish)
			break
		}
		w.step(index, script)
		if err := w.flush(); err != nil {
			return err
		}
		setup = ""
		redirect = " >>" + path
	}
	return nil
}

// Fill is io.ReadFull, except that only the true end of r gives io.EOF.
func Fill(r io.Reader, buf []byte) (n int, err error) {
	for n < len(buf) && err == nil {
		var more int
		more, err = r.Read(buf[n:])
		n += more
	}
	return n, err
}

// printCommand returns a command that prints data. Text goes as it is, followed
// by suffix, and anything else as base64.
func printCommand(data []byte, suffix string) string {
	for _, b := range data {
		if b > '~' || b < ' ' && b != '\n' && b != '\t' {
			return "printf %s " + base64.StdEncoding.EncodeToString(data) + " | base64 -d"
		}
	}
	return "printf %s " + shlex.Quote(string(data)) + suffix
}

func changeScript(change Change) string {
	path := pathWord(change.Target())
	switch c := change.(type) {
	case Mkdir:
		if c.Private {
			return "umask 077; mkdir -m 700 " + path
		}
		return "mkdir " + path
	case Sync:
		return "_sync -f " + path
	case Symlink: // ln would make the link inside a folder that is there
		return "_absent " + path + " && ln -s -- " + shlex.Quote(c.To) + " " + path
	case Link:
		return "_absent " + path + " && ln " + pathWord(c.To) + " " + path
	case Rename:
		return "_rename " + pathWord(c.From) + " " + path
	case Remove:
		return "rm -rf " + path
	case Rmdir:
		return "rmdir " + path
	case Chmod: // with fewer than five digits GNU chmod keeps a folder's set-id bits
		script := fmt.Sprintf("chmod %05o %s", c.Perm, path)
		if c.Like != "" {
			script = "_like " + pathWord(c.Like) + " " + path + " && " + script
		}
		return script
	case Chown:
		ids := ""
		if c.UID >= 0 {
			ids = strconv.Itoa(c.UID)
		}
		if c.GID >= 0 {
			ids += ":" + strconv.Itoa(c.GID)
		}
		if ids == "" {
			return "_stat " + path + " >/dev/null"
		}
		return "chown -h " + ids + " " + path
	case Chtimes:
		return "_stat -L " + path + " >/dev/null" + touchScript(c, path)
	}
	return fmt.Sprintf("printf %%s 'unknown change %T'; false", change)
}

func touchScript(c Chtimes, path string) (script string) {
	if c.Atime.Now && c.Mtime.Now { // allowed to all who may write, unlike one time alone
		return " && touch -c " + path
	}
	for i, stamp := range []Stamp{c.Atime, c.Mtime} {
		flag := [...]string{"-a", "-m"}[i]
		if !stamp.Now {
			flag += " -t " + stamp.Time.UTC().Format("200601021504.05")
		}
		if !stamp.IsZero() {
			script += " && TZ=UTC0 touch -c " + flag + " " + path
		}
	}
	return script
}
