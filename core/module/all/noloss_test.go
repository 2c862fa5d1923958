package all_test

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"testing"

	"shevek/core/system"
	"shevek/core/value"
)

func TestArchiveRemovesOnlyWhatItSaved(t *testing.T) {
	inEachScene(t, "mkdir -p d/logs d/data/deep d/empty; touch d/a.log d/logs/b.log d/keep.db d/data/deep/c", func(s scene) {
		const options = "path: d, dest: x.tgz, remove: true, exclusion_patterns: '*.db', exclude_path: ./d/data/"
		s.changes("archive", options)
		s.leaves("archive", options)
		s.prints("tar tf x.tgz | sort", "d/a.log d/empty/ d/logs/ d/logs/b.log")
		s.prints("find d | sort", "d d/data d/data/deep d/data/deep/c d/keep.db")
	})
}

func TestArchiveRemovesALinkAndNotWhatIsBehindIt(t *testing.T) {
	inEachScene(t, "mkdir real; touch real/f", func(s scene) {
		for _, path := range []string{"link", "link/"} {
			s.sh("ln -s real link")
			s.changes("archive", "dest: x.tgz, remove: true, path: "+path)
			s.prints("ls . real", ".: real x.tgz real: f")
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
			inEachScene(t, "echo old-a >a; echo only-b >b", func(s scene) {
				options := "path: [a, b], dest: x, remove: true, format: " + format
				s.changes("archive", options)
				s.sh("echo new-a >a")
				s.changes("archive", options)
				s.prints("ls; "+reader[1]+" x; cat a b", "x new-a only-b")
				s.sh("echo 'no archive' >x")
				s.refuses("archive", options, "may be the only copy")
				s.prints("cat x a b", "no archive new-a only-b")
			})
		})
	}
}

func TestUnarchiveWithNothingToUnpackFails(t *testing.T) {
	inEachScene(t, "mkdir out d; touch d/f; tar cf d.tar d", func(s scene) {
		s.refuses("unarchive", "src: d.tar, dest: out, extra_opts: [--strip-components=2]", "found no files")
		s.refuses("unarchive", "src: d.tar, dest: out, exclude: ['*']", "found no files")
		s.refused(s.run("unarchive", "src: z, dest: out, include: [other]", zipOf(s.T, "f")), "Failed to find handler")
	})
}

func TestEmptyPatternIsNotGiven(t *testing.T) {
	inEachScene(t, "printf 'a\\nb\\n' >f", func(s scene) {
		s.changes("lineinfile", "path: f, regexp: '', line: c")
		s.leaves("lineinfile", "path: f, regexp: '', line: a")
		s.changes("lineinfile", "path: f, search_string: '', line: d")
		s.changes("lineinfile", "path: f, regexp: '', line: a, state: absent")
		s.refuses("lineinfile", "path: f, regexp: '', state: absent", "is required")
		s.refuses("lineinfile", "path: f, search_string: '', state: absent", "is required")
		s.refuses("lineinfile", "path: f, regexp: '', line: x, backrefs: true", "regexp is required")
		s.refuses("replace", "path: f, regexp: '', replace: x", "regexp is empty")
		s.changes("blockinfile", "path: f, block: e, marker: '{mark}', insertbefore: ''")
		s.prints("cat f; : >g", "b c d BEGIN e END")
		for options, want := range map[string]string{"patterns: ['', f]": "1", "excludes: ['']": "2", "contains: ''": "2"} {
			matched, _ := s.succeeds(false, "find", "paths: ., use_regex: true, "+options).Data.Get("matched")
			if value.Text(matched) != want {
				s.Errorf("find with %s matched %v, want %s", options, matched, want)
			}
		}
	})
}

func TestSeveralLinesAreAddedOnce(t *testing.T) {
	inEachScene(t, "echo a >f", func(s scene) {
		for _, options := range []string{`line: "b\nc"`, `line: "d\n"`, `line: "a=1\ne", regexp: ^a`} {
			s.changes("lineinfile", "path: f, "+options)
			s.leaves("lineinfile", "path: f, "+options)
		}
		s.prints("cat f", "a=1 e b c d")
	})
}

func TestCronEntryIsOneLine(t *testing.T) {
	inEachScene(t, "", func(s scene) {
		for _, options := range []string{`name: n, job: "a\nb"`, `name: "n\nm", job: a`, `name: n, job: a, minute: "1\n"`, `name: N, env: true, job: "a\nb"`} {
			s.refuses("cron", "user: root, cron_file: "+s.dir+"/table, "+options, "must be one line")
		}
		s.prints("ls", "")
	})
}

func TestSysctlChangesNoOtherKey(t *testing.T) {
	if _, err := exec.LookPath("sysctl"); err != nil {
		t.Skip(err)
	}
	inEachScene(t, "printf 'x.open=1\\nx.mine=1\\nx.open=0\\nx.mine=2\\nx.blank=\\n' >f", func(s scene) {
		s.changes("sysctl", "sysctl_file: f, reload: false, name: x.mine, value: 3")
		s.changes("sysctl", "sysctl_file: f, reload: false, name: x.blank, state: absent")
		s.prints("cat f", "x.open=1 x.mine=3 x.open=0")
	})
}

func TestExclusiveKeysAreNeverNone(t *testing.T) {
	inEachScene(t, "echo 'ssh-rsa AAAA me' >keys; : >empty", func(s scene) {
		options := "user: " + s.sh("id -un") + ", manage_dir: false, exclusive: true, "
		for _, key := range []string{`""`, `"\n"`, `"# none"`, "'file://" + s.dir + "/empty'"} {
			s.refuses("authorized_key", options+"path: keys, key: "+key, "has no key in it")
		}
		s.prints("cat keys", "ssh-rsa AAAA me")
		s.leaves("authorized_key", options+"path: empty, key: ''")
	})
}

func TestUnmodifiedDownloadGetsItsMode(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotModified) }))
	defer server.Close()
	s := sceneOn(t, system.NewOS())
	s.sh("echo key >f; chmod 644 f")
	options := "dest: f, mode: '0600', url: '" + server.URL + "'"
	s.changes("get_url", options)
	s.leaves("get_url", options)
	s.prints("stat -c %a f", "600")
}

func TestMountEntryIsRemovedInAnyForm(t *testing.T) {
	inEachScene(t, "printf 'a /m x defaults\\nb /m x defaults 0 0 # note\\nc /n x defaults\\n' >f", func(s scene) {
		s.changes("mount", "fstab: f, path: /m, state: absent_from_fstab")
		s.prints("cat f", "c /n x defaults")
	})
}
