package commands

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/urfave/cli/v2"

	"shevek/core/report"
	"shevek/core/value"
)

func linkCommand() command {
	return command{
		name: "link", usage: "make links to Shevek under Ansible's names, keeping the files that they replace", operands: "DIR",
		flags: []cli.Flag{switchFlag("remove the links, and put those files back", "undo")},
		run:   runLink,
	}
}

func runLink(inv *invocation) error {
	if inv.NArg() != 1 {
		return usageErrorf("one folder is required: DIR")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, change := inv.Args().First(), makeLink
	if inv.Bool("undo") {
		change = undoLink
		_, err = os.Stat(dir)
	} else {
		err = os.MkdirAll(dir, 0o777)
	}
	if err != nil {
		return writeProblem(dir, err)
	}
	var faults []error
	for _, cmd := range root().subcommands {
		if cmd.program == "" {
			continue
		}
		path := filepath.Join(dir, cmd.program)
		if done, err := change(path, self); err != nil {
			faults = append(faults, err)
		} else {
			inv.console.Print(report.Plain, path+": "+done)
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
		latest, next = next, path+".before-shevek."+strconv.Itoa(n)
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
		return "linked", writeProblem(path, os.Symlink(self, path))
	}
	_, kept := keptNames(path)
	if err := os.Rename(path, kept); err != nil {
		return "", writeProblem(path, err)
	}
	if err := os.Symlink(self, path); err != nil {
		return "", errors.Join(writeProblem(path, err), os.Rename(kept, path))
	}
	return "linked; the old one is now " + filepath.Base(kept), nil
}

func undoLink(path, self string) (done string, err error) {
	kept, _ := keptNames(path)
	switch ours := isOurLink(path, self); {
	case kept != "" && (ours || !isPresent(path)):
		return "put back", writeProblem(path, os.Rename(kept, path))
	case kept != "":
		return "", value.Problemf(nil, "%s is not a link to Shevek, so it stays, and so does %s.", path, kept).WithRemedy("Remove the one that you do not want.")
	case ours:
		return "removed", writeProblem(path, os.Remove(path))
	}
	return "is not a link to Shevek", nil
}
