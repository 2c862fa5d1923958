package files

import (
	_ "embed"
	"io"

	"shevek/core/module"
)

//go:embed fetch.yml
var fetchDoc string

// Fetch is the fetch module.
func Fetch() module.Definition { return module.Define(fetchDoc, runFetch) }

// runFetch is the node's half of fetch, which sends a file to the controller.
func runFetch(t *module.Context, a sourceArgs) (module.Result, error) {
	file, err := t.Inspect(module.WithStart(a.Src))
	if err == nil {
		err = module.CheckReadable(a.Src, file)
	}
	if err == nil {
		_, err = io.CopyBuffer(struct{ io.Writer }{t.Download}, t.Open(a.Src, file), make([]byte, 256<<10))
	}
	return module.Result{}, err
}
