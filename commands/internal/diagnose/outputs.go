package diagnose

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"shevek/commands/internal/cmdutil"
	"shevek/core/atomicfile"
	"shevek/core/report"
	"shevek/core/value"
	"shevek/simnode"
	"shevek/simnode/simrun"
)

// checkOutputs sees to it that --html and --save replace only what the same flag has written before.
func (opts *Options) checkOutputs() error {
	if opts.Image != "" && opts.Save == "" {
		return cmdutil.UsageErrorf("argument --image: needs --save")
	}
	if opts.Image != "" && !simnode.IsImageName(opts.Image) {
		return cmdutil.UsageErrorf("argument --image: '%s' cannot be the name of an image", opts.Image)
	}
	if opts.HTML != "" && opts.Save != "" && isOneFile(opts.HTML, opts.Save) {
		return cmdutil.UsageErrorf("argument --save: names the same file as --html")
	}
	if opts.Save != "" && opts.Sim.Value != "" && isOneFile(opts.Save, opts.Sim.Value) {
		return cmdutil.UsageErrorf("argument --save: that would replace the fleet file of --sim")
	}
	if err := checkReplaceable(opts.HTML, "--html", report.DiagnosisHTMLMark); err != nil {
		return err
	}
	return checkReplaceable(opts.Save, "--save", simrun.FleetFileMark)
}

// isOneFile also knows two names of a file that does not exist yet.
func isOneFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, err := os.Stat(b)
	if firstErr != nil && err != nil && filepath.Base(a) == filepath.Base(b) {
		first, firstErr = os.Stat(filepath.Dir(a))
		second, err = os.Stat(filepath.Dir(b))
	}
	return firstErr == nil && err == nil && os.SameFile(first, second)
}

// checkReplaceable refuses a file that has content, and no mark near its start.
func checkReplaceable(path, flag, mark string) error {
	const near = 512
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		file, err := os.Open(path)
		if err != nil {
			return atomicfile.WriteError(path, err)
		}
		defer file.Close()
		start, _ := io.ReadAll(io.LimitReader(file, near)) // what cannot be read does not match
		if !bytes.Contains(start, []byte(mark)) {
			return value.Problemf(nil, "%s exists and was not written by %s, which leaves it alone.", path, flag).WithRemedy("Name another file, or remove that one.")
		}
	}
	return nil
}
