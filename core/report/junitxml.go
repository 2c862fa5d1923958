package report

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// junitXML lays a report out as Ansible does. encoding/xml would escape the
// newlines and quotes of each result, which people read as they are.
func junitXML(name string, cases []*testCase) string {
	var took time.Duration
	count := map[verdict]int{}
	for _, c := range cases {
		took += c.took
		count[c.verdict]++
	}
	faults := fmt.Sprintf(`disabled="0" errors="%d" failures="%d"`, count[erred], count[failure])
	totals := fmt.Sprintf(`tests="%d" time="%.6f"`, len(cases), took.Seconds())
	var b strings.Builder
	fmt.Fprintf(&b, "<?xml version=\"1.0\" ?>\n<testsuites %s %s>\n", faults, totals)
	fmt.Fprintf(&b, "\t<testsuite %s name=%s skipped=\"%d\" %s", faults, xmlAttribute(name), count[passedOver], totals)
	if len(cases) == 0 {
		return b.String() + "/>\n</testsuites>\n"
	}
	b.WriteString(">\n")
	for _, c := range cases {
		fmt.Fprintf(&b, "\t\t<testcase classname=%s name=%s time=\"%.6f\">\n\t\t\t<%s", xmlAttribute(c.class), xmlAttribute(c.name), c.took.Seconds(), c.verdict)
		if c.failed() {
			fmt.Fprintf(&b, ` message=%s type="%s"`, xmlAttribute(c.message), c.verdict)
		} else if c.inconclusive() {
			fmt.Fprintf(&b, " message=%s", xmlAttribute(c.message))
		}
		fmt.Fprintf(&b, ">%s</%s>\n\t\t</testcase>\n", xmlText(c.text), c.verdict)
	}
	return b.String() + "\t</testsuite>\n</testsuites>\n"
}

// xmlText escapes text, and replaces the characters that XML has no form for.
func xmlText(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '&':
			b.WriteString("&amp;")
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r < ' ' && r != '\t' && r != '\n' && r != '\r', r == 0xfffe, r == 0xffff:
			b.WriteRune(utf8.RuneError)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func xmlAttribute(text string) string {
	text = xmlText(text)
	for _, escape := range [][2]string{{`"`, "&quot;"}, {"\t", "&#9;"}, {"\n", "&#10;"}, {"\r", "&#13;"}} {
		text = strings.ReplaceAll(text, escape[0], escape[1])
	}
	return `"` + text + `"`
}
