package export

import (
	"bytes"
	"context"
	"encoding/csv"
	"maps"
	"slices"
	"strings"

	"shevek/core/value"
)

// formulaStart also looks after a semicolon, a tab or a line break, where a spreadsheet that expects
// another separator starts a cell.
var formulaStart = value.LazyRegexp(`(^\s*|[;\t\r\n]"?)([=+\-@＝＋－＠])`)

// asCell keeps a spreadsheet from running text as a formula.
func asCell(text string) string {
	if !strings.ContainsAny(text, "=+-@＝＋－＠") {
		return text
	}
	return formulaStart().ReplaceAllString(text, "$1'$2")
}

// CSV returns a row for each host. Without fields, it has its groups and all its variables but facts.
func (e *Exporter) CSV(ctx context.Context) ([]byte, error) {
	hosts, err := e.listedHosts()
	if err != nil {
		return nil, err
	}
	withoutFacts := e.View
	withoutFacts.Facts = nil
	rows, err := e.table(ctx, withoutFacts, hosts)
	if err != nil {
		return nil, err
	}
	header := []string{"inventory_hostname"}
	columns := slices.DeleteFunc(slices.Clone(e.Fields), func(name string) bool { return name == header[0] })
	if e.Fields == nil {
		columns = append([]string{"group_names"}, namesIn(rows)...)
	}
	for _, name := range columns {
		header = append(header, asCell(name))
	}
	records := [][]string{header}
	for i, row := range rows {
		record := append(make([]string, 0, len(header)), asCell(hosts[i].Name))
		row.Set("group_names", value.Str(strings.Join(e.View.GroupNames(hosts[i]), " ")))
		for _, name := range columns {
			v, _ := row.Get(name)
			cell, err := text(v)
			if err != nil {
				return nil, value.Because(err, nil, "Cannot write '"+name+"' of "+hosts[i].Name)
			}
			switch v.(type) {
			case value.Int, value.Float:
				record = append(record, cell)
			default:
				record = append(record, asCell(cell))
			}
		}
		records = append(records, record)
	}
	var out bytes.Buffer
	err = csv.NewWriter(&out).WriteAll(records)
	return out.Bytes(), err
}

func namesIn(rows []*value.Map) []string {
	names := map[string]bool{}
	for _, row := range rows {
		for name := range row.All() {
			names[name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}
