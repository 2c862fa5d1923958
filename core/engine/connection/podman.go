package connection

import (
	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/playbook"
	"shevek/core/python/shlex"
	"shevek/core/transport"
)

func locatePodman(s *Settings, t *delivery.Target) {
	args := s.containerEnvironment(config.PodmanExtraEnv, "ansible_podman_extra_env")
	if dir := s.string(config.PodmanWorkingDir, nil); dir != "" {
		args = append(args, "--workdir", dir)
	}
	t.Place.Container = transport.Container{
		Program:  s.string(config.PodmanExecutable, nil),
		Args:     s.string(config.PodmanExtraArgs, nil),
		ExecArgs: shlex.Join(args),
		Name:     s.string(config.PodmanHost, nil),
		User:     s.string(config.PodmanUser, s.Keyword(playbook.RemoteUser)),
	}
}
