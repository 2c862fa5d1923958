package diagnose

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"shevek/core/system/observe"
	"shevek/core/value"
)

// observedFindings returns what a call found of files and accounts before it changed them.
func observedFindings(log *observe.Log) *value.Map {
	seen := &value.Map{}
	note := func(t topic, subject, answer string) {
		if !seen.Has(t.of(subject)) {
			seen.Set(t.of(subject), value.Str(answer))
		}
	}
	closed := closedFolders(log)
	written := map[string]bool{}
	for _, step := range log.Steps {
		switch f := step.File; {
		case step.Change != nil:
			written[step.Change.Path] = true
		case step.User != nil && !isNumber(step.User.Key) && step.User.Found == nil:
			note(aboutUser, step.User.Key, isMissing)
		case step.User != nil && !isNumber(step.User.Key):
			note(aboutUser, step.User.Key, homeLead+step.User.Found.Home+shellLead+step.User.Found.Shell)
		case step.Group != nil && !isNumber(step.Group.Key) && step.Group.Found == nil:
			note(aboutGroup, step.Group.Key, isMissing)
		case step.Group != nil && !isNumber(step.Group.Key):
			note(aboutGroup, step.Group.Key, exists)
		case step.Command != nil && !step.Command.ReadOnly && !step.Command.Probe: // it may have changed anything
			return seen
		case f != nil && path.IsAbs(f.Path) && !written[f.Path] && !observe.IsTemporary(f.Path) && !observe.IsKernels(f.Path):
			note(aboutPath, f.Path, pathAnswer(f))
			shut := slices.ContainsFunc(closed, func(dir string) bool { return isWithin(f.Path, dir) || isWithin(f.Real, dir) })
			if f.Content == nil || f.Content.Withheld || shut || cmp.Or(f.Target, &f.Info).Perm&0o4 == 0 {
				continue
			}
			if text, ok := contentAnswer(f.Content.Bytes()); ok {
				note(aboutContent, f.Path, text)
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

// addObserved adds what a module found, and what its commands printed unless that is its result.
func (c *clues) addObserved(log *observe.Log, runsOneCommand bool) {
	first := len(c.list)
	c.addFindings(observedFindings(log))
	for i := first; i < len(c.list); i++ {
		c.list[i].before = true
	}
	for _, step := range log.Steps {
		if cmd := step.Command; cmd != nil && !runsOneCommand && cmd.Code == 0 && cmd.Err == nil && !cmd.Stdout.Withheld {
			name := "output of " + strings.Join(cmd.Argv, " ")
			c.list = append(c.list, clue{kind: KindOutput, name: name, value: cmd.Stdout.Text, fold: name, weight: weightOutput})
		}
	}
}
