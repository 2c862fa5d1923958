package config

import (
	"slices"
	"sync"
)

// hostName is the variable that a connection's address falls back on.
const hostName = "inventory_hostname"

// isAddress reports whether a setting says where a host is.
func (s *Setting) isAddress() bool {
	return slices.Contains(s.VarNames(), hostName) || s.PluginType == "connection" && s.Name == "port"
}

// variables has each variable that gives a setting, and whether that is part of an address.
var variables = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, s := range Settings() {
		for _, name := range s.VarNames() {
			names[name] = names[name] || s.isAddress() && name != hostName
		}
	}
	return names
})

// IsVariable reports whether a variable gives a setting for its host.
func IsVariable(name string) bool {
	_, found := variables()[name]
	return found
}

// IsAddressVariable reports whether a variable gives the address or the port of some type of connection.
func IsAddressVariable(name string) bool { return variables()[name] }
