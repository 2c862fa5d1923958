package galaxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"shevek/core/value"
)

// fetchedRole is a role on the stage, with the version that it turned out to have.
type fetchedRole struct {
	Role
	dir  string
	pin  Pin
	said []string // kept until the role's turn, so that the output has one order
}

// isFolderSource wants a slash, so that a folder called owner.name does not hide the server's role.
func isFolderSource(source string) bool { return strings.Contains(source, "/") && isDir(source) }

// pinOf returns nil if no lock applies, and an error if the lock is not for this requirement.
func (r *roleInstall) pinOf(role Role) (*Pin, error) {
	pin := r.locked.find(role.Name)
	if r.locked != nil && (pin == nil || pin.Source != redacted(role.Source) || role.version() != "" && role.version() != pin.Version) {
		return nil, r.Lock.lacks(role.String())
	}
	return pin, nil
}

func (r *roleInstall) beginFetch(role Role) func() (*fetchedRole, error) {
	pinned, err := r.pinOf(role)
	if !filepath.IsLocal(role.Name) || filepath.Clean(role.Name) == "." {
		err = fmt.Errorf("the name '%s' is not that of a folder within %s", role.Name, r.folder)
	} else if err == nil && r.stage == nil {
		r.stage, err = openStage(r.pool.ctx, r.folder)
	}
	if err != nil {
		return func() (*fetchedRole, error) { return nil, err }
	}
	return begin(r.pool, func(ctx context.Context) (*fetchedRole, error) {
		f := &fetchedRole{Role: role, dir: r.stage.path()}
		if pinned != nil && pinned.Version != role.version() {
			f.Version = value.Str(pinned.Version)
		}
		if pinned != nil {
			f.pin.Commit = pinned.Commit
		}
		if err := r.fetch(ctx, f); err != nil {
			return f, err
		}
		if err := f.finish(); err != nil {
			return f, err
		}
		if r.Lock != nil {
			f.pin.Name = role.Name
			f.pin.Source = redacted(role.Source)
			f.pin.Version = f.version()
			if err := r.Lock.check(&f.pin, pinned, f.dir); err != nil {
				return f, err
			}
		}
		return f, f.markInstalled()
	})
}

// fetch makes f.dir, which has the role in it somewhere.
func (r *roleInstall) fetch(ctx context.Context, f *fetchedRole) (err error) {
	address := f.Source
	archive := r.stage.path()
	switch {
	case f.SCM == "git":
		checkout := r.stage.path()
		if f.pin.Commit, err = r.clone(ctx, f.Source, cmp.Or(f.pin.Commit, f.version(), "HEAD"), checkout, !r.KeepSCM); err != nil || r.KeepSCM {
			f.dir = checkout
			return err
		}
		if _, err := r.git(ctx, checkout, "archive", "--output="+archive, "HEAD"); err != nil {
			return err
		}
		return unpack(ctx, archive, f.dir)
	case f.SCM != "":
		return fmt.Errorf("Shevek does not support the scm '%s', only git", f.SCM)
	case isFile(strings.TrimPrefix(f.Source, "file://")):
		return unpack(ctx, strings.TrimPrefix(f.Source, "file://"), f.dir)
	case isFolderSource(f.Source):
		return r.copyTree(f.Source, f.dir, "", func(name string, _ bool) bool { return name == ".git" })
	case !strings.Contains(f.Source, "://"):
		dot := strings.LastIndex(f.Source, ".")
		if dot < 0 || strings.Contains(f.Source, "/") {
			return fmt.Errorf("'%s' is no file, folder or address, and not OWNER.NAME", f.Source)
		}
		owner := f.Source[:dot]
		name := f.Source[dot+1:]
		f.said = append(f.said, fmt.Sprintf("- downloading role '%s', owned by %s", name, owner))
		var version string
		if address, version, err = r.roleServer(ctx).roleArchive(ctx, owner, name, f.version()); err != nil {
			return err
		} else if version != f.version() {
			f.Version = value.Str(version)
		}
	}
	f.said = append(f.said, "- downloading role from "+redacted(address))
	if err := r.Web.download(ctx, address, archive, ""); err != nil {
		return err
	}
	return unpack(ctx, archive, f.dir)
}

// roleServer returns the first server that has roles, or else the first.
func (in *Installer) roleServer(ctx context.Context) *Server {
	for _, s := range in.Servers {
		if _, err := s.endpoint(ctx, "v1"); err == nil {
			return s
		}
	}
	return in.Servers[0]
}

// finish narrows f.dir to the outermost folder that is a role, and checks it.
func (f *fetchedRole) finish() error {
	top := ""
	err := walk(f.dir, func(name string, entry fs.DirEntry) error {
		if role := filepath.Join(f.dir, filepath.Dir(name)); entry.IsDir() && entry.Name() == "meta" && metaFile(role, "main") != "" && (top == "" || len(role) < len(top)) {
			top = role
		}
		return nil
	})
	if err != nil || top == "" {
		return cmp.Or(err, errors.New("this role does not appear to have a meta/main.yml file."))
	}
	f.dir = top
	if err := checkLinks(top); err != nil {
		return err
	}
	if _, err := readMeta(top, "main"); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(top, installInfo))
}

// markInstalled also notes the content of a locked role, by which a later install can tell
// an old version from an edited one.
func (f *fetchedRole) markInstalled() error {
	info := value.NewMap(3).Set("install_date", value.Str(time.Now().UTC().Format(time.ANSIC))).Set("version", f.Version)
	if f.pin.Content != "" {
		info.Set("content", value.Str(f.pin.Content))
	}
	return writeYAML(filepath.Join(f.dir, installInfo), info)
}
