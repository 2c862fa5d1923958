// Package net holds the modules that connect from the node to something else.
package net
