package system

// Network is the addresses and routes of a node.
type Network struct {
	Addresses []Address
	// Default4 and Default6 are the routes to Public4 and Public6, and zero if there is none.
	Default4, Default6 Route
	Local              []string // what routes of the type local lead to: addresses, or prefixes with their lengths
}

// The public addresses by which Ansible picks the default interface. Asking for the
// route to one sends nothing.
const (
	Public4 = "8.8.8.8"
	Public6 = "2404:6800:400a:800::1012"
)

// Address is one address of an interface.
type Address struct {
	Device, Label string // the label is the device's name, or an alias such as eth0:1
	IP            string
	Peer          string // the other end of a point-to-point link
	Bits          int    // the length of the prefix, which is the peer's if there is one
	Broadcast     string
	Scope         string // global, site, link, host or nowhere
	Secondary     bool
}

// Route says how packets leave.
type Route struct {
	Gateway, Device, Source string
}
