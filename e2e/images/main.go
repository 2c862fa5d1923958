// Images builds the test images that Docker lacks, so that no suite waits for one.
package main

import (
	"context"
	"fmt"
	"os"

	"shevek/e2e/lab"
)

func main() {
	for _, recipe := range []lab.Recipe{lab.ReferenceRecipe(), lab.NodeRecipe(), lab.BareNodeRecipe(), lab.SandboxRecipe()} {
		tag, err := recipe.Image(context.Background())
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println("have", tag)
	}
}
