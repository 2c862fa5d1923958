package text

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// runDd takes if, of, bs, skip, count and status, with sizes in bytes.
func runDd(ctx context.Context, p machine.Process) int {
	given := map[string]string{"bs": "512", "skip": "0", "count": strconv.Itoa(math.MaxInt32)}
	for _, arg := range p.Args[1:] {
		key, text, _ := strings.Cut(arg, "=")
		given[key] = text
		if !slices.Contains([]string{"if", "of", "bs", "skip", "count", "status"}, key) {
			return p.NotModelled()
		}
	}
	var size, skip, count int32
	if _, err := fmt.Sscanf(given["bs"]+" "+given["skip"]+" "+given["count"]+"\n", "%d %d %d\n", &size, &skip, &count); err != nil || min(size-1, skip, count) < 0 {
		return p.NotModelled()
	}
	in := p.Stdin
	out := p.Stdout
	if name, named := given["if"]; named {
		data, err := p.FS.ReadFile(name)
		in = bytes.NewReader(data)
		if err != nil {
			return p.Failf(1, "failed to open '%s': %v", name, err)
		}
	}
	if name, named := given["of"]; named {
		var err error
		if out, err = p.FS.OpenWriter(name, os.O_TRUNC, 0o666&^p.Umask); err != nil {
			return p.Failf(1, "failed to open '%s': %v", name, err)
		}
	}
	_, _ = io.CopyN(io.Discard, in, int64(skip)*int64(size)) // past the end there is nothing to copy
	copied, err := io.Copy(struct{ io.Writer }{out}, io.LimitReader(progutil.UntilDone(ctx, in), int64(count)*int64(size)))
	status := 0
	if err != nil {
		status = p.Failf(1, "error writing '%s': %v", cmp.Or(given["of"], "standard output"), err)
	}
	if given["status"] != "none" {
		fmt.Fprintf(p.Stderr, "%d+%d records in\n%[1]d+%[2]d records out\n%d bytes copied\n", copied/int64(size), min(copied%int64(size), 1), copied)
	}
	return status
}
