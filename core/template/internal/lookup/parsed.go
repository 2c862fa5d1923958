package lookup

import (
	"sync"

	"shevek/core/python/codecs"
	"shevek/core/python/configparser"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// parsedFile is what lookups have made of one state of a file, in which each host may look itself up.
type parsedFile struct {
	mu       sync.Mutex
	src      *value.Source // nil until it has been read
	tables   map[csvFormat]*csvTable
	inis     map[iniFormat]*configparser.File
	sections map[iniQuery]*configparser.Section
}

// parsed returns the file of that name, read and locked.
func (c Call) parsed(name string) (file *parsedFile, unlock func()) {
	path := c.mustFind("files", name, "Unable to access the file %s: No such file or directory.")
	file, _ = c.Env.Shared().files.Get(path, func(string) (*parsedFile, error) {
		return &parsedFile{
			tables: map[csvFormat]*csvTable{}, inis: map[iniFormat]*configparser.File{}, sections: map[iniQuery]*configparser.Section{},
		}, nil
	})
	file.mu.Lock()
	src := file.src
	file.mu.Unlock()
	if src == nil {
		src = c.Env.Read(path) // without the lock, since it may fail or wait
	} else {
		c.Env.Reread(src)
	}
	file.mu.Lock()
	file.src = src
	return file, file.mu.Unlock
}

func (f *parsedFile) text(encoding string) string {
	return py.Must(codecs.Decode(f.src.Text, encoding, "surrogateescape"))
}
