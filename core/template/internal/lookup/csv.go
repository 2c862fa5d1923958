package lookup

import (
	"shevek/core/python/csv"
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
		rows, _ := csv.Dialect{Delimiter: format.delimiter}.Rows(file.text(format.encoding))
		file.tables[format] = newCSVTable(rows, format.keyColumn)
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
