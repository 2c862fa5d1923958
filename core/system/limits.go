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
var ErrFlood = errors.New("The task was ended, because a command printed more than 64 MiB or the node's answer was over 256 MiB. " +
	"Send the output to a file, and use fetch for a large one.")

// Capture holds one stream of a command. The Write that would pass MaxOutput fails.
type Capture struct {
	OnFlood func() // ends the command

	kept    bytes.Buffer
	flooded bool
}

func (c *Capture) Write(p []byte) (int, error) {
	if c.kept.Len()+len(p) > MaxOutput {
		c.flooded = true
		c.OnFlood()
		return 0, ErrFlood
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
