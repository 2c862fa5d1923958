package text

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runWc(_ context.Context, p machine.Process, o progutil.Options) int {
	var rows [][3]int
	var total [3]int
	var names []string
	status := progutil.EachText(p, o.Operands, func(name string, content []byte) {
		row := [3]int{bytes.Count(content, []byte("\n")), len(bytes.Fields(content)), len(content)}
		rows = append(rows, row)
		names = append(names, simutil.Pick(len(o.Operands) == 0, "", " "+name))
		total = [3]int{total[0] + row[0], total[1] + row[1], total[2] + row[2]}
	})
	if len(o.Operands) > 1 {
		rows = append(rows, total)
		names = append(names, " total")
	}
	width := simutil.Pick(len(o.Set) == 1 && len(rows) == 1, 1, simutil.Pick(len(o.Operands) == 0, 7, len(strconv.Itoa(total[2]))))
	for i, row := range rows {
		var counts []string
		for j, letter := range "lwc" {
			if o.Has(letter) || len(o.Set) == 0 {
				counts = append(counts, fmt.Sprintf("%*d", width, row[j]))
			}
		}
		p.Println(strings.Join(counts, " ") + names[i])
	}
	return status
}
