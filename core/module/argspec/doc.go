// Package argspec reads the options of a module, an action or a role from its documentation, and
// validates, converts and binds arguments by them.
package argspec
