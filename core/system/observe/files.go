package observe

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"shevek/core/system"
)

// IsKernels reports whether a path is one of those by which the kernel shows itself.
func IsKernels(file string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(file, "/"), "/")
	return path.IsAbs(file) && (top == "proc" || top == "sys" || top == "dev")
}

func isWhole(q system.PathQuery) bool { return q.Stanzas == nil && q.Length == 0 }

// widen adds what a replay needs to judge another write than the call's own, and what says
// whether a file is private. It adds to known the folders that it asks about in full.
func widen(asked []system.PathQuery, known map[string]bool) []system.PathQuery {
	const few = 16 // of a whole tree, the sums will do
	wider := slices.Clone(asked)
	var above []string
	for i, q := range asked {
		if IsKernels(q.Path) || q.Path == "" {
			continue
		}
		wider[i].Access = true
		if q.Sum != "" && !q.Content && isWhole(q) && len(asked) <= few {
			wider[i].Content = true
			wider[i].MaxContent = MaxContent
		}
		folder := path.Dir(path.Clean(q.Path))
		if known[folder] {
			continue
		}
		known[folder] = true
		wider = append(wider, system.PathQuery{Path: folder, Access: true, Resolve: true, Space: true})
		for up := path.Dir(folder); path.IsAbs(up) && !isAlwaysOpen(up); up = path.Dir(up) {
			if !known[up] && !slices.Contains(above, up) {
				above = append(above, up)
			}
		}
	}
	for _, folder := range above {
		wider = append(wider, system.PathQuery{Path: folder})
	}
	return wider
}

// narrow returns what the module would have been given with no Observer.
func narrow(asked []system.PathQuery, files []system.File) []system.File {
	files = files[:len(asked):len(asked)]
	for i, q := range asked {
		if !q.Content {
			files[i].Data = nil
		}
		if !q.Access {
			files[i].Readable = false
			files[i].Writable = false
			files[i].Executable = false
		}
	}
	return files
}

// addFiles takes the answers to a query that has been widened. The module asked the first few.
func (o *Observer) addFiles(queries []system.PathQuery, files []system.File, asked int, known *bounds) {
	devices := map[string]uint64{}
	for i, q := range queries {
		if info := files[i].Followed(); info != nil {
			devices[q.Path] = info.Dev
		}
		if q.Resolve {
			o.reals[q.Path] = files[i].Real
		}
	}
	add := func(i int) {
		f := FileOf(queries[i], &files[i])
		f.Extra = i >= asked
		folder, name := path.Dir(path.Clean(f.Path)), path.Base(f.Path)
		device, hasDevice := devices[folder]
		real := path.Join(cmp.Or(o.reals[folder], folder), name)
		f.Mounted = f.Err == nil && real != "/" && known.isMounted(real, hasDevice && files[i].Info.Dev != device)
		o.add(Step{File: f})
	}
	for i := len(queries) - 1; i >= asked; i-- { // a folder comes before what is in it
		add(i)
	}
	for i := range asked {
		add(i)
	}
}

// FileOf returns what a log says of the answer to q.
func FileOf(q system.PathQuery, found *system.File) *File {
	f := &File{Path: q.Path, Err: errorOf(found.Err)}
	if f.Err != nil {
		return f
	}
	f.Info = infoOf(found.Info)
	f.Link = found.Link
	f.Real = found.Real
	f.ReadErr = errorOf(found.ReadErr)
	if q.Access {
		f.Access = accessOf(found)
	}
	if found.Target != nil {
		f.Target = new(infoOf(*found.Target))
	}
	info := found.Followed()
	if info == nil || f.ReadErr != nil || IsKernels(q.Path) && !strings.HasPrefix(q.Path, "/proc/sys/") {
		return f
	}
	f.Room = roomOf(found.Space)
	switch {
	case info.Kind == system.KindDir && q.List:
		f.Names = new(append([]string{}, found.Names...))
	case info.Kind != system.KindFile:
	case q.Content && isWhole(q) && (q.MaxContent <= 0 || info.Size <= q.MaxContent) && len(found.Data) <= MaxContent:
		f.Content = new(ContentOf(slices.Clone(found.Data)))
	case q.Sum != "":
		f.Content = &Content{Withheld: true, Size: info.Size, Sums: map[string]string{q.Sum: found.Sum}}
	}
	return f
}
