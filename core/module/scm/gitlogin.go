package scm

import (
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/python"
	"shevek/core/python/ospath"
	"shevek/core/system"
)

// moveLoginToEnvironment takes the password out of an HTTP repo. git gets it from a
// credential helper, and leaves it out of the stored URL when it starts its own programs.
func (g *gitTask) moveLoginToEnvironment(inherited []string) {
	login, found := module.SplitLogin(g.Repo)
	if !found || login.Scheme != "http://" && login.Scheme != "https://" {
		return
	}
	g.loginURL = g.Repo
	g.Repo = login.Anonymous()
	site := login.Scheme + login.Host
	const helper = `!f() { printf "username=%s\npassword=%s\n" "$SHEVEK_GIT_USER" "$SHEVEK_GIT_PASSWORD"; }; f`
	settings, _ := python.LookupEnv(inherited, "GIT_CONFIG_PARAMETERS")
	added := module.Argv{"url." + site + "/.insteadOf=" + login.Scheme + login.Written + "@" + login.Host + "/"}
	added.AddIf(!g.release.before(2, 9), "credential."+site+".helper=") // no other helper is asked, or told
	added.Add("credential." + site + ".helper=" + helper)
	for _, setting := range added {
		settings += " '" + strings.ReplaceAll(setting, "'", `'\''`) + "'"
	}
	g.env = append(g.env, "GIT_CONFIG_PARAMETERS="+strings.TrimSpace(settings), "SHEVEK_GIT_USER="+login.User, "SHEVEK_GIT_PASSWORD="+login.Password)
}

// storeLogin puts the password back in the remote's URL, where a later git push looks for
// it, and closes that file to other users.
func (g *gitTask) storeLogin() error {
	if g.loginURL == "" {
		return nil
	}
	name, err := g.configPath()
	if err != nil {
		return err
	}
	config, _, err := g.ReadText(ospath.Join(g.Dest, name), system.Query{})
	if err != nil {
		return err
	}
	lines := strs.Lines(config.Text())
	inRemote := false
	for i, line := range lines {
		if strings.HasPrefix(line, "[") {
			inRemote = line == `[remote "`+g.Remote+`"]`
		} else if inRemote && line == urlSetting(g.Repo) {
			lines[i] = urlSetting(g.loginURL)
		}
	}
	return g.RewriteText(config, strs.JoinLines(lines), module.WithMode(0o600))
}

// urlSetting is the line that git writes for a remote's URL.
func urlSetting(address string) string {
	quote := strs.If(strings.ContainsAny(address, ";#"), `"`)
	return "\turl = " + quote + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(address) + quote
}
