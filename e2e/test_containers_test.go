//go:build containers

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

// TestMoleculeOnContainers runs a role that installs and starts nginx, on an image with no Python.
func TestMoleculeOnContainers(t *testing.T) {
	t.Parallel()
	needDocker(t)
	image := must(lab.BareNodeRecipe().Image(t.Context()))(t)
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"meta/main.yml": "galaxy_info: {namespace: acme, role_name: site}",
		"tasks/main.yml": `
- apt: {name: nginx}
- get_url: {url: "https://example.test/page", dest: /var/www/html/index.html, checksum: "md5:5d41402abc4b2a76b9719d911017c592"}
- service: {name: nginx, state: started}`,
		"molecule/default/molecule.yml": `
driver: {name: docker}
platforms:
  - {name: web, image: $IMAGE, pre_build_image: true, groups: [servers], networks: [name: back]}
  - {name: client, image: $IMAGE, hostname: desk, buildargs: {WORD: built}, env: {COLOUR: blue}, tmpfs: [/scratch], networks: [name: back]}`,
		"molecule/default/Dockerfile.j2":    "FROM {{ item.image }}\nARG WORD\nRUN echo $WORD {{ item.name }} >/stamp\n",
		"molecule/default/shevek-mocks.yml": `urls: {"https://example.test/page": hello}`,
		"molecule/default/converge.yml":     "[{hosts: servers, become: true, roles: [acme.site]}]",
		"molecule/default/verify.yml": `
- hosts: client
  tasks:
    - uri: {url: "http://web/", return_content: true}
      register: page
    - shell: echo $(cat /stamp) $COLOUR $(hostname) $(stat -fc %T /scratch)
      register: said
    - assert: {that: [page.content == 'hello', said.stdout == 'built client blue desk tmpfs']}`,
		"shevek-test.yml": `
version: 1
images: [` + image + `]
scenarios:
  locked:
    faults: [dpkg-lock]
    playbook: install.yml
    expect_failure: {message: lock}`,
		"install.yml": "[{hosts: all, become: true, tasks: [apt: {name: hello, lock_timeout: 0}]}]",
	})
	out := execute(t, dir, "env", "IMAGE="+image, "shevek", "test", "--offline")
	if out.Status != 0 || !strings.Contains(out.Stdout, "default: verify passed") || !strings.Contains(out.Stdout, "failed as expected") {
		t.Fatalf("status %d\n%s%s", out.Status, out.Stdout, out.Stderr)
	}

	out = execute(t, dir, program("shevek"), "test", "--offline", "-s", "locked", "--keep")
	said := regexp.MustCompile(`to remove it:\n  (.*)\n  (.*docker rm -f -v (\w+).*)`).FindStringSubmatch(out.Stdout)
	if said == nil {
		t.Fatalf("--keep says no way to remove the node:\n%s%s", out.Stdout, out.Stderr)
	}
	if kept := execute(t, dir, "docker", "exec", said[3], "id", "tester"); kept.Status != 0 {
		t.Errorf("the node was not kept: %s", kept.Stderr)
	}
	if removed := execute(t, dir, "sh", "-c", said[2]); removed.Status != 0 {
		t.Errorf("%s: %s", said[2], removed.Stderr)
	}

	out = execute(t, dir, "env", "IMAGE=shevek-test-absent:1", "shevek", "test", "--offline", "-s", "default")
	if out.Status != 1 || !strings.Contains(out.Stdout, "docker pull shevek-test-absent:1") {
		t.Errorf("a missing image gives status %d\n%s", out.Status, out.Stdout)
	}
}
