// Package host holds the modules that configure the machine itself: its name, clock, kernel,
// mounts, firewall and schedule.
package host
