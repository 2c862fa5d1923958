// Package commands holds the modules that run what the user wrote, and ping.
package commands
