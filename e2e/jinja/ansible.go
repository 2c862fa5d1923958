// Package jinja evaluates template cases with real Ansible, and makes random ones.
// The format of a case is described in core/template/templatetest.
package jinja

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"shevek/core/template/templatetest"
	"shevek/e2e/lab"
)

//go:embed evaluate.py
var actionPlugin string

//go:embed parses.py
var parser string

const playbook = `- hosts: localhost
  gather_facts: false
  vars_files: [vars.yml]
  tasks:
    - evaluate:
`

// Ansible is real Ansible, with a copy of a fixture.
type Ansible struct {
	container *lab.Container
	fixture   string
	root      string
}

// Start starts a container. The caller must Close the result.
func Start(ctx context.Context, fixture string, image lab.Recipe) (*Ansible, error) {
	root, err := os.MkdirTemp("", "shevek-jinja")
	if err != nil {
		return nil, err
	}
	container, err := lab.Reference{Recipe: image, Shared: []string{root}}.Start(ctx)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(root))
	}
	return &Ansible{container, fixture, root}, nil
}

// Close removes the container and its files.
func (a *Ansible) Close() error { return errors.Join(a.container.Close(), os.RemoveAll(a.root)) }

// Outcomes evaluates all the sources in one run of ansible-playbook.
func (a *Ansible) Outcomes(ctx context.Context, sources []string) ([]string, error) {
	dir, err := a.prepare(sources)
	if err != nil {
		return nil, err
	}
	out, err := a.container.Run(ctx, dir, slices.Concat([]string{"nice", "env"}, templatetest.Environ(), []string{
		"ANSIBLE_DEPRECATION_WARNINGS=0", "ANSIBLE_PIPELINING=1",
		"ansible-playbook", "-i", "hosts.yml", "--vault-password-file", "password", "play.yml"})...)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(dir, "outcomes.json"))
	if err != nil {
		return nil, fmt.Errorf("%w\n%s%s", err, out.Stdout, out.Stderr)
	}
	var outcomes []string
	err = json.Unmarshal(data, &outcomes)
	for i, outcome := range outcomes {
		outcomes[i] = templatetest.Portable(outcome, dir)
	}
	return outcomes, err
}

func (a *Ansible) prepare(sources []string) (string, error) {
	dir, err := os.MkdirTemp(a.root, "run")
	if err != nil {
		return "", err
	}
	requests := make([]templatetest.Request, len(sources))
	for i, source := range sources {
		requests[i] = templatetest.Parse(source)
	}
	encoded, err := json.Marshal(requests)
	err = errors.Join(err, os.CopyFS(dir, os.DirFS(a.fixture)), os.Mkdir(filepath.Join(dir, "action_plugins"), 0o755))
	for name, text := range map[string]string{
		"requests.json": string(encoded), "play.yml": playbook,
		"password": templatetest.VaultPassword, "action_plugins/evaluate.py": actionPlugin,
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir, err
}

// Plugins returns a line "KIND NAME" for each filter, test and lookup that
// ansible-doc lists for ansible.builtin.
func (a *Ansible) Plugins(ctx context.Context) (string, error) {
	return a.container.Sh(ctx, `for kind in filter test lookup; do
		ansible-doc -t $kind -l ansible.builtin | sed -n "s/^ansible.builtin.\([^ ]*\).*/$kind \1/p"
	done`)
}

// Parses reports, for each text, whether Jinja's parser takes it.
func (a *Ansible) Parses(ctx context.Context, texts []string) ([]bool, error) {
	encoded, err := json.Marshal(append([]string{}, texts...))
	if err := errors.Join(err, os.WriteFile(filepath.Join(a.root, "texts.json"), encoded, 0o644)); err != nil {
		return nil, err
	}
	out, err := a.container.Run(ctx, a.root, "python3", "-c", parser)
	if err != nil {
		return nil, err
	}
	var parses []bool
	if err := json.Unmarshal([]byte(out.Stdout), &parses); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, out.Stderr)
	}
	return parses, nil
}
