package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/python"
	"shevek/core/python/fnmatch"
	"shevek/core/python/re"
	"shevek/core/system"
	"shevek/core/value"
)

// findFilter is the options of find that say which paths are wanted.
type findFilter struct {
	Patterns  []string    `arg:"patterns"`
	Excludes  []string    `arg:"excludes"`
	UseRegex  bool        `arg:"use_regex"`
	Hidden    bool        `arg:"hidden"`
	Type      string      `arg:"file_type"`
	Age       *string     `arg:"age"`
	AgeStamp  string      `arg:"age_stamp"`
	Size      *string     `arg:"size"`
	Mode      value.Value `arg:"mode"`
	ExactMode bool        `arg:"exact_mode"`
	Contains  *string     `arg:"contains"`
	WholeFile bool        `arg:"read_whole_file"`
	Encoding  string      `arg:"encoding"`

	age, size int64
	now       time.Time
	regexes   *re.Cache
}

func (f *findFilter) prepare(t *module.Context) error {
	if _, isText := f.Mode.(value.String); f.Mode != nil && !isText {
		return module.Failf("argument 'mode' is not a string and conversion is not allowed, value is of type %s", f.Mode.Type())
	}
	f.Contains = opt.NonEmpty(f.Contains)
	if f.UseRegex {
		f.Patterns = strs.Except(f.Patterns, []string{""})
		f.Excludes = strs.Except(f.Excludes, []string{""})
	}
	if len(f.Patterns) == 0 {
		f.Patterns = []string{"*"}
		if f.UseRegex {
			f.Patterns = []string{".*"}
		}
		t.Invocation.Set("patterns", value.Strs(f.Patterns))
	}
	f.regexes = &re.Cache{}
	var ok bool
	if f.size, ok = quantity(f.Size, map[byte]int64{'b': 1, 'k': 1 << 10, 'm': 1 << 20, 'g': 1 << 30, 't': 1 << 40}); !ok {
		return module.Failf("failed to process size").With("size", f.Size)
	}
	if f.age, ok = quantity(f.Age, map[byte]int64{'s': 1, 'm': 60, 'h': 3600, 'd': 86400, 'w': 604800}); !ok {
		return module.Failf("failed to process age").With("age", f.Age)
	}
	if f.Age == nil {
		return nil
	}
	a, err := t.Read(system.Query{Host: true})
	f.now = a.Host.Now
	return err
}

// quantity reads a whole number that may end in one of the units.
func quantity(text *string, units map[byte]int64) (int64, bool) {
	if text == nil {
		return 0, true
	}
	digits := strings.ToLower(*text)
	unit := int64(1)
	if last := len(digits) - 1; last > 0 && units[digits[last]] > 0 {
		unit = units[digits[last]]
		digits = digits[:last]
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	return n * unit, err == nil && digits[0] != '+' && n*unit/unit == n
}

// within applies a limit that is a least value, or if negative a greatest.
func within(amount float64, limit int64) bool {
	if limit < 0 {
		return amount <= float64(-limit)
	}
	return amount >= float64(limit)
}

func (f *findFilter) nameSuits(name string) (bool, error) {
	if name[0] == '.' && !f.Hidden {
		return false, nil
	}
	wanted, err := f.matchesAny(f.Patterns, name)
	if !wanted {
		return false, err
	}
	excluded, err := f.matchesAny(f.Excludes, name)
	return !excluded, err
}

func (f *findFilter) matchesAny(patterns []string, name string) (matched bool, err error) {
	for _, pattern := range patterns {
		if f.UseRegex {
			matched, err = f.regexMatches(pattern, re.AtStart, name)
		} else {
			matched = fnmatch.Match(pattern, name)
		}
		if matched || err != nil {
			break
		}
	}
	return matched, err
}

func (f *findFilter) regexMatches(pattern string, flags re.Flags, text string) (bool, error) {
	compiled, err := f.regexes.Compile(pattern, flags|re.OnNode)
	if err != nil {
		return false, err
	}
	return compiled.Matches(text)
}

// admits tests all but the name of a path.
func (f *findFilter) admits(t *module.Context, e module.WalkEntry) (bool, error) {
	info := &e.Info
	kind, limited := map[string]system.Kind{"file": system.KindFile, "directory": system.KindDir, "link": system.KindLink}[f.Type]
	stamp := map[string]time.Time{"atime": info.Atime, "mtime": info.Mtime, "ctime": info.Ctime}[f.AgeStamp]
	switch {
	case limited && info.Kind != kind,
		f.Age != nil && !within(f.now.Sub(stamp).Seconds(), f.age),
		info.Kind == system.KindFile && !within(float64(info.Size), f.size):
		return false, nil
	}
	if value.Truth(f.Mode) {
		perm, bad := module.ParseMode(f.Mode, system.Info{}, t.ProcessUmask)
		if bad != nil {
			return false, errors.New(argspec.Text(bad.Data, "details"))
		}
		if f.ExactMode && info.Perm != perm || !f.ExactMode && info.Perm&perm == 0 {
			return false, nil
		}
	}
	if f.Contains == nil || f.Type != "file" {
		return true, nil
	}
	return f.contentSuits(t, e.Path)
}

// errTooLongToSearch fails the task, where a file that cannot be read only cuts its search short.
var errTooLongToSearch = errors.New("which is the limit for contains. Leave the file out with size or excludes")

// contentSuits reads a file as Python reads text, so that any line ending is a newline.
// A file that cannot be opened does not suit.
func (f *findFilter) contentSuits(t *module.Context, path string) (bool, error) {
	a, err := t.Sys.Read(t.Ctx, system.Query{Paths: []system.PathQuery{module.WithStart(path)}})
	if err != nil || module.CheckReadable(path, &a.Paths[0]) != nil {
		return false, t.NoteFatal(err)
	}
	encoding := f.Encoding
	shown := f.Encoding
	if encoding == "" {
		encoding = "utf-8"
		shown = `None (default determined by the Python built-in function "open")`
	}
	codec, err := t.Codec(encoding)
	if err != nil {
		return false, err
	}
	// Only in UTF-8 is it sure that a newline's byte ends a line.
	byLine := !f.WholeFile && strings.EqualFold(encoding, "utf-8")
	if !byLine && a.Paths[0].Followed().Size > module.MaxTextFile {
		return false, fmt.Errorf("%s is longer than %d GiB, %w", path, module.MaxTextFile>>30, errTooLongToSearch)
	}
	in := bufio.NewReader(t.Open(path, &a.Paths[0]))
	for atEnd := false; !atEnd; {
		var piece []byte
		if byLine {
			piece, err = readLine(in, path)
		} else {
			piece, err = io.ReadAll(in)
		}
		atEnd = !byLine || errors.Is(err, io.EOF)
		if err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		text, err := codec.Decode(string(piece), "strict")
		if err != nil {
			return false, fmt.Errorf("Failed to read the file %s due to an encoding error. current encoding: %s", path, shown)
		}
		text = strs.UnixNewlines(text)
		if f.WholeFile {
			return f.regexMatches(*f.Contains, 0, text)
		}
		for line := range strings.Lines(text) {
			if found, err := f.regexMatches(*f.Contains, re.AtStart, line); found || err != nil {
				return found, err
			}
		}
	}
	return false, nil
}

// readLine is ReadBytes up to a newline, with a limit for a file such as a disk's image.
func readLine(in *bufio.Reader, path string) (line []byte, err error) {
	for len(line) <= python.MaxText {
		part, err := in.ReadSlice('\n')
		line = append(line, part...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
	return nil, fmt.Errorf("%s has a line that is longer than %d MiB, %w", path, python.MaxText>>20, errTooLongToSearch)
}
