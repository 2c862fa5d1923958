package task

import (
	"shevek/core/bridge"
	"shevek/core/module"
	"shevek/core/module/all"
)

// fallback finds the installed module that can do what Shevek's has refused as lacking. It gives no
// file if there is none, and takes the mark off the result.
func (it *itemRun) fallback(call module.Call, res module.Result) (name, file string) {
	if !res.Data.Has(module.Lacking) {
		return "", ""
	}
	res.Data.Delete(module.Lacking)
	m := all.Modules().Of(call)
	name = m.Collection + "." + m.Name
	if m.Collection == "" || it.IsSimulated() || it.Bridge.Core() == nil || it.Bridge.Find(bridge.Actions, name, nil, bridge.NoneNative).Path != "" {
		return "", ""
	}
	return name, it.Bridge.Find(bridge.Modules, name, nil, bridge.NoneNative).Path
}
