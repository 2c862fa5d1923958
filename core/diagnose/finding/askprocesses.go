package finding

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

// askProcesses asks what the accounts are running. It needs uids only once the round has been answered.
func (v *interviewer) askProcesses(uids map[string]int) {
	const script = `cat /proc/[0-9]*/status 2>/dev/null | grep -E '^(Name|Uid):'`
	v.run(func(out system.Output) {
		running := processesIn(string(out.Stdout))
		for _, name := range v.users {
			// The processes of root, and those of this session, say nothing.
			if uid := uids[name]; uid != 0 && uid != v.self.UID && name != v.Login && len(running) > 0 {
				v.answer(AboutProcesses, name, cmp.Or(strings.Join(running[uid], ", "), None))
			}
		}
	}, "sh", "-c", script)
}

// processesIn returns the first few names for each user id, from those lines of the processes' status files.
func processesIn(table string) map[int][]string {
	const few = 5
	running := map[int][]string{}
	name := ""
	for _, line := range value.SplitLines(table) {
		key, text, _ := strings.Cut(line, ":")
		fields := strings.Fields(text)
		if key == "Name" {
			name = strings.Join(fields, " ")
		} else if len(fields) > 0 {
			if uid, err := strconv.Atoi(fields[0]); err == nil && len(running[uid]) < few && !slices.Contains(running[uid], name) {
				running[uid] = append(running[uid], name)
				slices.Sort(running[uid])
			}
		}
	}
	return running
}
