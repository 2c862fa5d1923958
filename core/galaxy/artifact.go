package galaxy

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// artifact is a collection that the user named by its place, and not by its name.
type artifact struct {
	identity
	dir            string
	unpacked       bool // dir is on the stage, and needs no building
	source, commit string
	bound          string // the repository that dir is in, if it is
}

// gather fetches what a requirement names by its place: one collection, or the several of a folder.
func (c *collectionInstall) gather(ctx context.Context, r Collection) (found []*artifact, err error) {
	template := artifact{source: redacted(r.Source), dir: r.Source}
	switch r.Kind {
	case FromURL:
		file := c.stage.path()
		c.Say("Downloading %s to %s", template.source, file)
		if err := c.Web.download(ctx, r.Source, file, ""); err != nil {
			return nil, err
		}
		r.Source = file
		fallthrough
	case FromFile:
		template.dir, template.identity, err = c.unpackCollection(ctx, r.Source)
		template.unpacked = true
		return []*artifact{&template}, err
	case FromGit:
		address, folder, _ := strings.Cut(r.Source, "#")
		ref := string(r.Version)
		checkout := c.stage.path()
		template.source += "," + ref
		if c.locked != nil {
			ref = c.locked.commitOf(template.source)
			if ref == "" {
				return nil, c.Lock.lacks(template.source)
			}
		}
		if template.commit, err = c.clone(ctx, address, ref, checkout, true); err != nil {
			return nil, err
		}
		if template.bound, err = filepath.EvalSymlinks(checkout); err != nil {
			return nil, err
		}
		template.dir = filepath.Join(checkout, filepath.Clean("/"+folder))
	}
	for _, dir := range collectionsIn(template.dir) {
		a := template
		a.dir = dir
		if a.identity, err = describe(dir); err != nil {
			return nil, err
		}
		found = append(found, &a)
	}
	if found == nil {
		return nil, fmt.Errorf("neither it nor a folder in it has %s or %s", manifestFile, sourceFile)
	}
	return found, nil
}

// collectionsIn returns dir if it is a collection, or else those that are directly in it.
func collectionsIn(dir string) (found []string) {
	isCollection := func(dir string) bool {
		return isFile(filepath.Join(dir, manifestFile)) || isFile(filepath.Join(dir, sourceFile))
	}
	if isCollection(dir) {
		return []string{dir}
	}
	for _, name := range subfolders(dir) {
		if sub := filepath.Join(dir, name); isCollection(sub) {
			found = append(found, sub)
		}
	}
	return found
}

// unpackCollection puts an archive on the stage, and verifies it.
func (c *collectionInstall) unpackCollection(ctx context.Context, file string) (dir string, id identity, err error) {
	dir = c.stage.path()
	if err := unpack(ctx, file, dir); err != nil {
		return "", id, err
	}
	if err := checkLinks(dir); err != nil {
		return "", id, err
	}
	if err := settle(dir); err != nil {
		return "", id, err
	}
	id, err = describe(dir)
	return dir, id, err
}

// prepare returns the folder on the stage that is to become a collection. r is nil unless it is on a server.
func (c *collectionInstall) prepare(ctx context.Context, v *candidate, r *release) (string, error) {
	if v.local != nil && v.local.unpacked {
		return v.local.dir, nil
	} else if v.local != nil {
		dir := c.stage.path()
		return dir, c.build(v.local, dir)
	}
	file := c.stage.path()
	c.Say("Downloading %s to %s", redacted(r.DownloadURL), file)
	if err := v.server.download(ctx, r.DownloadURL, file, r.Artifact.SHA256); err != nil {
		return "", err
	}
	dir, id, err := c.unpackCollection(ctx, file)
	if err == nil && id.String() != v.String() {
		err = fmt.Errorf("the server sent %s in its place", id)
	}
	return dir, cmp.Or(err, os.Remove(file))
}
