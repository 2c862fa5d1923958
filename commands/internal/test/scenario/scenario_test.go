package scenario

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestDistributionOf(t *testing.T) {
	for image, want := range map[string]string{
		"debian": "debian-13", "debian:latest": "debian-13", "debian:12-slim": "debian-12", "debian:bullseye-slim": "debian-11", "debian/bookworm64": "debian-12",
		"geerlingguy/docker-ubuntu2204-ansible:latest": "ubuntu-22.04", "acme/docker-ubuntu-2004-ansible": "ubuntu-20.04", "ubuntu:24.04": "ubuntu-24.04",
		"geerlingguy/docker-rockylinux9-ansible": "rocky-9", "example.test:5000/centos/centos:stream8": "centos-8", "acme/fedora:latest": "fedora-42",
		"amazonlinux:2023": "amzn-2023", "alpine:3.19": "alpine-3.19", "ubi9/ubi-init": "rhel-9", "acme/ansible-debian:11": "debian-11",
		"debian@sha256:12ab": "debian-13", "archlinux": "", "opensuse/leap:15": "", "almanac:3": "", "kubic:1": "",
	} {
		if got := distributionOf(image); got != want {
			t.Errorf("%s suggests %q, and not %q", image, got, want)
		}
	}
}

func TestInterpolate(t *testing.T) {
	const text = "$A ${A} ${EMPTY-x} ${EMPTY:-x} ${UNSET-x:1} ${UNSET:-$A} [$UNSET] $$A {{ a }} $1"
	if got, want := interpolate(text, []string{"A=a", "EMPTY="}), "a a  x x:1 a [] $A {{ a }} $1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func readPlatform(t *testing.T, o Options, keys string) *Scenario {
	t.Helper()
	o.Project = t.TempDir()
	dir := filepath.Join(o.Project, "molecule", "default")
	text := "driver: {name: docker}\nplatforms:\n  - name: a\n    image: debian:13\n    " + strings.ReplaceAll(keys, "\n", "\n    ")
	if os.MkdirAll(dir, 0o700) != nil || os.WriteFile(filepath.Join(dir, moleculeFile), []byte(text), 0o600) != nil {
		t.Fatal("cannot write the scenario")
	}
	found, err := Find(o)
	if err != nil {
		t.Fatal(err)
	}
	return found[0]
}

func TestPlatformKeysBecomeOptions(t *testing.T) {
	const keys = `privileged: true
tty: false
volumes: ["/a:/b:ro", /c]
ulimits: ["nofile:1:2"]
sysctls: {net.core.somaxconn: 1024}
etc_hosts: "{'db': '192.0.2.1'}"
tmpfs: {/run: "rw,exec"}
cgroupns_mode: host
command: ""
env: {TOKEN: secret}`
	c := readPlatform(t, Options{}, keys).Fleet.Nodes[0].Container
	want := strings.Fields("--privileged --volume=/a:/b:ro --volume=/c --ulimit=nofile=1:2 --sysctl=net.core.somaxconn=1024 --add-host=db:192.0.2.1 --tmpfs=/run:rw,exec --cgroupns=host")
	if !slices.Equal(c.Args, want) || !c.OwnCommand || c.Engine != "docker" || !slices.Equal(c.Env, []string{"TOKEN=secret"}) {
		t.Errorf("got %+v", c)
	}
	c = readPlatform(t, Options{Image: "other", Offline: true}, keys).Fleet.Nodes[0].Container
	if c.Image != "other" || c.Args != nil || c.OwnCommand || !slices.Equal(c.Networks, []string{"private"}) {
		t.Errorf("with another image, got %+v", c)
	}
	if doubts := readPlatform(t, Options{Sim: true}, keys).Doubts; len(doubts) != 4 {
		t.Errorf("volumes, env, etc_hosts and sysctls should be in doubt on a simulated host, and %v are", doubts)
	}
}

func TestPlatformKeysThatAreRefused(t *testing.T) {
	for _, keys := range []string{"docker_host: tcp://x", "networks: [{name: a, ipv4_address: 192.0.2.1}]", "registry: {credentials: {}}", "privileged: 3", "tmpfz: []"} {
		if err := readPlatform(t, Options{}, keys).Err; err == nil || !strings.Contains(err.Error(), "molecule.yml:5:") {
			t.Errorf("%s gives %v", keys, err)
		}
	}
}
