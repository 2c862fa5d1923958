package delivery

import "shevek/core/transport"

// Voucher is a Connector that can see inside its hosts, as the simulator can.
type Voucher interface {
	// LoginVersion returns a number that stays the same only while a session that starts now
	// is just what a new one would be. It reports false for a host of which it cannot tell.
	LoginVersion(t transport.Target) (int64, bool)
}

// loginVersion is a Voucher's answer.
type loginVersion struct {
	number int64
	known  bool
}

func (n *node) loginVersion() (v loginVersion) {
	if voucher, ok := n.pool.SSH.(Voucher); ok && n.place.IsSSH() {
		v.number, v.known = voucher.LoginVersion(n.place.SSH)
	}
	return v
}

// isVouchedFor reports whether s is known to be as a new session, whatever has happened since it started.
func (n *node) isVouchedFor(s *session) bool {
	return s.login.known && s.login == n.loginVersion()
}
