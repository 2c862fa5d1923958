//go:build containers

package e2e

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"gopkg.in/yaml.v3"
)

const (
	sequencesDir  = "testdata/sequences/"
	recordedPlays = sequencesDir + "recorded.txt"
	allPlays      = 500
)

var (
	sequencePlays   = flag.Int("plays", 24, "how many of the 500 seeded plays TestSequences runs")
	firstPlay       = flag.Int("first-play", 0, "the number of the first of them")
	recordSequences = flag.Bool("record-sequences", false, "store what real Ansible does in those that are not recorded")
)

type taskData = map[string]any

type hostChange struct {
	Seen, As []string
	Tasks    []taskData
}

type observer struct {
	Task, Then taskData
	Shows      string
}

// catalogue is what plays are built from.
type catalogue struct {
	changes   []hostChange
	observers map[string]observer
}

func loadCatalogue(t *testing.T) (c catalogue) {
	check(t, yaml.Unmarshal(must(os.ReadFile(sequencesDir+"changes.yml"))(t), &c.changes))
	check(t, yaml.Unmarshal(must(os.ReadFile(sequencesDir+"observers.yml"))(t), &c.observers))
	return c
}

// ways are the keywords of each way to run an observer.
func ways() map[string]taskData {
	const asLogin = "-H -S -n -i"
	return map[string]taskData{
		"login": {"become": false}, "root": {}, "root-i": {"become_flags": asLogin},
		"app": {"become_user": "app"}, "app-i": {"become_user": "app", "become_flags": asLogin},
	}
}

// sequence is a play whose last task prints what the others have seen.
type sequence struct {
	tasks []taskData
	shown []string
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

// play builds the one with a number. It makes two changes. Each is observed before and after
// in the same way, so that something is there to be kept, and then once more at random.
func (c catalogue) play(number int) *sequence {
	random := rand.New(rand.NewPCG(uint64(number), 1))
	everyWay := slices.Sorted(maps.Keys(ways()))
	s := &sequence{}
	for _, made := range []hostChange{c.changes[number*11%len(c.changes)], pick(random, c.changes)} {
		name := pick(random, made.Seen)
		way := pick(random, everyWay)
		if made.As != nil {
			way = pick(random, made.As)
		}
		s.observe(c.observers[name], name, way)
		for _, task := range made.Tasks {
			s.add(task, "change", "''")
		}
		s.observe(c.observers[name], name, way)
	}
	name := pick(random, slices.Sorted(maps.Keys(c.observers)))
	s.observe(c.observers[name], name, pick(random, everyWay))
	return s
}

func (s *sequence) observe(o observer, name, way string) {
	step := len(s.tasks)
	for _, written := range []taskData{o.Task, o.Then} {
		if written == nil {
			continue
		}
		task := ways()[way]
		maps.Copy(task, written)
		task["vars"] = taskData{"step": step}
		shows := o.Shows
		if shows == "" {
			shows = "r.stdout_lines | join(',')"
		}
		s.add(task, name+"/"+way, shows)
	}
}

var resultName = regexp.MustCompile(`\br\.`)

func (s *sequence) add(written taskData, label, shows string) {
	task := maps.Clone(written)
	s.tasks = append(s.tasks, task)
	if task["meta"] != nil {
		return
	}
	r := fmt.Sprint("r", len(s.tasks))
	task["register"] = r
	s.shown = append(s.shown, fmt.Sprintf("%s={{ 'unreachable' if %s is unreachable else 'failed' if %[2]s is failed else (%s) | string | d('-') }}",
		label, r, resultName.ReplaceAllString(shows, r+".")))
}

// text gives the playbook. Its tasks from switchAt on are for the agent, and those before for the shell.
func (s *sequence) text(t *testing.T, switchAt int) []byte {
	var tasks []taskData
	for i, written := range s.tasks {
		delivery := "shell"
		if i >= switchAt {
			delivery = "agent"
		}
		tasks = append(tasks, taskData{"block": []taskData{written}, "vars": taskData{"shevek_delivery": delivery}})
	}
	tasks = append(tasks, taskData{"debug": taskData{"msg": "SEEN " + strings.Join(s.shown, " ")}})
	play := taskData{"hosts": "host", "gather_facts": false, "become": true, "ignore_errors": true, "ignore_unreachable": true, "tasks": tasks}
	return must(yaml.Marshal([]taskData{play}))(t)
}

// key names a play by its text, so that an edit to the catalogue cannot meet an old recording.
func (s *sequence) key(t *testing.T) string { return fmt.Sprintf("%.6x", sha256.Sum256(s.text(t, 0))) }

var seenLine = regexp.MustCompile(`"msg": "SEEN (.*)"`)

// runSequence returns what a play has seen, and all that it printed.
func (s sandbox) runSequence(t *testing.T, play []byte, command ...string) (seen, output string) {
	file := must(os.CreateTemp(s.root, "*.yml"))(t)
	must(file.Write(play))(t)
	check(t, file.Close())
	argv := slices.Concat([]string{"unshare", "--mount", "--pid", "--net", "--fork", "--mount-proc", "sh", filepath.Join(s.root, "play.sh")}, command, []string{file.Name()})
	out := must(s.Run(t.Context(), "/", argv...))(t)
	found := seenLine.FindStringSubmatch(out.Stdout)
	if found == nil {
		t.Fatalf("the play did not end:\n%s%s%s", play, out.Stdout, out.Stderr)
	}
	return found[1], out.Stdout + out.Stderr
}

// startSequenceBox returns a sandbox for runSequence.
func startSequenceBox(t *testing.T) sandbox {
	box := startSandbox(t, []string{"mounts"})
	writeFiles(t, box.root, map[string]string{"play.sh": string(must(os.ReadFile(sequencesDir + "play.sh"))(t))})
	setUp := []string{"sh", "-c", string(must(os.ReadFile(sequencesDir + "machine.sh"))(t)), "sh"}
	if !*recordSequences {
		setUp = append(setUp, program("shevek"))
	}
	checkOutput(t, "machine.sh", must(box.Run(t.Context(), "/", setUp...))(t), 0)
	return box
}

// TestSequences holds Shevek to what real Ansible did in plays whose tasks change what later
// ones inherit: under the agent, under the shell, and with a switch between them.
func TestSequences(t *testing.T) {
	needDocker(t)
	t.Parallel()
	c := loadCatalogue(t)
	recorded := map[string]string{}
	for line := range strings.Lines(string(must(os.ReadFile(recordedPlays))(t))) {
		key, seen, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		recorded[key] = seen
	}
	box := startSequenceBox(t)
	var appending sync.Mutex
	for number := *firstPlay; number < min(*firstPlay+*sequencePlays, allPlays); number++ {
		t.Run(fmt.Sprint(number), func(t *testing.T) {
			t.Parallel()
			play := c.play(number)
			want, known := recorded[play.key(t)]
			switch {
			case *recordSequences && !known:
				seen, _ := box.runSequence(t, play.text(t, 0), "ansible-playbook")
				appending.Lock()
				defer appending.Unlock()
				file := must(os.OpenFile(recordedPlays, os.O_WRONLY|os.O_APPEND, 0))(t)
				must(fmt.Fprintln(file, play.key(t), seen))(t)
				check(t, file.Close())
			case !known:
				t.Fatal("not recorded: run with -record-sequences")
			case !*recordSequences:
				for name, switchAt := range map[string]int{"agent": 0, "shell": len(play.tasks), "switch": 1 + rand.New(rand.NewPCG(uint64(number), 2)).IntN(len(play.tasks)-1)} {
					t.Run(name, func(t *testing.T) {
						text := play.text(t, switchAt)
						if seen, output := box.runSequence(t, text, "env", "SHEVEK_LOOK_AHEAD="+*lookAhead, program("shevek"), "playbook"); seen != want {
							t.Errorf("\nansible: %s\nshevek:  %s\n%s%s", want, seen, text, output)
						}
					})
				}
			}
		})
	}
}
