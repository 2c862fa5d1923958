package lookup

import (
	"strings"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

type csvFormat struct {
	encoding  string
	delimiter rune
	keyColumn int
}

// csvTable has the first row of each key, up to a row that is too short to have one.
type csvTable struct {
	keyColumn int
	rows      map[string][]string
	short     []string
}

func (c Call) csvTable(name string, format csvFormat) *csvTable {
	file, unlock := c.parsed(name)
	defer unlock()
	if file.tables[format] == nil {
		file.tables[format] = newCSVTable(csvRows(file.text(format.encoding), format.delimiter), format.keyColumn)
	}
	return file.tables[format]
}

func newCSVTable(rows [][]string, keyColumn int) *csvTable {
	t := &csvTable{keyColumn: keyColumn, rows: make(map[string][]string, len(rows))}
	for _, row := range rows {
		key, ok := py.Subscript(value.Strs(row), py.Int(keyColumn))
		if !ok {
			t.short = row
			break
		}
		if t.rows[py.Text(key)] == nil {
			t.rows[py.Text(key)] = row
		}
	}
	return t
}

// row returns the row of a key, or nil. It fails where a search would come to the short row.
func (t *csvTable) row(key string) []string {
	if t.rows[key] == nil && t.short != nil {
		py.Index(value.Strs(t.short), py.Int(t.keyColumn))
	}
	return t.rows[key]
}

// csvRows splits text as Python's csv module does. encoding/csv differs where text
// follows a closing quote: it reads on to the next quote, through later rows.
func csvRows(text string, delimiter rune) (rows [][]string) {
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
