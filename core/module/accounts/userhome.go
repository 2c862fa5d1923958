package accounts

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/opt"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

// ensureHome makes the home of a user who exists but has none.
func (u *userTask) ensureHome(res *module.Result) error {
	home := opt.Or(u.Home, u.user.Home)
	if !u.CreateHome {
		return nil
	}
	if f, err := u.Lstat(home); err != nil || f.Followed() != nil {
		return err
	}
	res.Changed = true
	if u.Check {
		return nil
	}
	if err := u.makeHome(home); err != nil {
		return err
	}
	return u.giveHome(home)
}

// makeHome copies the skeleton to a new home.
func (u *userTask) makeHome(home string) error {
	skeleton := opt.Or(u.Skeleton, "/etc/skel")
	a, err := u.Read(system.Query{Paths: []system.PathQuery{{Path: skeleton}, module.ContentOf("/etc/login.defs")}})
	if err != nil {
		return err
	}
	if err := u.MakeDirs(home, module.FileAttrs{}, nil); err != nil {
		return module.Failf("%s", module.OSErrorText(err))
	}
	if module.IsDir(&a.Paths[0]) {
		if _, err := u.MustRun(module.SbinCommand("cp", "-RPp", "--", skeleton+"/.", home)); err != nil {
			return err
		}
	}
	return u.ApplyAttrs([]system.Change{system.Chmod{Path: home, Perm: homeMode(string(a.Paths[1].Data))}})
}

func (u *userTask) giveHome(home string) error {
	_, err := u.MustRun(module.SbinCommand("chown", "-hR", fmt.Sprintf("%d:%d", u.user.UID, u.user.GID), "--", home))
	return err
}

// homeMode returns the mode that login.defs gives to a new home.
func homeMode(definitions string) system.Perm {
	mode := system.Perm(0o755)
	for line := range strings.Lines(definitions) {
		parts := append(strings.Fields(line), "", "")
		switch bits, err := strconv.ParseUint(parts[1], 8, 12); {
		case err == nil && parts[0] == "HOME_MODE":
			return system.Perm(bits)
		case err == nil && parts[0] == "UMASK":
			mode = 0o777 &^ system.Perm(bits)
		}
	}
	return mode
}

type userKeyArgs struct {
	Generate      bool    `arg:"generate_ssh_key"`
	KeyType       string  `arg:"ssh_key_type"`
	KeyBits       int     `arg:"ssh_key_bits"`
	KeyFile       string  `arg:"ssh_key_file"`
	KeyComment    *string `arg:"ssh_key_comment"`
	KeyPassphrase string  `arg:"ssh_key_passphrase"`
}

func (u *userTask) ensureKey(res *module.Result) error {
	if !u.Generate {
		return nil
	}
	path := ospath.Join(u.user.Home, cmp.Or(u.KeyFile, ".ssh/id_"+u.KeyType))
	q := system.Query{
		Paths:    []system.PathQuery{{Path: path}, module.ContentOf(path + ".pub"), {Path: ospath.Dir(path)}, {Path: u.user.Home}},
		Commands: []system.Command{module.SbinCommand("ssh-keygen", "-l", "-f", path)},
	}
	a, err := u.Read(q)
	if err != nil {
		return err
	}
	if !strings.HasPrefix(u.KeyFile, "/") && a.Paths[3].Followed() == nil && !u.Check {
		return module.Failf("User %s home directory does not exist", u.Name).With("name", u.Name, "rc", 1)
	}
	wanted := true
	for i, kind := range []string{"private", "public"} {
		switch {
		case a.Paths[i].Followed() == nil || !wanted:
		case u.Force:
			u.Warnf(`Overwriting existing ssh key %s file "%s"`, kind, q.Paths[i].Path)
		default:
			wanted = false
			u.Warnf(`Found existing ssh key %s file "%s", no force, so skipping ssh-keygen generation`, kind, q.Paths[i].Path)
		}
	}
	if wanted {
		res.Changed = true
		if !u.Check {
			if err := u.generateKey(path, a.Paths[2].Followed() == nil); err != nil {
				return err
			}
			if a, err = u.Read(q); err != nil {
				return err
			}
		}
	}
	fingerprint := string(a.Commands[0].Stdout)
	if a.Paths[0].Followed() != nil && !a.Commands[0].OK() {
		fingerprint = string(a.Commands[0].Stderr)
	}
	res.Data.Update(module.Fields("ssh_fingerprint", strings.TrimSpace(fingerprint), "ssh_key_file", path, "ssh_public_key", nil))
	if a.Paths[1].Data != nil {
		res.Data.Set("ssh_public_key", value.Str(strings.TrimSpace(string(a.Paths[1].Data))))
	}
	return nil
}

// generateKey makes the pair under another name, so that a failure leaves the old one.
func (u *userTask) generateKey(path string, makeDir bool) error {
	own := func(path string) system.Change { return system.Chown{Path: path, UID: u.user.UID, GID: u.user.GID} }
	dir := ospath.Dir(path)
	if makeDir {
		if err := u.Write(system.Mkdir{Path: dir}, system.Chmod{Path: dir, Perm: 0o700}, own(dir)); err != nil {
			return module.Failf("Failed to create %s: %s", dir, module.OSErrorText(err)).With("name", u.Name, "rc", 1)
		}
	}
	temp := u.TempName(path)
	argv := module.Argv{"-t", u.KeyType, "-C", opt.Or(u.KeyComment, "ansible-generated on "+u.nodename), "-f", temp}
	argv.AddIf(u.KeyBits > 0, "-b", strconv.Itoa(u.KeyBits))
	out, err := u.RunProgram(keygen(argv, u.KeyPassphrase, u.KeyPassphrase))
	if err == nil && !out.OK() {
		err = module.Failf("%s", out.Stderr).With("name", u.Name, "rc", out.Code)
	}
	if err != nil {
		return err
	}
	return u.Write(own(temp), own(temp+".pub"), system.Rename{From: temp, Path: path}, system.Rename{From: temp + ".pub", Path: path + ".pub"})
}

// keygen is ssh-keygen with the passphrases that it will ask for, which so stay off
// its command line.
func keygen(argv module.Argv, answers ...string) system.Command {
	cmd := module.CLocaleCommand(append([]string{"ssh-keygen"}, argv...)...)
	cmd.Env = append(cmd.Env, "SSH_ASKPASS_REQUIRE=never", "DISPLAY=")
	cmd.Stdin = []byte(strs.JoinLines(answers))
	return cmd
}
