package system

import (
	"bytes"
	"errors"
)

// The bounds on what a node can make the controller hold.
const (
	MaxOutput = 64 << 20  // of each stream of one command
	MaxReply  = 256 << 20 // of one answer from a node
)

// ErrFlood is the cause when a node passes MaxOutput or MaxReply.
var ErrFlood = errors.New("A command printed more than 64 MiB, or the node's answer was over 256 MiB, so the task's result is lost. " +
	"The command was not ended for that. Send the output to a file, and use fetch for a large one.")

// Capture holds one stream of a command. Past MaxOutput it drops all, so that the command can finish.
type Capture struct {
	Watch  Watcher // if set, sees what is written, up to the limit
	Stream Stream  // for Watch

	kept    bytes.Buffer
	flooded bool
}

func (c *Capture) Write(p []byte) (int, error) {
	if c.flooded || c.kept.Len()+len(p) > MaxOutput {
		c.flooded = true
		c.kept = bytes.Buffer{}
		return len(p), nil
	}
	if c.Watch != nil {
		c.Watch(c.Stream, p)
	}
	return c.kept.Write(p)
}

// Bytes returns what was written, or ErrFlood.
func (c *Capture) Bytes() ([]byte, error) {
	if c.flooded {
		return nil, ErrFlood
	}
	return c.kept.Bytes(), nil
}
