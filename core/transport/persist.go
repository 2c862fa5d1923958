package transport

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"shevek/core/python/ospath"
	"shevek/core/transport/sshconfig"
)

// persistence is what ControlPersist and its fellows ask for. Its zero value keeps nothing.
type persistence struct {
	dir      string        // of the keeper's socket
	lifetime time.Duration // of an idle connection; 0 is no limit
}

// keeps reports whether the connection is to outlive the command.
func (o *options) keeps() bool { return o.persistence.dir != "" && !o.unkept }

// sharing reads the options for master connections. As in OpenSSH, a connection is kept only if it
// may become a master, has a socket, and is to persist.
func (r *optionReader) sharing(o *options) {
	dir := r.controlSocket(o)
	isMaster := listed("yes auto", r.choice("controlmaster", "no yes auto ask autoask"))
	lifetime, persists := r.lifetime()
	switch {
	case o.target.jumps > 0:
		o.persistence = o.target.persistence
	case isMaster && persists && dir != "" && r.client.KeeperProgram != "":
		dir, _ = filepath.Abs(dir) // with no working folder, nothing is kept
		o.persistence = persistence{dir, lifetime}
	}
	if o.keeps() {
		o.written = r.Winners()
	}
}

// controlSocket sets o.controlPath, and returns the folder for sockets, or "". Where its arguments ask for
// a master connection and name no socket, Ansible has its own settings.
func (r *optionReader) controlSocket(o *options) (dir string) {
	isArgument := func(key string) bool {
		l, _ := r.Get(key)
		return l.Where == sshconfig.CommandLine
	}
	path := r.Word("controlpath", "none")
	if isArgument("controlpersist") && !isArgument("controlpath") {
		dir = ospath.ExpandVars(o.target.ControlDir, r.client.LookupEnv)
		if o.target.ControlPath == "" {
			dir, _ = r.Path(strings.ReplaceAll(dir, "%", "%%"))
			return dir
		}
		path = strings.NewReplacer("%(directory)s", dir, "%%", "%").Replace(o.target.ControlPath)
	}
	if strings.EqualFold(path, "none") {
		return ""
	}
	path, err := r.Path(path)
	if err != nil { // a path that cannot be worked out holds no socket
		return ""
	}
	o.controlPath = path
	return filepath.Dir(path)
}

func (r *optionReader) lifetime() (lifetime time.Duration, persists bool) {
	switch text := strings.ToLower(r.Word("controlpersist", "no")); text {
	case "no", "false":
		return 0, false
	case "yes", "true":
		return 0, true
	default:
		lifetime, err := parseTime(text)
		if err != nil {
			r.refuse("controlpersist", "yes, no or a time, such as 60 or 10m")
		}
		return lifetime, true
	}
}

// keptName is the same for all connections of one user to one server.
func (o *options) keptName() string {
	return fmt.Sprintf("%q", []string{o.user, o.address(), o.proxyJump, o.proxyCommand, fmt.Sprint(o.target.jumps > 0)})
}

// keptID differs if anything differs that a login would go by now.
func (c *Client) keptID(ctx context.Context, opts *options) keptID {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", c.loginInputs(ctx, opts)))
	return keptID{opts.keptName(), fmt.Sprintf("%x", sum)}
}

func (c *Client) loginInputs(ctx context.Context, o *options) []string {
	// Two bytes notice another password, and are too few to confirm a guess at it.
	password := sha256.Sum256([]byte(o.target.Password))
	addresses := slices.SortedFunc(slices.Values(o.addresses), netip.Addr.Compare)
	inputs := []string{o.keptName(), fmt.Sprint(addresses), string(password[:2]), o.controlPath, o.agent, o.forwardAgent, o.target.Executable}
	inputs = append(inputs, o.args...)
	for _, l := range o.written {
		inputs = append(inputs, l.Key, l.Text)
	}
	for _, path := range slices.Concat(o.identities, o.certificates) {
		inputs = append(inputs, path, fileStamp(path), fileStamp(path+"-cert.pub"))
	}
	for _, key := range c.agentKeys(o.agent) {
		inputs = append(inputs, string(key.PublicKey().Marshal()))
	}
	inputs = append(inputs, c.hostKeyCheck(o).trusted()...)
	if o.proxyCommand != "" || cmp.Or(o.target.Executable, "ssh") != "ssh" {
		inputs = append(inputs, c.surroundings()...)
	}
	if o.proxyJump != "" {
		if jump, err := c.resolveJump(ctx, o); err == nil {
			inputs = append(inputs, c.loginInputs(ctx, jump)...)
		}
	}
	return inputs
}

// trusted returns all that known_hosts says of the host.
func (h *hostKeyCheck) trusted() (keys []string) {
	for _, k := range slices.Concat(h.onFile, h.withoutPort()) {
		keys = append(keys, k.marker+string(k.blob))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// surroundings are what may lead the same program to another machine, as a cloud's profile does: the
// working folder, and the environment less what a shell changes by itself.
func (c *Client) surroundings() []string {
	dir, _ := os.Getwd()
	kept := slices.DeleteFunc(slices.Clone(c.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return listed("_ OLDPWD SHLVL COLUMNS LINES", name)
	})
	slices.Sort(kept)
	return append(kept, dir)
}
