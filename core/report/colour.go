package report

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Colour is what a piece of output means. A Palette says how that looks.
type Colour int

// The meanings that Ansible's [colors] section knows.
const (
	Plain Colour = iota
	OK
	Changed
	Skipped
	Included
	Failed
	Unreachable
	Warned
	Deprecation
	Verbose
	Aside
	DiffAdded
	DiffRemoved
	DiffPlace
	colours
)

// Palette holds the parameter of a terminal's colour sequence for each Colour. One
// that is empty has Ansible's default.
type Palette [colours]string

func (p *Palette) sequence(colour Colour) string {
	if p[colour] != "" {
		return p[colour]
	}
	return Palette{
		OK: "0;32", Changed: "0;33", Skipped: "0;36", Included: "0;36", Failed: "0;31", Unreachable: "1;31", Warned: "1;35",
		Deprecation: "0;35", Verbose: "0;34", Aside: "1;30", DiffAdded: "0;32", DiffRemoved: "0;31", DiffPlace: "0;36",
	}[colour]
}

// Set gives a meaning the colour with this name, and reports whether there is one:
// a name such as "bright blue", or color0 to color255, rgb000 to rgb555, or gray0 to gray23.
func (p *Palette) Set(colour Colour, name string) bool {
	if index, ok := extendedColour(name); ok {
		p[colour] = fmt.Sprint("38;5;", index)
		return true
	}
	special := map[string]string{"normal": "0", "black": "0;30", "dark gray": "1;30", "bright gray": "0;37", "white": "1;37"}
	hue, bright := strings.CutPrefix(strings.Replace(name, "magenta", "purple", 1), "bright ")
	switch at := slices.Index([]string{"red", "green", "yellow", "blue", "purple", "cyan"}, hue); {
	case special[name] != "":
		p[colour] = special[name]
	case at < 0:
		return false
	case bright:
		p[colour] = fmt.Sprint("1;", 31+at)
	default:
		p[colour] = fmt.Sprint("0;", 31+at)
	}
	return true
}

// extendedColour finds a colour's place among a terminal's 256.
func extendedColour(name string) (index uint64, ok bool) {
	for _, family := range []struct {
		prefix       string
		base         int
		first, count uint64
	}{{"color", 10, 0, 256}, {"rgb", 6, 16, 216}, {"gray", 10, 232, 24}} {
		if digits, found := strings.CutPrefix(name, family.prefix); found {
			n, err := strconv.ParseUint(digits, family.base, 8)
			return family.first + n, err == nil && n < family.count
		}
	}
	return 0, false
}

// paint colours each line of text on its own, so that a pager can cut anywhere.
func (c *Console) paint(colour Colour, text string) string {
	if !c.Colour || colour == Plain {
		return text
	}
	start := "\x1b[" + c.Palette.sequence(colour) + "m"
	return start + strings.ReplaceAll(text, "\n", endColour+"\n"+start) + endColour
}

const endColour = "\x1b[0m"

var colourSequence = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;:]*m") })

func unpainted(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colourSequence().ReplaceAllString(text, "")
}
