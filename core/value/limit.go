package value

import "errors"

// ErrLimit marks a Problem that is one of Shevek's own guards. Ansible would have
// gone on with the input, so it must not be passed over like input that is wrong.
var ErrLimit = errors.New("over a limit")

// OverLimit marks p with ErrLimit and returns it.
func (p *Problem) OverLimit() *Problem {
	p.Err = errors.Join(ErrLimit, p.Err)
	return p
}
