// Package crypto has the modules of community.crypto for private and public keys, signing requests and
// certificates. Each kind has a module that keeps a file, one that describes, and but for public
// keys a _pipe that returns what it makes.
package crypto

import (
	"embed"
	"strings"
)

//go:embed docs
var docs embed.FS

// doc returns the documentation of a module. Its file ends in its own options, and those that it shares follow.
func doc(name string, shared ...string) string {
	var text strings.Builder
	add := func(file string) {
		data, err := docs.ReadFile("docs/" + file + ".yml")
		if err != nil {
			panic(err)
		}
		text.Write(data)
	}
	add(name)
	for _, part := range append(shared, "all") {
		add("options_" + part)
	}
	return text.String()
}
