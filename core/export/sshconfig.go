package export

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"shevek/core/config"
	"shevek/core/python/shlex"
	"shevek/core/transport/sshconfig"
	"shevek/core/value"
)

// SSHVariables are those that SSHConfig reads.
func SSHVariables() []string {
	return strings.Fields(`ansible_host ansible_ssh_host ansible_port ansible_ssh_port ansible_user ansible_ssh_user
		ansible_private_key_file ansible_ssh_private_key_file ansible_ssh_args ansible_ssh_common_args ansible_ssh_extra_args`)
}

// sshOptions are those that are passed on. One that OpenSSH does not know would make it refuse the whole file.
func sshOptions() []string {
	return strings.Fields(`User Port IdentityFile CertificateFile IdentitiesOnly IdentityAgent ProxyJump ProxyCommand
		HostKeyAlias StrictHostKeyChecking UserKnownHostsFile GlobalKnownHostsFile CheckHostIP AddressFamily BindAddress
		ForwardAgent ConnectTimeout ConnectionAttempts ServerAliveInterval ServerAliveCountMax TCPKeepAlive Compression LogLevel
		PreferredAuthentications PasswordAuthentication PubkeyAuthentication KbdInteractiveAuthentication
		Ciphers MACs KexAlgorithms HostKeyAlgorithms PubkeyAcceptedAlgorithms`)
}

var (
	sshAlias   = value.LazyRegexp(`^[\pL\pN_:][\pL\pN_.:+/-]*$`)
	simpleWord = value.LazyRegexp(`^[\w@%+:,./~\[\]^-][\w@%+=:,./~\[\]^-]*$`)
)

// sshHost is a block of the file, and what of the host's options it lacks.
type sshHost struct {
	text    string
	skipped []string
}

// SSHConfig returns a Host block for each host that a run reaches by SSH.
func (e *Exporter) SSHConfig(ctx context.Context) ([]byte, error) {
	hosts, err := e.listedHosts()
	if err != nil {
		return nil, err
	}
	options := map[string]string{}
	for _, name := range sshOptions() {
		options[strings.ToLower(name)] = name
	}
	blocks, err := forEach(ctx, e, hosts, func(h host) (sshHost, error) { return h.sshBlock(options) })
	var texts, skipped []string
	for _, block := range blocks {
		if block.text != "" {
			texts = append(texts, block.text)
		}
		skipped = append(skipped, block.skipped...)
	}
	if slices.Sort(skipped); err == nil && len(skipped) > 0 {
		e.View.Warn(value.Problemf(nil, "Of the arguments for ssh, these are not exported: %s.", some(slices.Compact(skipped))))
	}
	return []byte(strings.Join(texts, "\n")), err
}

// settings resolves connection settings through the host's variables, or only through those chosen.
func (h host) settings(chosen []string) config.Host {
	return h.View.Config.ForHost(func(name string) (value.Value, bool, error) {
		if chosen != nil && name != "inventory_hostname" && !slices.Contains(chosen, name) {
			return nil, false, nil
		}
		v, err := h.needed(name)
		return v, v != nil, err
	})
}

func (h host) usesSSH() (bool, error) {
	kind, err := h.needed("ansible_connection")
	if value.IsNull(kind) {
		kind = value.Str(h.View.Config.String(config.DefaultTransport))
	}
	name := value.Text(kind)
	return slices.Contains([]string{"ssh", "smart", "paramiko", "paramiko_ssh", "libssh", "network_cli", "netconf"}, name[strings.LastIndexByte(name, '.')+1:]), err
}

func (h host) sshBlock(options map[string]string) (sshHost, error) {
	if usesSSH, err := h.usesSSH(); err != nil || !usesSSH {
		return sshHost{}, err
	}
	refuse := func(format string, args ...any) (sshHost, error) {
		return sshHost{}, value.Because(value.Problemf(nil, format, args...), nil, "Cannot export "+strconv.Quote(h.Name)+" to OpenSSH").
			WithRemedy("Correct it, or leave the host out with --limit.")
	}
	if !sshAlias().MatchString(h.Name) {
		return refuse("Its name would be read as a pattern, or as something else.")
	}
	settings := h.settings(h.Fields)
	name, err := h.address(settings)
	if err != nil {
		return sshHost{}, err
	}
	args, err := h.sshArguments(settings)
	if err != nil {
		return sshHost{}, err
	}
	if slices.ContainsFunc(args, func(arg string) bool { return strings.ContainsFunc(arg, unicode.IsControl) }) {
		return refuse("Its user, key file or arguments for ssh have a line break or another control character.")
	}
	given, err := new(sshconfig.Reader).Peek(slices.Concat(args, []string{"-F", "none"}), name)
	if err != nil {
		return refuse("%w.", err)
	}
	block := sshHost{text: "Host " + h.Name + "\n", skipped: given.Unread}
	if slices.Contains(args, "-F") {
		block.skipped = append(block.skipped, "the flag -F")
	}
	if name != h.Name {
		block.text += "    HostName " + strings.ReplaceAll(name, "%", "%%") + "\n"
	}
	for _, line := range given.Winners() {
		values := []string{sshWords(line.Words...)}
		switch line.Key {
		case "controlmaster", "controlpersist", "controlpath": // they are for the connections of a run
			continue
		case "proxycommand":
			values = []string{line.Text}
		case "identityfile", "certificatefile":
			values = h.keyFiles(given.List(line.Key))
		case "proxyjump":
			if !simpleWord().MatchString(line.Text) || line.Text[0] == '-' {
				return refuse("Its jump host, %q, is not a host.", line.Text)
			}
		case "user":
			if strings.Contains(line.Text, "%") {
				return refuse("Its user, %q, has a %%, which newer versions of OpenSSH expand.", line.Text)
			}
		case "port":
			if err := checkPort(h.Host, line.Words[0]); err != nil {
				return sshHost{}, err
			}
		}
		if options[line.Key] == "" {
			block.skipped = append(block.skipped, line.Name)
			continue
		}
		for _, text := range values {
			block.text += "    " + options[line.Key] + " " + text + "\n"
		}
	}
	return block, nil
}

// sshArguments are in the order of a run's, where the first value of an option wins.
func (h host) sshArguments(settings config.Host) (args []string, err error) {
	for _, part := range []struct {
		key  config.Key
		flag string // "" for words as a shell has them
	}{
		{config.SSHArgs, ""}, {config.SSHRemoteUser, "-l"}, {config.SSHPort, "-p"}, {config.SSHPrivateKeyFile, "-i"},
		{config.SSHCommonArgs, ""}, {config.SSHExtraArgs, ""},
	} {
		setting, err := settings.Get(part.key, nil)
		switch {
		case err != nil:
			return nil, err
		case !value.Truth(setting.Value):
		case part.flag != "":
			args = append(args, part.flag, value.Text(setting.Value))
		default:
			words, err := shlex.Split(value.Text(setting.Value))
			if err != nil {
				return nil, value.Problemf(nil, "The arguments for ssh of %s cannot be split: %w.", h.Name, err)
			}
			args = append(args, words...)
		}
	}
	return args, nil
}

// keyFiles makes relative paths hold from any folder.
func (h host) keyFiles(paths []string) (words []string) {
	for _, path := range paths {
		if path != "" && path != "none" && !strings.ContainsAny(path[:1], "/~%$") {
			path = strings.ReplaceAll(h.View.Config.Dir(), "%", "%%") + "/" + path
		}
		words = append(words, sshWords(path))
	}
	return words
}

// sshWords quotes each word that needs it.
func sshWords(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !simpleWord().MatchString(word) {
			quoted[i] = `"` + strings.ReplaceAll(strings.ReplaceAll(word, `\`, `\\`), `"`, `\"`) + `"`
		}
	}
	return strings.Join(quoted, " ")
}
