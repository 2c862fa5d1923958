// Record evaluates template cases with real Ansible, in a container, and writes
// each outcome after its source. With -plugins it also lists Ansible's filters,
// tests and lookups in plugins.txt.
//
//	go run ./e2e/jinja/record [-new] [-plugins] core/template/testdata/*.cases
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"

	"shevek/core/template/templatetest"
	"shevek/e2e/jinja"
	"shevek/e2e/lab"
)

func main() {
	onlyNew := flag.Bool("new", false, "leave cases that are already recorded")
	plugins := flag.Bool("plugins", false, "write plugins.txt")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := recordAll(ctx, flag.Args(), *onlyNew, *plugins)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func recordAll(ctx context.Context, paths []string, onlyNew, plugins bool) error {
	if len(paths) == 0 {
		return errors.New("name the .cases files to record")
	}
	for _, path := range paths {
		if err := record(ctx, path, onlyNew); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if !plugins {
		return nil
	}
	dir := filepath.Dir(paths[0])
	ansible, err := jinja.Start(ctx, filepath.Join(dir, "fixture"), lab.ReferenceRecipe())
	if err != nil {
		return err
	}
	defer ansible.Close()
	list, err := ansible.Plugins(ctx)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "plugins.txt"), []byte(list), 0o644)
}

func record(ctx context.Context, path string, onlyNew bool) error {
	cases, err := templatetest.Read(path)
	if err != nil {
		return err
	}
	var lines, sources []string
	var due []int
	for i, c := range cases {
		lines = append(lines, c.Line)
		if c.Source != "" && (c.Outcome == "" || !onlyNew) {
			due = append(due, i)
			sources = append(sources, c.Source)
		}
	}
	if due == nil {
		return nil
	}
	image := lab.ReferenceRecipe()
	if filepath.Base(path) == "newest.cases" {
		image = lab.NewReferenceRecipe()
	}
	ansible, err := jinja.Start(ctx, filepath.Join(filepath.Dir(path), "fixture"), image)
	if err != nil {
		return err
	}
	defer ansible.Close()
	outcomes, err := ansible.Outcomes(ctx, sources)
	if err != nil {
		return err
	}
	for n, i := range due {
		lines[i] = sources[n] + templatetest.Arrow + outcomes[n]
	}
	fmt.Println("recorded", len(due), "cases in", path)
	return os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644)
}
