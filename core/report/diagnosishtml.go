package report

import (
	"cmp"
	_ "embed"
	"fmt"
	"html"
	"slices"
	"strings"

	"shevek/core/diagnose"
)

//go:embed diagnosis.css
var diagnosisStyle string

// page is HTML in the making. Text gets in only through add, which escapes it.
type page struct{ strings.Builder }

func (p *page) add(markup string, texts ...string) {
	escaped := make([]any, len(texts))
	for i, text := range texts {
		escaped[i] = html.EscapeString(strings.ToValidUTF8(text, "\uFFFD"))
	}
	fmt.Fprintf(p, markup+"\n", escaped...)
}

// DiagnosisHTMLMark is near the start of what DiagnosisHTML returns.
const DiagnosisHTMLMark = "<title>Fleet diagnosis</title>"

// DiagnosisHTML returns a page that needs no other file, and runs no script.
func DiagnosisHTML(r diagnose.Report) string {
	var p page
	p.WriteString(`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">` +
		`<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">` +
		DiagnosisHTMLMark + "<style>\n" + diagnosisStyle + "</style>\n")
	p.add("<h1>Fleet diagnosis</h1><p>%s</p>", summarise(r))
	for _, o := range r.Failing {
		p.outcome(diagnose.Bad, "Failing", o)
	}
	for _, o := range r.Warnings {
		p.outcome(diagnose.Trouble, "Warning", o)
	}
	p.grid(r.Hosts)
	return p.String()
}

func (p *page) outcome(level diagnose.Level, lead string, o diagnose.Outcome) {
	p.add(`<section class="%s"><h2>%s on %s: %s</h2><p>%s</p><p>%s</p>`, string(level), lead, countHosts(len(o.Hosts)), o.Title, strings.Join(o.Hosts, ", "), o.Effect)
	if o.Message != "" {
		p.add("<pre>%s: %s</pre>", o.Hosts[0], o.Message)
	}
	if len(o.Separators) > 0 {
		p.add("<table><tr><th>What sets them apart<th>These hosts<th>Hosts that work<th>What those have")
		for _, t := range o.Separators {
			p.add("<tr><td>%s: %s<td>%s<td>%s<td>%s", t.Name, t.Value, fmt.Sprint(t.Affected, " of ", t.AffectedOf), fmt.Sprint(t.Others, " of ", t.OthersOf), t.Usual)
			if t.Private {
				p.add(`<tr><td colspan="4">%s`, privateNote)
			}
			if t.Diff != "" {
				p.add(`<tr><td colspan="4"><pre>%s</pre>`, t.Diff)
			}
		}
		p.add("</table>")
	}
	if o.Remedy != "" {
		p.add("<p><b>Remedy.</b> %s</p>", o.Remedy)
	}
	for _, edit := range o.Edits {
		p.add("<pre># %s\n%s</pre>", edit.File, edit.Line)
	}
	if o.AutoCopes {
		p.add("<p>%s</p>", autoCopes)
	}
	p.add("</section>")
}

// grid has a row for each host, the failing ones first, and a column for each check.
func (p *page) grid(hosts []diagnose.HostReport) {
	hosts = slices.Clone(hosts)
	slices.SortStableFunc(hosts, func(a, b diagnose.HostReport) int { return cmp.Compare(b.Cause, a.Cause) })
	var columns []string
	for _, h := range hosts {
		after := 0
		for _, check := range h.Checks {
			if !slices.Contains(columns, check.Name) {
				columns = slices.Insert(columns, after, check.Name)
			}
			after = slices.Index(columns, check.Name) + 1
		}
	}
	p.add(`<h2>Hosts</h2><div class="grid"><table><thead><tr><th scope="col">host`)
	for _, name := range append(slices.Clone(columns), "groups") {
		p.add(`<th scope="col">%s`, name)
	}
	p.add("<tbody>")
	for _, h := range hosts {
		p.add(`<tr><th scope="row">%s`, h.Name)
		for _, name := range columns {
			var check diagnose.Check
			if i := slices.IndexFunc(h.Checks, func(c diagnose.Check) bool { return c.Name == name }); i >= 0 {
				check = h.Checks[i]
			}
			p.add(`<td class="%s" title="%s">%s`, string(check.Level), check.Detail, check.Value)
		}
		p.add("<td>%s", strings.Join(h.Groups, ", "))
	}
	p.add("</table></div>")
}
