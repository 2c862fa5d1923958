// Package examples holds the example that shevek demo runs.
package examples

import "embed"

// Web has the folder web.
//
//go:embed web
var Web embed.FS
