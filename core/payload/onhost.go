package payload

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/system"
	"shevek/core/value"
)

// LoadFrom reads the payload at path on a node.
func LoadFrom(ctx context.Context, sys system.System, path string) (*Payload, error) {
	found, err := sys.Read(ctx, system.Query{Paths: []system.PathQuery{{Path: path, Content: true, MaxContent: MaxSize}}})
	if err != nil {
		return nil, err
	}
	file := found.Paths[0]
	if failure := cmp.Or(file.Err, file.ReadErr); failure != nil {
		return nil, failure
	}
	switch info := file.Followed(); {
	case info == nil || info.Kind != system.KindFile:
		return nil, errors.New("it is not a regular file")
	case info.Size > MaxSize:
		return nil, tooLarge()
	}
	return Parse(file.Data)
}

// RunWithPython has a node's Python run an AnsiballZ payload, with the Args, Check and Diff that
// p has now. The payload goes on standard input. A source, if there is one, is the module's src for
// as long as the call lasts.
func (p *Payload) RunWithPython(ctx context.Context, sys system.System, python string, source *module.Upload) (res module.Result, err error) {
	call := p.Call()
	if source != nil {
		scratch := module.NewContext(ctx, all.Modules(), sys, call)
		defer func() { err = cmp.Or(err, removeScratch(ctx, scratch)) }()
		path, err := scratch.SaveScratch(source.Name, source.Open)
		if err != nil {
			return res, fmt.Errorf("Cannot send %s: %w", source.Label, err)
		}
		call.Args = call.Args.Clone().Set("src", value.Str(path))
	}
	// The first call's folder is not ours to use, and a module removes one that it has made.
	internal := p.internal.Clone()
	internal.Set("_ansible_tmpdir", value.Null{}).Set("_ansible_keep_remote_files", value.Bool(false))
	internal.Set("_ansible_check_mode", value.Bool(p.Check)).Set("_ansible_diff", value.Bool(p.Diff))
	call.External = &module.External{Style: module.StylePython, Interpreter: python, Internal: internal}
	call.Upload = module.BytesUpload([]byte(p.beforeArgs + module.ParamsName + p.afterArgs))
	return all.Modules().Run(ctx, sys, call)
}

func removeScratch(ctx context.Context, scratch *module.Context) error {
	if scratch.ScratchDir == "" || ctx.Err() != nil { // the session's cleaner then has it
		return nil
	}
	return scratch.WriteScratch(system.Remove{Path: scratch.ScratchDir})
}
