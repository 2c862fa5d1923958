package archives_test

import (
	"os/exec"
	"testing"

	"shevek/core/module/internal/moduletest"
)

func TestArchiveRemovesOnlyWhatItSaved(t *testing.T) {
	moduletest.InEachScene(t, "mkdir -p d/logs d/data/deep d/empty; touch d/a.log d/logs/b.log d/keep.db d/data/deep/c", func(s moduletest.Scene) {
		const options = "path: d, dest: x.tgz, remove: true, exclusion_patterns: '*.db', exclude_path: ./d/data/"
		s.Changes("archive", options)
		s.Leaves("archive", options)
		s.Prints("tar tf x.tgz | sort", "d/a.log d/empty/ d/logs/ d/logs/b.log")
		s.Prints("find d | sort", "d d/data d/data/deep d/data/deep/c d/keep.db")
	})
}

func TestArchiveRemovesALinkAndNotWhatIsBehindIt(t *testing.T) {
	moduletest.InEachScene(t, "mkdir real; touch real/f", func(s moduletest.Scene) {
		for _, path := range []string{"link", "link/"} {
			s.Sh("ln -s real link")
			s.Changes("archive", "dest: x.tgz, remove: true, path: "+path)
			s.Prints("ls . real", ".: real x.tgz real: f")
		}
	})
}

func TestArchiveKeepsMembersThatItRemovedEarlier(t *testing.T) {
	for format, reader := range map[string][2]string{
		"gz": {"gzip", "tar xf"}, "tar": {"tar", "tar xf"}, "bz2": {"bzip2", "tar xf"}, "xz": {"xz", "tar xf"}, "zip": {"unzip", "unzip -q"},
	} {
		t.Run(format, func(t *testing.T) {
			if _, err := exec.LookPath(reader[0]); err != nil {
				t.Skip(err)
			}
			moduletest.InEachScene(t, "echo old-a >a; echo only-b >b", func(s moduletest.Scene) {
				options := "path: [a, b], dest: x, remove: true, format: " + format
				s.Changes("archive", options)
				s.Sh("echo new-a >a")
				s.Changes("archive", options)
				s.Prints("ls; "+reader[1]+" x; cat a b", "x new-a only-b")
				s.Sh("echo 'no archive' >x")
				s.Refuses("archive", options, "may be the only copy")
				s.Prints("cat x a b", "no archive new-a only-b")
			})
		})
	}
}

func TestArchiveOfNothingLeavesTheOldOne(t *testing.T) {
	moduletest.InEachScene(t, "mkdir empty logs; touch logs/a.log; echo kept >x.tgz", func(s moduletest.Scene) {
		s.Refuses("archive", "path: empty, dest: x.tgz", "nothing to archive")
		s.Refuses("archive", "path: logs, dest: x.tgz, exclusion_patterns: ['*.log']", "nothing to archive")
		s.Prints("cat x.tgz", "kept")
	})
}
