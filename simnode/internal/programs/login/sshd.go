package login

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
	"shevek/simnode/internal/vfs"
)

// runSSHD models the modes that check and print the configuration.
func runSSHD(_ context.Context, p machine.Process, o progutil.Options) int {
	const statusFatal = 255
	if o.Has('V') {
		return showSSHVersion(p)
	} else if len(o.Operands) > 0 || !o.Has('t') && !o.Has('T') && !o.Has('G') {
		return p.NotModelled()
	}
	file := cmp.Or(o.Value('f'), "/etc/ssh/sshd_config")
	text, err := p.Input(file)
	if err != nil {
		return p.Complain(1, "%s: %v", file, err)
	}
	c := &sshdConfig{Process: p, keywords: sshdKeywords(), values: map[string][]string{}}
	if err := errors.Join(c.read(file, text, false, 0), c.checkCommands()); err != nil {
		return p.Complain(statusFatal, "%v", err)
	}
	if !o.Has('G') && !c.hasHostKey() {
		return p.Failf(1, "no hostkeys available -- exiting.")
	}
	if o.Has('T') || o.Has('G') {
		c.print()
	}
	return 0
}

// checkCommands wants a user for each command that finds keys.
func (c *sshdConfig) checkCommands() error {
	for _, names := range [][2]string{{"authorizedkeyscommand", "AuthorizedKeysCommand"}, {"authorizedprincipalscommand", "AuthorizedPrincipalsCommand"}} {
		if command := c.values[names[0]]; command != nil && command[0] != "none" && c.values[names[0]+"user"] == nil {
			return errors.New(names[1] + " set without " + names[1] + "User")
		}
	}
	return nil
}

// hasHostKey takes the three usual keys, which a node has no files for, to be there for root.
func (c *sshdConfig) hasHostKey() bool {
	usual := regexp.MustCompile(`^/etc/ssh/ssh_host_(rsa|ecdsa|ed25519)_key$`)
	found := c.values["hostkey"] == nil && c.FS.UID == 0
	for _, file := range c.values["hostkey"] {
		if usual.MatchString(file) && c.FS.UID == 0 {
			found = true
		} else if c.FS.Access(file, vfs.Read) == nil {
			c.Doubt("sshd did not check the host key " + file)
			found = true
		} else {
			c.Complain(0, "Unable to load host key: %s", file)
		}
	}
	return found
}

func (c *sshdConfig) print() {
	if versions(c.Process).SSHNumber() != sshdNumber || c.Machine.Spec.Distribution.Family != machine.Debian {
		c.Doubt("sshd -T gave the defaults of OpenSSH 10.0 on Debian")
	}
	for _, k := range c.keywords {
		values := c.values[k.name]
		if values != nil && k.reworded(values[0]) {
			c.Doubt("sshd -T gave " + k.name + " as it was written")
		}
		switch {
		case values != nil:
		case k.name == "listenaddress":
			values = c.listenAddresses()
		case k.name == "hostkey":
			values = simutil.Collect([]string{"rsa", "ecdsa", "ed25519"}, func(kind string) string { return "/etc/ssh/ssh_host_" + kind + "_key" })
		case k.standard != "":
			values = []string{k.standard}
		}
		for _, text := range values {
			c.Println(k.name + " " + text)
		}
	}
}

// listenAddresses are those of a configuration that names none.
func (c *sshdConfig) listenAddresses() (addresses []string) {
	family := c.values["addressfamily"]
	for _, port := range simutil.Pick(c.values["port"] == nil, []string{"22"}, c.values["port"]) {
		if !slices.Contains(family, "inet") {
			addresses = append(addresses, "[::]:"+port)
		}
		if !slices.Contains(family, "inet6") {
			addresses = append(addresses, "0.0.0.0:"+port)
		}
	}
	return addresses
}
