package report

import (
	"io"
	"text/tabwriter"
)

// NewTable returns a writer that lines up tab-separated columns.
func NewTable(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }
