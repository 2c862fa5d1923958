package finding

import (
	"cmp"
	"path"
	"slices"

	"shevek/core/system/observe"
	"shevek/core/value"
)

// Observed returns what a call found of files and accounts before it changed them.
func Observed(log *observe.Log) *value.Map {
	seen := &value.Map{}
	note := func(t Topic, subject, answer string) {
		if !seen.Has(t.Of(subject)) {
			seen.Set(t.Of(subject), value.Str(answer))
		}
	}
	closed := closedFolders(log)
	written := map[string]bool{}
	for _, step := range log.Steps {
		switch f := step.File; {
		case step.Change != nil:
			written[step.Change.Path] = true
		case step.User != nil && !IsNumber(step.User.Key) && step.User.Found == nil:
			note(AboutUser, step.User.Key, Missing)
		case step.User != nil && !IsNumber(step.User.Key):
			note(AboutUser, step.User.Key, HomeLead+step.User.Found.Home+ShellLead+step.User.Found.Shell)
		case step.Group != nil && !IsNumber(step.Group.Key) && step.Group.Found == nil:
			note(AboutGroup, step.Group.Key, Missing)
		case step.Group != nil && !IsNumber(step.Group.Key):
			note(AboutGroup, step.Group.Key, Exists)
		case step.Command != nil && !step.Command.ReadOnly && !step.Command.Probe: // it may have changed anything
			return seen
		case f != nil && path.IsAbs(f.Path) && !written[f.Path] && !observe.IsTemporary(f.Path) && !observe.IsKernels(f.Path):
			note(AboutPath, f.Path, pathAnswer(f))
			if target, ok := targetAnswer(f); ok && !written[f.Real] {
				note(AboutPath, f.Real, target)
			}
			shut := slices.ContainsFunc(closed, func(dir string) bool { return isWithin(f.Path, dir) || isWithin(f.Real, dir) })
			if f.Content == nil || f.Content.Withheld || shut || cmp.Or(f.Target, &f.Info).Perm&0o4 == 0 {
				continue
			}
			if text, ok := contentAnswer(f.Content.Bytes()); ok {
				note(AboutContent, f.Path, text)
			}
		}
	}
	return seen
}

// closedFolders returns those that not every user may enter. An encrypted recording has the files in them, which are not shown.
func closedFolders(log *observe.Log) (closed []string) {
	for _, step := range log.Steps {
		if f := step.File; f != nil && f.Err == nil && cmp.Or(f.Target, &f.Info).Kind == observe.Folder && cmp.Or(f.Target, &f.Info).Perm&0o1 == 0 {
			closed = append(closed, f.Path)
		}
	}
	return closed
}
