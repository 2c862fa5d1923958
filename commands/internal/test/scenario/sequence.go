package scenario

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/form"
	"shevek/core/value"
)

// readSteps reads the test sequence. The sequences of Molecule's other commands play no part in a test.
func (m *molecule) readSteps(playbooks *value.Map) {
	section := m.Fields(m.MappingAt(m.top, "scenario"), "name", "test_sequence", "check_sequence", "cleanup_sequence", "converge_sequence",
		"create_sequence", "dependency_sequence", "destroy_sequence", "idempotence_sequence", "lint_sequence", "prepare_sequence",
		"side_effect_sequence", "syntax_sequence", "verify_sequence")
	playbooks = overlay(playbooks, value.Field[*value.Map](playbooks, m.driver))
	for name, v := range playbooks.All() {
		known := []string{"create", "prepare", "converge", "side_effect", "verify", "cleanup", "destroy"}
		if _, ofDriver := v.(*value.Map); name == string(Check) {
			m.withoutEffect(playbooks, name)
		} else if !ofDriver && !slices.Contains(known, name) {
			m.Fail(playbooks.KeyPos(name), "No step has a playbook named '%s'.", name).WithRemedy(form.Nearest(name, known, "playbooks"))
		}
	}
	sequence := form.List(section, "test_sequence")
	if !section.Has("test_sequence") {
		sequence = value.Strs(strings.Fields("dependency syntax create prepare converge idempotence side_effect verify cleanup destroy")).Items
	}
	verifier := m.Fields(m.MappingAt(m.top, "verifier"), "name", "enabled", "env", "options", "directory", "additional_files_or_dirs", "lint")
	m.withoutEffect(verifier, "lint")
	m.Environ = WithEnv(m.Environ, "MOLECULE_VERIFIER_NAME="+cmp.Or(m.TextAt(verifier, "name"), "ansible"),
		"MOLECULE_VERIFIER_TEST_DIRECTORY="+m.testFolder(verifier))
	for _, entry := range sequence {
		if step, needed := m.step(entry, playbooks, verifier); needed {
			m.Steps = append(m.Steps, step)
		}
	}
}

func (m *molecule) step(entry value.Value, playbooks, verifier *value.Map) (step Step, needed bool) {
	name, operands, _ := strings.Cut(strings.TrimSpace(m.Text(entry)), " ")
	step.Kind = Kind(name)
	if operands != "" && step.Kind != SideEffect && step.Kind != Verify {
		m.Fail(value.PosOf(entry), "Only side_effect and verify take the names of files.")
	}
	switch step.Kind {
	case "lint":
		m.warnf("%s: there is no step lint, here or in Molecule.", value.PosOf(entry))
		return step, false
	case Dependency:
		return step, true
	case Create, Destroy:
		if own := m.playbook(playbooks, step.Kind); own != "" && !m.opts.replacesNodes() {
			at := cmp.Or(playbooks.KeyPos(name), &value.Pos{Source: &value.Source{Name: own}})
			m.Fail(at, "Shevek starts and removes a scenario's containers itself, and cannot run a %s playbook.", name).
				WithRemedy("Molecule needs none for this driver either. " + replaceNodes)
		}
		return step, true
	case Syntax, Converge, Check, Idempotence:
		step.Playbooks = []string{under(m.dir, cmp.Or(m.TextAt(playbooks, string(Converge)), firstExisting(m.dir, "converge.yml", "converge.yaml", "playbook.yml"), "converge.yml"))}
		return step, true
	case Verify:
		if !m.FlagOr(verifier, "enabled", true) {
			return step, false
		}
		if tool := cmp.Or(m.TextAt(verifier, "name"), "ansible"); tool != "ansible" {
			step.Unsupported = value.Problemf(verifier.KeyPos("name"), "Shevek does not support the verifier '%s', only ansible.", tool).
				WithRemedy("Add --skip verify to go without its tests, or --keep to run them yourself.")
			tests, _ := os.ReadDir(m.testFolder(verifier)) // with none, Molecule has nothing to run either
			return step, tool != "testinfra" || len(tests) > 0 || operands != "" || verifier.Has("additional_files_or_dirs")
		}
		step.Environ = envEntries(m.MappingAt(verifier, "env"))
	case Prepare, SideEffect, Cleanup:
	default:
		m.Fail(value.PosOf(entry), "'%s' is not a step.", name).WithRemedy(form.Nearest(name, Kinds(), "steps"))
		return step, false
	}
	for file := range strings.FieldsSeq(operands) {
		step.Playbooks = append(step.Playbooks, under(m.dir, file))
	}
	if step.Playbooks == nil {
		step.Playbooks = slices.DeleteFunc([]string{m.playbook(playbooks, step.Kind)}, func(path string) bool { return path == "" })
	}
	return step, len(step.Playbooks) > 0
}

func (m *molecule) testFolder(verifier *value.Map) string {
	return under(m.dir, cmp.Or(m.TextAt(verifier, "directory"), "tests"))
}

// playbook returns the file of a step that need not have one, or "".
func (m *molecule) playbook(playbooks *value.Map, kind Kind) string {
	named := m.TextAt(playbooks, string(kind))
	if named == "" {
		return firstExisting(m.dir, string(kind)+".yml", string(kind)+".yaml")
	}
	if path := under(m.dir, named); exists(path) {
		return path
	}
	m.warnf("%s: there is no %s, so the step %s is left out, as in Molecule.", playbooks.KeyPos(string(kind)), filepath.Clean(named), kind)
	return ""
}
