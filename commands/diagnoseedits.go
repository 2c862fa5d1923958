package commands

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/diagnose"
)

// aimEdits has each remedy name a file that would be read. Of NAME, NAME.yml and so on only the first
// that exists is, and that may be a folder.
func (r *runner) aimEdits(found diagnose.Report) {
	dir := r.Config.Dir()
	if i := slices.IndexFunc(r.Inventory.Sources(), filepath.IsAbs); i >= 0 {
		if dir = r.Inventory.Sources()[i]; isRegular(dir) {
			dir = filepath.Dir(dir)
		}
	}
	for _, o := range slices.Concat(found.Failing, found.Warnings) {
		for i, edit := range o.Edits {
			for _, extension := range append([]string{""}, r.Config.List(config.YAMLFilenameExtensions)...) {
				file := strings.TrimSuffix(edit.File, ".yml") + extension
				if info, err := os.Stat(filepath.Join(dir, file)); err == nil {
					if o.Edits[i].File = file; info.IsDir() {
						o.Edits[i].File += "/" + string(o.Cause) + ".yml"
					}
					break
				}
			}
		}
	}
}
