package vaultfile

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"shevek/core/value"
	"shevek/vault"
)

// Match is a line of a file, in clear.
type Match struct {
	Line int // for a !vault value, that of its tag
	Text string
}

// Searched is what Grep has found in one file.
type Searched struct {
	Path    string
	Matches []Match
	Err     error // why some or all of it was not searched
}

// Grep searches the files at paths, and those in the folders there, as they would be in clear.
// It passes over binary files.
func (c *Crypter) Grep(pattern *regexp.Regexp, paths []string) []Searched {
	var files []Searched
	for _, path := range paths {
		files = appendFiles(files, path)
	}
	_ = inParallel(len(files), func(i int) error { // each file keeps its own error
		if files[i].Err == nil {
			files[i].Matches, files[i].Err = c.grepFile(pattern, files[i].Path)
		}
		return nil
	})
	return files
}

// appendFiles follows a link to a file, but to a folder only if that is root.
func appendFiles(files []Searched, root string) []Searched {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return append(files, Searched{Path: root})
	}
	_ = filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error { // errors go to their files
		if err != nil {
			files = append(files, Searched{Path: path, Err: ReadError(path, err)})
		} else if isHistory(entry) {
			return fs.SkipDir
		} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			files = append(files, Searched{Path: path})
		}
		return nil
	})
	return files
}

func (c *Crypter) grepFile(pattern *regexp.Regexp, path string) ([]Match, error) {
	data, err := Read(path)
	if err != nil {
		return nil, err
	}
	src, _, err := c.content(data, path)
	data = []byte(value.DecodeText(src.Text))
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return nil, err
	}
	values := taggedValues(data)
	plains := make([][]byte, len(values))
	err = inParallel(len(values), func(i int) (err error) {
		plains[i], _, err = c.Open(values[i].Text, path, values[i].Line)
		return err
	})
	s := search{pattern: pattern, line: 1}
	done := 0
	for i, v := range values {
		s.add(data[done:v.Start], 1)
		s.addValue(data, v, plains[i])
		done = v.End
	}
	s.add(data[done:], 1)
	if len(s.open) > 0 {
		s.add([]byte("\n"), 1)
	}
	return s.matches, err
}

// search matches lines as their parts come.
type search struct {
	pattern *regexp.Regexp
	matches []Match
	line    int
	open    []byte // the start of a line
	skipped int    // lines of vault text in the open line
}

// add takes text, each line of which counts for step lines of the file.
func (s *search) add(text []byte, step int) {
	for part := range bytes.Lines(text) {
		s.open = append(s.open, part...)
		if !bytes.HasSuffix(part, []byte("\n")) {
			return
		}
		if line := bytes.TrimRight(s.open, "\r\n"); s.pattern.Match(line) {
			s.matches = append(s.matches, Match{s.line, string(line)})
		}
		s.open = s.open[:0]
		if step > 0 {
			s.line += step + s.skipped
			s.skipped = 0
		}
	}
}

// addValue puts the key before each line of the plain text, so that a match shows whose it is.
func (s *search) addValue(data []byte, v vault.Inline, plain []byte) {
	const longestKey = 200
	key := string(s.open[max(len(s.open)-longestKey, 0):])
	text := strings.ReplaceAll(strings.TrimSuffix(string(plain), "\n"), "\n", "\n"+key)
	if plain == nil {
		text = "!vault"
	}
	s.add([]byte(text+v.Comment), 0)
	s.skipped += bytes.Count(data[v.Start:v.End], []byte("\n"))
}
