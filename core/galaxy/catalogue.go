package galaxy

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"shevek/core/value"
)

// offered is the outcome of asking a server for a collection's versions.
type offered struct {
	server   *Server
	versions func() ([]string, error)
}

// serverFor returns the server with a name or an address, which need not be a configured one.
func (in *Installer) serverFor(source string) *Server {
	for _, s := range in.Servers {
		if s.Name == source || strings.TrimRight(s.URL, "/") == strings.TrimRight(source, "/") {
			return s
		}
	}
	return &Server{Name: "explicit_requirement", URL: source, IgnoreCerts: in.Web.IgnoreCerts, Timeout: in.Web.Timeout}
}

// present returns the installed versions of a collection that may stay.
func (c *collectionInstall) present(name string) (found []*candidate) {
	folders := c.folders
	if c.Lock != nil {
		folders = folders[:1]
	} else if c.forced(name) {
		return nil
	}
	for _, folder := range folders {
		if i, ok := FindCollection(folder, name); ok && i.Name == name && (c.Lock == nil || c.locked.find(name).matches(i.Dir)) {
			found = append(found, &candidate{identity: identity{name, i.Version, i.needs}, installed: &i})
		}
	}
	slices.SortStableFunc(found, newestFirst)
	return found
}

func newestFirst(a, b *candidate) int { return compareVersions(b.version, a.version) }

func (c *collectionInstall) expect(name string) {
	if c.listings[name] == nil && c.artifacts[name] == nil && IsCollectionName(name) && (c.Upgrade || c.present(name) == nil) {
		c.listing(name)
	}
}

// listing starts asking the servers about a collection, unless that has been done.
func (c *collectionInstall) listing(name string) []offered {
	if c.listings[name] != nil || c.Offline {
		return c.listings[name]
	}
	servers := c.Servers
	if s := c.sources[name]; s != nil {
		servers = []*Server{s}
	}
	for _, s := range servers {
		c.listings[name] = append(c.listings[name], offered{s, begin(c.pool, func(ctx context.Context) ([]string, error) {
			return s.collectionVersions(ctx, name)
		})})
	}
	return c.listings[name]
}

// published returns the versions on the servers. It fails only if no server answers.
func (c *collectionInstall) published(name string) (found []*candidate, err error) {
	var failures []error
	listing := c.listing(name)
	for _, o := range listing {
		versions, err := o.versions()
		if err != nil {
			failures = append(failures, err)
		}
		for _, version := range versions {
			found = append(found, &candidate{identity: identity{name: name, version: version}, server: o.server})
		}
	}
	if len(failures) > 0 && len(failures) == len(listing) {
		return nil, failures[0]
	}
	for _, err := range failures {
		c.warnf("Skipping a Galaxy server for %s: %s", name, err)
	}
	return found, nil
}

// releaseOf starts asking a server about one version, unless that has been done.
func (c *collectionInstall) releaseOf(v *candidate) func() (*release, error) {
	key := v.server.URL + " " + v.String()
	if c.releases[key] == nil {
		c.releases[key] = begin(c.pool, func(ctx context.Context) (*release, error) { return v.server.release(ctx, v.name, v.version) })
	}
	return c.releases[key]
}

func (c *collectionInstall) offer(needs []need, try func(*candidate) bool) error {
	name := needs[0].name
	pinned := c.locked.find(needs[0].name)
	for _, n := range needs {
		if !IsCollectionName(name) || !n.versions.valid() {
			return value.Problemf(nil, "%s depends on '%s:%s', which is not a collection's name and a range of versions.", n.by, name, n.versions)
		} else if c.locked != nil && (pinned == nil || !n.versions.allows(pinned.Version)) {
			return c.Lock.lacks(name + ":" + string(n.versions))
		}
	}
	unfit := func(v *candidate) bool {
		return slices.ContainsFunc(needs, func(n need) bool { return !n.versions.allows(v.version) }) || pinned != nil && pinned.Version != v.version
	}
	attempt := func(v *candidate) bool {
		if c.NoDeps {
			v.needs = nil
		}
		return try(v)
	}
	if a := c.artifacts[name]; a != nil {
		if v := (&candidate{identity: a.identity, local: a}); !unfit(v) {
			attempt(v)
		}
		return nil
	}
	present := slices.DeleteFunc(c.present(name), unfit)
	if !c.Upgrade || pinned != nil {
		if slices.ContainsFunc(present, attempt) {
			return nil
		}
		present = nil
	}
	published, err := c.published(name)
	if err != nil {
		return err
	}
	// A collection that has only pre-releases is installed all the same.
	if !c.Pre && !slices.ContainsFunc(needs, func(n need) bool { return n.versions.exact() }) &&
		slices.ContainsFunc(published, func(v *candidate) bool { return !isPrerelease(v.version) }) && pinned == nil {
		published = slices.DeleteFunc(published, func(v *candidate) bool { return isPrerelease(v.version) })
	}
	all := append(present, slices.DeleteFunc(published, unfit)...)
	slices.SortStableFunc(all, newestFirst)
	for _, v := range slices.CompactFunc(all, func(a, b *candidate) bool { return a.version == b.version }) {
		if v.server != nil {
			r, err := c.releaseOf(v)()
			if err != nil {
				return err
			}
			v.needs = r.Metadata.Dependencies
			for name, versions := range v.needs {
				v.needs[name] = cmp.Or(versions, "*")
			}
		}
		if attempt(v) {
			break
		}
	}
	return nil
}
