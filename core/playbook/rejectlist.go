package playbook

import (
	"errors"
	"io/fs"

	"shevek/core/value"
)

// RejectList is the modules that the file of plugin_filters_cfg forbids. The zero value forbids none.
type RejectList struct {
	file  string
	names []string
}

// ReadRejectList reads the file, or with "" the machine's own, which need not exist.
func ReadRejectList(file string) (RejectList, error) {
	optional := file == ""
	if optional {
		file = "/etc/ansible/plugin_filters.yml"
	}
	data, err := value.Reader{}.File(file)
	if optional && errors.Is(err, fs.ErrNotExist) {
		return RejectList{}, nil
	}
	if err != nil {
		return RejectList{}, value.Because(err, nil, "Cannot read the plugin filter file")
	}
	m, _ := data.(*value.Map)
	if version, _ := m.Get("filter_version"); value.Text(version) != "1.0" {
		return RejectList{}, value.Problemf(startOf(data, file), "A plugin filter file must have filter_version: '1.0'.")
	}
	f := newFields(filterKind, m)
	f.take("filter_version")
	list := RejectList{file: file, names: value.Texts(f.list("module_rejectlist"))}
	return list, f.done()
}

// checkAllowed refuses a task whose module is rejected, under whichever of its names.
func (l *Loader) checkAllowed(t *Task) *value.Problem {
	for _, name := range l.Rejected.names {
		action, _ := l.Actions.Resolve(name, nil)
		if name == t.Written || name == t.Action || action != "" && action == t.Action {
			return &value.Problem{
				Summary: "couldn't resolve module/action '" + t.Written + "'. It is on the reject list in " + l.Rejected.file + ".",
				Pos:     t.Pos, Err: ErrUnknownAction,
			}
		}
	}
	return nil
}
