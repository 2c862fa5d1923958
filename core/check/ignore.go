package check

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/python/fnmatch"
	"shevek/core/value"
)

// ReadIgnoreList returns the lines of a file, without comments.
func ReadIgnoreList(path string, reader value.Reader) (patterns []string, err error) {
	src, err := reader.Open(path)
	if err != nil {
		return nil, value.Because(err, nil, "The ignore list cannot be read.")
	}
	for _, line := range value.SplitLines(strings.TrimPrefix(src.Text, "\ufeff")) {
		line, _, _ = strings.Cut(" "+line, " #")
		if line = strings.TrimSpace(line); line != "" {
			patterns = append(patterns, line)
		}
	}
	return patterns, nil
}

// Ignore drops what is unsupported and the errors, where a pattern fits. A pattern stands for the name of what is used,
// or for a folder, a file or FILE:LINE, from dir.
func (r *Report) Ignore(patterns []string, dir string) {
	fits := func(name string, p Place) bool {
		file := strings.TrimPrefix(p.File, dir+"/")
		found := slices.ContainsFunc(patterns, func(pattern string) bool {
			path := strings.TrimPrefix(filepath.Clean(pattern), dir+"/")
			return name != "" && fnmatch.Match(pattern, name) || fnmatch.Match(path, file) || fnmatch.Match(path+"/*", file) ||
				fnmatch.Match(path, fmt.Sprint(file, ":", p.Line))
		})
		if found {
			r.Ignored++
		}
		return found
	}
	kept := r.Uses[:0]
	for _, use := range r.Uses {
		if use.Support == Unsupported && len(use.Places) > 0 {
			use.Places = slices.DeleteFunc(use.Places, func(p Place) bool { return fits(use.Name, p) })
			if len(use.Places) == 0 {
				continue
			}
		}
		kept = append(kept, use)
	}
	r.Uses = kept
	r.Errors = slices.DeleteFunc(r.Errors, func(n Note) bool { return fits("", n.Place) })
}
