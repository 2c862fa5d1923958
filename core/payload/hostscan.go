package payload

import (
	"context"
	"fmt"
	"time"

	"shevek/core/system"
)

// HostScan is what one host holds.
type HostScan struct {
	Host    string
	Found   []Leftover
	Removed int // how many of Found, from the first
	Err     error
}

// Clean scans like ScanTwice, and removes what no run is using.
func (s *HostScan) Clean(ctx context.Context, sys system.System, bases []string, minAge time.Duration) error {
	found, err := ScanTwice(ctx, sys, bases, minAge)
	s.Found = found
	if err != nil {
		return err
	}
	var removed, kept []Leftover
	for _, left := range s.Found {
		if left.InUse {
			kept = append(kept, left)
		} else if failed := left.Remove(ctx, sys); failed != nil {
			kept = append(kept, left)
			err = fmt.Errorf("Cannot remove %s: %w", left.Path, failed)
		} else {
			removed = append(removed, left)
		}
	}
	s.Found = append(removed, kept...)
	s.Removed = len(removed)
	return err
}
