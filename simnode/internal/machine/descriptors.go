package machine

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"shevek/simnode/internal/simutil"
)

// The interpreter has descriptors 0 to 2 only. A redirection that names a higher one is
// rewritten to open one of these paths, which the open handler answers.
const (
	copyPath = nowhere + "/copy/" // then N/M, for N>&M
	usePath  = nowhere + "/use/"  // then N, for >&N and <&N
)

// unmodelledRedirection is the name under which any other use of one is counted.
const unmodelledRedirection = "(redirection)"

// descriptors are a shell's copies of standard streams, by number. Its subshells share them.
type descriptors struct {
	inherited map[string]OpenFile

	mu  sync.Mutex
	own map[string]OpenFile
}

// fork returns the descriptors of a new shell. d is nil if no shell started it.
func (d *descriptors) fork() *descriptors {
	if d == nil {
		return &descriptors{}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	all := map[string]OpenFile{}
	maps.Copy(all, d.inherited)
	maps.Copy(all, d.own)
	return &descriptors{inherited: all}
}

// add reports false if this shell is using the number already.
func (d *descriptors) add(number string, file OpenFile) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, taken := d.own[number]; taken {
		return false
	}
	if d.own == nil {
		d.own = map[string]OpenFile{}
	}
	d.own[number] = file
	return true
}

func (d *descriptors) remove(number string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.own, number)
}

func (d *descriptors) open(number string) (io.ReadWriteCloser, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if file, ok := d.own[number]; ok {
		return file, nil
	}
	if file, ok := d.inherited[number]; ok {
		return file, nil
	}
	return nil, descriptorError(number, "Bad file descriptor")
}

// descriptorError fails one statement. The interpreter ends the script for any other type of error.
func descriptorError(number, reason string) error {
	return &fs.PathError{Op: "descriptor", Path: number, Err: errors.New(reason)}
}

// heldCopy stands in for standard error while a statement has a copy of a stream.
type heldCopy struct {
	OpenFile
	release func()
}

func (h heldCopy) Close() error {
	h.release()
	return nil
}

// copyOutput opens what follows copyPath.
func (p Process) copyOutput(shell interp.HandlerContext, numbers string) (io.ReadWriteCloser, error) {
	number, source, _ := strings.Cut(numbers, "/")
	stream := simutil.Pick(source == "2", shell.Stderr, shell.Stdout)
	if !p.descriptors.add(number, OpenFile{strings.NewReader(""), stream}) {
		p.Machine.NoteUnmodelled(unmodelledRedirection)
		return nil, descriptorError(number, "the simulator does not model two uses at once")
	}
	return heldCopy{OpenFile{strings.NewReader(""), shell.Stderr}, func() { p.descriptors.remove(number) }}, nil
}

// adaptRedirections leaves a statement none that the interpreter lacks. If one is not modelled,
// the statement becomes a command that fails, and is counted.
func (s *shell) adaptRedirections(statement *syntax.Stmt) {
	statement.Redirs = slices.DeleteFunc(statement.Redirs, s.copiesInput)
	statement.Redirs = slices.DeleteFunc(statement.Redirs, closesCopy)
	for _, r := range statement.Redirs {
		if !adaptRedirection(r, isBareExec(statement)) {
			statement.Cmd = &syntax.CallExpr{Args: []*syntax.Word{quotedWord(unmodelledRedirection)}}
			statement.Redirs = nil
			return
		}
	}
}

// adaptRedirection reports whether r is modelled. A lasting one goes on after its statement.
func adaptRedirection(r *syntax.Redirect, lasting bool) bool {
	target := r.Word.Lit()
	switch {
	case r.Op == syntax.RdrInOut:
		return false
	case r.N != nil && !isStandard(r.N.Value):
		if lasting || r.Op != syntax.DplOut || !simutil.OneOf(target, "1 2") {
			return false
		}
		r.Word = quotedWord(copyPath + r.N.Value + "/" + target)
		r.N.Value = "2"
		r.Op = syntax.AppOut
	case r.Op == syntax.RdrClob:
		r.Op = syntax.RdrOut
	case (r.Op == syntax.DplOut || r.Op == syntax.DplIn) && simutil.IsID(target) && !isStandard(target):
		r.Word = quotedWord(usePath + target)
		r.Op = simutil.Pick(r.Op == syntax.DplIn, syntax.RdrIn, syntax.AppOut)
	}
	return true
}

// copiesInput is true of the redirections that make and use a copy of standard input. A script
// makes one so that a job can read it, as jobs here can anyway.
func (s *shell) copiesInput(r *syntax.Redirect) bool {
	if r.Op != syntax.DplIn {
		return false
	}
	if r.N != nil && r.Word.Lit() == "0" {
		s.inputCopies = append(s.inputCopies, r.N.Value)
		s.descriptors.add(r.N.Value, OpenFile{s.Stdin, io.Discard}) // for the shells that it starts
		return true
	}
	return r.N == nil && (r.Word.Lit() == "0" || slices.Contains(s.inputCopies, r.Word.Lit()))
}

// closesCopy is true of a redirection that can be left out, since a copy keeps no pipe open.
func closesCopy(r *syntax.Redirect) bool {
	return (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && r.N != nil && !isStandard(r.N.Value) && r.Word.Lit() == "-"
}

func isStandard(descriptor string) bool { return simutil.OneOf(descriptor, "0 1 2") }

func isBareExec(statement *syntax.Stmt) bool {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) == 1 && call.Args[0].Lit() == "exec"
}

func quotedWord(text string) *syntax.Word {
	return &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Value: text}}}
}
