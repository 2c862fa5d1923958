package playbook

import (
	"cmp"
	"path/filepath"
	"strings"

	"shevek/core/value"
)

// PlayValidation returns the task that checks a play's variables against a spec in the file beside its
// playbook: site.meta.yml for site.yml. title is the play's name.
func (l *Loader) PlayValidation(play *Play, title, specName string) (*Task, error) {
	playbook := play.Context.Files[len(play.Context.Files)-1]
	stem := strings.TrimSuffix(playbook, filepath.Ext(playbook)) + ".meta"
	file := l.newBuilder(play).firstFile(stem, false, ".yml", ".yaml", ".json", "")
	var mistakes []string
	if specName == "" {
		mistakes = append(mistakes, "A play name is required when validate_argspec is True. Alternatively, set validate_argspec to the name of an argument spec.")
	}
	if file == "" {
		mistakes = append(mistakes, "A playbook meta file is required. Considered: "+stem+".yml, and the same with .yaml, .json or no extension.")
	}
	if len(mistakes) > 0 {
		return nil, value.Problemf(play.Pos, "%s", strings.Join(mistakes, " "))
	}
	data, err := l.Data(file, play.Pos)
	if err != nil {
		return nil, err
	}
	meta, _ := data.(*value.Map)
	spec := value.Field[*value.Map](value.Field[*value.Map](meta, "argument_specs"), specName)
	options := value.Field[*value.Map](spec, "options")
	if options == nil {
		return nil, value.Problemf(startOf(data, file), "No argument spec named '%s' in %s.", specName, file).
			WithRemedy("Write it under argument_specs, with a mapping of options.")
	}
	about := value.NewMap(4).Set("type", value.Str("play")).Set("name", value.Str(cmp.Or(title, specName))).
		Set("argument_spec_name", value.Str(specName)).Set("path", value.Str(file))
	args := value.NewMap(2).Set("argument_spec", options).Set("validate_args_context", about)
	return validationTask(play.Context, spec.Pos, value.Str("Validating arguments against arg spec "+specName), args), nil
}

func validationTask(c Context, pos *value.Pos, name value.String, args *value.Map) *Task {
	const action = "validate_argument_spec"
	return &Task{Context: c, Pos: pos, ActionPos: pos, Name: name, Action: action, Written: "ansible.builtin." + action, Args: []value.Value{args}}
}
