package machine

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

//go:embed basefiles.txtar
var baseArchive []byte

// baseFiles returns by path the files that every real host of a family has.
func baseFiles(family Family) map[string]string {
	files := map[string]string{}
	for _, f := range txtar.Parse(baseArchive).Files {
		words := strings.Fields(f.Name)
		if len(words) == 1 || slices.Contains(words[1:], string(family)) {
			files[words[0]] += string(f.Data)
		}
	}
	return files
}
