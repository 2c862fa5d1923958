package payload

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"shevek/core/value"
)

// Limits on an archive, far above any that Ansible makes.
const (
	maxEntries  = 10_000
	maxUnpacked = 256 << 20
)

// parseAnsiballZ takes two string literals from the Python text. Until ansible-core 2.18
// they are assigned to variables, and from 2.19 they are the keyword arguments of a call.
func parseAnsiballZ(text string) (*Payload, error) {
	params, err := literalAfter(text, "params=", "ANSIBALLZ_PARAMS = ")
	if err != nil {
		return nil, err
	}
	encoded, err := literalAfter(text, "zip_data=", "ZIPDATA = ")
	if err != nil {
		return nil, err
	}
	outer, err := parseObject("its arguments", params.text)
	if err != nil {
		return nil, err
	}
	p, err := fromAnsibleArgs(AnsiballZ, value.Field[*value.Map](outer, "ANSIBLE_MODULE_ARGS"))
	if err != nil {
		return nil, err
	}
	p.beforeArgs = text[:params.start]
	p.afterArgs = text[params.end:]
	archive, err := base64.StdEncoding.DecodeString(encoded.text)
	if err != nil {
		return nil, damagedf("its archive is not base64: %w", err)
	}
	p.ArchiveSize = int64(len(archive))
	p.Entries, err = zipEntries(archive)
	return p, err
}

// CodeSum returns a digest of the code in an AnsiballZ wrapper, whenever it was packed. Of any other
// module it is a digest of the whole.
func CodeSum(wrapper []byte) string {
	sum := sha256.New()
	encoded, _ := literalAfter(string(wrapper), "zip_data=", "ZIPDATA = ")
	archive, _ := base64.StdEncoding.DecodeString(encoded.text)
	if r, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive))); err != nil {
		sum.Write(wrapper)
	} else {
		slices.SortFunc(r.File, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
		for _, file := range r.File {
			fmt.Fprintln(sum, file.Name, file.UncompressedSize64, file.CRC32)
		}
	}
	return fmt.Sprintf("%.16x", sum.Sum(nil))
}

// fromAnsibleArgs parts a module's own arguments from those that Ansible adds.
func fromAnsibleArgs(format Format, given *value.Map) (*Payload, error) {
	text := func(name string) string { return value.Field[value.String](given, "_ansible_"+name).Text }
	flag := func(name string) bool { return bool(value.Field[value.Bool](given, "_ansible_"+name)) }
	verbosity, _ := value.Field[value.Int](given, "_ansible_verbosity").Int64()
	p := &Payload{
		Format: format, Version: text("version"), Module: text("module_name"), Args: &value.Map{}, RemoteTmp: text("remote_tmp"),
		Check: flag("check_mode"), Diff: flag("diff"), NoLog: flag("no_log"), Verbosity: int(verbosity), internal: &value.Map{},
	}
	if p.Module == "" {
		return nil, damagedf("its arguments name no module")
	}
	for name, v := range given.All() {
		if strings.HasPrefix(name, "_ansible_") {
			p.internal.Set(name, v)
		} else {
			p.Args.Set(name, v)
		}
	}
	return p, nil
}

// literal is a Python string, and where it is written.
type literal struct {
	text       string
	start, end int
}

// literalAfter returns the Python string that follows one of leads at the start of a line.
func literalAfter(text string, leads ...string) (literal, error) {
	lineEnd := 0
	for line := range strings.Lines(text) {
		lineEnd += len(line)
		for _, lead := range leads {
			if rest, ok := strings.CutPrefix(strings.TrimLeft(line, " "), lead); ok && strings.IndexAny(rest, `'"`) == 0 {
				unquoted, after, whole := unquotePython(rest)
				if !whole {
					return literal{}, damagedf("%s is cut short or malformed", strings.Trim(lead, "= "))
				}
				return literal{unquoted, lineEnd - len(rest), lineEnd - len(after)}, nil
			}
		}
	}
	return literal{}, damagedf("it has no %s", strings.NewReplacer("=", "", " ", "", "|", " or ").Replace(strings.Join(leads, "|")))
}

// unquotePython reads the literal that text starts with, as repr writes one.
func unquotePython(text string) (unquoted, after string, whole bool) {
	quote := text[:1]
	if strings.HasPrefix(text, strings.Repeat(quote, 3)) {
		quote = text[:3]
	}
	var b strings.Builder
	for text = text[len(quote):]; ; {
		plain := strings.IndexAny(text, quote[:1]+`\`)
		if plain < 0 {
			return "", "", false
		}
		b.WriteString(text[:plain])
		text = text[plain:]
		if text[0] != '\\' {
			after, whole = strings.CutPrefix(text, quote)
			return b.String(), after, whole
		}
		r, _, rest, err := strconv.UnquoteChar(text, quote[0])
		if err != nil {
			return "", "", false
		}
		b.WriteRune(r)
		text = rest
	}
}

func zipEntries(archive []byte) ([]Entry, error) {
	r, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, damagedf("its archive does not open: %w", err)
	}
	var entries []Entry
	var total uint64
	for _, file := range r.File {
		total += min(file.UncompressedSize64, maxUnpacked+1)
		if total > maxUnpacked || len(r.File) > maxEntries {
			return nil, damagedf("its archive unpacks to more than %d MB or %d files", maxUnpacked>>20, maxEntries)
		}
		if !strings.HasSuffix(file.Name, "/") {
			entries = append(entries, Entry{Name: file.Name, Size: int64(file.UncompressedSize64), open: file.Open})
		}
	}
	return entries, nil
}
