package syntax

import (
	"cmp"
	"fmt"
	"strings"

	"shevek/core/value"
)

// Config holds the settings that change how text is read. Empty delimiters mean Jinja's.
type Config struct {
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	LineStatement, LineComment string
	Newline                    string
	TrimBlocks, LstripBlocks   bool
	KeepTrailingNewline        bool
	// RawStrings keeps backslashes as they are in strings between {{ and }}, as
	// Ansible does for templates written in YAML.
	RawStrings bool
	Extensions Extensions
}

// Extensions are the statements that Jinja has only on request.
type Extensions struct {
	Do           bool // jinja2.ext.do
	LoopControls bool // jinja2.ext.loopcontrols: break and continue
}

// Error is a fault in the text.
type Error struct {
	Message string
	Source  string
	Offset  int
}

func (e *Error) Error() string { return e.Message }

const headerPrefix = "#jinja2:"

func (c Config) filled() Config {
	c.BlockStart = cmp.Or(c.BlockStart, "{%")
	c.BlockEnd = cmp.Or(c.BlockEnd, "%}")
	c.VariableStart = cmp.Or(c.VariableStart, "{{")
	c.VariableEnd = cmp.Or(c.VariableEnd, "}}")
	c.CommentStart = cmp.Or(c.CommentStart, "{#")
	c.CommentEnd = cmp.Or(c.CommentEnd, "#}")
	c.Newline = cmp.Or(c.Newline, "\n")
	return c
}

// IsTemplate reports whether text has a header or an opening delimiter.
func (c Config) IsTemplate(text string) bool {
	c = c.filled()
	return strings.HasPrefix(text, headerPrefix) || strings.Contains(text, c.VariableStart) ||
		strings.Contains(text, c.BlockStart) || strings.Contains(text, c.CommentStart)
}

// Header applies a leading #jinja2: line, and returns the text after it.
func (c Config) Header(text string) (Config, string, error) {
	rest, found := strings.CutPrefix(text, headerPrefix)
	if !found {
		return c, text, nil
	}
	line, rest, found := strings.Cut(rest, "\n")
	if !found {
		return c, "", &Error{Message: "Missing newline after '#jinja2:' override.", Source: text}
	}
	for pair := range strings.SplitSeq(line, ",") {
		if err := c.override(pair); err != nil {
			return c, "", &Error{Message: err.Error(), Source: text}
		}
	}
	return c, rest, nil
}

func (c *Config) override(pair string) error {
	if strings.TrimSpace(pair) == "" {
		return fmt.Errorf("Empty '#jinja2:' override pair not allowed.")
	}
	key, literal, found := strings.Cut(pair, ":")
	if !found {
		return fmt.Errorf("Missing key-value separator `:` in '#jinja2:' override pair %s.", value.Repr(value.Str(pair)))
	}
	key = strings.TrimSpace(key)
	literal = strings.TrimSpace(literal)
	if flag, ok := map[string]*bool{
		"trim_blocks": &c.TrimBlocks, "lstrip_blocks": &c.LstripBlocks, "keep_trailing_newline": &c.KeepTrailingNewline,
	}[key]; ok {
		if literal != "True" && literal != "False" {
			return fmt.Errorf("'#jinja2:' override %s must be True or False, not %s.", key, literal)
		}
		*flag = literal == "True"
		return nil
	}
	field, ok := map[string]*string{
		"block_start_string": &c.BlockStart, "block_end_string": &c.BlockEnd,
		"variable_start_string": &c.VariableStart, "variable_end_string": &c.VariableEnd,
		"comment_start_string": &c.CommentStart, "comment_end_string": &c.CommentEnd,
		"line_statement_prefix": &c.LineStatement, "line_comment_prefix": &c.LineComment,
		"newline_sequence": &c.Newline,
	}[key]
	if !ok {
		return fmt.Errorf("Invalid '#jinja2:' override key '%s'.", key)
	}
	if literal == "None" && strings.HasPrefix(key, "line_") {
		*field = ""
		return nil
	}
	if literal == "" || stringLength(literal) != len(literal) {
		return fmt.Errorf("'#jinja2:' override %s must be a quoted string, not %s.", key, literal)
	}
	text, err := Unescape(literal[1 : len(literal)-1])
	*field = text
	return err
}

func (c Config) check() error {
	if c.BlockStart == c.VariableStart || c.VariableStart == c.CommentStart || c.BlockStart == c.CommentStart {
		return &Error{Message: "Block, variable and comment start strings must be different."}
	}
	if c.Newline != "\n" && c.Newline != "\r" && c.Newline != "\r\n" {
		return &Error{Message: `newline_sequence must be one of '\n', '\r' and '\r\n'.`}
	}
	return nil
}
