// Package payload reads and writes the files that carry one module call to a node:
// Shevek's own wrapper, and Ansible's AnsiballZ and PowerShell ones. Reading one
// executes nothing of it.
package payload

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"shevek/core/module"
	"shevek/core/value"
)

// Format is a kind of payload.
type Format string

// The formats.
const (
	Wrapper    Format = "shevek"
	AnsiballZ  Format = "ansiballz"
	PowerShell Format = "powershell"
)

// MaxSize is the size of the largest payload that is read.
const MaxSize = 64 << 20

// ErrUnknown is the cause for a file that is not a payload at all, as against a damaged one.
var ErrUnknown = errors.New("it is not a payload of Shevek or Ansible")

// Payload is one module call.
type Payload struct {
	Format  Format
	Version string // of a Wrapper's format, or of the ansible-core that wrote it
	Size    int64

	Module      string     // as the task named it
	Args        *value.Map // without Ansible's _ansible_* entries
	Env         []string   // KEY=value; an AnsiballZ file has none
	Check, Diff bool
	Verbosity   int
	RemoteTmp   string
	OpenFiles   int
	Python      string

	NoLog   bool     // the task has no_log
	Vaulted []string // the arguments that hold text from a vault, or EnvironmentName
	Source  *Source  // a Wrapper's upload, if the call has one

	ArchiveSize int64 // packed
	Entries     []Entry

	// An AnsiballZ file's text around its arguments, and their _ansible_* entries.
	beforeArgs, afterArgs string
	internal              *value.Map
}

// EnvironmentName stands for the task's environment, and SourceName for its upload,
// where arguments are named.
const (
	EnvironmentName = "(environment)"
	SourceName      = "(source)"
)

// Entry is one file of the code that a payload of Ansible carries.
type Entry struct {
	Name string
	Size int64
	open func() (io.ReadCloser, error)
}

// Content returns the file. It fails if that is not what the archive announced.
func (e Entry) Content() ([]byte, error) {
	r, err := e.open()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.Name, err)
	}
	defer r.Close()
	content, err := io.ReadAll(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.Name, err)
	}
	return content, nil
}

// Load reads the payload at path.
func Load(path string) (*Payload, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return nil, err
	}
	p, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("Cannot read %s: %w", path, err)
	}
	return p, nil
}

// Parse reads a payload of any format.
func Parse(data []byte) (p *Payload, err error) {
	if len(data) > MaxSize {
		return nil, tooLarge()
	}
	switch text := strings.ReplaceAll(value.DecodeText(string(data)), "\r\n", "\n"); {
	case strings.HasPrefix(text, wrapperHead):
		p, err = parseWrapper(text)
	case strings.Contains(text, manifestMark) && bytes.Contains(data, []byte("exec_wrapper")):
		p, err = parsePowerShell(text)
	case strings.Contains(text, "_ansiballz_main"):
		p, err = parseAnsiballZ(text)
	default:
		return nil, ErrUnknown
	}
	if err != nil {
		return nil, err
	}
	p.Size = int64(len(data))
	return p, nil
}

// Call returns the call that the payload holds, without its upload.
func (p *Payload) Call() module.Call {
	return module.Call{Name: p.Module, Args: p.Args, Check: p.Check, Diff: p.Diff, Verbosity: p.Verbosity, RemoteTmp: p.RemoteTmp, OpenFiles: p.OpenFiles, Python: p.Python}
}

func tooLarge() error { return fmt.Errorf("it is larger than %d MB, which no payload is", MaxSize>>20) }

func damagedf(format string, args ...any) error {
	return fmt.Errorf("the payload is damaged: "+format, args...)
}

func parseObject(what, text string) (*value.Map, error) {
	v, err := value.ParseJSON(text)
	if err != nil {
		return nil, damagedf("%s: %s", what, value.AsProblem(err).Message())
	}
	m, ok := v.(*value.Map)
	if !ok {
		return nil, damagedf("%s: not a JSON object", what)
	}
	return m, nil
}
