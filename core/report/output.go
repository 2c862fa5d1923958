package report

import "shevek/core/engine/event"

// Format is one way to show a run, which Ansible calls a callback plugin. It is
// given events one at a time, and passes over those that it has no use for.
type Format interface{ Show(event.Event) }

// Output gives each event to some formats in turn, and shows what belongs to none.
type Output struct {
	*Console
	Formats []Format
}

// Show takes one event.
func (o *Output) Show(ev event.Event) {
	switch ev := ev.(type) {
	case event.Note:
		o.Verbose(ev.Verbosity, "%s", ev.Text)
	case event.Message:
		if ev.Heading {
			o.Banner(ev.Text)
		} else {
			o.Print(Plain, ev.Text)
		}
	case event.Failure:
		o.Error(ev.Problem)
	case event.Warning:
		o.Warn(ev.Problem)
	case event.Prompting:
		if ev.Active {
			o.Suspend()
		} else {
			o.Resume()
		}
	}
	for _, format := range o.Formats {
		format.Show(ev)
	}
}

// Close ends the formats that work in the background.
func (o *Output) Close() {
	for _, format := range o.Formats {
		if closer, ok := format.(interface{ Close() }); ok {
			closer.Close()
		}
	}
}

// streamed is a line of a running command's output, marked with its host and stream.
func streamed(line *event.CommandOutput) string {
	if line.Stderr {
		return line.Host + " ! " + line.Line
	}
	return line.Host + " | " + line.Line
}
