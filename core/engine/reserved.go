package engine

import (
	"shevek/core/value"
	"shevek/core/vars"
)

// warnOfReserved looks at variables that are read for one task only.
func (e *Engine) warnOfReserved(variables *value.Map) {
	for _, warning := range vars.ReservedIn(variables) {
		e.warn(warning)
	}
}

// warnOfReservedOnce looks at layers that many tasks or hosts share.
func (e *Engine) warnOfReservedOnce(lists ...vars.Layers) {
	const few = 8 // names are looked at sooner than a layer is remembered
	for _, layers := range lists {
		for _, layer := range layers {
			if layer.Len() > few {
				if _, seen := e.layersSeen.LoadOrStore(layer, true); seen {
					continue
				}
			}
			e.warnOfReserved(layer)
		}
	}
}
