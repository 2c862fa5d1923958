// Package edits holds the modules that change part of a text file.
package edits
