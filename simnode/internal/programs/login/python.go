package login

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/async"
	"shevek/core/payload"
	"shevek/core/system"
	"shevek/core/value"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/simutil"
)

// ownPip returns the pip of the Python that p is, which may be in a virtual environment.
func ownPip(p machine.Process) string {
	self, _ := p.Find(p.Args[0], p.Getenv("PATH"))
	if pip, err := p.Find(path.Dir(self)+"/pip", ""); err == nil {
		return pip
	}
	return "/usr/bin/pip"
}

// runPython runs no Python. It gives its version, and for an AnsiballZ payload, in a
// file or on standard input, it runs Shevek's module of that name.
func runPython(ctx context.Context, p machine.Process) int {
	args := p.Args[1:]
	switch {
	case len(args) == 1 && (args[0] == "-V" || args[0] == "--version"):
		p.Printf("Python %s.0\n", p.Machine.Spec.Distribution.Python)
		return 0
	case slices.Equal(args, []string{"--help"}):
		return p.Println("usage: python3 [-V | -m pip | -m venv | PAYLOAD]")
	case slices.Equal(args, []string{"-c", "import pip"}):
		return 0
	case len(args) >= 2 && args[0] == "-m" && simutil.OneOf(args[1], "pip venv"):
		return p.Exec(ctx, append([]string{simutil.Pick(args[1] == "pip", ownPip(p), "/usr/bin/virtualenv")}, args[2:]...)...)
	case len(args) >= 4 && strings.HasSuffix(args[0], "async_wrapper.py"):
		return startAnsibleJob(ctx, p, args[1], simutil.Number(args[2]), args[3], slices.Contains(args, "-preserve_tmp"))
	case len(args) > 1 || len(args) == 1 && len(args[0]) > 1 && args[0][0] == '-' || len(args) == 0 && p.ReadsTerminal():
		return p.NotModelled()
	}
	call, status := openPayload(p, cmp.Or(strings.Join(args, ""), "-"))
	if status != 0 {
		return status
	}
	res, err := all.Modules().Run(ctx, p.System(system.Context{}), call)
	if err != nil {
		return machine.StatusKilled
	}
	return printResult(p, call, res)
}

// openPayload returns the call in a payload, or the status with which Python would end.
func openPayload(p machine.Process, file string) (module.Call, int) {
	var text []byte
	var err error
	if file == "-" {
		text, err = machine.ReadAll(p.Stdin)
	} else {
		text, err = p.FS.ReadFile(file)
	}
	if err != nil {
		return module.Call{}, p.Failf(2, "can't open file '%s': %s", file, pythonError(err))
	}
	packed, err := payload.Parse(text)
	if errors.Is(err, payload.ErrUnknown) || err == nil && packed.Format != payload.AnsiballZ {
		p.Machine.NoteUnmodelled("python3")
		return module.Call{}, p.Failf(machine.StatusNotFound, "the simulator runs no Python but the modules that Ansible sends")
	} else if err != nil {
		return module.Call{}, p.Failf(1, "%v", err)
	}
	if err := tryUnpacking(p, packed.ArchiveSize); err != nil {
		fmt.Fprintf(p.Stderr, "Traceback (most recent call last):\n%v\n", err)
		return module.Call{}, 1
	}
	if _, known := all.Modules().Lookup(packed.Module); !known {
		p.Machine.NoteUnmodelled(packed.Module)
		return module.Call{}, p.Failf(machine.StatusNotFound, "a simulated host runs no Python, and %s is a Python module: give the node an image", packed.Module)
	} else if packed.HasOwnCode() {
		p.Machine.NoteUnmodelled(packed.Origin())
		return module.Call{}, p.Failf(machine.StatusNotFound, "the simulator does not model %s", packed.Origin())
	}
	return packed.CallOn(p.Life, p.System(system.Context{})), 0
}

func pythonError(err error) string {
	errno, _ := errors.AsType[system.Errno](err)
	return fmt.Sprintf("[Errno %d] %v", int(errno), err)
}

// tryUnpacking needs what a payload does: a temporary folder with room for its archive.
func tryUnpacking(p machine.Process, size int64) error {
	dirs := slices.DeleteFunc([]string{p.Getenv("TMPDIR"), "/tmp", "/var/tmp", "/usr/tmp", p.FS.Dir}, func(dir string) bool { return dir == "" })
	for _, dir := range dirs {
		file := dir + "/ansible_payload_" + rand.Text()[:8]
		err := p.FS.WriteFile(file, []byte("test"), 0o600)
		mount, _ := p.FS.MountOf(file)
		_ = p.FS.Remove(file)
		if err != nil {
			continue
		}
		if space := mount.Space(); (space.BlocksAvailable+1)*space.BlockSize < size || space.InodesFree == 0 {
			return errors.New("OSError: " + pythonError(system.ENOSPC))
		}
		return nil
	}
	return fmt.Errorf("FileNotFoundError: [Errno 2] No usable temporary directory found in %s", value.Repr(value.Strs(dirs)))
}

func printResult(p machine.Process, call module.Call, res module.Result) (status int) {
	fields := value.NewMap(res.Data.Len()+3).Set("changed", value.Bool(res.Changed)).Update(res.Data)
	if call.Upload != nil { // the action has made its own
		fields.Delete("diff")
	}
	if res.Skipped {
		fields.Set("skipped", value.Bool(true))
	}
	if res.Failed {
		fields.Set("failed", value.Bool(true))
		status = 1
	}
	if res.Cause != "" {
		fields.Set("exception", value.Str(res.Cause))
	}
	if len(res.Warnings) > 0 {
		fields.Set("warnings", value.Strs(res.Warnings))
	}
	if res.Invocation != nil {
		fields.Set("invocation", value.NewMap(1).Set("module_args", res.Invocation))
	}
	text, err := value.JSON{ASCII: true}.Format(fields)
	if err != nil {
		return p.Failf(1, "%v", err)
	}
	p.Printf("\n%s\n", text)
	return status
}

// startAnsibleJob is Ansible's wrapper for async. It leaves the payload in file running.
func startAnsibleJob(ctx context.Context, p machine.Process, id string, limit int, file string, keep bool) int {
	call, status := openPayload(p, file)
	if status != 0 {
		return status
	}
	job := async.Job{ID: id + ".1", Dir: cmp.Or(p.Getenv("ANSIBLE_ASYNC_DIR"), "~/.ansible_async"), Limit: limit, Launcher: ":"}
	detached := p
	detached.TTY = nil
	sys := detached.System(system.Context{})
	res, err := async.Start(ctx, all.Modules(), sys, call, job)
	if err != nil {
		return machine.StatusKilled
	}
	if !res.Failed && !call.Check {
		res.Data.Set("_ansible_suppress_tmpdir_delete", value.Bool(!keep))
		go func() {
			defer func() { _ = recover() }() // as in load; the job then never finishes
			_ = async.Run(p.Life, all.Modules(), sys, call, job)
			if !keep && strings.Contains(path.Dir(file), "-tmp-") {
				_ = p.FS.RemoveAll(path.Dir(file))
			}
		}()
	}
	return printResult(p, module.Call{}, res)
}
