// Picture runs an example on a terminal, with the shevek on the PATH, and draws the end of what that shows.
//
//	go run ./e2e/picture >docs/terminal.svg
package main

import (
	"context"
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"regexp"
	"strings"

	"shevek/core/system"
)

const (
	command = "shevek playbook site.yml --sim production.yml"
	columns = 118
)

func main() {
	screen, err := run()
	start := strings.LastIndex(screen, "TASK [")
	if err != nil || start < 0 {
		fmt.Fprintln(os.Stderr, errors.Join(err, errors.New("the example did not run:\n"+screen)))
		os.Exit(1)
	}
	fmt.Print(svg(strings.Split("$ "+command+"\r\n…\r\n"+strings.TrimSpace(screen[start:]), "\r\n")))
}

func run() (screen string, err error) {
	here := system.NewOS().System(system.Context{Dir: "examples/rollout", Env: []string{"TERM=xterm", "SHEVEK_STATUS_LINE=0"}})
	terminal, err := here.Terminal(context.Background(), system.Command{Argv: []string{"sh", "-c", fmt.Sprintf("stty cols %d; %s", columns, command)}})
	if err != nil {
		return "", err
	}
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal) // a terminal ends with an error
	_, err = terminal.Wait()
	return string(shown), err
}

func svg(lines []string) string {
	const margin, cellWidth, lineHeight = 14, 8, 18
	coloured := regexp.MustCompile("\x1b\\[0;(3\\d)m(.*?)\x1b\\[0m")
	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="monospace" font-size="13" fill="#ddd">`+"\n",
		columns*cellWidth+2*margin, len(lines)*lineHeight+2*margin)
	b.WriteString("<style>text{white-space:pre} .c31{fill:#f77} .c32{fill:#7d7} .c33{fill:#ec6}</style>\n")
	b.WriteString(`<rect width="100%" height="100%" rx="6" fill="#1c1e24"/>` + "\n")
	for i, line := range lines {
		text := coloured.ReplaceAllString(html.EscapeString(line), `<tspan class="c$1">$2</tspan>`)
		fmt.Fprintf(&b, `<text x="%d" y="%d" xml:space="preserve">%s</text>`+"\n", margin, margin+(i+1)*lineHeight-5, text)
	}
	return b.String() + "</svg>\n"
}
