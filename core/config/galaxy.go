package config

import "strings"

// ServerOption is one option of a Galaxy server, whose name is in Setting.Plugin.
type ServerOption struct {
	Setting *Setting
	Resolved
	Err error // the value is of the wrong type
}

// GalaxyServers returns the options of each server in the server_list setting, from
// [galaxy_server.NAME] and ANSIBLE_GALAXY_SERVER_NAME_*.
func (c *Config) GalaxyServers() []ServerOption {
	var options []ServerOption
	for _, server := range c.List(GalaxyServerList) {
		if server == "" {
			continue
		}
		for _, s := range []Setting{
			{Name: "url", Kind: Text}, {Name: "username", Kind: Text}, {Name: "password", Kind: Text, Secret: true},
			{Name: "token", Kind: Text, Secret: true}, {Name: "auth_url", Kind: Text}, {Name: "api_version", Kind: Integer},
			{Name: "validate_certs", Kind: Boolean}, {Name: "client_id", Kind: Text}, {Name: "client_secret", Kind: Text, Secret: true},
			{Name: "timeout", Kind: Integer, Default: c.Get(GalaxyServerTimeout).Value},
		} {
			s.Plugin = server
			if !strings.Contains(server, " ") {
				s.ini = "galaxy_server." + server + "." + s.Name
				s.env = strings.ToUpper("ansible_galaxy_server_" + server + "_" + s.Name)
			}
			r, err := c.convert(&s, c.lookup(&s))
			options = append(options, ServerOption{&s, r, err})
		}
	}
	return options
}
