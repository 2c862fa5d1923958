package galaxy

import (
	"time"

	"shevek/core/config"
	"shevek/core/secret"
	"shevek/core/value"
)

// ServerOptions are what the command line says of servers.
type ServerOptions struct {
	Server      string // an address, or a name from server_list
	Token       string
	IgnoreCerts bool
	Timeout     *int // in seconds; nil for that of the settings
}

// Plain returns a server with no credentials, and the general settings.
func (opts ServerOptions) Plain(cfg *config.Config, name, address string) *Server {
	seconds := cfg.Int(config.GalaxyServerTimeout)
	if opts.Timeout != nil {
		seconds = *opts.Timeout
	}
	return &Server{Name: name, URL: address, Timeout: time.Duration(seconds) * time.Second, IgnoreCerts: opts.IgnoreCerts || cfg.Bool(config.GalaxyIgnoreCerts)}
}

// Servers returns the server of --server, or else those of server_list, or else the default one.
// It adds their credentials to secrets. An error is one of the settings.
func (opts ServerOptions) Servers(cfg *config.Config, secrets *secret.Set) (servers []*Server, err error) {
	for _, o := range cfg.GalaxyServers() {
		if o.Err != nil {
			return nil, o.Err
		}
		if len(servers) == 0 || servers[len(servers)-1].Name != o.Setting.Plugin {
			servers = append(servers, opts.Plain(cfg, o.Setting.Plugin, ""))
		}
		if o.Value == nil || value.IsNull(o.Value) {
			continue
		}
		if o.Setting.Secret {
			secrets.Add(value.Text(o.Value))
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
			s.IgnoreCerts = opts.IgnoreCerts || !value.Truth(o.Value)
		case name == "timeout" && o.Origin.Source != config.FromDefault:
			s.Timeout, _ = time.ParseDuration(value.Text(o.Value) + "s") // it is a whole number
		case name == "api_version" && value.Text(o.Value) != "3":
			return nil, value.Problemf(o.Origin.Pos, "Shevek supports only api_version 3, and the server '%s' has %s.", s.Name, value.Text(o.Value))
		}
	}
	chosen := opts.Server
	for _, s := range servers {
		if s.URL == "" {
			return nil, value.Problemf(nil, "The Galaxy server '%s' has no url.", s.Name).WithRemedy("Set it in the section [galaxy_server." + s.Name + "].")
		} else if s.Name == chosen {
			return []*Server{s}, nil
		}
	}
	if chosen == "" && servers != nil {
		return servers, nil
	}
	s := opts.Plain(cfg, "default", cfg.String(config.GalaxyServer))
	if chosen != "" {
		s.Name = "cmd_arg"
		s.URL = chosen
	}
	s.Token = opts.Token
	if s.Token == "" {
		data, _ := value.Reader{}.File(cfg.String(config.GalaxyTokenPath)) // most have none
		saved, _ := data.(*value.Map)
		s.Token = value.Field[value.String](saved, "token").Text
	}
	secrets.Add(s.Token)
	return []*Server{s}, nil
}
