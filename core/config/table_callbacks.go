package config

import "shevek/core/value"

// Handles of the options of callbacks other than the default one.
const (
	JSONIndent              Int    = "ansible.posix.json.json_indent"
	JSONLinesIndent         Int    = "ansible.posix.jsonl.json_indent"
	JUnitFailOnChange       String = "junit.fail_on_change"
	JUnitFailOnIgnore       String = "junit.fail_on_ignore"
	JUnitHideArguments      String = "junit.hide_task_arguments"
	JUnitIncludeSetup       String = "junit.include_setup_tasks_in_report"
	JUnitOutOfTree          String = "junit.replace_out_of_tree_path"
	JUnitOutputDir          String = "junit.output_dir"
	JUnitPrefix             String = "junit.test_case_prefix"
	JUnitRelativePath       String = "junit.task_relative_path"
	JUnitTaskClass          String = "junit.task_class"
	ProfileRolesSummaryOnly Bool   = "ansible.posix.profile_roles.summary_only"
	ProfileTasksLimit       String = "ansible.posix.profile_tasks.output_limit"
	ProfileTasksOrder       String = "ansible.posix.profile_tasks.sort_order"
	ProfileTasksSummaryOnly Bool   = "ansible.posix.profile_tasks.summary_only"
	TreeDirectory           String = "tree.directory"
)

func jsonSettings(indent int) []Setting {
	return []Setting{
		{Name: "json_indent", Honoured: true, Kind: Integer, Default: value.NewInt(indent), ini: "defaults.json_indent", env: "ANSIBLE_JSON_INDENT",
			Doc: "Spaces for each level; 0 puts a document on one line."},
	}
}

func junitSettings() []Setting {
	return []Setting{
		{Name: "fail_on_change", Honoured: true, Kind: Untyped, Default: no, env: "JUNIT_FAIL_ON_CHANGE",
			Doc: "If 'true', a change is a failure."},
		{Name: "fail_on_ignore", Honoured: true, Kind: Untyped, Default: no, env: "JUNIT_FAIL_ON_IGNORE",
			Doc: "If 'true', an ignored error is a failure."},
		{Name: "hide_task_arguments", Honoured: true, Kind: Untyped, Default: no, env: "JUNIT_HIDE_TASK_ARGUMENTS",
			Doc: "If 'true', the names of test cases have no arguments."},
		{Name: "include_setup_tasks_in_report", Honoured: true, Kind: Untyped, Default: yes, env: "JUNIT_INCLUDE_SETUP_TASKS_IN_REPORT",
			Doc: "If 'false', gathering facts is no test case."},
		{Name: "output_dir", Honoured: true, Kind: Untyped, Default: value.Str("~/.ansible.log"), env: "JUNIT_OUTPUT_DIR",
			Doc: "Folder for the reports."},
		{Name: "replace_out_of_tree_path", Honoured: true, Kind: Untyped, Default: value.Str("none"), env: "JUNIT_REPLACE_OUT_OF_TREE_PATH",
			Doc: "Stands for the folder of a task file outside task_relative_path."},
		{Name: "task_class", Honoured: true, Kind: Untyped, Default: no, env: "JUNIT_TASK_CLASS",
			Doc: "If 'true', the tasks of a file are one class."},
		{Name: "task_relative_path", Honoured: true, Kind: Untyped, Default: value.Str("none"), env: "JUNIT_TASK_RELATIVE_PATH",
			Doc: "Folder that the names of classes start from."},
		{Name: "test_case_prefix", Honoured: true, Kind: Untyped, Default: value.Str("<empty>"), env: "JUNIT_TEST_CASE_PREFIX",
			Doc: "Only tasks whose names start with this, and those that fail, are test cases."},
	}
}

func profileRolesSettings() []Setting {
	return []Setting{
		{Name: "summary_only", Honoured: true, Kind: Boolean, Default: no, ini: "callback_profile_roles.summary_only", env: "PROFILE_ROLES_SUMMARY_ONLY",
			Doc: "Show no time under each task's banner."},
	}
}

func profileTasksSettings() []Setting {
	return []Setting{
		{Name: "output_limit", Honoured: true, Kind: Untyped, Default: value.NewInt(20),
			ini: "callback_profile_tasks.task_output_limit", env: "PROFILE_TASKS_TASK_OUTPUT_LIMIT",
			Doc: "How many tasks the summary has, or 'all'."},
		{Name: "sort_order", Honoured: true, Kind: Untyped, Default: value.Str("descending"),
			ini: "callback_profile_tasks.sort_order", env: "PROFILE_TASKS_SORT_ORDER", choices: "descending ascending none",
			Doc: "Order of the summary, by time taken."},
		{Name: "summary_only", Honoured: true, Kind: Boolean, Default: no, ini: "callback_profile_tasks.summary_only", env: "PROFILE_TASKS_SUMMARY_ONLY",
			Doc: "Show no time under each task's banner."},
	}
}

func treeSettings() []Setting {
	return []Setting{
		{Name: "directory", Honoured: true, Kind: Path, Default: value.Str("~/.ansible/tree"), ini: "callback_tree.directory", env: "ANSIBLE_CALLBACK_TREE_DIR",
			Doc: "Folder for each host's result."},
	}
}
