package vaultfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"shevek/core/terminal"
	"shevek/core/value"
	"shevek/vault"
)

// draft is a file as the editor gets it.
type draft struct {
	path   string
	before []byte    // what the file holds
	plain  []byte    // what the editor starts with
	key    vault.Key // for work that cannot be saved
	// unsaved says that plain is not in the file yet.
	unsaved bool
	// doubt may find fault with what the user could still mean to save.
	doubt func(edited []byte) error
	// seal returns the file's new content.
	seal func(edited []byte) ([]byte, error)
}

// mistake is an error that the user can mend in the editor.
type mistake struct{ error }

func (e *Editor) wholeDraft(path string, before []byte, key vault.Key, plain []byte) draft {
	d := draft{path: path, before: before, plain: plain, key: key}
	d.seal = func(edited []byte) ([]byte, error) { return e.Seal(key, edited) }
	if e.isYAML(path, plain) {
		d.doubt = func(edited []byte) error {
			_, err := value.Reader{}.Data(&value.Source{Name: path, Text: string(edited), Secret: true})
			return err
		}
	}
	return d
}

func parses(text string) bool {
	_, err := value.Reader{}.YAMLAll(&value.Source{Text: text})
	return err == nil
}

// isYAML leaves out templates and keys, which never parsed or have no extension and no mapping.
func (c *Crypter) isYAML(path string, plain []byte) bool {
	v, err := value.Reader{}.Data(&value.Source{Text: string(plain)})
	_, isMap := v.(*value.Map)
	return err == nil && c.holdsVariables(path) && (isMap || filepath.Ext(path) != "" || inVarsFolder(path))
}

// edit runs the editor until its result can be saved, or the user gives up.
func (e *Editor) edit(d draft) error {
	for edited := d.plain; ; {
		var err error
		edited, err = e.runEditor(d, edited)
		if err != nil || bytes.Equal(edited, d.plain) && !d.unsaved {
			return err
		}
		if d.doubt != nil {
			if err := d.doubt(edited); err != nil {
				switch e.ask(err, "[e]dit again, [s]ave as it is, or [q]uit? ") {
				case "e":
					continue
				case "s":
				default:
					return e.notSaved(err, d.path, d.key, edited)
				}
			}
		}
		sealed, err := d.seal(edited)
		if m, ok := errors.AsType[mistake](err); ok {
			err = m.error
			if e.ask(err, "[e]dit again, or [q]uit? ") == "e" {
				continue
			}
		}
		if err == nil {
			err = e.save(d, sealed)
		}
		if err != nil {
			return e.notSaved(err, d.path, d.key, edited)
		}
		return nil
	}
}

// save replaces the file if nothing else has changed it.
func (e *Editor) save(d draft, sealed []byte) error {
	if now, _ := os.ReadFile(d.path); !bytes.Equal(now, d.before) { // a file that is gone reads as empty
		return value.Problemf(nil, "%s was changed by something else while the editor was open.", d.path)
	}
	return e.Replace(d.path, sealed)
}

// ask returns the first letter of one of the choices, "e" for none, and "q" if nobody is there to answer.
func (e *Editor) ask(fault error, choices string) string {
	if !terminal.Is(e.Process.Stdin) {
		return "q"
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, terminal.EndingSignals()...)
	defer signal.Stop(signals)
	fmt.Fprintln(e.Process.Stderr, fault)
	for {
		fmt.Fprint(e.Process.Stderr, choices)
		typed := make(chan string, 1)
		go func() {
			line, err := terminal.ReadLine(e.Process.Stdin)
			if err != nil {
				line = "q"
			}
			typed <- (strings.ToLower(strings.TrimSpace(line)) + "e")[:1]
		}()
		select {
		case <-signals:
			return "q"
		case answer := <-typed:
			if strings.Contains(choices, "["+answer+"]") {
				return answer
			}
		}
	}
}
