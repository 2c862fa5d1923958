package module

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

// contextParts splits a context into user, role, type and, if the policy has levels, level.
func contextParts(context string) []string { return strings.SplitN(context, ":", 4) }

func isContext(text string) bool { return len(contextParts(text)) > 2 }

// setContext sets the parts of an SELinux context that are wanted. Without SELinux
// there is nothing to set.
func (t *task) setContext(path string, want fileAttrs, diff *stateDiff) (bool, error) {
	parts := []string{want.SEUser, want.SERole, want.SEType, want.SELevel}
	if t.noSELinux || strings.Join(parts, "") == "" {
		return false, nil
	}
	f, err := t.lstat(path)
	if err != nil || f.Err != nil {
		return false, err
	}
	if t.noSELinux = f.Info.Context == ""; t.noSELinux {
		return false, nil
	}
	if !isContext(f.Info.Context) {
		return false, failf("failed to retrieve selinux context").with("path", path)
	}
	if err := t.fillDefaults(parts, cmp.Or(want.policyPath, path)); err != nil {
		return false, err
	}
	before := contextParts(f.Info.Context)
	after := slices.Clone(before)
	for i := range after {
		after[i] = cmp.Or(parts[i], before[i])
	}
	if slices.Equal(before, after) {
		return false, nil
	}
	a, err := t.read(system.Query{Paths: []system.PathQuery{{Path: ospath.Join(ospath.Dir(path), "."), Resolve: true}, contentOf("/proc/self/mounts")}})
	if err != nil || hasOneContext(ospath.Join(a.Paths[0].Real, ospath.Base(path)), string(a.Paths[1].Data)) {
		return false, err
	}
	diff.note("secontext", before, after)
	if t.Check {
		return true, nil
	}
	reason, err := t.chcon(path, strings.Join(after, ":"))
	if reason != "" {
		err = failf("invalid selinux context: %s", reason).with("path", path, "new_context", after, "cur_context", before, "input_was", nullIfEmpty(parts))
	}
	return true, err
}

// fillDefaults replaces each _default with what the policy has for path, or with "".
func (t *task) fillDefaults(parts []string, path string) error {
	if !slices.Contains(parts, "_default") {
		return nil
	}
	out, err := t.probe(admin("matchpathcon", "-n", "--", path))
	standard := make([]string, len(parts))
	if text := strings.TrimSpace(string(out.Stdout)); isContext(text) {
		copy(standard, contextParts(text))
	} else if out.Err != nil {
		t.warnf("The default SELinux context of %s is not known, because matchpathcon is not installed.", path)
	}
	for i, part := range parts {
		if part == "_default" {
			parts[i] = standard[i]
		}
	}
	return err
}

// hasOneContext reports whether an absolute path is on a file system whose files all
// have the context of the mount.
func hasOneContext(path, mounts string) bool {
	var nearest, kind string
	for line := range strings.Lines(mounts) {
		if words := strings.Fields(line); len(words) > 2 {
			point := strings.TrimSuffix(unescapeFstab(words[1]), "/") + "/"
			if strings.HasPrefix(path+"/", point) && len(point) >= len(nearest) {
				nearest, kind = point, words[2]
			}
		}
	}
	return containsAny(kind, "fuse", "nfs", "vboxsf", "ramfs", "9p", "vfat")
}

// chcon gives a path, or a link itself, a context. It returns the reason for a refusal.
func (t *task) chcon(path, context string) (reason string, err error) {
	out, err := t.run(plain("chcon", "-h", "--", context, path))
	if err != nil || out.OK() {
		return "", err
	}
	refusal := system.SpokenError("write", path, string(out.Stderr))
	if errno := refusal.Errno; errno != 0 {
		return fmt.Sprintf("[Errno %d] %s", int(errno), errno), nil
	}
	return cmp.Or(refusal.Detail, "chcon failed"), nil
}

// keepContext gives a file that has been replaced the context of the old one, if the
// node did not carry that over.
func (t *task) keepContext(path string, old *system.Info) error {
	if !isContext(old.Context) {
		return nil
	}
	f, err := t.lstat(path)
	if err != nil || f.Info.Context == old.Context {
		return err
	}
	reason, err := t.chcon(path, old.Context)
	if reason != "" {
		return failf("invalid selinux context: %s", reason).with("path", path)
	}
	return err
}

// restoreContexts gives new files the contexts that the policy has for them, in place of
// what they inherited from their folders.
func (t *task) restoreContexts(paths ...string) error {
	if len(paths) == 0 {
		return nil
	}
	t.seen = nil
	out, err := t.sys.Run(t.ctx, admin(append([]string{"restorecon", "-F", "--"}, paths...)...))
	if out.Err != nil {
		t.warnf("New files keep the SELinux context of their folder, because restorecon cannot be run: %s.", out.Err.Reason())
	}
	return t.note(err)
}

// selinuxEnabled reads the answers to the Globs system.SELinuxMarkers.
func selinuxEnabled(found [][]string) bool {
	return !slices.ContainsFunc(found, func(matches []string) bool { return len(matches) == 0 })
}

func nullIfEmpty(texts []string) *value.List {
	list := value.NewList()
	for _, text := range texts {
		if text == "" {
			list.Items = append(list.Items, value.Null{})
		} else {
			list.Items = append(list.Items, value.Str(text))
		}
	}
	return list
}
