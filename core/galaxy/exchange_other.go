//go:build !linux && !darwin

package galaxy

import "errors"

func exchange(_, _ string) error { return errors.ErrUnsupported }
