package config

// honoured lists the settings that Shevek obeys. Add a setting here in the
// change that makes it work: a user who sets any other is warned.
func honoured() []Key {
	return []Key{
		// Inventory.
		DefaultHostList, HostPatternMismatch, InventoryAnyUnparsedIsFailed, InventoryEnabled, InventoryExport,
		InventoryIgnoreExts, InventoryIgnorePatterns, InventoryUnparsedIsFailed, InventoryUnparsedWarning,
		InventoryMaxRange, InventoryTimeout, PlaybookDir, ScriptShowStderr, TransformInvalidGroupChars,
		VariablePrecedence, YAMLFilenameExtensions, DuplicateYAMLDictKey, InventoryUseExtraVars,

		// Vault.
		DefaultAskVaultPass, DefaultVaultEncryptIdentity, DefaultVaultIdentity, DefaultVaultIdentityList,
		DefaultVaultIDMatch, DefaultVaultPasswordFile, VaultEncryptSalt, Editor, Pager, DefaultLocalTmp,

		// General. There are no cows to turn off, and no development version to warn of.
		AnsibleHome, AnsibleNocows, DevelWarning,

		// Running.
		AllowBrokenConditionals, AnsibleForceColor, AnsibleNocolor, AnyErrorsFatal, BecomeAllowSameUser, BecomePasswordFile,
		ConnectionPasswordFile, DefaultAskPass, DefaultBecome, DefaultBecomeAskPass, DefaultBecomeMethod, DefaultForceHandlers,
		DefaultExecutable, DefaultForks, DefaultGathering, DefaultHashBehaviour, DefaultJinja2Extensions, DefaultManagedStr, DefaultModuleArgs, DefaultModuleName, DefaultNoLog,
		DefaultRolesPath, DefaultStrategy, DefaultTransport, DefaultVerbosity, DeprecationWarnings, DiffAlways, DiffContext,
		ErrorOnMissingHandler, InjectFactsAsVars, LocalhostWarning, TagsRun, TagsSkip, TaskTimeout, Delivery,

		// Output.
		CallbackCheckModeMarkers, CallbackDisplayFailedStderr, CallbackDisplayOKHosts, CallbackDisplaySkippedHosts, CallbackPrettyResults,
		CallbackResultFormat, CallbackShowCustomStats, CallbackShowPerHostStart, CallbackShowTaskPathOnFailure, CallbacksEnabled,
		ColorChanged, ColorDebug, ColorDeprecate, ColorDiffAdd, ColorDiffLines, ColorDiffRemove, ColorError, ColorIncluded, ColorOK,
		ColorSkip, ColorUnreachable, ColorVerbose, ColorWarn, DefaultLoadCallbackPlugins, DefaultLogPath, DefaultStdoutCallback,
		DisplayArgsToStdout, DisplaySkippedHosts, JSONIndent, JSONLinesIndent, JUnitFailOnChange, JUnitFailOnIgnore, JUnitHideArguments,
		JUnitIncludeSetup, JUnitOutOfTree, JUnitOutputDir, JUnitPrefix, JUnitRelativePath, JUnitTaskClass, LogVerbosity,
		ProfileRolesSummaryOnly, ProfileTasksLimit, ProfileTasksOrder, ProfileTasksSummaryOnly, RetryFilesEnabled, RetryFilesSavePath,
		ConnectAhead, DryRunAllow, Reveal, ShowCustomStats, StallTimeout, StatusLine, TreeDirectory, VerboseToStderr,

		// Content, facts and debugging.
		CachePlugin, CachePluginConnection, CachePluginPrefix, CachePluginTimeout, CollectionsPaths, CollectionsScanSysPath, CompatVersion,
		DefaultModulePath, DefaultPollInterval, DefaultPrivateRoleVars, EnableTaskDebugger, InvalidTaskAttributeFailed, ShellAsyncDir,
		TaskDebuggerIgnoreErrors, PluginFiltersCfg,

		// Galaxy.
		GalaxyCacheDir, GalaxyCollectionsPathWarning, GalaxyDisableGPGVerify, GalaxyGPGKeyring, GalaxyIgnoreCerts, GalaxyServer,
		GalaxyServerList, GalaxyServerTimeout, GalaxySignatureCount, GalaxyTokenPath,

		// Connections.
		SSHArgs, SSHCommonArgs, SSHExtraArgs, SSHHost, SSHHostKeyChecking, SSHPassword, SSHPort, SSHPrivateKeyFile,
		SSHRemoteUser, SSHTimeout, SSHUseTTY, SudoChdir, SudoExe, SudoFlags, SudoPass, SudoUser, SuExe, SuFlags, SuPass, SuUser,
		SuPrompts, DoasExe, DoasFlags, DoasPass, DoasPrompts, DoasUser, SSHExecutable, SSHPkcs11Provider, SSHReconnectionRetries, SSHSshpassPrompt,
		DockerExtraArgs, DockerHost, DockerPrivileged, DockerTimeout, DockerUser, DockerWorkingDir,
		PodmanExecutable, PodmanExtraArgs, PodmanHost, PodmanUser,

		// Python content.
		BridgePython, BridgeTimeout, DefaultActionPluginPath, DefaultFilterPluginPath, DefaultLookupPluginPath, DefaultModuleUtilsPath,
		DefaultNoTargetSyslog, DefaultSyslogFacility, DefaultTestPluginPath, BridgeSkipCallbacks, DefaultCallbackPluginPath, DefaultInventoryPluginPath,
		DefaultConnectionPluginPath, DefaultVarsPluginPath, DocFragmentPluginPath, VariablePluginsEnabled,

		// Payloads.
		AnsiblePipelining, DefaultKeepRemoteFiles, InterpreterPython, InterpreterPythonFallback, ShellAdminUsers, ShellCommonRemoteGroup,
		ShellRemoteTmp, ShellSystemTmpdirs, ShellWorldReadableTemp, SSHPipelining, SSHScpExtraArgs, SSHTransferMethod,

		// These tune programs and archives that Shevek has no use for.
		SSHControlPath, SSHControlPathDir, DefaultModuleCompression, SSHSftpExtraArgs,
	}
}
