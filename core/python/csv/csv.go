// Package csv reads tables as Python's module of that name does.
package csv

import "strings"

// Dialect holds the choices in which tables differ.
type Dialect struct {
	Delimiter        rune
	SkipInitialSpace bool
}

// Rows splits text as Python's csv module does. encoding/csv differs where text
// follows a closing quote: it reads on to the next quote, through later rows.
// wellFormed is false if there is such text, or a quote stays open.
func (d Dialect) Rows(text string) (rows [][]string, wellFormed bool) {
	wellFormed = true
	var row []string
	var field strings.Builder
	quoted := false
	justClosed := false
	atStart := true
	for char := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "") {
		closed := false
		switch {
		case char == `"` && quoted:
			quoted = false
			closed = true
		case char == `"` && justClosed: // doubled
			field.WriteString(char)
			quoted = true
		case char == `"` && atStart:
			quoted = true
		case char == " " && atStart && d.SkipInitialSpace:
			continue
		case quoted || char != string(d.Delimiter) && char != "\n" && char != "\r":
			field.WriteString(char)
			wellFormed = wellFormed && !justClosed
		default:
			if char == string(d.Delimiter) || row != nil || !atStart {
				row = append(row, field.String())
			}
			if char != string(d.Delimiter) && row != nil {
				rows = append(rows, row)
				row = nil
			}
			field.Reset()
			justClosed = false
			atStart = true
			continue
		}
		justClosed = closed
		atStart = false
	}
	if row != nil || !atStart {
		rows = append(rows, append(row, field.String()))
	}
	return rows, wellFormed && !quoted
}
