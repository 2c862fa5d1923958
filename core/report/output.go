package report

import "shevek/core/engine"

// Format is one way to show a run, which Ansible calls a callback plugin. It is
// given events one at a time, and passes over those that it has no use for.
type Format interface{ Show(engine.Event) }

// Output gives each event to some formats in turn, and shows what belongs to none.
type Output struct {
	*Console
	Formats []Format
}

// Show takes one event.
func (o *Output) Show(event engine.Event) {
	switch event := event.(type) {
	case engine.Note:
		o.Verbose(event.Verbosity, "%s", event.Text)
	case engine.Message:
		if event.Heading {
			o.Banner(event.Text)
		} else {
			o.Print(Plain, event.Text)
		}
	case engine.Failure:
		o.Error(event.Problem)
	case engine.Warning:
		o.Warn(event.Problem)
	case engine.Prompting:
		if event.Active {
			o.Suspend()
		} else {
			o.Resume()
		}
	}
	for _, format := range o.Formats {
		format.Show(event)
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
func streamed(line *engine.CommandOutput) string {
	if line.Stderr {
		return line.Host + " ! " + line.Line
	}
	return line.Host + " | " + line.Line
}
