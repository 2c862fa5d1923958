// Package packages holds the modules that manage packages, their repositories and their keys.
package packages
