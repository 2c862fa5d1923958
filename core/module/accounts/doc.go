// Package accounts holds the modules that manage users, groups, their keys and the rules for logging in.
package accounts
