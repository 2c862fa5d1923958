package template

import "shevek/core/template/internal/syntax"

// Extensions are those of Jinja's that the jinja2_extensions setting may turn on.
type Extensions = syntax.Extensions

// jump is the panic by which break and continue reach their loop. The parser has
// made sure that nothing but plain statements lies between.
type jump struct{ breaks bool }

func (c *compiler) doStatement(s *syntax.Do) statement {
	v := c.expression(s.Value)
	return func(f *frame, _ []body) { v(f) }
}

func (c *compiler) jumpStatement(s *syntax.Jump) statement {
	c.jumps++
	return func(*frame, []body) { panic(&jump{s.Break}) }
}

// walkToJump runs a loop's body, and returns the jump that cut it short, or nil.
func (f *frame) walkToJump(b body) (made *jump) {
	defer func() {
		r := recover()
		made, _ = r.(*jump)
		if made == nil && r != nil {
			panic(r)
		}
	}()
	f.walk(b)
	return nil
}
