//go:build containers

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"shevek/e2e/casefile"
	"shevek/e2e/lab"
)

const (
	failuresDir  = "testdata/failures/"
	inconclusive = 8
)

var (
	confirmFixes = flag.Bool("confirm-fixes", false, "have TestStagedFailures also try each fix on the real hosts")
	keepFailures = flag.String("keep-failures", "", "a folder in which TestStagedFailures leaves each case's project and recording")
)

// failure is a case of testdata/failures/cases. docs/dev/testing.md describes its sections.
type failure struct {
	host    string
	staging map[string]string
	project map[string]string
	cause   []*regexp.Regexp
	fixes   map[string]map[string]string // the project as each fix leaves it
}

func loadFailure(t *testing.T, path string) failure {
	f := failure{staging: map[string]string{}, project: map[string]string{}, fixes: map[string]map[string]string{}}
	var edits []txtar.File
	for _, section := range slices.Concat(must(txtar.ParseFile(failuresDir+"project.txtar"))(t).Files, must(txtar.ParseFile(path))(t).Files) {
		text := string(section.Data)
		switch name := section.Name; {
		case name == "failing":
			f.host = strings.TrimSpace(text)
		case name == "cause":
			for line := range strings.Lines(text) {
				f.cause = append(f.cause, regexp.MustCompile("(?is)"+strings.TrimSpace(line)))
			}
		case strings.Contains(name, ": "):
			edits = append(edits, section)
		case filepath.Ext(name) == ".sh":
			f.staging[name] = text
		default:
			f.project[name] = text
		}
	}
	for _, edit := range edits {
		fix, file, _ := strings.Cut(edit.Name, ": ")
		if f.fixes[fix] == nil {
			f.fixes[fix] = maps.Clone(f.project)
		}
		f.fixes[fix][file] = edited(t, f.fixes[fix][file], string(edit.Data))
	}
	if f.host == "" || f.cause == nil || f.fixes["right"] == nil || len(f.fixes) < 2 {
		t.Fatal("a case needs a failing host, a cause, a right fix and a wrong one")
	}
	return f
}

// edited applies the lines of a diff. If it has only new lines, they go at the end.
func edited(t *testing.T, text, edit string) string {
	before, after, err := casefile.ParseEdit(edit)
	check(t, err)
	if before == "" {
		return text + after
	}
	if strings.Count("\n"+text, "\n"+before) != 1 {
		t.Fatalf("these lines must be in the file once:\n%s", before)
	}
	return strings.Replace("\n"+text, "\n"+before, "\n"+after, 1)[1:]
}

// failureRun is a case's folder in the sandbox.
type failureRun struct {
	failure
	box sandbox
	dir string
}

// shevek runs a command in the project, which first becomes files. The sandbox has no network,
// so there is no host to reach unless lead starts some.
func (r failureRun) shevek(t *testing.T, files map[string]string, lead []string, args ...string) lab.Output {
	project := filepath.Join(r.dir, "project")
	check(t, os.RemoveAll(project))
	writeFiles(t, project, files)
	env := []string{"env", "-i", "PATH=" + lab.SystemPath, "HOME=/root", "LC_ALL=C.UTF-8", "timeout", "300", program("shevek")}
	return must(r.box.Run(t.Context(), project, slices.Concat(lead, env, args)...))(t)
}

func playArgs(files map[string]string, more ...string) []string {
	return slices.Concat([]string{"playbook", "site.yml"}, strings.Fields(files["flags"]), more)
}

// onHosts plays the project on newly staged hosts.
func (r failureRun) onHosts(t *testing.T, files map[string]string, flags ...string) lab.Output {
	fleet := []string{"unshare", "--mount", "--pid", "--net", "--fork", "--mount-proc", "sh", filepath.Join(r.box.root, "fleet.sh"), r.dir}
	return r.shevek(t, files, fleet, playArgs(files, flags...)...)
}

func (r failureRun) replay(t *testing.T, files map[string]string, flags ...string) lab.Output {
	return r.shevek(t, files, nil, append(playArgs(files, "--replay", "../run.rec"), flags...)...)
}

var failedInRecap = regexp.MustCompile(`(?m)^(web\d) +: ok=.* (?:unreachable|failed)=1`)

// checkFails sees to it that a run has failed on the case's host, and on no other unless it may.
func (r failureRun) checkFails(t *testing.T, what string, out lab.Output, othersMay bool) {
	var failed []string
	for _, found := range failedInRecap.FindAllStringSubmatch(out.Stdout, -1) {
		failed = append(failed, found[1])
	}
	if !slices.Contains(failed, r.host) || len(failed) > 1 && !othersMay {
		t.Fatalf("%s must fail on %s, and failed on %q:\n%s%s", what, r.host, failed, out.Stdout, out.Stderr)
	}
}

// byTask returns a run's output with the lines under each heading sorted, since hosts end in any order.
func byTask(out lab.Output) string {
	var sorted strings.Builder
	for part := range strings.SplitSeq(out.Stdout+"\nTASK [standard error]\n"+out.Stderr, "\nTASK [") {
		heading, rest, _ := strings.Cut(part, "\n")
		fmt.Fprintln(&sorted, heading)
		fmt.Fprintln(&sorted, strings.Join(slices.Sorted(strings.SplitSeq(rest, "\n")), "\n"))
	}
	return fmt.Sprint(sorted.String(), "exit ", out.Status)
}

// namesCause reports whether one of the first three separators has all that identifies the cause.
func (r failureRun) namesCause(t *testing.T) bool {
	out := r.shevek(t, r.project, nil, "diagnose", "--from", "../run.rec", "--json")
	var report struct {
		Failing []struct {
			Hosts      []string
			Separators []json.RawMessage
		}
	}
	if err := json.Unmarshal([]byte(out.Stdout), &report); err != nil || len(report.Failing) != 1 || !slices.Equal(report.Failing[0].Hosts, []string{r.host}) {
		t.Errorf("the diagnosis must have %s as the one failing host:\n%s%s", r.host, out.Stdout, out.Stderr)
		return false
	}
	separators := report.Failing[0].Separators
	var first []string
	for _, separator := range separators[:min(3, len(separators))] {
		var fields map[string]any
		check(t, json.Unmarshal(separator, &fields))
		var texts []string
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if text, isText := fields[key].(string); isText && text != "" {
				texts = append(texts, text)
			}
		}
		first = append(first, strings.Join(texts, " | "))
	}
	found := slices.ContainsFunc(first, func(text string) bool {
		return !slices.ContainsFunc(r.cause, func(pattern *regexp.Regexp) bool { return !pattern.MatchString(text) })
	})
	t.Logf("cause found: %v, in:\n%s", found, strings.Join(first, "\n"))
	return found
}

// confirmFix sees to it that a fix is right or wrong on the real hosts, as its name says.
func (r failureRun) confirmFix(t *testing.T, name string) {
	out := r.onHosts(t, r.fixes[name])
	if name != "right" {
		r.checkFails(t, name, out, true)
	} else if out.Status != 0 {
		t.Errorf("the right fix fails on the real hosts:\n%s%s", out.Stdout, out.Stderr)
	}
}

// replayFix returns the verdict.
func (r failureRun) replayFix(t *testing.T, name string, flags ...string) string {
	right := name == "right"
	out := r.replay(t, r.fixes[name], flags...)
	switch {
	case out.Status == inconclusive:
		t.Logf("%s %s: %s", name, flags, strings.Split(out.Stderr, "\nOrigin:")[0])
		return "inconclusive"
	case right && out.Status == 0:
		return "passes"
	case !right && failedInRecap.MatchString(out.Stdout):
		return "fails"
	}
	t.Errorf("the replay of the fix '%s' %s exits with %d:\n%s%s", name, flags, out.Status, out.Stdout, out.Stderr)
	return "is misjudged"
}

// try returns the names of what the case counts towards.
func (r failureRun) try(t *testing.T) []string {
	counted := []string{"cases"}
	recorded := r.onHosts(t, r.project, "--record", "../run.rec")
	r.checkFails(t, "the project", recorded, false)
	if replayed := r.replay(t, r.project); byTask(replayed) == byTask(recorded) {
		counted = append(counted, "exact replays")
	} else {
		t.Errorf("recorded:\n%+v\nreplayed:\n%+v", recorded, replayed)
	}
	for _, name := range slices.Sorted(maps.Keys(r.fixes)) {
		if *confirmFixes {
			r.confirmFix(t, name)
		}
		// A working host that is inconclusive would hide a false pass on the one that failed.
		kind := strings.Fields(name)[0]
		counted = append(counted, kind+" fix "+r.replayFix(t, name), "with --limit, "+kind+" fix "+r.replayFix(t, name, "--limit", r.host))
	}
	if r.namesCause(t) {
		counted = append(counted, "causes found")
	}
	return counted
}

// TestStagedFailures records everyday failures on real hosts, and holds the replay and the diagnosis to what is known of each.
func TestStagedFailures(t *testing.T) {
	needDocker(t)
	t.Parallel()
	box := startSandbox(t, []string{"mounts"})
	for _, name := range []string{"machine.sh", "fleet.sh", "host.sh"} {
		writeFiles(t, box.root, map[string]string{name: string(must(os.ReadFile(failuresDir + name))(t))})
	}
	checkOutput(t, "machine.sh", must(box.Run(t.Context(), box.root, "sh", "machine.sh", program("shevek")))(t), 0)
	paths := must(filepath.Glob(failuresDir + "cases/*.txtar"))(t)
	var counting sync.Mutex
	counts := map[string]int{}
	t.Cleanup(func() {
		for _, what := range slices.Sorted(maps.Keys(counts)) {
			t.Logf("%4d %s", counts[what], what)
		}
		if counts["cases"] == len(paths) && counts["causes found"]*10 < len(paths)*9 {
			t.Errorf("the cause is among the first three separators in %d of %d cases, and must be in nine of ten", counts["causes found"], len(paths))
		}
	})
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := failureRun{loadFailure(t, path), box, filepath.Join(box.root, name)}
			writeFiles(t, r.dir, r.staging)
			counted := r.try(t)
			if *keepFailures != "" {
				check(t, os.CopyFS(filepath.Join(*keepFailures, name), os.DirFS(r.dir)))
			}
			counting.Lock()
			defer counting.Unlock()
			for _, what := range counted {
				counts[what]++
			}
		})
	}
}
