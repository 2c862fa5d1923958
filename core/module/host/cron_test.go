package host_test

import (
	"testing"

	"shevek/core/module/internal/moduletest"
)

func TestCronEntryIsOneLine(t *testing.T) {
	moduletest.InEachScene(t, "", func(s moduletest.Scene) {
		for _, options := range []string{`name: n, job: "a\nb"`, `name: "n\nm", job: a`, `name: n, job: a, minute: "1\n"`, `name: N, env: true, job: "a\nb"`} {
			s.Refuses("cron", "user: root, cron_file: "+s.Dir+"/table, "+options, "must be one line")
		}
		s.Prints("ls", "")
	})
}

func TestCronRefusesAFieldThatWouldShiftTheOthers(t *testing.T) {
	moduletest.InEachScene(t, "true", func(s moduletest.Scene) {
		for _, field := range []string{"minute: ''", "hour: '1 2'"} {
			s.Refuses("cron", "name: x, job: y, user: root, cron_file: "+s.Dir+"/table, "+field, "must each be one word")
		}
	})
}
