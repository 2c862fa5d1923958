package doc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"shevek/core/value"
)

// pageWidth is where a page's lines wrap.
const pageWidth = 70

var markupPattern = value.LazyRegexp(`\b(RV|[BCEILMOPRUV])\(((?:\\.|[^)\\])+)\)`)

// unmarked turns Ansible's markup, such as C(code) and L(text,url), into plain text.
func unmarked(text string) string {
	return markupPattern().ReplaceAllStringFunc(text, func(marked string) string {
		kind, inner, _ := strings.Cut(strings.TrimSuffix(marked, ")"), "(")
		label, target, _ := strings.Cut(inner, ",")
		switch kind {
		case "B", "I", "M", "U":
			return inner
		case "L":
			return label + " <" + strings.TrimSpace(target) + ">"
		case "R":
			return label
		case "P":
			name, _, _ := strings.Cut(inner, "#")
			return "[" + name + "]"
		case "C":
			return "`" + inner + "'"
		}
		return "`" + strings.NewReplacer(`\\`, `\`, `\)`, `)`).Replace(strings.TrimPrefix(inner, "ignore:")) + "'"
	})
}

// wrap fills lines to a width. The first starts with lead, and the rest with indent.
func wrap(text, lead, indent string, width int) string {
	var out strings.Builder
	line := lead
	empty := true
	for word := range strings.FieldsSeq(unmarked(text)) {
		if !empty && utf8.RuneCountInString(line)+1+utf8.RuneCountInString(word) > width {
			out.WriteString(line + "\n")
			line = indent
			empty = true
		}
		if !empty {
			line += " "
		}
		line += word
		empty = false
	}
	return out.String() + line + "\n"
}

func spaces(n int) string { return strings.Repeat(" ", n) }

// Summary returns the page's one line.
func (p *Page) Summary() string {
	return strings.TrimSpace(strings.Join(value.Texts(at(p.Doc, "short_description")), " "))
}

// Text returns the whole page.
func (p *Page) Text(kind string) string {
	w := &pageWriter{}
	fmt.Fprintf(w, "> %s %s (%s)\n\n", strings.ToUpper(kind), p.Name, cmp.Or(p.File, "built into Shevek"))
	paragraphs := value.Texts(at(p.Doc, "description"))
	if p.File == "" { // Shevek's descriptions go on from the summary
		paragraphs = slices.Insert(paragraphs, 0, p.Summary()+".")
	}
	for _, paragraph := range paragraphs {
		w.WriteString(wrap(paragraph, "  ", "  ", pageWidth))
	}
	if deprecated := mapAt(p.Doc, "deprecated"); deprecated != nil {
		w.WriteString("\nDEPRECATED:\n")
		w.attributes(deprecated, 8)
	}
	if options := mapAt(p.Doc, "options"); options.Len() > 0 {
		w.WriteString("\nOPTIONS:\n")
		w.fields(options, 0, 8, true)
	}
	if attributes := mapAt(p.Doc, "attributes"); attributes != nil {
		w.WriteString("\nATTRIBUTES:\n")
		w.fields(attributes, 0, 8, false)
	}
	w.bullets("NOTES", at(p.Doc, "notes"))
	w.bullets("SEE ALSO", at(p.Doc, "seealso"))
	for _, line := range [][3]string{
		{"requirements", "REQUIREMENTS:  ", "\n"}, {"aliases", "ALIASES: "}, {"author", "AUTHOR: "}, {"name", "NAME: "}, {"positional", "POSITIONAL: "},
	} {
		if listed := value.Texts(at(p.Doc, line[0])); listed != nil {
			w.WriteString("\n" + wrap(strings.Join(listed, ", "), line[1], spaces(8), pageWidth) + line[2])
		}
	}
	if !value.IsNull(p.Examples) {
		w.WriteString("\nEXAMPLES:\n" + strings.TrimSpace(value.Text(p.Examples)) + "\n")
	}
	if returns, ok := p.Returns.(*value.Map); ok {
		w.WriteString("\nRETURN VALUES:\n")
		w.fields(returns, 0, 8, false)
	}
	return w.String() + "\n"
}

type pageWriter struct{ strings.Builder }

func (w *pageWriter) bullets(heading string, list value.Value) {
	if list != nil {
		w.WriteString("\n" + heading + ":\n")
	}
	for _, item := range value.Items(list) {
		lines := []string{value.Text(item)}
		if see, ok := item.(*value.Map); ok {
			title := cmp.Or(at(see, "name"), at(see, "ref"), at(see, "plugin"))
			if name := at(see, "module"); name != nil {
				title = value.Str("Module " + value.Text(name))
			}
			lines = slices.Concat(value.Texts(title), value.Texts(at(see, "description")), value.Texts(at(see, "link")))
		}
		for i, line := range lines {
			if i == 0 {
				w.WriteString(wrap(line, "      * ", spaces(8), pageWidth))
			} else {
				w.WriteString(wrap(line, spaces(11), spaces(11), pageWidth))
			}
		}
	}
}

// fields writes options or return values, with their names after margin and the rest after indent.
func (w *pageWriter) fields(fields *value.Map, margin, indent int, areOptions bool) {
	for _, e := range fields.Sorted() {
		name := value.Text(e.Key)
		field, _ := e.Value.(*value.Map)
		field = field.Clone()
		lead := spaces(margin+3) + name + spaces(max(indent-margin-len(name), 2))
		hang := spaces(len(lead))
		var text string
		for _, paragraph := range value.Texts(at(field, "description")) {
			text += wrap(paragraph, lead, hang, pageWidth)
			lead = hang
		}
		if required, _ := value.ParseBool(at(field, "required")); !required {
			field.Delete("required")
			if areOptions && !field.Has("default") {
				field.Set("default", value.Null{})
			}
		}
		w.WriteString("\n" + cmp.Or(text, lead+"\n"))
		w.details(field, indent, areOptions)
	}
}

func (w *pageWriter) details(field *value.Map, indent int, isOption bool) {
	sources := &value.Map{}
	nested := &value.Map{}
	for _, key := range field.Names() {
		v, _ := field.Get(key)
		switch key {
		case "env", "ini", "vars", "keyword", "cli":
			sources.Set(key, v)
		case "suboptions", "options", "contains":
			nested.Set(key, v)
		case "description", "version_added", "version_added_collection", "no_log":
		default:
			continue
		}
		field.Delete(key)
	}
	if sources.Len() > 0 {
		w.attributes(value.NewMap(1).Set("set_via", sources), indent)
	}
	w.attributes(field, indent)
	for key := range nested.All() {
		w.WriteString(spaces(indent) + key + ":\n")
		w.fields(mapAt(nested, key), indent, indent+2, isOption)
	}
}

// attributes writes a mapping as YAML, with each of its own lists on one line.
func (w *pageWriter) attributes(m *value.Map, indent int) {
	for _, e := range m.Sorted() {
		style := value.YAML{SortKeys: true, Width: pageWidth}
		if _, isList := e.Value.(*value.List); isList {
			style.Flow = value.FlowLeaves
		}
		text, _ := style.Format(value.NewMap(1).Set(value.Text(e.Key), e.Value)) // it came from YAML
		for line := range strings.Lines(text) {
			w.WriteString(spaces(indent) + line)
		}
	}
}

// TaskSnippet returns a task that has every option, to be filled in.
func (p *Page) TaskSnippet() string {
	const commentColumn, width = 29, 51
	text := "- name: " + unmarked(p.Summary()) + "\n  " + strings.Join(value.Texts(at(p.Doc, "module")), "") + ":\n"
	for _, e := range mapAt(p.Doc, "options").Sorted() {
		option, _ := e.Value.(*value.Map)
		comment := strings.Join(value.Texts(at(option, "description")), " ")
		if required, _ := value.ParseBool(at(option, "required")); required {
			comment = "(required) " + comment
		}
		text += fmt.Sprintf("      %-22s # %s", value.Text(e.Key)+":", wrap(comment, "", spaces(commentColumn)+"# ", width))
	}
	return text
}

// LookupSnippet returns a call of a lookup that has every option.
func (p *Page) LookupSnippet() string {
	var comments string
	terms := []string{"'" + p.Name + "'"}
	settings := []string{}
	for _, e := range mapAt(p.Doc, "options").Sorted() {
		name := value.Text(e.Key)
		option, _ := e.Value.(*value.Map)
		comments += fmt.Sprintf("# %s(%s): %s\n", name, value.Text(cmp.Or(at(option, "type"), value.Value(value.Str("string")))), strings.Join(value.Texts(at(option, "description")), " "))
		if strings.HasPrefix(name, "_") {
			terms = append(terms, "< "+name+" >")
		} else {
			settings = append(settings, name+"="+value.Text(cmp.Or(at(option, "default"), value.Value(value.Null{}))))
		}
	}
	return comments + "\nlookup(" + strings.Join(append(terms, settings...), ", ") + ")\n"
}

// Table returns a listing: each name, and beside it its text. With cut, a long text is cut short.
func Table(entries *value.Map, cut bool) string {
	const columns = 79
	var widest int
	for name := range entries.All() {
		widest = max(widest, len(name))
	}
	var out strings.Builder
	for name, v := range entries.All() {
		text := []rune(value.Text(v))
		room := max(columns-widest-5, 20)
		if cut {
			text = []rune(unmarked(string(text)))
			if len(text) > room {
				text = append(text[:room], []rune("...")...)
			}
		}
		fmt.Fprintf(&out, "%-*s %s\n", widest, name, string(text))
	}
	return out.String()
}
