package lookup

import "strings"

// csvRows splits text as Python's csv module does. encoding/csv differs where text
// follows a closing quote: it reads on to the next quote, through later rows.
func csvRows(text string, delimiter rune) (rows [][]string) {
	var row []string
	var field strings.Builder
	quoted := false
	justClosed := false
	atStart := true
	for _, char := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "") {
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
		case quoted || char != string(delimiter) && char != "\n" && char != "\r":
			field.WriteString(char)
		default:
			if char == string(delimiter) || row != nil || !atStart {
				row = append(row, field.String())
			}
			if char != string(delimiter) && row != nil {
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
	return rows
}
