package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"shevek/core/value"
)

var numberOrText = value.LazyRegexp(`[0-9]+|[^0-9]+`)

// foldHosts writes host names with their numbers folded into ranges: db1,web[01-03,07].
func foldHosts(hosts []string) string {
	names := make([][]string, len(hosts))
	most := 0
	for i, host := range hosts {
		names[i] = numberOrText().FindAllString(host, -1)
		most = max(most, len(names[i]))
	}
	slices.SortFunc(names, func(a, b []string) int { return slices.CompareFunc(a, b, compareParts) })
	for at := most - 1; at >= 0; at-- {
		names = foldPart(names, at)
	}
	folded := make([]string, len(names))
	for i, parts := range names {
		folded[i] = strings.Join(parts, "")
	}
	return strings.Join(folded, ",")
}

func isNumber(part string) bool { return part[0] >= '0' && part[0] <= '9' }

func compareParts(a, b string) int {
	if isNumber(a) && isNumber(b) {
		return cmp.Or(len(a)-len(b), strings.Compare(a, b))
	}
	return strings.Compare(a, b)
}

// foldPart merges the names that differ only in the number that is their part at.
func foldPart(names [][]string, at int) (folded [][]string) {
	places := map[string]int{}
	numbers := map[int][]string{}
	for _, parts := range names {
		if at >= len(parts) || !isNumber(parts[at]) {
			folded = append(folded, parts)
			continue
		}
		rest := strings.Join(parts[:at], "") + "\x00" + strings.Join(parts[at+1:], "")
		if _, known := places[rest]; !known {
			places[rest] = len(folded)
			folded = append(folded, parts)
		}
		numbers[places[rest]] = append(numbers[places[rest]], parts[at])
	}
	for place, all := range numbers {
		if len(all) > 1 {
			folded[place][at] = "[" + numberRanges(all) + "]"
		}
	}
	return folded
}

// numberRanges takes numbers that are in order.
func numberRanges(numbers []string) string {
	var ranges []string
	for first := 0; first < len(numbers); {
		last := first
		for last+1 < len(numbers) && follows(numbers[last], numbers[last+1]) {
			last++
		}
		if last == first {
			ranges = append(ranges, numbers[first])
		} else {
			ranges = append(ranges, numbers[first]+"-"+numbers[last])
		}
		first = last + 1
	}
	return strings.Join(ranges, ",")
}

// follows reports whether next is one more than number, with the same padding.
func follows(number, next string) bool {
	n, err := strconv.ParseInt(number, 10, 64)
	return err == nil && next == fmt.Sprintf("%0*d", len(number), n+1)
}
