package test

import (
	"context"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"shevek/commands/internal/test/scenario"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/simnode"
	"shevek/simnode/container"
)

// addUsualPrograms gives an image the programs that roles under Molecule can count on, if it lacks any.
const addUsualPrograms = `
RUN missing=; for program in sudo bash python3 ip rsync; do command -v $program >/dev/null || missing=1; done; \
    if [ -z "$missing" ]; then :; \
    elif command -v apt-get; then apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y sudo bash python3 python3-apt iproute2 rsync ca-certificates; \
    elif command -v dnf; then dnf install -y sudo bash python3 iproute rsync; \
    elif command -v yum; then yum install -y sudo bash python3 iproute rsync; \
    elif command -v zypper; then zypper --non-interactive install sudo bash python3 iproute2 rsync; \
    elif command -v apk; then apk add sudo bash python3 iproute2 rsync ca-certificates; fi
`

// buildImages gives each node that needs one the image that is built for it.
func (r *scenarioRun) buildImages(ctx context.Context, nodes []simnode.Node) error {
	builds, ctx := errgroup.WithContext(ctx)
	for i, node := range nodes {
		if build, needed := r.Builds[node.Name]; needed {
			builds.Go(func() error {
				recipe, err := r.recipe(ctx, node.Container.Image, build)
				if err == nil {
					nodes[i].Container, err = container.Build(ctx, *node.Container, recipe)
				}
				return err
			})
		}
	}
	return builds.Wait()
}

func (r *scenarioRun) recipe(ctx context.Context, image string, build scenario.Build) (container.Recipe, error) {
	recipe := container.Recipe{Context: build.Context, Args: build.Args, Env: build.Environ}
	if r.Offline {
		recipe.Args = append([]string{"--network=none"}, recipe.Args...)
	}
	if build.Template == "" {
		recipe.Dockerfile = "FROM " + image + addUsualPrograms
		recipe.Context = filepath.Join(r.Work, "empty")
		return recipe, os.MkdirAll(recipe.Context, 0o700)
	}
	src, err := r.reader.Open(build.Template)
	if err != nil {
		return recipe, err
	}
	variables := template.MapVars{Map: value.NewMap(1).Set("item", build.Platform)}
	scope := template.New(template.Options{Environ: r.environ}).Scope(ctx, variables, template.Paths{Base: build.Context})
	recipe.Dockerfile, err = scope.RenderFile(src, template.FileOptions{})
	return recipe, err
}
