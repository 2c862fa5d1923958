package commands

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"shevek/core/value"
	"shevek/vault"
)

func (r *vaultRun) view() error {
	for _, path := range r.Args().Slice() {
		data, err := r.read(path)
		if err != nil {
			return err
		}
		if values := taggedValues(data); len(values) > 0 {
			data, err = r.replaceInline(data, path, values, func(v vault.Inline, _ vault.Key, plain []byte) ([]byte, error) { return revealed(data, v, plain) })
		} else if isVaultFile(data) || !r.Bool("textconv") {
			data, _, err = r.open(data, path, 0)
		}
		if err == nil && r.Bool("textconv") {
			_, err = r.proc.Stdout.Write(data)
		} else if err == nil {
			if !utf8.Valid(data) {
				r.console.Warnf("%s has bytes that are not UTF-8, shown as '?'. 'decrypt --output -' gives them as they are.", path)
			}
			r.page(r.cfg, string(data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isVaultFile allows what editors do to a file: UTF-16, and blanks before the header.
func isVaultFile(data []byte) bool {
	start := value.DecodeText(string(data[:min(len(data), 256)]))
	return vault.IsVaulted([]byte(strings.TrimLeft(start, asciiWhitespace)))
}

// taggedValues returns the !vault values of a file that is not encrypted as a whole.
func taggedValues(data []byte) []vault.Inline {
	if isVaultFile(data) {
		return nil
	}
	return slices.DeleteFunc(vault.FindInline(data), func(v vault.Inline) bool { return !v.Tagged })
}

// replaceInline decrypts values, on all processors, and puts what change makes of each in its place.
func (r *vaultRun) replaceInline(data []byte, path string, values []vault.Inline, change func(vault.Inline, vault.Key, []byte) ([]byte, error)) ([]byte, error) {
	texts, failures := make([][]byte, len(values)), make([]error, len(values))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, v := range values {
		workers.Go(func() error {
			plain, key, err := r.open(v.Text, path, v.Line)
			if err == nil {
				texts[i], err = change(v, key, plain)
			}
			failures[i] = err
			return err
		})
	}
	if workers.Wait() != nil {
		return nil, cmp.Or(failures...) // the first in the file
	}
	var out []byte
	done := 0
	for i, v := range values {
		out, done = append(append(out, data[done:v.Start]...), texts[i]...), v.End
	}
	return append(out, data[done:]...), nil
}

// revealed writes plain as a value that can stand where v does: in quotes, or as a
// block if it has several lines, so that a diff shows which of them changed.
func revealed(document []byte, v vault.Inline, plain []byte) ([]byte, error) {
	text := value.Str(string(plain))
	if document[v.Start] == '{' {
		return value.JSON{}.Append(nil, text)
	}
	anchor := strings.TrimLeft(v.Anchor+" ", " \t")
	block, err := value.YAML{Style: '|', Width: -1}.Format(text)
	header, lines, _ := strings.Cut(block, "\n")
	if err == nil && v.Break != "" && (header == "|" || header == "|-") && strings.Count(lines, "\n") > 1 {
		lines = strings.ReplaceAll("\n"+strings.TrimSuffix(text.Text, "\n"), "\n", v.Break)
		return []byte(anchor + header + v.Comment + lines), nil
	}
	quoted, err := value.YAML{Style: '"', Width: -1}.Format(text)
	return []byte(anchor + strings.TrimSuffix(quoted, "\n") + v.Comment), err
}
