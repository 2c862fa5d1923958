package inventory

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode"

	"shevek/core/value"
)

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

// SafeGroupName puts _ for each character that a variable's name could not have.
func SafeGroupName(name string) string {
	first := true
	return strings.Map(func(r rune) rune {
		if !isWordRune(r) || first && unicode.IsDigit(r) {
			r = '_'
		}
		first = false
		return r
	}, name)
}

var (
	nameRange = value.LazyRegexp(`(?i)\[([a-z]:[a-z]|[0-9]+:[0-9]+)(:[0-9]+)?\]`)
	hexRange  = value.LazyRegexp(`(?i)\[[0-9a-f]+:[0-9a-f]+(:[0-9]+)?\]`)
)

// SplitAddress splits name:port or [address]:port. Text that is no valid host name
// or address comes back whole, with port 0.
func SplitAddress(text string) (host string, port int) {
	host, port, _ = splitAddress(text, false)
	return host, port
}

func splitAddress(text string, ranges bool) (host string, port int, valid bool) {
	host = text
	if colon := strings.LastIndexByte(text, ':'); colon > 0 && isDigits(text[colon+1:]) {
		before := text[:colon]
		if len(before) > 2 && before[0] == '[' && before[len(before)-1] == ']' {
			host = before[1 : len(before)-1]
		} else if len(splitOutsideBrackets(before, func(r rune) bool { return r == ':' })) == 1 && !strings.HasSuffix(before, ":") && before[0] != ':' {
			host = before
		}
		if host != text {
			port, _ = strconv.Atoi(text[colon+1:])
		}
	}
	name := host
	address := host
	if ranges && strings.Contains(host, "[") {
		name = nameRange().ReplaceAllString(host, "0")
		address = hexRange().ReplaceAllString(host, "0")
	}
	if !isHostName(name) && !isIPv6(address) {
		return text, 0, false
	}
	return host, port, true
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func isHostName(name string) bool {
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || label[0] == '-' || strings.ContainsAny(label[len(label)-1:], "_-") ||
			strings.ContainsFunc(label, func(r rune) bool { return r != '-' && !isWordRune(r) }) {
			return false
		}
	}
	return true
}

func isIPv6(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Is6() && address.Zone() == ""
}

// splitOutsideBrackets returns the non-empty parts between separators, taking
// [...] as a whole. A bracket without its partner separates.
func splitOutsideBrackets(text string, separator func(rune) bool) []string {
	var parts []string
	start := 0
	skipTo := 0
	for i, r := range text {
		if i < skipTo {
			continue
		}
		if r == '[' {
			if length := strings.IndexByte(text[i:], ']'); length > 0 {
				skipTo = i + length + 1
				continue
			}
		}
		if r == '[' || r == ']' || separator(r) {
			if i > start {
				parts = append(parts, text[start:i])
			}
			start = i + len(string(r))
		}
	}
	if start < len(text) {
		parts = append(parts, text[start:])
	}
	return parts
}

// ExpandRanges turns web[01:03] into three names. It makes at most limit.
func ExpandRanges(pattern string, limit int, pos *value.Pos) ([]string, error) {
	names := []string{""}
	rest := pattern
	for strings.Contains(rest, "[") {
		head, after, _ := strings.Cut(rest, "[")
		bounds, tail, closed := strings.Cut(after, "]")
		if !closed || strings.Contains(head, "]") {
			return nil, value.Problemf(pos, "The brackets in the host name '%s' do not pair up.", pattern)
		}
		r, fault := parseRange(bounds)
		if fault != nil {
			return nil, value.Problemf(pos, "In '%s', the host range %w.", pattern, fault).
				WithRemedy("Write a range as [1:20], [01:20], [a:f] or [0:20:5].")
		}
		if len(names) > 0 && r.count > limit/len(names) {
			return nil, value.Problemf(pos, "The host range '%s' makes more than %d hosts.", pattern, limit).
				WithRemedy("Correct the range, or raise inventory_max_range in [shevek].").OverLimit()
		}
		longer := make([]string, 0, len(names)*r.count)
		for _, name := range names {
			for i := range r.count {
				longer = append(longer, name+head+r.item(i))
			}
		}
		names = longer
		rest = tail
	}
	for i := range names {
		names[i] += rest
	}
	return names, nil
}

const rangeLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

type hostRange struct {
	first, step, count int
	width              int // pad with zeros to this
	letters            bool
}

func (r hostRange) item(i int) string {
	n := r.first + i*r.step
	if r.letters {
		return rangeLetters[n : n+1]
	}
	return fmt.Sprintf("%0*d", r.width, n)
}

// notARange is a fault after which advanced_host_list takes the brackets as part of a name.
type notARange string

func (e notARange) Error() string { return string(e) }

// parseRange reads begin:end[:step], or says what is wrong with it.
func parseRange(text string) (r hostRange, fault error) {
	bounds := strings.Split(text, ":")
	if len(bounds) == 2 {
		bounds = append(bounds, "1")
	}
	if len(bounds) != 3 {
		return r, notARange("must be begin:end or begin:end:step")
	} else if bounds[1] == "" {
		return r, notARange("must specify end value")
	}
	begin := bounds[0]
	end := bounds[1]
	if begin == "" {
		begin = "0"
	}
	if len(begin) > 1 && begin[0] == '0' {
		r.width = len(begin)
		if len(end) != r.width {
			return r, notARange("has leading zeros, so both ends need the same number of digits")
		}
	}
	var ok bool
	if r.step, ok = rangeNumber(bounds[2]); !ok || r.step == 0 {
		return r, errors.New("has a step that is zero or not a number")
	}
	var last int
	r.first = strings.Index(rangeLetters, begin)
	last = strings.Index(rangeLetters, end)
	r.letters = r.first >= 0 && last >= 0
	if r.letters && r.first > last {
		return r, notARange("ends before it begins")
	} else if !r.letters {
		var lastOK bool
		r.first, ok = rangeNumber(begin)
		last, lastOK = rangeNumber(end)
		if !ok || !lastOK {
			return r, errors.New("needs two numbers or two letters")
		}
	}
	if span := last + 1 - r.first; span > 0 && r.step > 0 {
		r.count = (span-1)/r.step + 1
	} else if span < 0 && r.step < 0 {
		r.count = (span+1)/r.step + 1
	}
	return r, nil
}

func rangeNumber(text string) (int, bool) {
	const bits = strconv.IntSize - 2 // so that the distance between two cannot overflow
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, bits)
	return int(n), err == nil
}

func isIPv4(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Is4()
}
