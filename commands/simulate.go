package commands

import "errors"

func (r *runner) simulate(string) (stop func(), err error) {
	return nil, exitWith(exitOptions, errors.New("The option --sim is not supported."))
}
