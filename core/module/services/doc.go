// Package services holds the modules that start, stop and list services.
package services
