package casefile

import (
	"os/user"
	"regexp"
	"strings"
	"sync"
)

type mask struct {
	pattern *regexp.Regexp
	with    string
}

// masks hide what differs between two runs of real Ansible, and nothing else.
var masks = sync.OnceValue(func() []mask {
	pairs := []string{
		`(?m) +$`, ``,
		`("(?:start|end)": )"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?"`, `$1"TIME"`,
		`("delta": )"\d+:\d\d:\d\d(\.\d+)?"`, `$1"DELTA"`,
		`("(?:atime|mtime|ctime|inode|dev|cache_update_time)": )[0-9.]+`, `${1}0`,
		`\(Reading database \.\.\. \d+ files`, `(Reading database ... N files`, // it depends on the day's packages
		`\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~`, `.BACKUP~`,
		`(?m)^(\+\+\+ after: ).*/([^/\n]+\.j2)$`, `$1$2`, // Ansible names a temporary copy of the template
	}
	// Cases are recorded by root and replayed by anyone.
	if me, err := user.Current(); err == nil && me.Uid != "0" {
		pairs = append(pairs, `"uid": `+me.Uid+`\b`, `"uid": 0`, `"gid": `+me.Gid+`\b`, `"gid": 0`,
			`("(?:owner|pw_name)": )"`+regexp.QuoteMeta(me.Username)+`"`, `$1"root"`)
		if group, err := user.LookupGroupId(me.Gid); err == nil {
			pairs = append(pairs, `("(?:group|gr_name)": )"`+regexp.QuoteMeta(group.Name)+`"`, `$1"root"`)
		}
	}
	var list []mask
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, mask{regexp.MustCompile(pairs[i]), pairs[i+1]})
	}
	return list
})

func (w Workspace) mask(text string) string {
	text = strings.NewReplacer(w.Dir(), "WORK", w.home(), "HOME").Replace(text)
	for _, m := range masks() {
		text = m.pattern.ReplaceAllString(text, m.with)
	}
	return text
}
