package config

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
