package simrun

import (
	"slices"
	"strings"
	"testing"

	"shevek/core/action"
	"shevek/core/delivery"
	"shevek/core/engine/event"
	"shevek/core/engine/task"
	"shevek/core/module"
	"shevek/core/playbook"
	"shevek/core/transport"
	"shevek/core/value"
	"shevek/simnode"
)

func twoNodes(t *testing.T) *Nodes {
	nodes, err := Up(t.Context(), simnode.Fleet{Nodes: []simnode.Node{{Name: "a", AnyUser: true}, {Name: "b", AnyUser: true}}}, Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(nodes.Close)
	return nodes
}

func callToA(call module.Call) task.FollowedCall {
	return task.FollowedCall{Call: call, Target: delivery.Target{Place: delivery.Place{SSH: transport.Target{Host: "a"}}}}
}

func running(t *testing.T, nodes *Nodes, command string) func() (module.Result, error) {
	return func() (module.Result, error) {
		_, err := nodes.server.Host("a").Run(t.Context(), "ops", command)
		return module.Result{}, err
	}
}

func TestAPythonModuleIsGivenRemediesThatWork(t *testing.T) {
	call := module.Call{Name: "ansible.posix.firewalld", External: &module.External{Style: module.StylePython}}
	res, doubts, err := twoNodes(t).newDoubter(false).Follow(callToA(call), nil)
	msg := value.Field[value.String](res.Data, "msg").Text
	if err != nil || !res.Failed || len(doubts) != 1 || !strings.Contains(msg, "mocks: {modules: {ansible.posix.firewalld:") || !strings.Contains(msg, "image") {
		t.Errorf("got %q, %q and %v", msg, doubts, err)
	}
}

func TestADoubtOutlivesItsRun(t *testing.T) {
	nodes := twoNodes(t)
	first := nodes.newDoubter(false)
	if _, doubts, err := first.Follow(callToA(module.Call{Name: "raw"}), running(t, nodes, "perl")); err != nil || len(doubts) != 1 {
		t.Fatalf("got %q and %v", doubts, err)
	}
	first.handOn()
	for _, result := range []action.Result{{Failed: true}, {Changed: true}} {
		for host, want := range map[string][]string{"a": {earlierDoubt}, "b": nil} {
			o := event.Outcome{Task: &event.TaskInfo{Loaded: &playbook.Task{}}, Host: host, Result: result}
			nodes.newDoubter(false).Conclude(&o)
			if !slices.Equal(o.Doubts, want) {
				t.Errorf("%s has %q, want %q", host, o.Doubts, want)
			}
		}
	}
}

func TestACallBesideOneUnderNoLogHidesItsDoubts(t *testing.T) {
	nodes := twoNodes(t)
	d := nodes.newDoubter(false)
	secret := callToA(module.Call{Name: "raw"})
	secret.NoLog = true
	_, doubts, err := d.Follow(callToA(module.Call{Name: "raw"}), func() (module.Result, error) {
		res, _, err := d.Follow(secret, running(t, nodes, "planted"))
		return res, err
	})
	if err != nil || !slices.Equal(doubts, []string{hiddenDoubt}) {
		t.Errorf("got %q and %v", doubts, err)
	}
}
