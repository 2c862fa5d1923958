package text

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
	"shevek/simnode/internal/vfs"
)

// counting lets head and tail take -NUMBER.
func counting(run progutil.OptionProgram) machine.Program {
	return func(ctx context.Context, p machine.Process) int {
		if len(p.Args) > 1 && strings.HasPrefix(p.Args[1], "-") && simutil.IsID(p.Args[1][1:]) {
			p.Args = slices.Concat(p.Args[:1], []string{"-n", p.Args[1][1:]}, p.Args[2:])
		}
		return progutil.GNU("c:n:", run)(ctx, p)
	}
}

// runHead is tail too.
func runHead(_ context.Context, p machine.Process, o progutil.Options) int {
	count := cmp.Or(o.Value('c'), o.Value('n'), "10")
	n, err := strconv.Atoi(count)
	head := path.Base(p.Args[0]) == "head"
	if err != nil || n < 0 {
		return p.NotModelled()
	}
	gap := ""
	return p.EachInput(o.Operands, func(name string, content io.Reader) error {
		if len(o.Operands) > 1 {
			p.Printf("%s==> %s <==\n", gap, name)
			gap = "\n"
		}
		if head && o.Has('c') { // which reads no more than it must
			_, err := io.Copy(struct{ io.Writer }{p.Stdout}, io.LimitReader(content, int64(n)))
			return err
		} else if head {
			lines := bufio.NewReader(io.LimitReader(content, vfs.MaxFileSize))
			for i := 0; i < n; i++ {
				if line, err := lines.ReadString('\n'); p.Print(line) != 0 || err != nil {
					break
				}
			}
			return nil
		}
		data, err := machine.ReadAll(content)
		start := func(length int) int { return max(0, simutil.Pick(count[0] == '+', min(n-1, length), length-n)) }
		if o.Has('c') {
			p.Print(string(data[start(len(data)):]))
		} else {
			lines := slices.Collect(strings.Lines(string(data)))
			p.Print(strings.Join(lines[start(len(lines)):], ""))
		}
		return err
	})
}
