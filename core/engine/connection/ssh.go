package connection

import (
	"errors"

	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/playbook"
	"shevek/core/transport"
)

func locateSSH(s *Settings, t *delivery.Target) { t.Place.SSH = s.SSH() }

// SSH returns how the host would be reached over SSH.
func (s *Settings) SSH() transport.Target {
	flags := &s.run.Flags
	if s.string(config.SSHPrivateKey, nil) != "" {
		s.keep(errors.New("The connection option 'private_key' is not supported."))
	}
	return transport.Target{
		Host:            s.string(config.SSHHost, nil),
		Port:            s.int(config.SSHPort, s.Keyword(playbook.Port)),
		User:            s.string(config.SSHRemoteUser, s.Keyword(playbook.RemoteUser)),
		Password:        s.string(config.SSHPassword, flags.Password),
		KeyFile:         s.string(config.SSHPrivateKeyFile, flags.PrivateKey),
		PKCS11Provider:  s.string(config.SSHPkcs11Provider, nil),
		PasswordPrompt:  s.string(config.SSHSshpassPrompt, nil),
		Executable:      s.string(config.SSHExecutable, nil),
		Retries:         s.int(config.SSHReconnectionRetries, nil),
		LeadArgs:        s.string(config.SSHArgs, nil),
		Args:            s.string(config.SSHCommonArgs, flags.SSHCommonArgs) + " " + s.string(config.SSHExtraArgs, flags.SSHExtraArgs),
		ControlPath:     s.string(config.SSHControlPath, nil),
		ControlDir:      s.string(config.SSHControlPathDir, nil),
		HostKeyChecking: s.enabled(config.SSHHostKeyChecking),
		Timeout:         s.seconds(config.SSHTimeout),
	}
}
