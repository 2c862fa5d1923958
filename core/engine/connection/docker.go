package connection

import (
	"fmt"

	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/playbook"
	"shevek/core/python/shlex"
	"shevek/core/transport"
	"shevek/core/value"
)

func locateDocker(s *Settings, t *delivery.Target) {
	args := s.containerEnvironment(config.DockerExtraEnv, "ansible_docker_extra_env")
	if dir := s.string(config.DockerWorkingDir, nil); dir != "" {
		args = append(args, "--workdir", dir)
	}
	if s.enabled(config.DockerPrivileged) {
		args = append(args, "--privileged")
	}
	t.Place.Container = transport.Container{
		Program:  "docker",
		Args:     s.string(config.DockerExtraArgs, nil),
		ExecArgs: shlex.Join(args),
		Name:     s.string(config.DockerHost, nil),
		User:     s.string(config.DockerUser, s.Keyword(playbook.RemoteUser)),
	}
	t.BecomeTimeout = s.seconds(config.DockerTimeout)
}

// containerEnvironment returns a dictionary of variables as arguments of exec. variable is what errors call it.
func (s *Settings) containerEnvironment(handle config.Any, variable string) (args []string) {
	setting, err := s.config.Get(handle, nil)
	s.keep(err)
	env := setting.Value
	variables, isMap := env.(*value.Map)
	if !isMap && !value.IsNull(env) {
		s.keep(fmt.Errorf("%s must be a dictionary.", variable))
	}
	for name, v := range variables.All() {
		if _, isText := v.(value.String); !isText {
			s.keep(fmt.Errorf("The value of %s in %s must be a string. Put it in quotes.", name, variable))
		}
		args = append(args, "--env", name+"="+value.Text(v))
	}
	return args
}
