package commands

import (
	"time"

	"github.com/urfave/cli/v2"

	"shevek/core/config"
	"shevek/core/galaxy"
	"shevek/core/value"
)

func serverFlags() []cli.Flag {
	return []cli.Flag{
		textFlag("the `SERVER`: an address, or a name from server_list", "server", "s"),
		textFlag("the server's `TOKEN`", "token", "api-key"),
		switchFlag("accept any TLS certificate", "ignore-certs", "c"),
		&cli.IntFlag{Name: "timeout", Usage: "give up on a server that is silent for `SECONDS`"},
	}
}

// plainServer returns a server with no credentials, and the general settings.
func (inv *invocation) plainServer(cfg *config.Config, name, address string) *galaxy.Server {
	seconds := cfg.Int(config.GalaxyServerTimeout)
	if inv.IsSet("timeout") {
		seconds = inv.Int("timeout")
	}
	return &galaxy.Server{Name: name, URL: address, Timeout: time.Duration(seconds) * time.Second, IgnoreCerts: inv.Bool("ignore-certs") || cfg.Bool(config.GalaxyIgnoreCerts)}
}

// galaxyServers returns the server of --server, or else those of server_list, or else the default one.
func (inv *invocation) galaxyServers(cfg *config.Config) (servers []*galaxy.Server, err error) {
	for _, o := range cfg.GalaxyServers() {
		if o.Err != nil {
			return nil, exitWith(exitOptions, o.Err)
		}
		if len(servers) == 0 || servers[len(servers)-1].Name != o.Setting.Plugin {
			servers = append(servers, inv.plainServer(cfg, o.Setting.Plugin, ""))
		}
		if o.Value == nil || value.IsNull(o.Value) {
			continue
		}
		if o.Setting.Secret {
			inv.secrets.Add(value.Text(o.Value))
		}
		s := servers[len(servers)-1]
		texts := map[string]*string{
			"url": &s.URL, "username": &s.Username, "password": &s.Password, "token": &s.Token,
			"auth_url": &s.AuthURL, "client_id": &s.ClientID, "client_secret": &s.ClientSecret,
		}
		switch name := o.Setting.Name; {
		case texts[name] != nil:
			*texts[name] = value.Text(o.Value)
		case name == "validate_certs":
			s.IgnoreCerts = inv.Bool("ignore-certs") || !value.Truth(o.Value)
		case name == "timeout" && o.Origin.Source != config.FromDefault:
			s.Timeout, _ = time.ParseDuration(value.Text(o.Value) + "s") // it is a whole number
		case name == "api_version" && value.Text(o.Value) != "3":
			return nil, exitWith(exitOptions, value.Problemf(o.Origin.Pos, "Shevek supports only api_version 3, and the server '%s' has %s.", s.Name, value.Text(o.Value)))
		}
	}
	chosen := inv.String("server")
	for _, s := range servers {
		if s.URL == "" {
			return nil, exitWith(exitOptions, value.Problemf(nil, "The Galaxy server '%s' has no url.", s.Name).WithRemedy("Set it in the section [galaxy_server."+s.Name+"]."))
		} else if s.Name == chosen {
			return []*galaxy.Server{s}, nil
		}
	}
	if chosen == "" && servers != nil {
		return servers, nil
	}
	s := inv.plainServer(cfg, "default", cfg.String(config.GalaxyServer))
	if chosen != "" {
		s.Name, s.URL = "cmd_arg", chosen
	}
	if s.Token = inv.String("token"); s.Token == "" {
		data, _ := value.Reader{}.File(cfg.String(config.GalaxyTokenPath)) // most have none
		saved, _ := data.(*value.Map)
		s.Token = value.Field[value.String](saved, "token").Text
	}
	inv.secrets.Add(s.Token)
	return []*galaxy.Server{s}, nil
}
