package files

import (
	"context"
	"path"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// fromTo runs do on each source of cp, ln or mv. A target that is a folder stands for the
// source's name in it.
func fromTo(p machine.Process, o progutil.Options, into bool, do func(source, target string) error) int {
	last := len(o.Operands) - 1
	if last < 1 {
		return p.NotModelled()
	}
	into = into && !o.Has('T') && p.IsDir(o.Operands[last])
	if last > 1 && !into {
		return p.Failf(1, "target '%s': Not a directory", o.Operands[last])
	}
	status := 0
	for _, source := range o.Operands[:last] {
		target := o.Operands[last] + simutil.Pick(into, "/"+path.Base(source), "")
		status |= p.Each([]string{target}, func(string) error { return do(source, target) })
	}
	return status
}

func runLn(_ context.Context, p machine.Process, o progutil.Options) int {
	_, notLink := p.FS.Readlink(p.Args[len(p.Args)-1])
	return fromTo(p, o, !o.Has('n') || notLink != nil, func(source, target string) error {
		if o.Has('f') {
			_ = p.FS.Remove(target) // making the link says what is in the way
		}
		return simutil.Pick(o.Has('s'), p.FS.Symlink, p.FS.Link)(source, target)
	})
}
