package services

import (
	_ "embed"

	"shevek/core/module"
)

//go:embed systemd_service.yml
var systemdServiceDoc string

// SystemdService is the systemd_service module.
func SystemdService() module.Definition { return module.Define(systemdServiceDoc, runSystemd) }
