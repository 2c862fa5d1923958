// Record runs cases with real Ansible, in a container, and stores what it did.
//
//	go run ./e2e/record [-new] [-stderr] PATH...
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"shevek/e2e/casefile"
	"shevek/e2e/lab"
)

func main() {
	onlyNew := flag.Bool("new", false, "leave cases that are already recorded")
	showStderr := flag.Bool("stderr", false, "show what Ansible wrote to standard error")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := recordAll(ctx, flag.Args(), *onlyNew, *showStderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func recordAll(ctx context.Context, paths []string, onlyNew, showStderr bool) error {
	var cases []*casefile.Case
	for _, path := range paths {
		found, err := casefile.Find(path)
		if err != nil {
			return err
		}
		cases = append(cases, found...)
	}
	if len(cases) == 0 {
		return errors.New("no cases: name .txtar files, or folders that hold them")
	}
	cases = slices.DeleteFunc(cases, func(c *casefile.Case) bool { return onlyNew && c.Expected().Output != "" })
	root, err := os.MkdirTemp("", "shevek-record")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	if err := os.Chmod(root, 0o755); err != nil { // a case may become another user
		return err
	}
	needsNodes := slices.ContainsFunc(cases, func(c *casefile.Case) bool { return len(c.Nodes()) > 0 })
	reference, err := lab.Reference{Shared: []string{root}, Loopback: needsNodes}.Start(ctx)
	if err != nil {
		return err
	}
	defer reference.Close()

	r := recorder{reference: reference, root: root, showStderr: showStderr}
	r.collections = sync.OnceValue(func() error {
		_, err := reference.Sh(ctx, fmt.Sprintf(copyCollections, root, os.Getuid()))
		return err
	})
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for _, c := range cases {
		group.Go(func() error {
			if err := r.record(ctx, c); err != nil {
				return fmt.Errorf("%s: %w", c.Path, err)
			}
			fmt.Println("recorded", c.Path)
			return nil
		})
	}
	return group.Wait()
}

type recorder struct {
	reference  *lab.Container
	root       string
	showStderr bool
	// collections copies those that Shevek has modules of into root, for sandboxes,
	// whose image has only ansible-core.
	collections func() error
}

const copyCollections = `cd /usr/lib/python3/dist-packages
cp -r --parents ansible_collections/ansible/posix ansible_collections/community/general ansible_collections/community/crypto '%s'
chown -R %d '%[1]s/ansible_collections'`

// machineFor returns the container in which a case runs, and what its environment needs there.
// The caller closes any but the shared reference.
func (r recorder) machineFor(ctx context.Context, c *casefile.Case) (*lab.Container, []string, error) {
	shared := []string{r.root}
	needs, sandboxed := c.Sandbox()
	if !sandboxed && !c.Newest() {
		return r.reference, nil, nil
	}
	if !sandboxed {
		machine, err := lab.Reference{Recipe: lab.NewReferenceRecipe(), Shared: shared, Loopback: len(c.Nodes()) > 0}.Start(ctx)
		return machine, nil, err
	}
	env := []string{"ANSIBLE_PIPELINING=1"}
	if !c.Newest() {
		if err := r.collections(); err != nil {
			return nil, nil, err
		}
		env = append(env, "ANSIBLE_COLLECTIONS_PATH="+r.root)
	}
	machine, err := lab.Sandbox{Shared: shared, Needs: needs, Newest: c.Newest()}.Start(ctx)
	return machine, env, err
}

func (r recorder) record(ctx context.Context, c *casefile.Case) error {
	dir, err := os.MkdirTemp(r.root, "")
	if err != nil {
		return err
	}
	if err := os.Chmod(dir, 0o755); err != nil {
		return err
	}
	work, err := c.Unpack(dir)
	if err != nil {
		return err
	}
	if len(c.Nodes()) > 0 {
		fleet, err := lab.StartFleet(ctx, lab.Nodes(c.Nodes()...)...)
		if err != nil {
			return err
		}
		defer fleet.Close()
		if err := fleet.Write(work.Dir()); err != nil {
			return err
		}
	}
	machine, env, err := r.machineFor(ctx, c)
	if err != nil {
		return err
	}
	if machine != r.reference {
		defer machine.Close()
	}
	out, err := machine.Run(ctx, work.Dir(), append([]string{"timeout", "600"}, work.Command(lab.SystemPath, env...)...)...)
	if err != nil {
		return err
	}
	if r.showStderr {
		fmt.Fprint(os.Stderr, out.Stderr)
	}
	if uid := os.Getuid(); uid != 0 { // root wrote the files, and we must read and remove them
		if _, err := r.reference.Run(ctx, dir, "chown", "-hR", fmt.Sprint(uid), "."); err != nil {
			return err
		}
	}
	outcome, err := work.Outcome(out.Stdout, out.Status)
	if err != nil {
		return err
	}
	return c.Store(outcome)
}
