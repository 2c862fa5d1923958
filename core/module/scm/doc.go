// Package scm holds the modules that check out a repository.
package scm
