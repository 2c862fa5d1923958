//go:build !linux && !darwin

package transport

import "errors"

func peerUID(int) (int, error) { return 0, errors.ErrUnsupported }
