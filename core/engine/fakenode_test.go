package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/engine/event"
	"shevek/core/inventory"
	"shevek/core/module"
	"shevek/core/module/async"
	"shevek/core/secret"
	"shevek/core/template"
	"shevek/core/transport"
	"shevek/core/value"
)

// fakeNodes stands for every host. It answers a command by its first word: "fail" fails, "lose"
// loses the connection, "flaky" fails twice on each host, and any other succeeds.
type fakeNodes struct {
	mu      sync.Mutex
	calls   []string
	targets []delivery.Target
	flakes  map[string]int
	resets  []delivery.Place
	during  func() // if set, runs in each call, beside the other hosts' calls
}

func (f *fakeNodes) Call(_ context.Context, t delivery.Target, call module.Call, _ []string) (module.Result, error) {
	if f.during != nil {
		f.during()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	line := value.Field[value.String](call.Args, value.RawParams).Text
	f.calls = append(f.calls, t.Name+":"+line)
	f.targets = append(f.targets, t)
	res := module.Result{Changed: true, Data: value.NewMap(1).Set("stdout", value.Str(line))}
	switch word, _, _ := strings.Cut(line, " "); word {
	case "fail":
		res.Failed = true
	case "lose":
		return module.Result{}, &transport.UnreachableError{Reason: "lost"}
	case "flaky":
		f.flakes[t.Name]++
		res.Failed = f.flakes[t.Name] <= 2
	}
	return res, nil
}

func (f *fakeNodes) StartJob(context.Context, delivery.Target, module.Call, []string, async.Job) (module.Result, error) {
	panic("no play here has a job")
}

func (f *fakeNodes) Raw(context.Context, delivery.Target, delivery.RawCommand) (delivery.RawOutput, error) {
	panic("no play here has a raw task")
}

func (f *fakeNodes) DiscoverPython(context.Context, delivery.Target) (string, error) {
	panic("no play here has Python")
}

func (f *fakeNodes) ConnectAhead(context.Context, delivery.Target) func() { return func() {} }

func (f *fakeNodes) Reset(place delivery.Place) { f.resets = append(f.resets, place) }

func (f *fakeNodes) NoteChange() {}

// played is how a run on fake nodes went.
type played struct {
	*fakeNodes
	status Status
	err    error
	recap  string // for each host, ok/failed/unreachable/skipped/rescued/ignored
}

// play runs site.yml among files on the hosts a, b and c.
func play(t *testing.T, flags Flags, files map[string]string) played {
	t.Helper()
	return playOn(t, &fakeNodes{flakes: map[string]int{}}, flags, files)
}

func playOn(t *testing.T, nodes *fakeNodes, flags Flags, files map[string]string) played {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(t, os.WriteFile(path, []byte(text), 0o600))
	}
	cfg, err := config.Load([]string{"HOME=" + dir, "ANSIBLE_GATHERING=explicit", "SHEVEK_COMPAT_VERSION=2.19"}, dir)
	check(t, err)
	inv, err := inventory.Load(t.Context(), []string{"a,b,c"}, inventory.Options{Config: cfg})
	check(t, err)
	p := played{fakeNodes: nodes}
	e, err := New(Options{
		Config: cfg, Inventory: inv, Delivery: p.fakeNodes, Flags: flags, Bridge: bridge.New(bridge.Options{Dir: dir}),
		Reader: value.Reader{Marks: value.Trusted, Secrets: &secret.Set{}}, Templates: template.New(template.Options{}),
		Emit: func(ev event.Event) {
			recap, _ := ev.(event.Recap)
			for _, n := range recap.Tallies {
				p.recap += fmt.Sprintf("%s=%d/%d/%d/%d/%d/%d ", n.Host, n.OK, n.Failed, n.Unreachable, n.Skipped, n.Rescued, n.Ignored)
			}
		},
	})
	check(t, err)
	book, err := e.Loader().Load(filepath.Join(dir, "site.yml"))
	if err != nil {
		p.err = err
		return p
	}
	p.status, p.err = e.Run(t.Context(), book)
	return p
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
