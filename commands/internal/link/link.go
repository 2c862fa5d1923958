// Package link is the command shevek link.
package link

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/atomicfile"
	"shevek/core/report"
	"shevek/core/value"
)

// Options are the command's flags and operands.
type Options struct {
	Dir      string
	Undo     bool
	Programs []string // the names to make links under
}

// Command returns the entry for the table of commands, of which programs gives Ansible's names.
func Command(programs func() []string) cmdutil.Command {
	var opts Options
	return cmdutil.Command{
		Name: "link", Usage: "make links to Shevek under Ansible's names, keeping the files that they replace", Operands: "DIR",
		Examples: []string{
			"link ~/.local/bin",
			"link --undo ~/.local/bin",
		},
		Flags: []cli.Flag{cmdutil.SwitchFlag(&opts.Undo, "remove the links, and put those files back", "undo")},
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if len(operands) != 1 {
				return cmdutil.UsageErrorf("one folder is required: DIR")
			}
			opts.Dir = operands[0]
			opts.Programs = programs()
			return Run(ctx, env, opts)
		},
	}
}

// Run makes the links, or removes them.
func Run(_ context.Context, env *cmdutil.Env, opts Options) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir := opts.Dir
	change := makeLink
	if opts.Undo {
		change = undoLink
		_, err = os.Stat(dir)
	} else {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return atomicfile.WriteError(dir, err)
	}
	var faults []error
	for _, program := range opts.Programs {
		path := filepath.Join(dir, program)
		if done, err := change(path, self); err != nil {
			faults = append(faults, err)
		} else {
			env.Console.Print(report.Plain, path+": "+done)
		}
	}
	return errors.Join(faults...)
}

func isPresent(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// keptNames returns where the latest file that stood at path is kept, or "", and where the next would be.
func keptNames(path string) (latest, next string) {
	next = path + ".before-shevek"
	for n := 2; isPresent(next); n++ {
		latest = next
		next = path + ".before-shevek." + strconv.Itoa(n)
	}
	return latest, next
}

func leadsTo(path, self string) bool {
	a, errA := os.Stat(path)
	b, errB := os.Stat(self)
	return errA == nil && errB == nil && os.SameFile(a, b)
}

// isOurLink is also true of a link to another copy of Shevek, or to one that has gone.
func isOurLink(path, self string) bool {
	target, err := os.Readlink(path)
	return err == nil && (filepath.Base(target) == "shevek" || leadsTo(path, self))
}

func makeLink(path, self string) (done string, err error) {
	if leadsTo(path, self) {
		return "is Shevek already", nil
	} else if !isPresent(path) || isOurLink(path, self) {
		_ = os.Remove(path) // if it stays, Symlink says so
		return "linked", atomicfile.WriteError(path, os.Symlink(self, path))
	}
	_, kept := keptNames(path)
	if err := os.Rename(path, kept); err != nil {
		return "", atomicfile.WriteError(path, err)
	}
	if err := os.Symlink(self, path); err != nil {
		return "", errors.Join(atomicfile.WriteError(path, err), os.Rename(kept, path))
	}
	return "linked; the old one is now " + filepath.Base(kept), nil
}

func undoLink(path, self string) (done string, err error) {
	kept, _ := keptNames(path)
	switch ours := isOurLink(path, self); {
	case kept != "" && (ours || !isPresent(path)):
		return "put back", atomicfile.WriteError(path, os.Rename(kept, path))
	case kept != "":
		return "", value.Problemf(nil, "%s is not a link to Shevek, so it stays, and so does %s.", path, kept).WithRemedy("Remove the one that you do not want.")
	case ours:
		return "removed", atomicfile.WriteError(path, os.Remove(path))
	}
	return "is not a link to Shevek", nil
}
