package module

// machineModules are those that manage accounts, packages, services and the system.
func machineModules() []*Module {
	return []*Module{
		define("alternatives", runAlternatives),
		define("apk", runApk),
		define("cron", runCron),
		define("debconf", runDebconf),
		define("dpkg_divert", runDivert),
		define("dpkg_selections", runDpkgSelections),
		define("getent", runGetent),
		define("group", runGroup),
		define("hostname", runHostname),
		define("iptables", runIptables),
		define("locale_gen", runLocaleGen),
		define("modprobe", runModprobe),
		define("mount", runMount),
		define("mount_facts", runMountFacts),
		define("package_facts", runPackageFacts),
		define("pip", runPip),
		define("service_facts", runServiceFacts),
		define("sysctl", runSysctl),
		define("timezone", runTimezone),
		define("user", runUser),
	}
}
