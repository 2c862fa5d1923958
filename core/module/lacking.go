package module

// Lacking is the key that marks the refusal of what a collection's module can do and Shevek's cannot. The
// module has changed nothing, so the controller may give the call to the collection, if that is installed.
const Lacking = "_shevek_lacking"

// Lackf is Failf for such a refusal.
func Lackf(format string, args ...any) *Failure { return Failf(format, args...).With(Lacking, true) }
