// Images builds the test images that Docker lacks, so that no suite waits for one.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"shevek/e2e/lab"
)

func main() {
	var builds errgroup.Group
	builds.SetLimit(runtime.NumCPU()) // each uses one core
	for _, recipe := range []lab.Recipe{
		lab.NewSandboxRecipe(), lab.SandboxRecipe(), lab.ReferenceRecipe(), lab.NodeRecipe(), lab.BareNodeRecipe(),
		lab.AwkwardRecipe(), lab.OldReferenceRecipe(), lab.NewReferenceRecipe(),
	} {
		builds.Go(func() error {
			tag, err := recipe.Image(context.Background())
			if err == nil {
				fmt.Println("have", tag)
			}
			return err
		})
	}
	if err := builds.Wait(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
