package all_test

import "testing"

func TestArchiveOfNothingLeavesTheOldOne(t *testing.T) {
	inEachScene(t, "mkdir empty logs; touch logs/a.log; echo kept >x.tgz", func(s scene) {
		s.refuses("archive", "path: empty, dest: x.tgz", "nothing to archive")
		s.refuses("archive", "path: logs, dest: x.tgz, exclusion_patterns: ['*.log']", "nothing to archive")
		s.prints("cat x.tgz", "kept")
	})
}

func TestBlockWithOneMarkerDoesNotGrow(t *testing.T) {
	inEachScene(t, "echo a >f", func(s scene) {
		s.changes("blockinfile", "path: f, marker: '#X', block: y")
		s.leaves("blockinfile", "path: f, marker: '#X', block: y")
		s.prints("cat f", "a #X y #X")
	})
}

func TestCronRefusesAFieldThatWouldShiftTheOthers(t *testing.T) {
	inEachScene(t, "true", func(s scene) {
		for _, field := range []string{"minute: ''", "hour: '1 2'"} {
			s.refuses("cron", "name: x, job: y, user: root, cron_file: "+s.dir+"/table, "+field, "must each be one word")
		}
	})
}
