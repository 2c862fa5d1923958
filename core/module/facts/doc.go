// Package facts finds out about a node, for setup and for the modules that choose by a fact.
package facts
