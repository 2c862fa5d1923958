package container

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"shevek/simnode"
)

// Recipe says how an image is made from another.
type Recipe struct {
	Dockerfile string   // its text
	Context    string   // a folder
	Args       []string // options of the engine's build command
	Env        []string // the values of the --build-arg among them, as KEY=value
}

// Build returns c with the image that a recipe makes of its own, which the engine must have unless
// c says to pull it. The engine keeps the new one, so the next build of the same is quick.
func Build(ctx context.Context, c simnode.Container, recipe Recipe) (*simnode.Container, error) {
	program, err := findEngine(c.Engine)
	if err != nil {
		return nil, err
	}
	e := &engine{program: program}
	if _, err := e.inspect(ctx, imageKey{c.Image, c.Pull}); err != nil {
		return nil, err
	}
	tag := fmt.Sprintf("localhost/shevek-test:%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", recipe.Dockerfile, recipe.Args, c.Image)))
	build := e.command(ctx, slices.Concat([]string{"build", "--quiet", "--force-rm", "--tag", tag, "--file", "-"}, recipe.Args, []string{recipe.Context})...)
	build.Stdin = strings.NewReader(recipe.Dockerfile)
	build.Env = append(os.Environ(), recipe.Env...)
	if _, err := output(build); err != nil {
		return nil, fmt.Errorf("%s cannot build an image on %s: %w", program, c.Image, err)
	}
	c.Image = tag
	c.Pull = false
	return &c, nil
}
