package machine

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"shevek/simnode/internal/simutil"
)

const (
	Zoneinfo = "/usr/share/zoneinfo/"
	zones    = `/ UTC GMT Etc/ UTC GMT Africa/ Cairo Johannesburg Lagos Nairobi America/ Anchorage Bogota Chicago Denver Halifax Lima Los_Angeles
		Mexico_City New_York Phoenix Santiago Sao_Paulo Toronto Vancouver Asia/ Bangkok Dhaka Dubai Hong_Kong Jakarta Jerusalem Karachi Kolkata Manila
		Seoul Shanghai Singapore Taipei Tehran Tokyo Australia/ Brisbane Melbourne Perth Sydney Europe/ Amsterdam Athens Berlin Brussels Copenhagen Dublin
		Helsinki Istanbul Kyiv Lisbon London Madrid Moscow Oslo Paris Prague Rome Stockholm Vienna Warsaw Zurich Pacific/ Auckland Honolulu`
	locales    = "cs_CZ da_DK de_CH de_DE en_AU en_CA en_GB en_US es_ES fi_FI fr_CA fr_FR it_IT ja_JP ko_KR nb_NO nl_NL pl_PL pt_BR pt_PT ru_RU sv_SE tr_TR uk_UA zh_CN zh_TW"
	LocaleFile = "/usr/lib/locale/locale-archive"
)

// addConfiguration makes the files and folders that modules expect of any host.
func (m *Machine) addConfiguration() error {
	files := kernelFiles(m.Uname().Release)
	area := ""
	for word := range strings.FieldsSeq(zones) {
		if strings.HasSuffix(word, "/") {
			area = strings.TrimPrefix(word, "/")
		} else {
			files[Zoneinfo+area+word] = "simulated " + area + word + "\n"
		}
	}
	dirs := "cron.d cron.daily cron.hourly cron.monthly cron.weekly ssh/ssh_config.d logrotate.d modprobe.d modules-load.d pam.d profile.d security/limits.d ssh/sshd_config.d ssl/certs ssl/private sysctl.d systemd/system "
	var folders []string
	switch m.Spec.Distribution.Family {
	case Debian:
		dirs += "apt/apt.conf.d apt/keyrings apt/preferences.d apt/sources.list.d apt/trusted.gpg.d default update-motd.d"
		folders = []string{"/usr/share/keyrings", "/usr/local/share/ca-certificates", "/var/backups"}
		supported := strings.ReplaceAll(locales+" ", " ", ".UTF-8 UTF-8\n")
		files["/usr/share/i18n/SUPPORTED"] = supported
		files["/etc/timezone"] = "Etc/UTC\n"
		files["/etc/locale.gen"] = simutil.JoinLines(simutil.Collect(simutil.SplitLines(supported), func(line string) string { return "# " + line }))
	case RedHat:
		dirs += "pki/ca-trust/source/anchors pki/rpm-gpg pki/tls/certs pki/tls/private sysconfig yum.repos.d"
	}
	errs := []error{m.addAccountFiles(), m.mkdirAll("/usr/lib/systemd/system"), m.Root.Symlink(Zoneinfo+"Etc/UTC", "/etc/localtime")}
	for dir := range strings.FieldsSeq(dirs) {
		folders = append(folders, "/etc/"+dir)
	}
	errs = append(errs, simutil.Collect(folders, m.mkdirAll)...)
	if m.Spec.Distribution.Family == Debian {
		errs = append(errs, m.Root.Chown("/etc/shadow", 0, m.Group("shadow").GID))
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		errs = append(errs, m.WriteFile(name, files[name], 0o644))
	}
	return errors.Join(errs...)
}
