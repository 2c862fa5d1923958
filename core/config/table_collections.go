package config

import "shevek/core/value"

func doasSettings() []Setting {
	return []Setting{
		{Name: "become_exe", Honoured: true, Kind: Text, Default: value.Str("doas"),
			ini: "privilege_escalation.become_exe doas_become_plugin.executable", env: "ANSIBLE_BECOME_EXE ANSIBLE_DOAS_EXE", vars: "ansible_become_exe ansible_doas_exe",
			Doc: "The doas program."},
		{Name: "become_flags", Honoured: true, Kind: Text, Default: value.Str(""),
			ini: "privilege_escalation.become_flags doas_become_plugin.flags", env: "ANSIBLE_BECOME_FLAGS ANSIBLE_DOAS_FLAGS", vars: "ansible_become_flags ansible_doas_flags",
			Doc: "Options for doas."},
		{Name: "become_pass", Honoured: true, Kind: Text, Secret: true,
			ini: "doas_become_plugin.password", env: "ANSIBLE_BECOME_PASS ANSIBLE_DOAS_PASS", vars: "ansible_become_password ansible_become_pass ansible_doas_pass",
			Doc: "Password to give to doas."},
		{Name: "become_user", Honoured: true, Kind: Text, Default: value.Str("root"),
			ini: "privilege_escalation.become_user doas_become_plugin.user", env: "ANSIBLE_BECOME_USER ANSIBLE_DOAS_USER", vars: "ansible_become_user ansible_doas_user",
			Doc: "The user to become."},
		{Name: "prompt_l10n", Honoured: true, Kind: Words, Default: value.NewList(), ini: "doas_become_plugin.localized_prompts", env: "ANSIBLE_DOAS_PROMPT_L10N", vars: "ansible_doas_prompt_l10n",
			Doc: "Words for 'password' in the prompt of doas."},
	}
}

func dockerSettings() []Setting {
	return []Setting{
		{Name: "container_timeout", Honoured: true, Kind: Integer, Default: value.NewInt(10),
			ini: "defaults.timeout docker_connection.timeout", env: "ANSIBLE_TIMEOUT ANSIBLE_DOCKER_TIMEOUT", vars: "ansible_docker_timeout",
			Doc: "Seconds to wait for the become prompt in a container."},
		{Name: "docker_extra_args", Honoured: true, Kind: Untyped, Default: value.Str(""), ini: "docker_connection.extra_cli_args", vars: "ansible_docker_extra_args",
			Doc: "Options for docker, which go before exec."},
		{Name: "extra_env", Honoured: true, Kind: Raw, Secret: true, vars: "ansible_docker_extra_env",
			Doc: "A dictionary of environment variables for commands in the container."},
		{Name: "privileged", Honoured: true, Kind: Boolean, Default: no, ini: "docker_connection.privileged", env: "ANSIBLE_DOCKER_PRIVILEGED", vars: "ansible_docker_privileged",
			Doc: "Run commands with docker exec --privileged."},
		{Name: "remote_addr", Honoured: true, Kind: Untyped, Default: value.Str("inventory_hostname"), vars: "inventory_hostname ansible_host ansible_docker_host",
			Doc: "The container."},
		{Name: "remote_user", Honoured: true, Kind: Untyped, ini: "defaults.remote_user", env: "ANSIBLE_REMOTE_USER", vars: "ansible_user ansible_docker_user",
			Doc: "The user in the container."},
		{Name: "working_dir", Honoured: true, Kind: Text, ini: "docker_connection.working_dir", env: "ANSIBLE_DOCKER_WORKING_DIR", vars: "ansible_docker_working_dir",
			Doc: "The folder in which commands start."},
	}
}

func podmanSettings() []Setting {
	return []Setting{
		{Name: "container_timeout", Kind: Integer, Default: value.NewInt(0), ini: "defaults.podman_timeout", env: "ANSIBLE_PODMAN_TIMEOUT", vars: "ansible_podman_timeout",
			Doc: "Seconds that a command in the container may take."},
		{Name: "extra_env_vars", Honoured: true, Kind: Raw, Secret: true, vars: "ansible_podman_extra_env",
			Doc: "A dictionary of environment variables for commands in the container."},
		{Name: "podman_executable", Honoured: true, Kind: Untyped, Default: value.Str("podman"), ini: "defaults.podman_executable", env: "ANSIBLE_PODMAN_EXECUTABLE", vars: "ansible_podman_executable",
			Doc: "The podman program."},
		{Name: "podman_extra_args", Honoured: true, Kind: Untyped, Default: value.Str(""), ini: "defaults.podman_extra_args", env: "ANSIBLE_PODMAN_EXTRA_ARGS", vars: "ansible_podman_extra_args",
			Doc: "Options for podman, which go before exec."},
		{Name: "privilege_escalation_method", Kind: Text, Default: value.Str("auto"), vars: "ansible_podman_privilege_escalation",
			Doc: "How to become root in the container, apart from become."},
		{Name: "remote_addr", Honoured: true, Kind: Untyped, Default: value.Str("inventory_hostname"), vars: "inventory_hostname ansible_podman_host ansible_host",
			Doc: "The container."},
		{Name: "remote_user", Honoured: true, Kind: Untyped, ini: "defaults.remote_user", env: "ANSIBLE_REMOTE_USER", vars: "ansible_user",
			Doc: "The user in the container."},
		{Name: "working_directory", Honoured: true, Kind: Text, vars: "ansible_podman_working_directory",
			Doc: "The folder in which commands start."},
	}
}
