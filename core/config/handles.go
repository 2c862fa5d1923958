package config

// Key is a handle of any type.
type Key interface{ id() string }

// Bool is the handle of a setting that is on or off.
type Bool string

// Int is the handle of a whole number.
type Int string

// String is the handle of text or a path.
type String string

// List is the handle of a list of words or paths.
type List string

// Any is the handle of a setting that is kept as given.
type Any string

func (k Any) id() string    { return string(k) }
func (k Bool) id() string   { return string(k) }
func (k Int) id() string    { return string(k) }
func (k String) id() string { return string(k) }
func (k List) id() string   { return string(k) }

// Handles of base settings. The table describes each.
const (
	AllowBrokenConditionals      Bool   = "ALLOW_BROKEN_CONDITIONALS"
	AnsibleForceColor            Bool   = "ANSIBLE_FORCE_COLOR"
	AnsibleHome                  String = "ANSIBLE_HOME"
	AnsibleNocolor               Bool   = "ANSIBLE_NOCOLOR"
	AnsibleNocows                Bool   = "ANSIBLE_NOCOWS"
	AnsiblePipelining            Bool   = "ANSIBLE_PIPELINING"
	AnyErrorsFatal               Bool   = "ANY_ERRORS_FATAL"
	BecomeAllowSameUser          Bool   = "BECOME_ALLOW_SAME_USER"
	BecomePasswordFile           String = "BECOME_PASSWORD_FILE"
	CachePlugin                  String = "CACHE_PLUGIN"
	CachePluginConnection        String = "CACHE_PLUGIN_CONNECTION"
	CachePluginPrefix            String = "CACHE_PLUGIN_PREFIX"
	CachePluginTimeout           Int    = "CACHE_PLUGIN_TIMEOUT"
	CallbacksEnabled             List   = "CALLBACKS_ENABLED"
	CollectionsScanSysPath       Bool   = "COLLECTIONS_SCAN_SYS_PATH"
	CollectionsPaths             List   = "COLLECTIONS_PATHS"
	ColorChanged                 String = "COLOR_CHANGED"
	ColorDebug                   String = "COLOR_DEBUG"
	ColorDeprecate               String = "COLOR_DEPRECATE"
	ColorDiffAdd                 String = "COLOR_DIFF_ADD"
	ColorDiffLines               String = "COLOR_DIFF_LINES"
	ColorDiffRemove              String = "COLOR_DIFF_REMOVE"
	ColorError                   String = "COLOR_ERROR"
	ColorIncluded                String = "COLOR_INCLUDED"
	ColorOK                      String = "COLOR_OK"
	ColorSkip                    String = "COLOR_SKIP"
	ColorUnreachable             String = "COLOR_UNREACHABLE"
	ColorVerbose                 String = "COLOR_VERBOSE"
	ColorWarn                    String = "COLOR_WARN"
	ConnectionPasswordFile       String = "CONNECTION_PASSWORD_FILE"
	DefaultAskPass               Bool   = "DEFAULT_ASK_PASS"
	DefaultAskVaultPass          Bool   = "DEFAULT_ASK_VAULT_PASS"
	DefaultBecome                Bool   = "DEFAULT_BECOME"
	DefaultBecomeAskPass         Bool   = "DEFAULT_BECOME_ASK_PASS"
	DefaultBecomeMethod          String = "DEFAULT_BECOME_METHOD"
	DefaultExecutable            String = "DEFAULT_EXECUTABLE"
	DefaultForceHandlers         Bool   = "DEFAULT_FORCE_HANDLERS"
	DefaultForks                 Int    = "DEFAULT_FORKS"
	DefaultGathering             String = "DEFAULT_GATHERING"
	DefaultHashBehaviour         String = "DEFAULT_HASH_BEHAVIOUR"
	DefaultHostList              List   = "DEFAULT_HOST_LIST"
	DefaultJinja2Extensions      List   = "DEFAULT_JINJA2_EXTENSIONS"
	DefaultKeepRemoteFiles       Bool   = "DEFAULT_KEEP_REMOTE_FILES"
	DefaultLoadCallbackPlugins   Bool   = "DEFAULT_LOAD_CALLBACK_PLUGINS"
	DefaultLocalTmp              String = "DEFAULT_LOCAL_TMP"
	DefaultLogPath               String = "DEFAULT_LOG_PATH"
	DefaultManagedStr            String = "DEFAULT_MANAGED_STR"
	DefaultModuleArgs            String = "DEFAULT_MODULE_ARGS"
	DefaultModuleName            String = "DEFAULT_MODULE_NAME"
	DefaultModuleCompression     String = "DEFAULT_MODULE_COMPRESSION"
	DefaultModulePath            List   = "DEFAULT_MODULE_PATH"
	DefaultActionPluginPath      List   = "DEFAULT_ACTION_PLUGIN_PATH"
	DefaultCachePluginPath       List   = "DEFAULT_CACHE_PLUGIN_PATH"
	DefaultCallbackPluginPath    List   = "DEFAULT_CALLBACK_PLUGIN_PATH"
	DefaultFilterPluginPath      List   = "DEFAULT_FILTER_PLUGIN_PATH"
	DefaultInventoryPluginPath   List   = "DEFAULT_INVENTORY_PLUGIN_PATH"
	DefaultLookupPluginPath      List   = "DEFAULT_LOOKUP_PLUGIN_PATH"
	DefaultTestPluginPath        List   = "DEFAULT_TEST_PLUGIN_PATH"
	DefaultVarsPluginPath        List   = "DEFAULT_VARS_PLUGIN_PATH"
	DefaultConnectionPluginPath  List   = "DEFAULT_CONNECTION_PLUGIN_PATH"
	DefaultModuleUtilsPath       List   = "DEFAULT_MODULE_UTILS_PATH"
	DefaultNoLog                 Bool   = "DEFAULT_NO_LOG"
	DefaultNoTargetSyslog        Bool   = "DEFAULT_NO_TARGET_SYSLOG"
	DefaultPollInterval          Int    = "DEFAULT_POLL_INTERVAL"
	DefaultPrivateKeyFile        String = "DEFAULT_PRIVATE_KEY_FILE"
	DefaultPrivateRoleVars       Bool   = "DEFAULT_PRIVATE_ROLE_VARS"
	DefaultRemotePort            Int    = "DEFAULT_REMOTE_PORT"
	DefaultRemoteUser            String = "DEFAULT_REMOTE_USER"
	DefaultRolesPath             List   = "DEFAULT_ROLES_PATH"
	DefaultSelinuxSpecialFs      List   = "DEFAULT_SELINUX_SPECIAL_FS"
	DefaultStdoutCallback        String = "DEFAULT_STDOUT_CALLBACK"
	DefaultStrategy              String = "DEFAULT_STRATEGY"
	DefaultStrategyPluginPath    List   = "DEFAULT_STRATEGY_PLUGIN_PATH"
	DefaultSyslogFacility        String = "DEFAULT_SYSLOG_FACILITY"
	DefaultTimeout               Int    = "DEFAULT_TIMEOUT"
	DefaultTransport             String = "DEFAULT_TRANSPORT"
	DefaultVaultEncryptIdentity  String = "DEFAULT_VAULT_ENCRYPT_IDENTITY"
	DefaultVaultIdentity         String = "DEFAULT_VAULT_IDENTITY"
	DefaultVaultIdentityList     List   = "DEFAULT_VAULT_IDENTITY_LIST"
	DefaultVaultIDMatch          Bool   = "DEFAULT_VAULT_ID_MATCH"
	DefaultVaultPasswordFile     String = "DEFAULT_VAULT_PASSWORD_FILE"
	DefaultVerbosity             Int    = "DEFAULT_VERBOSITY"
	DeprecationWarnings          Bool   = "DEPRECATION_WARNINGS"
	DevelWarning                 Bool   = "DEVEL_WARNING"
	DiffAlways                   Bool   = "DIFF_ALWAYS"
	DiffContext                  Int    = "DIFF_CONTEXT"
	DisplayArgsToStdout          Bool   = "DISPLAY_ARGS_TO_STDOUT"
	DisplaySkippedHosts          Bool   = "DISPLAY_SKIPPED_HOSTS"
	DocFragmentPluginPath        List   = "DOC_FRAGMENT_PLUGIN_PATH"
	DuplicateYAMLDictKey         String = "DUPLICATE_YAML_DICT_KEY"
	Editor                       String = "EDITOR"
	EnableTaskDebugger           Bool   = "ENABLE_TASK_DEBUGGER"
	ErrorOnMissingHandler        Bool   = "ERROR_ON_MISSING_HANDLER"
	FactsModules                 List   = "FACTS_MODULES"
	HostPatternMismatch          String = "HOST_PATTERN_MISMATCH"
	InjectFactsAsVars            Bool   = "INJECT_FACTS_AS_VARS"
	InjectInvocation             Bool   = "INJECT_INVOCATION"
	InterpreterPython            String = "INTERPRETER_PYTHON"
	InterpreterPythonFallback    List   = "INTERPRETER_PYTHON_FALLBACK"
	InvalidTaskAttributeFailed   Bool   = "INVALID_TASK_ATTRIBUTE_FAILED"
	InventoryAnyUnparsedIsFailed Bool   = "INVENTORY_ANY_UNPARSED_IS_FAILED"
	InventoryEnabled             List   = "INVENTORY_ENABLED"
	InventoryExport              Bool   = "INVENTORY_EXPORT"
	InventoryIgnoreExts          List   = "INVENTORY_IGNORE_EXTS"
	InventoryIgnorePatterns      List   = "INVENTORY_IGNORE_PATTERNS"
	InventoryUnparsedIsFailed    Bool   = "INVENTORY_UNPARSED_IS_FAILED"
	InventoryUnparsedWarning     Bool   = "INVENTORY_UNPARSED_WARNING"
	LocalhostWarning             Bool   = "LOCALHOST_WARNING"
	LogVerbosity                 Int    = "LOG_VERBOSITY"
	Pager                        String = "PAGER"
	PlaybookDir                  String = "PLAYBOOK_DIR"
	PluginFiltersCfg             String = "PLUGIN_FILTERS_CFG"
	PythonModuleRlimitNofile     Int    = "PYTHON_MODULE_RLIMIT_NOFILE"
	RetryFilesEnabled            Bool   = "RETRY_FILES_ENABLED"
	RetryFilesSavePath           String = "RETRY_FILES_SAVE_PATH"
	ShowCustomStats              Bool   = "SHOW_CUSTOM_STATS"
	TagsRun                      List   = "TAGS_RUN"
	TagsSkip                     List   = "TAGS_SKIP"
	TaskDebuggerIgnoreErrors     Bool   = "TASK_DEBUGGER_IGNORE_ERRORS"
	TaskTimeout                  Int    = "TASK_TIMEOUT"
	TransformInvalidGroupChars   String = "TRANSFORM_INVALID_GROUP_CHARS"
	ValidateActionGroupMetadata  Bool   = "VALIDATE_ACTION_GROUP_METADATA"
	VariablePluginsEnabled       List   = "VARIABLE_PLUGINS_ENABLED"
	VariablePrecedence           List   = "VARIABLE_PRECEDENCE"
	VaultEncryptSalt             String = "VAULT_ENCRYPT_SALT"
	VerboseToStderr              Bool   = "VERBOSE_TO_STDERR"
	YAMLFilenameExtensions       List   = "YAML_FILENAME_EXTENSIONS"
)

// Handles of the settings of galaxy.
const (
	GalaxyCacheDir               String = "GALAXY_CACHE_DIR"
	GalaxyCollectionsPathWarning Bool   = "GALAXY_COLLECTIONS_PATH_WARNING"
	GalaxyDisableGPGVerify       Bool   = "GALAXY_DISABLE_GPG_VERIFY"
	GalaxyGPGKeyring             String = "GALAXY_GPG_KEYRING"
	GalaxyIgnoreCerts            Bool   = "GALAXY_IGNORE_CERTS"
	GalaxyServer                 String = "GALAXY_SERVER"
	GalaxyServerList             List   = "GALAXY_SERVER_LIST"
	GalaxyServerTimeout          Int    = "GALAXY_SERVER_TIMEOUT"
	GalaxySignatureCount         String = "GALAXY_REQUIRED_VALID_SIGNATURE_COUNT"
	GalaxyTokenPath              String = "GALAXY_TOKEN_PATH"
)

// Handles of the options of the ssh connection.
const (
	SSHControlPath         String = "ssh.control_path"
	SSHControlPathDir      String = "ssh.control_path_dir"
	SSHHost                String = "ssh.host"
	SSHHostKeyChecking     Bool   = "ssh.host_key_checking"
	SSHPassword            String = "ssh.password"
	SSHPipelining          Bool   = "ssh.pipelining"
	SSHPkcs11Provider      String = "ssh.pkcs11_provider"
	SSHPort                Int    = "ssh.port"
	SSHPrivateKey          String = "ssh.private_key"
	SSHPrivateKeyFile      String = "ssh.private_key_file"
	SSHReconnectionRetries Int    = "ssh.reconnection_retries"
	SSHRemoteUser          String = "ssh.remote_user"
	SSHScpExtraArgs        String = "ssh.scp_extra_args"
	SSHSftpExtraArgs       String = "ssh.sftp_extra_args"
	SSHArgs                String = "ssh.ssh_args"
	SSHCommonArgs          String = "ssh.ssh_common_args"
	SSHExecutable          String = "ssh.ssh_executable"
	SSHExtraArgs           String = "ssh.ssh_extra_args"
	SSHTransferMethod      String = "ssh.ssh_transfer_method"
	SSHSshpassPrompt       String = "ssh.sshpass_prompt"
	SSHTimeout             Int    = "ssh.timeout"
	SSHUseTTY              Bool   = "ssh.use_tty"
)

// Handles of the options of the become methods.
const (
	SuExe     String = "su.become_exe"
	SuFlags   String = "su.become_flags"
	SuPass    String = "su.become_pass"
	SuUser    String = "su.become_user"
	SuPrompts List   = "su.prompt_l10n"
	SudoExe   String = "sudo.become_exe"
	SudoFlags String = "sudo.become_flags"
	SudoPass  String = "sudo.become_pass"
	SudoUser  String = "sudo.become_user"
	SudoChdir String = "sudo.sudo_chdir"
)

// Handles of the options of the become method and the connections that Ansible has in collections.
const (
	DoasExe     String = "community.general.doas.become_exe"
	DoasFlags   String = "community.general.doas.become_flags"
	DoasPass    String = "community.general.doas.become_pass"
	DoasUser    String = "community.general.doas.become_user"
	DoasPrompts List   = "community.general.doas.prompt_l10n"

	DockerTimeout    Int    = "community.docker.docker.container_timeout"
	DockerExtraArgs  String = "community.docker.docker.docker_extra_args"
	DockerPrivileged Bool   = "community.docker.docker.privileged"
	DockerExtraEnv   Any    = "community.docker.docker.extra_env"
	DockerHost       String = "community.docker.docker.remote_addr"
	DockerUser       String = "community.docker.docker.remote_user"
	DockerWorkingDir String = "community.docker.docker.working_dir"

	PodmanExecutable String = "containers.podman.podman.podman_executable"
	PodmanExtraArgs  String = "containers.podman.podman.podman_extra_args"
	PodmanExtraEnv   Any    = "containers.podman.podman.extra_env_vars"
	PodmanWorkingDir String = "containers.podman.podman.working_directory"
	PodmanHost       String = "containers.podman.podman.remote_addr"
	PodmanUser       String = "containers.podman.podman.remote_user"
)

// Handles of the options of the sh shell.
const (
	ShellAdminUsers        List   = "sh.admin_users"
	ShellAsyncDir          String = "sh.async_dir"
	ShellCommonRemoteGroup String = "sh.common_remote_group"
	ShellRemoteTmp         String = "sh.remote_tmp"
	ShellSystemTmpdirs     List   = "sh.system_tmpdirs"
	ShellWorldReadableTemp Bool   = "sh.world_readable_temp"
)

// Handles of the options of the default callback.
const (
	CallbackCheckModeMarkers      Bool   = "default.check_mode_markers"
	CallbackDisplayFailedStderr   Bool   = "default.display_failed_stderr"
	CallbackDisplayIncludedHosts  Bool   = "default.display_included_hosts"
	CallbackDisplayOKHosts        Bool   = "default.display_ok_hosts"
	CallbackDisplaySkippedHosts   Bool   = "default.display_skipped_hosts"
	CallbackPrettyResults         Bool   = "default.pretty_results"
	CallbackResultFormat          String = "default.result_format"
	CallbackResultIndentation     Int    = "default.result_indentation"
	CallbackResultYAMLLineWidth   String = "default.result_yaml_line_width"
	CallbackShowCustomStats       Bool   = "default.show_custom_stats"
	CallbackShowPerHostStart      Bool   = "default.show_per_host_start"
	CallbackShowTaskPathOnFailure Bool   = "default.show_task_path_on_failure"
)

// Handles of the options of inventory plugins.
const (
	GeneratorUseExtraVars Bool = "generator.use_extra_vars"
	InventoryUseExtraVars Bool = "constructed.use_extra_vars"
	ScriptShowStderr      Bool = "script.always_show_stderr"
)

// Handles of Shevek's own settings.
const (
	CompatVersion       String = "shevek.compat_version"
	BridgePython        String = "shevek.python"
	BridgeSkipCallbacks List   = "shevek.skip_callbacks"
	BridgeTimeout       Int    = "shevek.plugin_timeout"
	Delivery            String = "shevek.delivery"
	LookAhead           Int    = "shevek.look_ahead"
	ConnectAhead        Int    = "shevek.connect_ahead"
	StatusLine          Bool   = "shevek.status_line"
	DryRunAllow         List   = "shevek.dry_run_allow"
	Reveal              Bool   = "shevek.reveal"
	StallTimeout        Int    = "shevek.stall_timeout"
	InventoryTimeout    Int    = "shevek.inventory_timeout"
	InventoryCacheAge   Int    = "shevek.inventory_cache_age"
	InventoryCacheDir   String = "shevek.inventory_cache_dir"
	InventoryCacheEnv   List   = "shevek.inventory_cache_env"
	InventoryFallback   Bool   = "shevek.inventory_fallback"
	InventoryMaxRange   Int    = "shevek.inventory_max_range"
)
