package scenario

import (
	"cmp"
	"regexp"
	"strings"

	"shevek/core/value"
	"shevek/simnode"
)

// distributionOf returns the one that the name of an image or a box suggests, or "".
func distributionOf(image string) string {
	image, _, _ = strings.Cut(strings.ToLower(image), "@")
	if _, path, hasOwner := strings.Cut(image, "/"); hasOwner {
		if name := distributionOf(path); name != "" {
			return name
		}
	}
	for codename, name := range map[string]string{
		"jessie": "debian-8", "stretch": "debian-9", "buster": "debian-10", "bullseye": "debian-11", "bookworm": "debian-12", "trixie": "debian-13",
		"xenial": "ubuntu-16.04", "bionic": "ubuntu-18.04", "focal": "ubuntu-20.04", "jammy": "ubuntu-22.04", "noble": "ubuntu-24.04",
	} {
		if strings.Contains(image, codename) {
			return name
		}
	}
	for _, known := range []struct{ words, id, newest string }{
		{"debian", "debian", "13"}, {"ubuntu", "ubuntu", "24.04"}, {"rocky(?:linux)?", "rocky", "9"}, {"alma(?:linux)?", "almalinux", "9"},
		{"centos", "centos", "9"}, {"fedora", "fedora", "42"}, {"amazonlinux|amzn", "amzn", "2023"}, {"alpine", "alpine", "3.22"},
		{"rhel|enterpriselinux|ubi", "rhel", "9"},
	} {
		found := regexp.MustCompile(`(?:^|[^a-z])(?:` + known.words + `)(?:[^a-z0-9]\D*|stream)?(\d+(?:\.\d+)?|$)`).FindStringSubmatch(image)
		if found == nil {
			continue
		}
		version := cmp.Or(found[1], known.newest)
		if known.id == "ubuntu" && len(version) == len("2404") {
			version = version[:2] + "." + version[2:]
		}
		return known.id + "-" + version
	}
	return ""
}

// simulate makes a node the simulated one that an image stands for.
func simulate(node *simnode.Node, image string) *value.Problem {
	node.Container = nil
	node.AnyUser = true // nobody has described it, so it assumes what it does not know
	node.LikeContainer = image != ""
	if len(node.Users) == 0 {
		node.Users = []simnode.User{{Name: "root", Sudo: simnode.SudoNoPassword}}
	}
	node.Distribution = cmp.Or(node.Distribution, distributionOf(image))
	if node.Distribution == "" && image != "" {
		return value.Problemf(nil, "The name '%s' suggests no distribution that the simulator has.", image).WithRemedy("Test it on a container, without --sim.")
	}
	node.Systemd = node.Systemd && !strings.HasPrefix(node.Distribution, "alpine")
	return nil
}
