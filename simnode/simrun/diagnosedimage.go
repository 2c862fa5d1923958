package simrun

import (
	"maps"
	"slices"
	"strings"

	"shevek/core/diagnose"
	"shevek/core/system/observe"
	"shevek/simnode"
)

const imageFileHead = FleetFileMark + ` It holds no password or key.
# The containers have no way out, so that no task reaches a real service. To let them
# download packages, take out the lines that say 'network'.
`

// containerLike returns the node of an image that is like a host, and what it lacks.
func containerLike(h *diagnose.Host, image string) (node simnode.Node, lost []string) {
	node, lost = loginLike(h)
	node.Container = &simnode.Container{Image: image, Networks: []string{simnode.PrivateNetwork}}
	node.Mounts = slices.DeleteFunc(node.Mounts, func(m simnode.Mount) bool {
		cannot := m.CheckInContainer() != nil
		if cannot {
			lost = append(lost, "the mount "+m.Path)
		}
		return cannot
	})
	addAccounts(&node, h)
	lost = append(lost, addFiles(&node, h, isImagesOwn)...)
	for file, f := range h.Files {
		if f.Kind == observe.Regular && f.Content == nil { // the image's is more like it than an empty one
			delete(node.Paths, file)
		}
	}
	// What a task installs may have been found only after it had.
	providers := slices.DeleteFunc(slices.Clone(h.Providers), func(name string) bool { return slices.Contains(h.Available, name) })
	names := slices.Concat(slices.Collect(maps.Keys(h.Installed)), providers, []string{"sudo"})
	slices.Sort(names)
	node.Packages = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !plainName().MatchString(name) })
	return node, append(lost, unknowns(h)...)
}

// isImagesOwn is true for the paths that a container must have in its own way.
func isImagesOwn(file string) bool {
	return file == "/" || isOwnFile(file) || strings.Contains(file, "/.ansible") ||
		slices.Contains([]string{"/bin", "/sbin", "/lib", "/lib64"}, file) || isWithin(file,
		"/var/run", "/var/lock", "/run/systemd", "/proc", "/sys", "/dev", "/etc/alternatives", "/var/lib/apt", "/var/cache/apt", "/var/lib/dpkg", "/var/lib/rpm")
}

// warnOfImage says what the user must see to, since Shevek does not look into the image.
func warnOfImage(hosts []*diagnose.Host, image string, warnf func(string, ...any)) {
	const many = 20
	releases := map[string]bool{}
	containers := 0
	for _, h := range hosts {
		if h.Down == "" {
			containers++
			releases[h.Distribution] = true
		}
	}
	delete(releases, "")
	if len(releases) > 1 {
		warnf("These hosts run %s, and all are given the image %s.", strings.Join(slices.Sorted(maps.Keys(releases)), " and "), image)
	}
	if containers > many {
		warnf("A run on this fleet starts %d containers. A pattern or --limit saves fewer hosts.", containers)
	}
}
