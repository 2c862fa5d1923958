package module

import (
	"context"

	"shevek/core/system"
)

// watched shows a watcher all that the commands of a call print: as it comes where the
// System can do that, and otherwise when each has ended.
type watched struct {
	system.System
	watch system.Watcher
}

func (w watched) Run(ctx context.Context, cmd system.Command) (system.Output, error) {
	var seen [2]int
	cmd.Watch = func(stream system.Stream, data []byte) {
		seen[stream] += len(data)
		w.watch(stream, data)
	}
	out, err := w.System.Run(ctx, cmd)
	for stream, data := range [...][]byte{system.Stdout: out.Stdout, system.Stderr: out.Stderr} {
		if seen[stream] < len(data) {
			w.watch(system.Stream(stream), data[seen[stream]:])
		}
	}
	return out, err
}
