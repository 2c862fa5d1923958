package report

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"shevek/core/atomicfile"
	"shevek/core/engine/event"
)

// Tree is Ansible's "tree" callback: a file for each host, with its last result.
type Tree struct {
	*Console
	Dir string
}

// Show implements Format.
func (t Tree) Show(ev event.Event) {
	task, ok := ev.(event.TaskFinished)
	if !ok || task.Result.Skipped {
		return
	}
	if !filepath.IsLocal(task.Host) {
		t.Warnf("The result of '%s' is not saved: its name leads out of %s.", task.Host, t.Dir)
		return
	}
	text := t.formatResult(Style{}, resultFields(&task.Outcome, t.Verbosity), oneLine.expanded(isAlwaysShown(&task.Outcome), t.Verbosity))
	if err := t.writeInFolder(filepath.Join(t.Dir, task.Host), text); err != nil {
		t.Warnf("The result of '%s' is not saved: %v.", task.Host, err)
	}
}

// RetryFile lists the hosts that a playbook failed on, for --limit @FILE.
type RetryFile struct {
	*Console
	Dir string // "" for the playbook's folder

	playbook string
}

// Show implements Format.
func (r *RetryFile) Show(ev event.Event) {
	switch ev := ev.(type) {
	case event.PlaybookStarted:
		r.playbook = ev.Path
	case event.Recap:
		if len(ev.Down) > 0 {
			r.save(ev.Down)
		}
	}
}

func (r *RetryFile) save(hosts []string) {
	path, err := filepath.Abs(filepath.Join(cmp.Or(r.Dir, filepath.Dir(r.playbook)), stem(r.playbook)+".retry"))
	if err == nil {
		err = r.writeInFolder(path, strings.Join(hosts, "\n")+"\n")
	}
	if err != nil {
		r.Warnf("The retry file cannot be written: %v.", err)
		return
	}
	r.Print(Plain, "\tto retry, use: --limit @"+path+"\n")
}

// stem is the name of a file without its folder and extension.
func stem(path string) string {
	_, name := filepath.Split(path)
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// writeInFolder writes a file, and first makes its folder if need be. Where secrets
// are revealed, the file is private.
func (c *Console) writeInFolder(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	options := atomicfile.Options{AllNames: true, Unsynced: true}
	if c.Secrets == nil {
		options.Deny = atomicfile.Private
	}
	return atomicfile.Write(path, []byte(text), options)
}
