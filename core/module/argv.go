package module

import "shevek/core/module/internal/opt"

// AddRange adds the limits of a new id, as settings of login.defs.
func (w *Argv) AddRange(kind string, low, high *int) {
	w.AddIf(low != nil, "-K", kind+"_MIN="+opt.OrZero(opt.Decimal(low)))
	w.AddIf(high != nil, "-K", kind+"_MAX="+opt.OrZero(opt.Decimal(high)))
}

// Argv is a command line in the making.
type Argv []string

// Add appends words.
func (w *Argv) Add(more ...string) { *w = append(*w, more...) }

// AddIf appends words if on is true.
func (w *Argv) AddIf(on bool, more ...string) {
	if on {
		w.Add(more...)
	}
}

// AddOption adds a flag and its value, unless the value is unset.
func (w *Argv) AddOption(flag string, text *string) {
	if text != nil {
		w.Add(flag, *text)
	}
}
