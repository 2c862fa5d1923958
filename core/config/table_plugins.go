package config

import "shevek/core/value"

func sshSettings() []Setting {
	return []Setting{
		{Name: "control_path", Honoured: true, Kind: Text, ini: "ssh_connection.control_path", env: "ANSIBLE_SSH_CONTROL_PATH", vars: "ansible_control_path",
			Doc: "Socket for OpenSSH's connection sharing."},
		{Name: "control_path_dir", Honoured: true, Kind: Text, Default: value.Str("~/.ansible/cp"),
			ini: "ssh_connection.control_path_dir", env: "ANSIBLE_SSH_CONTROL_PATH_DIR", vars: "ansible_control_path_dir",
			Doc: "Folder for the sockets of OpenSSH's connection sharing."},
		{Name: "host", Honoured: true, Kind: Text, Default: value.Str("inventory_hostname"), vars: "inventory_hostname ansible_host ansible_ssh_host",
			Doc: "Name or address to connect to."},
		{Name: "host_key_checking", Honoured: true, Kind: Boolean, Default: yes,
			ini: "defaults.host_key_checking ssh_connection.host_key_checking", env: "ANSIBLE_HOST_KEY_CHECKING ANSIBLE_SSH_HOST_KEY_CHECKING", vars: "ansible_host_key_checking ansible_ssh_host_key_checking",
			Doc: "Check the host's key against known_hosts."},
		{Name: "password", Honoured: true, Kind: Text, Secret: true, vars: "ansible_password ansible_ssh_pass ansible_ssh_password",
			Doc: "Password to log in with."},
		{Name: "password_mechanism", Kind: Text, Default: value.Str("ssh_askpass"),
			ini: "ssh_connection.password_mechanism", env: "ANSIBLE_SSH_PASSWORD_MECHANISM", vars: "ansible_ssh_password_mechanism", choices: "ssh_askpass sshpass disable",
			Doc: "How the password reaches OpenSSH's client."},
		{Name: "pipelining", Honoured: true, Kind: Boolean, Default: no,
			ini: "defaults.pipelining connection.pipelining ssh_connection.pipelining", env: "ANSIBLE_PIPELINING ANSIBLE_SSH_PIPELINING", vars: "ansible_pipelining ansible_ssh_pipelining",
			Doc: "Send modules on standard input instead of as files."},
		{Name: "pkcs11_provider", Honoured: true, Kind: Text, Default: value.Str(""),
			ini: "ssh_connection.pkcs11_provider", env: "ANSIBLE_PKCS11_PROVIDER", vars: "ansible_ssh_pkcs11_provider",
			Doc: "Library for a smart card that holds the key."},
		{Name: "port", Honoured: true, Kind: Integer, ini: "defaults.remote_port", env: "ANSIBLE_REMOTE_PORT", vars: "ansible_port ansible_ssh_port",
			Doc: "Port to connect to."},
		{Name: "private_key", Kind: Text, Secret: true, env: "ANSIBLE_PRIVATE_KEY", vars: "ansible_private_key ansible_ssh_private_key",
			Doc: "The key to log in with, as text."},
		{Name: "private_key_file", Honoured: true, Kind: Text,
			ini: "defaults.private_key_file", env: "ANSIBLE_PRIVATE_KEY_FILE", vars: "ansible_private_key_file ansible_ssh_private_key_file",
			Doc: "File of the key to log in with."},
		{Name: "private_key_passphrase", Kind: Text, Secret: true,
			env: "ANSIBLE_PRIVATE_KEY_PASSPHRASE", vars: "ansible_private_key_passphrase ansible_ssh_private_key_passphrase",
			Doc: "Passphrase of private_key."},
		{Name: "reconnection_retries", Honoured: true, Kind: Integer, Default: value.NewInt(0),
			ini: "connection.retries ssh_connection.retries", env: "ANSIBLE_SSH_RETRIES", vars: "ansible_ssh_retries",
			Doc: "How many more times to try a connection that failed."},
		{Name: "remote_user", Honoured: true, Kind: Text, ini: "defaults.remote_user", env: "ANSIBLE_REMOTE_USER", vars: "ansible_user ansible_ssh_user",
			Doc: "User to log in as."},
		{Name: "scp_executable", Kind: Text, Default: value.Str("scp"),
			ini: "ssh_connection.scp_executable", env: "ANSIBLE_SCP_EXECUTABLE", vars: "ansible_scp_executable",
			Doc: "The scp program."},
		{Name: "scp_extra_args", Honoured: true, Kind: Text, Default: value.Str(""),
			ini: "ssh_connection.scp_extra_args", env: "ANSIBLE_SCP_EXTRA_ARGS", vars: "ansible_scp_extra_args",
			Doc: "Further options for scp."},
		{Name: "sftp_batch_mode", Kind: Boolean, Default: yes,
			ini: "ssh_connection.sftp_batch_mode", env: "ANSIBLE_SFTP_BATCH_MODE", vars: "ansible_sftp_batch_mode",
			Doc: "Run sftp in batch mode."},
		{Name: "sftp_executable", Kind: Text, Default: value.Str("sftp"),
			ini: "ssh_connection.sftp_executable", env: "ANSIBLE_SFTP_EXECUTABLE", vars: "ansible_sftp_executable",
			Doc: "The sftp program."},
		{Name: "sftp_extra_args", Honoured: true, Kind: Text, Default: value.Str(""),
			ini: "ssh_connection.sftp_extra_args", env: "ANSIBLE_SFTP_EXTRA_ARGS", vars: "ansible_sftp_extra_args",
			Doc: "Further options for sftp."},
		{Name: "ssh_args", Honoured: true, Kind: Text, Default: value.Str("-C -o ControlMaster=auto -o ControlPersist=60s"),
			ini: "ssh_connection.ssh_args", env: "ANSIBLE_SSH_ARGS", vars: "ansible_ssh_args",
			Doc: "Base options for every OpenSSH program."},
		{Name: "ssh_common_args", Honoured: true, Kind: Text, Default: value.Str(""),
			ini: "ssh_connection.ssh_common_args", env: "ANSIBLE_SSH_COMMON_ARGS", vars: "ansible_ssh_common_args",
			Doc: "Further options for every OpenSSH program."},
		{Name: "ssh_executable", Honoured: true, Kind: Text, Default: value.Str("ssh"),
			ini: "ssh_connection.ssh_executable", env: "ANSIBLE_SSH_EXECUTABLE", vars: "ansible_ssh_executable",
			Doc: "The ssh program."},
		{Name: "ssh_extra_args", Honoured: true, Kind: Text, Default: value.Str(""),
			ini: "ssh_connection.ssh_extra_args", env: "ANSIBLE_SSH_EXTRA_ARGS", vars: "ansible_ssh_extra_args",
			Doc: "Further options for ssh alone."},
		{Name: "ssh_transfer_method", Honoured: true, Kind: Text, Default: value.Str("smart"),
			ini: "ssh_connection.transfer_method", env: "ANSIBLE_SSH_TRANSFER_METHOD", vars: "ansible_ssh_transfer_method", choices: "piped scp sftp smart",
			Doc: "How files travel."},
		{Name: "sshpass_prompt", Honoured: true, Kind: Text, Default: value.Str(""),
			ini: "ssh_connection.sshpass_prompt", env: "ANSIBLE_SSHPASS_PROMPT", vars: "ansible_sshpass_prompt",
			Doc: "Text by which a password prompt is recognised."},
		{Name: "timeout", Honoured: true, Kind: Integer, Default: value.NewInt(10),
			ini: "defaults.timeout ssh_connection.timeout", env: "ANSIBLE_TIMEOUT ANSIBLE_SSH_TIMEOUT", vars: "ansible_ssh_timeout",
			Doc: "Seconds to wait for the connection."},
		{Name: "use_tty", Honoured: true, Kind: Boolean, Default: yes, ini: "ssh_connection.usetty", env: "ANSIBLE_SSH_USETTY", vars: "ansible_ssh_use_tty",
			Doc: "Ask for a terminal when running a module file."},
		{Name: "verbosity", Kind: Integer, Default: value.NewInt(0),
			ini: "ssh_connection.verbosity", env: "ANSIBLE_SSH_VERBOSITY", vars: "ansible_ssh_verbosity",
			Doc: "How many -v OpenSSH's programs get."},
	}
}

func suSettings() []Setting {
	return []Setting{
		{Name: "become_exe", Honoured: true, Kind: Untyped, Default: value.Str("su"),
			ini: "privilege_escalation.become_exe su_become_plugin.executable", env: "ANSIBLE_BECOME_EXE ANSIBLE_SU_EXE", vars: "ansible_become_exe ansible_su_exe",
			Doc: "The su program."},
		{Name: "become_flags", Honoured: true, Kind: Untyped, Default: value.Str(""),
			ini: "privilege_escalation.become_flags su_become_plugin.flags", env: "ANSIBLE_BECOME_FLAGS ANSIBLE_SU_FLAGS", vars: "ansible_become_flags ansible_su_flags",
			Doc: "Options for su."},
		{Name: "become_pass", Honoured: true, Kind: Untyped, Secret: true,
			ini: "su_become_plugin.password", env: "ANSIBLE_BECOME_PASS ANSIBLE_SU_PASS", vars: "ansible_become_password ansible_become_pass ansible_su_pass",
			Doc: "Password to give to su."},
		{Name: "become_user", Honoured: true, Kind: Untyped, Default: value.Str("root"),
			ini: "privilege_escalation.become_user su_become_plugin.user", env: "ANSIBLE_BECOME_USER ANSIBLE_SU_USER", vars: "ansible_become_user ansible_su_user",
			Doc: "The user to become."},
		{Name: "prompt_l10n", Honoured: true, Kind: Words, Default: value.NewList(), ini: "su_become_plugin.localized_prompts", env: "ANSIBLE_SU_PROMPT_L10N", vars: "ansible_su_prompt_l10n",
			Doc: "Words for 'password' in su's prompt."},
	}
}

func sudoSettings() []Setting {
	return []Setting{
		{Name: "become_exe", Honoured: true, Kind: Untyped, Default: value.Str("sudo"),
			ini: "privilege_escalation.become_exe sudo_become_plugin.executable", env: "ANSIBLE_BECOME_EXE ANSIBLE_SUDO_EXE", vars: "ansible_become_exe ansible_sudo_exe",
			Doc: "The sudo program."},
		{Name: "become_flags", Honoured: true, Kind: Untyped, Default: value.Str("-H -S -n"),
			ini: "privilege_escalation.become_flags sudo_become_plugin.flags", env: "ANSIBLE_BECOME_FLAGS ANSIBLE_SUDO_FLAGS", vars: "ansible_become_flags ansible_sudo_flags",
			Doc: "Options for sudo."},
		{Name: "become_pass", Honoured: true, Kind: Untyped, Secret: true,
			ini: "sudo_become_plugin.password", env: "ANSIBLE_BECOME_PASS ANSIBLE_SUDO_PASS", vars: "ansible_become_password ansible_become_pass ansible_sudo_pass",
			Doc: "Password to give to sudo."},
		{Name: "become_user", Honoured: true, Kind: Untyped, Default: value.Str("root"),
			ini: "privilege_escalation.become_user sudo_become_plugin.user", env: "ANSIBLE_BECOME_USER ANSIBLE_SUDO_USER", vars: "ansible_become_user ansible_sudo_user",
			Doc: "The user to become."},
		{Name: "sudo_chdir", Honoured: true, Kind: Text, ini: "sudo_become_plugin.chdir", env: "ANSIBLE_SUDO_CHDIR", vars: "ansible_sudo_chdir",
			Doc: "Folder that sudo changes to."},
	}
}

func shSettings() []Setting {
	return []Setting{
		{Name: "admin_users", Honoured: true, Kind: Words, Default: words("root toor"), ini: "defaults.admin_users", env: "ANSIBLE_ADMIN_USERS", vars: "ansible_admin_users",
			Doc: "Users who can read any file, so that nothing need be opened up for them."},
		{Name: "async_dir", Honoured: true, Kind: Untyped, Default: value.Str("~/.ansible_async"),
			ini: "defaults.async_dir", env: "ANSIBLE_ASYNC_DIR", vars: "ansible_async_dir",
			Doc: "Folder for the status of async jobs on the node."},
		{Name: "common_remote_group", Honoured: true, Kind: Untyped,
			ini: "defaults.common_remote_group", env: "ANSIBLE_COMMON_REMOTE_GROUP", vars: "ansible_common_remote_group",
			Doc: "A group of both the login user and the become user, for sharing temporary files."},
		{Name: "remote_tmp", Honoured: true, Kind: Untyped, Default: value.Str("~/.ansible/tmp"),
			ini: "defaults.remote_tmp", env: "ANSIBLE_REMOTE_TEMP ANSIBLE_REMOTE_TMP", vars: "ansible_remote_tmp",
			Doc: "Folder for temporary files on the node."},
		{Name: "system_tmpdirs", Honoured: true, Kind: Words, Default: words("/var/tmp /tmp"),
			ini: "defaults.system_tmpdirs", env: "ANSIBLE_SYSTEM_TMPDIRS", vars: "ansible_system_tmpdirs",
			Doc: "Folders for temporary files that an unprivileged become user must reach."},
		{Name: "world_readable_temp", Honoured: true, Kind: Boolean, Default: no,
			ini: "defaults.allow_world_readable_tmpfiles", env: "ANSIBLE_SHELL_ALLOW_WORLD_READABLE_TEMP", vars: "ansible_shell_allow_world_readable_temp",
			Doc: "As a last resort, let everyone on the node read temporary files."},
	}
}

func callbackSettings() []Setting {
	return []Setting{
		{Name: "check_mode_markers", Honoured: true, Kind: Boolean, Default: no, ini: "defaults.check_mode_markers", env: "ANSIBLE_CHECK_MODE_MARKERS",
			Doc: "Mark the banners of what runs in check mode."},
		{Name: "display_failed_stderr", Honoured: true, Kind: Boolean, Default: no, ini: "defaults.display_failed_stderr", env: "ANSIBLE_DISPLAY_FAILED_STDERR",
			Doc: "Send failed results to standard error."},
		{Name: "display_included_hosts", Honoured: true, Kind: Boolean, Default: yes, ini: "defaults.display_included_hosts", env: "ANSIBLE_DISPLAY_INCLUDED_HOSTS",
			Doc: "Show a line for each file or role that is included."},
		{Name: "display_ok_hosts", Honoured: true, Kind: Boolean, Default: yes, ini: "defaults.display_ok_hosts", env: "ANSIBLE_DISPLAY_OK_HOSTS",
			Doc: "Show ok results."},
		{Name: "display_skipped_hosts", Honoured: true, Kind: Boolean, Default: yes, ini: "defaults.display_skipped_hosts", env: "ANSIBLE_DISPLAY_SKIPPED_HOSTS",
			vars: "ansible_display_skipped_hosts",
			Doc:  "Show skipped results."},
		{Name: "pretty_results", Honoured: true, Kind: Boolean, ini: "defaults.callback_format_pretty", env: "ANSIBLE_CALLBACK_FORMAT_PRETTY",
			Doc: "Spread results over lines; unset leaves it to the format and verbosity."},
		{Name: "result_format", Honoured: true, Kind: Text, Default: value.Str("json"),
			ini: "defaults.callback_result_format", env: "ANSIBLE_CALLBACK_RESULT_FORMAT", choices: "json yaml",
			Doc: "Whether results print as JSON or YAML."},
		{Name: "result_indentation", Honoured: true, Kind: Integer, Default: value.NewInt(4),
			ini: "defaults.callback_result_indentation", env: "ANSIBLE_CALLBACK_RESULT_INDENTATION",
			Doc: "Spaces for each level of a result that is spread over lines."},
		{Name: "result_yaml_line_width", Honoured: true, Kind: Text, Default: value.Str("default"),
			ini: "defaults.callback_result_yaml_line_width", env: "ANSIBLE_CALLBACK_YAML_LINE_WIDTH", choices: "default no-break terminal-width",
			Doc: "Where the lines of a result in YAML are broken."},
		{Name: "show_custom_stats", Honoured: true, Kind: Boolean, Default: no, ini: "defaults.show_custom_stats", env: "ANSIBLE_SHOW_CUSTOM_STATS",
			Doc: "Show what set_stats gathered after the recap."},
		{Name: "show_per_host_start", Honoured: true, Kind: Boolean, Default: no, ini: "defaults.show_per_host_start", env: "ANSIBLE_SHOW_PER_HOST_START",
			Doc: "Show a line when a task starts on a host."},
		{Name: "show_task_path_on_failure", Honoured: true, Kind: Boolean, Default: no, ini: "defaults.show_task_path_on_failure", env: "ANSIBLE_SHOW_TASK_PATH_ON_FAILURE",
			Doc: "Show the file and line of a task that failed."},
	}
}

func generatorSettings() []Setting {
	return []Setting{
		{Name: "use_extra_vars", Honoured: true, Kind: Boolean, Default: no, ini: "inventory_plugins.use_extra_vars inventory_plugin_generator.use_extra_vars",
			env: "ANSIBLE_INVENTORY_USE_EXTRA_VARS ANSIBLE_GENERATOR_USE_EXTRA_VARS",
			Doc: "Let the templates of a generated inventory see extra variables."},
	}
}

func constructedSettings() []Setting {
	return []Setting{
		{Name: "use_extra_vars", Honoured: true, Kind: Boolean, Default: no, ini: "inventory_plugins.use_extra_vars", env: "ANSIBLE_INVENTORY_USE_EXTRA_VARS",
			Doc: "Let the expressions of a constructed inventory see extra variables."},
	}
}

func scriptSettings() []Setting {
	return []Setting{
		{Name: "always_show_stderr", Honoured: true, Kind: Boolean, Default: yes, ini: "inventory_plugin_script.always_show_stderr", env: "ANSIBLE_INVENTORY_PLUGIN_SCRIPT_STDERR",
			Doc: "Show what an inventory script writes to standard error even when it succeeds."},
	}
}

func shevekSettings() []Setting {
	return []Setting{
		{Name: "compat_version", Honoured: true, Kind: Text, Default: value.Str("2.19.11"), ini: "shevek.compat_version", env: "SHEVEK_COMPAT_VERSION",
			Doc: "What the variable ansible_version says; by default the version of the installed ansible-core, if there is one. It changes nothing else."},
		{Name: "python", Honoured: true, Kind: Text, ini: "shevek.python", env: "SHEVEK_PYTHON",
			Doc: "The Python whose ansible-core runs the modules and plugins that Shevek lacks. By default it is searched for."},
		{Name: "skip_callbacks", Honoured: true, Kind: Words, ini: "shevek.skip_callbacks", env: "SHEVEK_SKIP_CALLBACKS",
			Doc: "Python callback plugins that are not loaded."},
		{Name: "plugin_timeout", Honoured: true, Kind: Integer, Default: value.NewInt(600), ini: "shevek.plugin_timeout", env: "SHEVEK_PLUGIN_TIMEOUT",
			Doc: "Seconds that a Python plugin may work on the controller without a word; 0 is no limit."},
		{Name: "delivery", Honoured: true, Kind: Text, Default: value.Str("auto"),
			ini: "shevek.delivery", env: "SHEVEK_DELIVERY", vars: "shevek_delivery", choices: "auto agent shell files pipelined ansible",
			Doc: "How a module call reaches a node."},
		{Name: "connect_ahead", Honoured: true, Kind: Integer, Default: value.NewInt(32), ini: "shevek.connect_ahead", env: "SHEVEK_CONNECT_AHEAD",
			Doc: "Most hosts that a task logs in to before their turn; 0 is none."},
		{Name: "look_ahead", Honoured: true, Kind: Integer, Default: value.NewInt(32), ini: "shevek.look_ahead", env: "SHEVEK_LOOK_AHEAD",
			Doc: "Most tasks whose calls are sent before their turn, to read and not to write; 0 is none."},
		{Name: "status_line", Honoured: true, Kind: Boolean, Default: yes, ini: "shevek.status_line", env: "SHEVEK_STATUS_LINE",
			Doc: "On a terminal, show under the output how many hosts are done and which is slowest."},
		{Name: "dry_run_allow", Honoured: true, Kind: Words, ini: "shevek.dry_run_allow", env: "SHEVEK_DRY_RUN_ALLOW",
			Doc: "Lookups and plugins that may change files and use the network under --check, --sim and check. A name may have *."},
		{Name: "reveal", Honoured: true, Kind: Boolean, Default: no, env: "SHEVEK_REVEAL",
			Doc: "Show secrets in the output of a run, and do not mask them."},
		{Name: "stall_timeout", Honoured: true, Kind: Integer, Default: value.NewInt(300), ini: "shevek.stall_timeout", env: "SHEVEK_STALL_TIMEOUT",
			Doc: "Seconds that a host's SSH server, login or agent may give no sign of life. A quiet command does not count; 0 is no limit."},
		{Name: "inventory_timeout", Honoured: true, Kind: Integer, Default: value.NewInt(300), ini: "shevek.inventory_timeout", env: "SHEVEK_INVENTORY_TIMEOUT",
			Doc: "Seconds that one call of an inventory script may take; 0 is no limit."},
		{Name: "inventory_cache_age", Honoured: true, Kind: Integer, Default: value.NewInt(0), ini: "shevek.inventory_cache_age", env: "SHEVEK_INVENTORY_CACHE_AGE",
			Doc: "Seconds for which the answer of an inventory script is used again; 0 is not at all."},
		{Name: "inventory_fallback", Honoured: true, Kind: Boolean, Default: no, ini: "shevek.inventory_fallback", env: "SHEVEK_INVENTORY_FALLBACK",
			Doc: "When an inventory script fails, warn and use its last good answer."},
		{Name: "inventory_cache_dir", Honoured: true, Kind: Path, Default: value.Str(home + "/shevek_inventory"), ini: "shevek.inventory_cache_dir", env: "SHEVEK_INVENTORY_CACHE_DIR",
			Doc: "Folder for the answers of inventory scripts."},
		{Name: "inventory_cache_env", Honoured: true, Kind: Words, ini: "shevek.inventory_cache_env", env: "SHEVEK_INVENTORY_CACHE_ENV",
			Doc: "The environment variables that a script's answer depends on; a name may have *. By default, all but those of a terminal session."},
		{Name: "inventory_max_range", Honoured: true, Kind: Integer, Default: value.NewInt(1_000_000), ini: "shevek.inventory_max_range", env: "SHEVEK_INVENTORY_MAX_RANGE",
			Doc: "Most hosts that one host range or generator may make."},
	}
}
