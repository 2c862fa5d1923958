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

		// General. There are no cows to turn off.
		AnsibleHome, AnsibleNocows,

		// Running.
	}
}
