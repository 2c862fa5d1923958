package action

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"shevek/core/value"
)

// Pause is a wait for some time, or for a line from the operator.
type Pause struct {
	Duration time.Duration // 0 waits for a line
	Notice   string        // always shown
	Prompt   string        // shown on a terminal
	Echo     bool
}

func runPause(ctx context.Context, c *Call, o options) (Result, error) {
	const interrupting = "(ctrl+C then 'C' = continue early, ctrl+C then 'A' = abort)"
	p := Pause{Echo: o.flag("echo")}
	hidden := ""
	if !p.Echo {
		hidden = " (output is hidden)"
	}
	custom := o.text("prompt")
	p.Prompt = fmt.Sprintf("[%s]\nPress enter to continue, Ctrl+C to interrupt%s:", c.Title, hidden)
	if custom != "" {
		p.Prompt = fmt.Sprintf("[%s]\n%s%s:", c.Title, custom, hidden)
	}
	unit := time.Minute
	unitName := "minutes"
	if o.given("seconds") != nil {
		unit = time.Second
		unitName = "seconds"
	}
	if count, timed := o.given(unitName).(value.Float); timed {
		p.Duration = max(time.Duration(count)*unit, time.Second)
		p.Notice = fmt.Sprintf("Pausing for %d seconds%s", p.Duration/time.Second, hidden)
		if custom != "" {
			p.Notice += "\n" + interrupting + "\r"
		} else {
			p.Prompt = interrupting
		}
	}
	start := time.Now()
	line, took, err := c.Pause(ctx, p)
	if err != nil {
		return Result{}, err
	}
	const layout = "2006-01-02 15:04:05.000000"
	stop := start.Add(took)
	return Result{Data: value.NewMap(8).Set("rc", value.NewInt(0)).Set("stderr", value.Str("")).
		Set("stdout", value.Str("Paused for "+value.FormatFloat(math.Round(float64(took)/float64(unit)*100)/100)+" "+unitName)).
		Set("start", value.Str(start.Format(layout))).Set("stop", value.Str(stop.Format(layout))).
		Set("delta", value.NewInt(int(took.Seconds()))).Set("echo", value.Bool(p.Echo)).
		Set("user_input", value.Str(strings.TrimRight(line, "\r")))}, nil
}
