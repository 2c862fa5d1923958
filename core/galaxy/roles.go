package galaxy

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/value"
)

// roleInstall is one run of InstallRoles. Roles are fetched ahead, and installed in the order of the queue.
type roleInstall struct {
	*Installer
	folder string
	stage  *stage
	pool   *pool
	queue  []queuedRole
	locked *Pins
	pins   Pins
}

type queuedRole struct {
	Role
	force   bool
	fetched func() (*fetchedRole, error) // nil until it is known to be needed
}

// InstallRoles installs roles and their dependencies in folder.
func (in *Installer) InstallRoles(ctx context.Context, wanted []Role, folder string) error {
	r := &roleInstall{Installer: in, folder: folder, pool: newPool(ctx)}
	defer func() {
		r.pool.close()
		if r.stage != nil {
			r.stage.close()
		}
	}()
	if in.Lock != nil {
		r.locked = in.Lock.Roles
	}
	in.Say("Starting galaxy role install process")
	for _, role := range wanted {
		if in.Lock == nil || !r.isQueued(role.Name) {
			r.enqueue(role, in.Force || in.ForceDeps)
		}
	}
	complete := true
	for i := 0; i < len(r.queue); i++ {
		err := r.install(r.queue[i])
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err == nil {
			continue
		}
		in.Warn(value.Problemf(r.queue[i].Pos, "- %s was NOT installed successfully: %w", r.queue[i].Name, err))
		complete = false
		if !in.IgnoreErrors {
			return errors.New("- you can use --ignore-errors to skip failed roles and finish processing the list.")
		}
	}
	if in.Lock != nil && r.locked == nil && complete {
		in.Lock.Roles = &r.pins
		in.Lock.Changed = true
	}
	return nil
}

func (r *roleInstall) isQueued(name string) bool {
	return slices.ContainsFunc(r.queue, func(q queuedRole) bool { return q.Name == name })
}

func (r *roleInstall) dir(role Role) string { return filepath.Join(r.folder, role.Name) }

func (r *roleInstall) enqueue(role Role, force bool) {
	if role.Name == role.Source && (!filepath.IsLocal(role.Name) || isFolderSource(role.Source)) {
		role.Name = filepath.Base(role.Name)
	}
	q := queuedRole{Role: role, force: force}
	_, installed := installedVersion(r.dir(role))
	if r.Lock != nil && !r.locked.find(role.Name).matches(r.dir(role)) || r.Lock == nil && (force || !installed) {
		q.fetched = r.beginFetch(role)
	}
	r.queue = append(r.queue, q)
}

func (r *roleInstall) install(q queuedRole) error {
	dest := r.dir(q.Role)
	version, installed := installedVersion(dest)
	have := Role{Name: q.Name, Version: version}
	switch {
	case r.Lock != nil && q.fetched == nil:
		if _, err := r.pinOf(q.Role); err != nil {
			return err
		}
		r.Say("- %s is already installed, skipping.", have)
		return r.enqueueDependencies(q.Role)
	case installed && (q.force || r.Lock != nil):
		r.Say("- changing role %s from %s to %s", q.Name, value.Text(version), cmp.Or(q.version(), "unspecified"))
	case installed && have.version() == q.version():
		r.Say("- %s is already installed, skipping.", q.Role)
		return nil
	case installed:
		r.warnf("- %s (%s) is already installed - use --force to change version to %s", q.Name, value.Text(version), cmp.Or(q.version(), "unspecified"))
		return nil
	case q.fetched == nil: // it went with the role whose folder it was in
		q.fetched = r.beginFetch(q.Role)
	}
	fetched, err := q.fetched()
	if fetched != nil {
		for _, line := range fetched.said {
			r.Say("%s", line)
		}
	}
	if err = cmp.Or(err, r.pool.ctx.Err()); err != nil {
		return err
	}
	if _, err := os.Lstat(dest); err == nil && !installed {
		if !q.force {
			return errors.New("the specified role " + q.Name + " appears to already exist. Use --force to replace it.")
		} else if metaFile(dest, "main") == "" {
			return errors.New(dest + " doesn't appear to contain a role. Please remove it yourself if you really want to put the role here.")
		}
	}
	if installed && !q.force && r.mayHaveLocalWork(dest, fetched.pin) {
		return errors.New(dest + " may have local work, which replacing it would lose. Move it away, or use --force.")
	}
	r.Say("- extracting %s to %s", q.Name, dest)
	if err := r.stage.place(fetched.dir, dest); err != nil {
		return err
	}
	r.pins = append(r.pins, fetched.pin)
	r.Say("- %s was installed successfully", fetched.Role)
	return r.enqueueDependencies(q.Role)
}

// dependencies returns those of meta/main.yml and meta/requirements.yml that could be fetched.
func dependencies(dir string) (roles []Role, err error) {
	main, errMain := readMeta(dir, "main")
	more, errMore := readMeta(dir, "requirements")
	if err := cmp.Or(errMain, errMore); err != nil {
		return nil, err
	}
	meta, _ := main.(*value.Map)
	listed := entries(meta, "dependencies")
	if list, ok := more.(*value.List); ok {
		listed = slices.Concat(listed, list.Items)
	} else if more != nil && value.Truth(more) {
		return nil, errors.New("its meta/requirements.yml must be a list of roles")
	}
	for _, entry := range listed {
		role, err := roleEntry(entry)
		if err != nil {
			return nil, err
		}
		if strings.Contains(role.Name+role.Source, ".") || role.SCM != "" {
			roles = append(roles, role)
		}
	}
	return roles, nil
}

func (r *roleInstall) enqueueDependencies(parent Role) error {
	if r.NoDeps {
		return nil
	}
	roles, err := dependencies(r.dir(parent))
	for _, role := range roles {
		version, installed := installedVersion(r.dir(role))
		differs := Role{Version: version}.version() != role.version()
		switch queued := r.isQueued(role.Name); {
		case queued && (!installed || r.Lock != nil):
			r.Say("- dependency %s already pending installation.", role.Name)
		case !installed || r.Lock != nil:
			r.Say("- adding dependency: %s", role)
			r.enqueue(role, r.Force || r.ForceDeps)
		case r.ForceDeps && !queued:
			if differs {
				r.Say("- changing dependent role %s from %s to %s", role.Name, value.Text(version), cmp.Or(role.version(), "unspecified"))
			}
			r.enqueue(role, true)
		case differs:
			r.warnf("- dependency %s from role %s differs from already installed version (%s), skipping", role, parent.Name, value.Text(version))
		default:
			r.Say("- dependency %s is already installed, skipping.", role.Name)
		}
	}
	return err
}
