package module

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shevek/core/module/internal/fstab"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

// ContextParts splits a context into user, role, type and, if the policy has levels, level.
func ContextParts(context string) []string { return strings.SplitN(context, ":", 4) }

// IsContext reports whether text has at least a user, a role and a type.
func IsContext(text string) bool { return len(ContextParts(text)) > 2 }

// setContext sets the parts of an SELinux context that are wanted. Without SELinux
// there is nothing to set.
func (t *Context) setContext(path string, want FileAttrs, diff *StateDiff) (bool, error) {
	parts := []string{want.SEUser, want.SERole, want.SEType, want.SELevel}
	if t.noSELinux || strings.Join(parts, "") == "" {
		return false, nil
	}
	f, err := t.Lstat(path)
	if err != nil || f.Err != nil {
		return false, err
	}
	t.noSELinux = f.Info.Context == ""
	if t.noSELinux {
		return false, nil
	}
	if !IsContext(f.Info.Context) {
		return false, Failf("failed to retrieve selinux context").With("path", path)
	}
	if err := t.fillDefaults(parts, cmp.Or(want.PolicyPath, path)); err != nil {
		return false, err
	}
	before := ContextParts(f.Info.Context)
	after := slices.Clone(before)
	for i := range after {
		after[i] = cmp.Or(parts[i], before[i])
	}
	if slices.Equal(before, after) {
		return false, nil
	}
	a, err := t.Read(system.Query{Paths: []system.PathQuery{{Path: ospath.Join(ospath.Dir(path), "."), Resolve: true}, ContentOf("/proc/self/mounts")}})
	if err != nil || hasOneContext(ospath.Join(a.Paths[0].Real, ospath.Base(path)), string(a.Paths[1].Data)) {
		return false, err
	}
	diff.Note("secontext", before, after)
	if t.Check {
		return true, nil
	}
	reason, err := t.chcon(path, strings.Join(after, ":"))
	if reason != "" {
		err = Failf("invalid selinux context: %s", reason).With("path", path, "new_context", after, "cur_context", before, "input_was", nullIfEmpty(parts))
	}
	return true, err
}

// fillDefaults replaces each _default with what the policy has for path, or with "".
func (t *Context) fillDefaults(parts []string, path string) error {
	if !slices.Contains(parts, "_default") {
		return nil
	}
	out, err := t.Probe(SbinCommand("matchpathcon", "-n", "--", path))
	standard := make([]string, len(parts))
	if text := strings.TrimSpace(string(out.Stdout)); IsContext(text) {
		copy(standard, ContextParts(text))
	} else if out.Err != nil {
		t.Warnf("The default SELinux context of %s is not known, because matchpathcon is not installed.", path)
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
			point := strings.TrimSuffix(fstab.Unescape(words[1]), "/") + "/"
			if strings.HasPrefix(path+"/", point) && len(point) >= len(nearest) {
				nearest = point
				kind = words[2]
			}
		}
	}
	return strs.ContainsAny(kind, "fuse", "nfs", "vboxsf", "ramfs", "9p", "vfat")
}

// chcon gives a path, or a link itself, a context. It returns the reason for a refusal.
func (t *Context) chcon(path, context string) (reason string, err error) {
	out, err := t.Run(CLocaleCommand("chcon", "-h", "--", context, path))
	if err != nil || out.OK() {
		return "", err
	}
	refusal := system.SpokenError("write", path, string(out.Stderr))
	if errno := refusal.Errno; errno != 0 {
		return fmt.Sprintf("[Errno %d] %s", int(errno), errno), nil
	}
	return cmp.Or(refusal.Detail, "chcon failed"), nil
}

// KeepContext gives a file that has been replaced the context of the old one, if the
// node did not carry that over.
func (t *Context) KeepContext(path string, old *system.Info) error {
	if !IsContext(old.Context) {
		return nil
	}
	f, err := t.Lstat(path)
	if err != nil || f.Info.Context == old.Context {
		return err
	}
	reason, err := t.chcon(path, old.Context)
	if reason != "" {
		return Failf("invalid selinux context: %s", reason).With("path", path)
	}
	return err
}

// RestoreContexts gives new files the contexts that the policy has for them, in place of
// what they inherited from their folders.
func (t *Context) RestoreContexts(paths ...string) error {
	if len(paths) == 0 {
		return nil
	}
	t.Seen = nil
	out, err := t.Sys.Run(t.Ctx, SbinCommand(append([]string{"restorecon", "-F", "--"}, paths...)...))
	if out.Err != nil {
		t.Warnf("New files keep the SELinux context of their folder, because restorecon cannot be run: %s.", out.Err.Reason())
	}
	return t.NoteFatal(err)
}

// SELinuxEnabled reads the answers to the Globs system.SELinuxMarkers.
func SELinuxEnabled(found [][]string) bool {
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
