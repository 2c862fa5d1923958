// Package files holds the modules that make, copy, find and inspect files.
package files
