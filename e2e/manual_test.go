package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/russross/blackfriday/v2"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"shevek/commands"
	"shevek/core/terminal"
)

// These tests hold README.md and docs/ to the program. docs/dev/testing.md gives the rules for a page.

// These comments, which readers do not see, stand before blocks that cannot run here.
const (
	nextNotRun = "<!-- Not run: "
	restNotRun = "<!-- Not run from here on: "
)

// page is a page of the manual.
type page struct {
	blocks         []block
	spans          []string // of code within the prose
	links, anchors []string
}

type block struct {
	language, text string
	notRun         bool
}

// step is a command, and what the page says of it.
type step struct {
	command string
	output  *string // nil where the page does not show it
}

func forEachPage(t *testing.T, test func(t *testing.T, path string, p page)) {
	t.Parallel()
	for _, path := range slices.Concat(must(filepath.Glob("../docs/*.md"))(t), must(filepath.Glob("../docs/dev/*.md"))(t), []string{"../README.md"}) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			test(t, path, readPage(t, path))
		})
	}
}

func readPage(t *testing.T, path string) (p page) {
	var skipNext, skipRest bool
	parser := blackfriday.New(blackfriday.WithExtensions(blackfriday.CommonExtensions))
	parser.Parse(must(os.ReadFile(path))(t)).Walk(func(node *blackfriday.Node, entering bool) blackfriday.WalkStatus {
		switch text := string(node.Literal); {
		case !entering:
		case node.Type == blackfriday.CodeBlock:
			p.blocks = append(p.blocks, block{string(node.Info), text, skipNext || skipRest})
			skipNext = false
		case node.Type == blackfriday.HTMLBlock:
			skipNext = strings.HasPrefix(text, nextNotRun)
			skipRest = skipRest || strings.HasPrefix(text, restNotRun)
		case node.Type == blackfriday.Code:
			p.spans = append(p.spans, strings.ReplaceAll(text, `\|`, "|")) // as in a table
		case node.Type == blackfriday.Link:
			p.links = append(p.links, string(node.Destination))
		case node.Type == blackfriday.Heading:
			p.anchors = append(p.anchors, anchorOf(node))
		}
		return blackfriday.GoToNext
	})
	return p
}

// anchorOf names a heading as GitHub does.
func anchorOf(heading *blackfriday.Node) string {
	var text string
	for part := heading.FirstChild; part != nil; part = part.Next {
		text += string(part.Literal)
	}
	return strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(text), ""), " ", "-")
}

// steps returns the commands of a block, or the one that writes the file that it gives.
func (b block) steps(t *testing.T) (steps []step) {
	switch file := regexp.MustCompile(`^# ([\w./-]+)\n`).FindStringSubmatch(b.text); {
	case b.language == "sh":
		lines := strings.Split(b.text, "\n")
		for _, statement := range must(syntax.NewParser().Parse(strings.NewReader(b.text), ""))(t).Stmts {
			steps = append(steps, step{command: strings.Join(lines[statement.Pos().Line()-1:statement.End().Line()], "\n")})
		}
	case b.language == "console":
		for line := range strings.Lines(b.text) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				steps = append(steps, step{strings.TrimSpace(command), new("")})
			} else if steps != nil {
				*steps[len(steps)-1].output += line
			}
		}
	case regexp.MustCompile(`(?m)^(\$|shevek|ansible[a-z-]*|go) [^=]`).MatchString(b.text):
		t.Errorf("a block of commands must be fenced as sh or console:\n%s", b.text)
	case file != nil:
		content := must(syntax.Quote(b.text, syntax.LangBash))(t)
		steps = []step{{command: fmt.Sprintf("mkdir -p %s && printf %%s %s >%s", filepath.Dir(file[1]), content, file[1])}}
	}
	return steps
}

func TestManualRuns(t *testing.T) {
	forEachPage(t, func(t *testing.T, _ string, p page) {
		var steps []step
		for _, b := range p.blocks {
			if own := b.steps(t); !b.notRun {
				steps = append(steps, own...)
			}
		}
		if steps == nil {
			return
		}
		dir, results := t.TempDir(), t.TempDir()
		check(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")))
		script := "set -o pipefail\n" // one shell for the page, so that cd and variables last
		for i, s := range steps {
			command := strings.Replace(s.command, "go run . ", "shevek ", 1) // TestMain has built it
			script += fmt.Sprintf("{ %s\n} >%s/%d 2>&1; echo $?\n", command, results, i)
		}
		out := execute(t, dir, "bash", "-c", script)
		statuses := strings.Fields(out.Stdout)
		if len(statuses) != len(steps) {
			t.Fatalf("%d of %d commands ran:\n%s", len(statuses), len(steps), out.Stderr)
		}
		for i, s := range steps {
			s.verify(t, statuses[i], string(must(os.ReadFile(filepath.Join(results, strconv.Itoa(i))))(t)))
		}
	})
}

func (s step) verify(t *testing.T, status, output string) {
	want := "0"
	if said := regexp.MustCompile(`#.*exits with (\d+)`).FindStringSubmatch(s.command); said != nil {
		want = said[1]
	}
	if status != want {
		t.Fatalf("%s\nexits with %s, and not %s:\n%s", s.command, status, want, output)
	}
	if s.output != nil && !shows(*s.output, output) {
		t.Errorf("%s\nthe page shows:\n%s\nbut it prints:\n%s", s.command, *s.output, output)
	}
}

// shows reports whether shown is output, with … for any text in a line, or on its own for any lines.
func shows(shown, output string) bool {
	tidy := func(text string) string {
		return regexp.MustCompile(`(?m) +$`).ReplaceAllString(strings.Trim(text, "\n"), "") + "\n"
	}
	var pattern string
	for line := range strings.Lines(tidy(shown)) {
		if line == "…\n" {
			pattern += `(.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*")
		}
	}
	return regexp.MustCompile(`\A` + pattern + `\z`).MatchString(tidy(output))
}

func TestShows(t *testing.T) {
	for shown, want := range map[string]bool{
		"a b\nc\nd\n": true, "…\nd\n": true, "a …\n…\nc\n…\n": true, "a b\nc\n": false, "c\nd\n": false, "a …\nd\n": false, "": false,
	} {
		if shows(shown, "\na b  \nc\nd\n") != want {
			t.Errorf("%q: want %t", shown, want)
		}
	}
}

// TestManualParses gives every call of the program to its parser: those that are not run, and those in the prose too.
func TestManualParses(t *testing.T) {
	forEachPage(t, func(t *testing.T, _ string, p page) {
		scripts := p.spans
		for _, b := range p.blocks {
			for _, s := range b.steps(t) {
				scripts = append(scripts, s.command)
			}
		}
		for _, script := range scripts {
			for _, call := range callsOfProgram(script) {
				if end := slices.Index(call, "--"); end >= 0 { // --help would be a word of the command
					call = call[:end]
				}
				var said strings.Builder
				if commands.Main(terminal.Process{Args: append(call, "--help"), Stdout: io.Discard, Stderr: &said}) != 0 {
					t.Errorf("%s\n%s", script, &said)
				}
			}
		}
	})
}

// callsOfProgram returns the words of each call of Shevek, under any of its names. Text that is no script has none.
func callsOfProgram(script string) (calls [][]string) {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(parsed) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 1 && slices.Contains(programNames(), call.Args[0].Lit()) {
			var words []string
			for _, word := range call.Args {
				text, _ := expand.Literal(nil, word) // what needs a command to be run counts as empty
				words = append(words, text)
			}
			calls = append(calls, words)
		}
	}
	return calls
}

func programNames() (names []string) {
	entries, _ := os.ReadDir(binDir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestManualLinks(t *testing.T) {
	contents := readPage(t, "../README.md").links
	forEachPage(t, func(t *testing.T, path string, p page) {
		if name := strings.TrimPrefix(path, "../"); name != "README.md" && !slices.Contains(contents, name) {
			t.Errorf("README.md does not list %s", name)
		}
		for _, link := range p.links {
			if strings.Contains(link, "://") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := path
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(readPage(t, target).anchors, anchor) {
				t.Errorf("the link %s leads nowhere", link)
			}
		}
	})
}
