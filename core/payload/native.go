package payload

import (
	"cmp"
	"context"
	"path"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/system"
	"shevek/core/value"
)

// CallOn returns the payload's call for Shevek's module of that name, with its upload, on the node
// that holds the payload. Ansible's actions give their modules arguments of their own, and have put
// their sources on the node by then.
func (p *Payload) CallOn(ctx context.Context, sys system.System) module.Call {
	call := p.Call()
	if p.Source != nil {
		call.Upload = p.Source.On(ctx, sys)
	}
	if p.Format == Wrapper {
		return call
	}
	call.Args = call.Args.Clone()
	text := func(name string) string { return value.Field[value.String](p.Args, name).Text }
	m := all.Modules().Of(call)
	for _, name := range m.AnsibleOnly {
		call.Args.Delete(name)
	}
	switch m.Transfer {
	case module.NoTransfer, module.AlwaysTransfers:
	case module.SendsSource:
		call.Args.Set("remote_src", value.Bool(true))
	case module.SendsIfChanged:
		remote, _ := call.Args.Get("remote_src")
		fromNode, _ := value.ParseBool(remote)
		found, err := sys.Read(ctx, system.Query{Paths: []system.PathQuery{{Path: text("src"), Sum: "sha1"}}})
		if fromNode || err != nil || found.Paths[0].Sum == "" {
			call.Args.Set("remote_src", value.Bool(true))
			break
		}
		upload := &module.Upload{Name: cmp.Or(text("_original_basename"), path.Base(text("src"))), Size: found.Paths[0].Followed().Size, SHA1: found.Paths[0].Sum}
		call.Upload = (&Source{Path: text("src"), Upload: upload}).On(ctx, sys)
		call.Diff = false // the action has made its own
	}
	return call
}
