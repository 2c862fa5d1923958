package test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/commands/internal/cmdutil"
	"shevek/commands/internal/galaxy"
	"shevek/commands/internal/test/scenario"
	"shevek/core/config"
	"shevek/core/report"
)

// cacheFolder returns the folder for what the scenario requires. Scenarios that require the same share it.
func (r *scenarioRun) cacheFolder() string {
	sum := sha256.New()
	for _, required := range r.Requirements {
		text, _ := os.ReadFile(required.File) // the install reports a file that cannot be read
		fmt.Fprintf(sum, "%q %v %q %q\n", r.project, required.Collections, required.Args, text)
	}
	root := r.env.Getenv("XDG_CACHE_HOME")
	if root == "" {
		root = filepath.Join(r.env.Getenv("HOME"), ".cache")
	}
	return filepath.Join(root, "shevek", "test", fmt.Sprintf("%.8x", sum.Sum(nil)))
}

// environment returns the scenario's, in which the project and its requirements are found first, and no verdict
// depends on a Python plugin for the output.
func (r *scenarioRun) environment() ([]string, error) {
	cfg, err := config.Load(r.Environ, r.project)
	if err != nil {
		return nil, err
	}
	roles := slices.Concat([]string{r.RolesPath(), r.cache + "/roles"}, cfg.List(config.DefaultRolesPath), []string{filepath.Dir(r.project)})
	collections := slices.Concat([]string{r.CollectionsPath(), r.cache + "/collections"}, cfg.List(config.CollectionsPaths))
	environ := scenario.WithEnv(r.Environ, "ANSIBLE_ROLES_PATH="+strings.Join(roles, ":"), "ANSIBLE_COLLECTIONS_PATH="+strings.Join(collections, ":"))
	callback := cfg.String(config.DefaultStdoutCallback)
	if _, native := (report.Chooser{Console: r.env.Console, Config: cfg}).Native(callback); !native {
		r.env.Console.Warnf("A test does not use the stdout callback '%s'. Its log has the default format.", callback)
		environ = scenario.WithEnv(environ, "ANSIBLE_STDOUT_CALLBACK=default")
	}
	return environ, nil
}

// install puts the scenario's requirements in the cache, unless an earlier test has.
func (r *scenarioRun) install(ctx context.Context) stepResult {
	r.installs.Lock()
	defer r.installs.Unlock()
	done := filepath.Join(r.cache, "installed")
	_, err := os.Stat(done)
	forced := slices.ContainsFunc(r.Requirements, func(required scenario.Requirement) bool { return slices.Contains(required.Args, "--force") })
	if len(r.Requirements) == 0 || r.Offline || err == nil && !forced {
		return stepResult{silent: true}
	}
	var log strings.Builder
	complete := true
	for _, required := range r.Requirements {
		env := r.env.Within(scenario.WithEnv(r.environ, required.Environ...), r.project, &log, warningStream{r})
		defer env.Close()
		if err := r.installOne(ctx, env, required); err != nil {
			return r.notRun(err)
		}
		complete = complete && !slices.Contains(required.Args, "--ignore-errors")
	}
	if complete && os.MkdirAll(r.cache, 0o777) == nil {
		_ = os.WriteFile(done, nil, 0o666) // without it, the next test only looks again
	}
	return stepResult{TestStep: report.TestStep{Log: log.String()}}
}

func (r *scenarioRun) installOne(ctx context.Context, env *cmdutil.Env, required scenario.Requirement) error {
	args := []string{"role", "install", "-p", r.cache + "/roles"}
	if required.Collections {
		args = []string{"collection", "install", "-p", r.cache + "/collections"}
	}
	return r.parse(ctx, env, galaxy.Command(), slices.Concat(args, []string{"-r", required.File}, required.Args))
}
