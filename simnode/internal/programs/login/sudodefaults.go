package login

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"shevek/simnode/internal/simutil"
)

// The settings of a Defaults line, by the value that they take.
const (
	sudoFlags = `always_query_group_plugin always_set_home authenticate case_insensitive_group case_insensitive_user closefrom_override compress_io
		env_editor env_reset exec_background fast_glob fqdn ignore_audit_errors ignore_dot ignore_iolog_errors ignore_local_sudoers
		ignore_logfile_errors ignore_unknown_defaults insults iolog_flush log_allowed log_denied log_host log_input log_output log_year
		long_otp_prompt mail_all_cmnds mail_always mail_badpass mail_no_host mail_no_perms mail_no_user match_group_by_gid netgroup_tuple noexec
		pam_acct_mgmt pam_session pam_setcred passprompt_override path_info preserve_groups pwfeedback requiretty root_sudo rootpw runaspw
		set_home set_logname set_utmp setenv shell_noargs stay_setuid sudoedit_checkdir sudoedit_follow syslog_pid targetpw tty_tickets
		umask_override use_loginclass use_netgroups use_pty user_command_timeouts utmp_runas visiblepw`
	sudoNumbers = "closefrom loglinelen passwd_timeout passwd_tries syslog_maxlen timestamp_timeout"
	sudoPaths   = "editor env_file iolog_dir lecture_file lecture_status_dir logfile mailerpath restricted_env_file timestampdir"
	sudoTexts   = `authfail_message badpass_message env_check env_delete env_keep exempt_group iolog_file iolog_group iolog_user mailerflags mailfrom
		mailsub mailto pam_login_service pam_service passprompt role runas_default secure_path sudoers_locale timestampowner type`
	// These have rules of their own, or are too new for some releases.
	sudoOthers = `admin_flag apparmor_profile cmddenial_message command_timeout fdexec group_plugin intercept intercept_allow_setid intercept_authenticate
		intercept_type intercept_verify iolog_mode lecture limitprivs listpw log_exit_status log_format log_passwords log_server_cabundle
		log_server_keepalive log_server_peer_cert log_server_peer_key log_server_timeout log_server_verify log_servers log_stderr log_stdin
		log_stdout log_subcmds log_ttyin log_ttyout maxseq noninteractive_auth pam_askpass_service pam_rhost pam_ruser pam_silent
		passprompt_regex privs rlimit_as rlimit_core rlimit_cpu rlimit_data rlimit_fsize rlimit_locks rlimit_memlock rlimit_nofile rlimit_nproc
		rlimit_rss rlimit_stack runas_allow_unknown_id runas_check_shell runchroot runcwd selinux syslog syslog_badpri syslog_goodpri
		timestamp_type umask verifypw`
)

func (c *sudoersCheck) checkDefaults(line string) error {
	const (
		scope   = `Defaults(?:[:>@!]\s*[^\s,]+(?:\s*,\s*[^\s,]+)*)?\s+`
		setting = `(!*)(\w+)(?:\s*([+-]?=)\s*("[^"]*"|[^\s,"=\\]+))?`
	)
	parts := regexp.MustCompile(`^` + scope + `(` + setting + `(?:\s*,\s*` + setting + `)*)$`).FindStringSubmatch(line)
	if parts == nil {
		c.Doubt("visudo only partly checked the line " + line)
		return nil
	}
	for _, m := range regexp.MustCompile(setting).FindAllStringSubmatch(parts[1], -1) {
		if err := c.checkSetting(m[2], strings.Trim(m[4], `"`), m[1] != "", m[3] != ""); err != nil {
			return err
		}
	}
	return nil
}

func (c *sudoersCheck) checkSetting(name, text string, negated, valued bool) error {
	_, notNumber := strconv.ParseFloat(text, 64)
	switch {
	case simutil.OneOf(name, sudoFlags):
		if valued {
			return fmt.Errorf("option %q does not take a value", name)
		}
	case name == "lecture" && (!valued || simutil.OneOf(text, "always never once")):
	case simutil.OneOf(name, sudoOthers):
		c.Doubt("visudo did not check the setting " + name)
	case !simutil.OneOf(name, sudoNumbers+" "+sudoPaths+" "+sudoTexts):
		return fmt.Errorf("unknown defaults entry %q", name)
	case !valued && !negated:
		return fmt.Errorf("no value specified for %q", name)
	case valued && simutil.OneOf(name, sudoNumbers) && notNumber != nil:
		return fmt.Errorf("value %q is invalid for option %q", text, name)
	case valued && simutil.OneOf(name, sudoPaths) && !strings.HasPrefix(text, "/"):
		return fmt.Errorf("values for %q must start with a '/'", name)
	}
	return nil
}
