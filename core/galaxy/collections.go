package galaxy

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/value"
)

// collectionInstall is one run of InstallCollections. Only its own goroutine uses the maps.
type collectionInstall struct {
	*Installer
	folders   []string // where to look for what is installed; the destination is first
	stage     *stage
	pool      *pool
	locked    *Pins
	requested map[string]bool
	artifacts map[string]*artifact
	sources   map[string]*Server
	listings  map[string][]offered
	releases  map[string]func() (*release, error)
}

// InstallCollections installs collections and their dependencies under the first of paths.
// One that is under any of them counts as installed.
func (in *Installer) InstallCollections(ctx context.Context, wanted []Collection, paths []string) (err error) {
	c := &collectionInstall{
		Installer: in, requested: map[string]bool{}, artifacts: map[string]*artifact{}, sources: map[string]*Server{},
		listings: map[string][]offered{}, releases: map[string]func() (*release, error){},
	}
	for _, path := range paths {
		c.folders = append(c.folders, CollectionsFolder(path))
	}
	if in.Lock != nil {
		c.locked = in.Lock.Collections
	}
	in.Say("Starting galaxy collection install process")
	if c.nothingToDo(wanted) { // so far without writing, for the destination may be read-only
		return nil
	}
	if c.stage, err = openStage(ctx, c.folders[0]); err != nil {
		return err
	}
	defer c.stage.close()
	c.pool = newPool(ctx)
	defer c.pool.close()
	if wanted, err = c.identify(wanted); err != nil || c.nothingToDo(wanted) {
		return err
	}
	var needs []need
	for _, r := range wanted {
		c.requested[r.Name] = true
		if c.satisfied(r) {
			delete(c.artifacts, r.Name)
		} else {
			needs = append(needs, need{name: r.Name, versions: r.Version})
		}
	}
	in.Say("Process install dependency map")
	chosen, err := resolve(c, needs)
	if err != nil {
		return err
	}
	in.Say("Starting collection install process")
	return c.installAll(ctx, chosen)
}

// satisfied reports whether a requirement needs no more thought. One from git is always fetched again.
func (c *collectionInstall) satisfied(r Collection) bool {
	return !c.Force && !c.ForceDeps && !c.Upgrade && c.Lock == nil && r.Kind == FromServer &&
		slices.ContainsFunc(c.present(r.Name), func(v *candidate) bool { return r.Version.allows(v.version) })
}

func (c *collectionInstall) nothingToDo(wanted []Collection) bool {
	if slices.ContainsFunc(wanted, func(r Collection) bool { return !c.satisfied(r) }) {
		return false
	}
	c.Say("Nothing to do. All requested collections are already installed. If you want to reinstall them, consider using `--force`.")
	return true
}

// identify fetches what is named by its place, and returns every requirement as a name and versions.
func (c *collectionInstall) identify(wanted []Collection) (named []Collection, err error) {
	gathered := make([]func() ([]*artifact, error), len(wanted))
	for i, r := range wanted {
		if r.Kind != FromServer {
			gathered[i] = begin(c.pool, func(ctx context.Context) ([]*artifact, error) { return c.gather(ctx, r) })
		} else if r.Source != "" {
			c.sources[r.Name] = c.serverFor(r.Source)
		}
	}
	for i, r := range wanted {
		if r.Kind == FromServer {
			named = append(named, r)
			continue
		}
		found, err := gathered[i]()
		if err != nil {
			return nil, value.Because(err, r.Pos, "Cannot install the collection at "+redacted(r.Source)+".")
		}
		for _, a := range found {
			if other := c.artifacts[a.name]; other != nil && other.source != a.source {
				return nil, value.Problemf(r.Pos, "Both %s and %s hold the collection %s.", other.source, a.source, a.name)
			} else if a.version != unknownVersion && !isVersion(a.version) {
				return nil, value.Problemf(r.Pos, "The collection at %s has '%s' as its version.", a.source, a.version)
			} else if r.Kind != FromGit && !r.Version.allows(a.version) {
				return nil, value.Problemf(r.Pos, "The collection at %s is %s, and not %s.", a.source, a, r.Version)
			}
			c.artifacts[a.name] = a
			exact := Collection{Kind: FromServer, Name: a.name, Version: Range(a.version)}
			if r.Kind == FromGit {
				exact.Kind = FromGit
			}
			named = append(named, exact)
		}
	}
	return named, nil
}

// staged is a collection that is ready to be moved into place.
type staged struct {
	dir     string
	release *release
	pin     Pin
}

func (c *collectionInstall) beginStaging(v *candidate) func() (staged, error) {
	s := staged{pin: Pin{Name: v.name, Version: v.version}}
	if v.server != nil {
		s.release, _ = c.releaseOf(v)() // it was not chosen without it
		s.pin.Source = redacted(v.server.URL)
	} else {
		s.pin.Source = v.local.source
		s.pin.Commit = v.local.commit
	}
	return begin(c.pool, func(ctx context.Context) (_ staged, err error) {
		if err := c.checkReplaceable(v.name); err != nil {
			return s, err
		}
		if s.dir, err = c.prepare(ctx, v, s.release); err == nil && c.Lock != nil {
			err = c.Lock.check(&s.pin, c.locked.find(v.name), s.dir)
		}
		return s, err
	})
}

// installAll changes nothing until every collection is on the stage, so a failed download leaves the old set.
func (c *collectionInstall) installAll(ctx context.Context, chosen []*candidate) error {
	staging := map[*candidate]func() (staged, error){}
	for _, v := range chosen {
		if v.installed == nil {
			staging[v] = c.beginStaging(v)
		}
	}
	pins := Pins{}
	complete := true
	var ready []*candidate
	for _, v := range chosen {
		if v.installed != nil {
			c.Say("'%s' is already installed, skipping.", v)
		} else if _, err := staging[v](); err == nil {
			ready = append(ready, v)
		} else if c.IgnoreErrors && ctx.Err() == nil {
			complete = false
			c.warnf("Failed to install collection %s but skipping due to --ignore-errors being set. Error: %s", v, err)
		} else {
			return value.Because(err, nil, "Failed to install collection "+v.String()+".")
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, v := range ready {
		s, _ := staging[v]()
		if err := c.place(v, s); err != nil {
			return value.Because(err, nil, "Failed to install collection "+v.String()+".")
		}
		pins = append(pins, s.pin)
	}
	if c.Lock != nil && c.locked == nil && complete {
		c.Lock.Collections = &pins
		c.Lock.Changed = true
	}
	return nil
}

func (c *collectionInstall) place(v *candidate, s staged) error {
	folder := c.folders[0]
	dest := collectionDir(folder, v.name)
	c.Say("Installing '%s' to '%s'", v, dest)
	if v.local != nil && isSameFile(v.local.dir, dest) && !isLink(dest) {
		return value.Problemf(nil, "%s is its own source, which installing would destroy.", dest)
	}
	if err := c.stage.place(s.dir, dest); err != nil {
		return err
	}
	for _, name := range subfolders(folder) {
		if strings.HasPrefix(name, v.name+"-") && strings.HasSuffix(name, ".info") {
			if err := os.RemoveAll(filepath.Join(folder, name)); err != nil {
				return err
			}
		}
	}
	if v.server != nil {
		if err := c.noteOrigin(v, s.release); err != nil {
			return err
		}
	} else if !v.local.unpacked {
		c.Say("Created collection for %s at %s", v, dest)
	}
	c.Say("%s was installed successfully", v)
	return nil
}

// noteOrigin writes the folder NAME-VERSION.info, from which `collection verify` learns the server.
func (c *collectionInstall) noteOrigin(v *candidate, r *release) error {
	namespace, name, _ := strings.Cut(v.name, ".")
	info := plain(map[string]string{
		"format_version": "1.0.0", "namespace": namespace, "name": name, "version": v.version,
		"server": redacted(v.server.api.root), "download_url": redacted(r.DownloadURL), "version_url": r.Href,
	}).(*value.Map).Set("signatures", value.NewList())
	if signatures, err := value.ParseJSON(string(r.Signatures)); err == nil && value.Truth(signatures) {
		info.Set("signatures", signatures)
	}
	dir := c.stage.path()
	if err := cmp.Or(os.Mkdir(dir, 0o755), writeYAML(filepath.Join(dir, "GALAXY.yml"), info)); err != nil {
		return err
	}
	return c.stage.place(dir, filepath.Join(c.folders[0], v.name+"-"+v.version+".info"))
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
