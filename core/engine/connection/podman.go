package connection

import (
	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/playbook"
	"shevek/core/transport"
)

func locatePodman(s *Settings, t *delivery.Target) {
	t.Place.Container = transport.Container{
		Program: s.string(config.PodmanExecutable, nil),
		Args:    s.string(config.PodmanExtraArgs, nil),
		Name:    s.string(config.PodmanHost, nil),
		User:    s.string(config.PodmanUser, s.Keyword(playbook.RemoteUser)),
	}
}
