package bridge

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/playbook"
	"shevek/core/value"
)

// FindAction implements playbook.Plugins.
func (b *Bridge) FindAction(written string, collections []string, native func(full string) bool) (name string, external *playbook.ExternalAction) {
	mod := b.Find(Modules, written, collections, native)
	act := b.Find(Actions, written, collections, native)
	isAction := act.Path != "" && mod.Action == "" // its name leads to an action plugin, whose module_defaults it then takes
	switch {
	case native(mod.Name) && mod.Path == "" && (act.Path == "" || b.inCore(act.Path)):
		return mod.Name, nil
	case mod.Action != "" && act.Path == "":
		act = b.Find(Actions, mod.Action, nil, NoneNative)
	case mod.Path != "" && act.Path == "":
		act = b.Find(Actions, mod.Name, nil, NoneNative)
	}
	external = &playbook.ExternalAction{Module: mod.Path, Deprecations: slices.Compact(slices.Concat(mod.Deprecations, act.Deprecations))}
	name = mod.Name
	if act.Path != "" {
		external.Action = act.Name
		external.ActionPath = act.Path
		external.Once = bypassesHosts().MatchString(b.source(act.Path))
		external.TakesRaw = takesRawParams().MatchString(b.source(act.Path))
		if mod.Path == "" || isAction && !b.inCore(act.Path) {
			name = act.Name
		}
	}
	external.IsOwn = mod.Path != "" && !strings.Contains(mod.Name, ".") || act.Path != "" && !strings.Contains(act.Name, ".")
	switch {
	case mod.Path != "" || act.Path != "":
		external.Unusable = b.whyUnusable(written, external)
	case mod.Removed != "":
		external.Removed = mod.Removed
	case mod.Absent == builtin && usualHome(written) != "":
		external.Unusable = notInstalled(written, usualHome(written))
	case mod.Absent != "" && mod.Absent != builtin && isWellKnown(mod.Absent):
		external.Unusable = notInstalled(written, mod.Absent)
	default:
		return "", nil
	}
	return strings.TrimPrefix(name, builtin+"."), external
}

var (
	bypassesHosts  = value.LazyRegexp(`(?m)^\s+BYPASS_HOST_LOOP *= *True`)
	takesRawParams = value.LazyRegexp(`(?m)^\s+supports_raw_params *= *True`)
)

func (b *Bridge) inCore(path string) bool {
	return b.Core() != nil && strings.HasPrefix(path, b.Core().Dir+"/")
}

func notInstalled(name, collection string) *value.Problem {
	return value.Problemf(nil, "The module '%s' is in the collection %s, which is not installed.", name, collection).
		WithRemedy("Install it with: shevek galaxy collection install " + collection)
}

// whyUnusable returns nil unless it is plain that an action cannot run.
func (b *Bridge) whyUnusable(name string, f *playbook.ExternalAction) *value.Problem {
	if f.Action == "" && filepath.Ext(f.Module) == ".ps1" {
		return value.Problemf(nil, "The module '%s' is for Windows hosts, which are not supported.", name)
	}
	if f.Action == "" {
		if style, _, err := readModule(f.Module); err != nil || style != module.StylePython {
			return nil
		}
	}
	return b.WithoutCore("'" + name + "' (" + cmp.Or(f.ActionPath, f.Module) + ")")
}

// RefusePersistent fails if the text of the connection plugin at path shows that it is a persistent one.
func RefusePersistent(name, path string) error {
	source, _ := value.ReadFile(path) // loading it says what is wrong
	if !bytes.Contains(source, []byte("(NetworkConnectionBase)")) && !bytes.Contains(source, []byte("(PersistentConnectionBase)")) {
		return nil
	}
	return value.Problemf(nil, "The connection '%s' is a persistent one, which is not supported.", name).WithRemedy("Run the plays for those hosts with Ansible.")
}

// WithoutCore returns NeedsCore(what), or nil if there is an ansible-core.
func (b *Bridge) WithoutCore(what string) *value.Problem {
	if b.Core() == nil {
		if _, err := b.helper(b.Guard.For("*")); err != nil {
			return NeedsCore(what)
		}
	}
	return nil
}

// isWellKnown is true for the namespaces of the collections that come with the package ansible.
// A name in any other is more likely a mistake.
func isWellKnown(collection string) bool {
	namespace, _, _ := strings.Cut(collection, ".")
	return slices.Contains(strings.Fields(`amazon ansible arista awx azure check_point chocolatey cisco cloud cloudscale_ch community containers
		cyberark dellemc f5networks fortinet google grafana hetzner hitachivantara ibm ieisystem infinidat infoblox inspur junipernetworks kaytus
		kubernetes kubevirt lowlydba microsoft netapp netbox ngine_io openstack openvswitch ovirt purestorage splunk telekom_mms theforeman
		vmware vultr vyos wti`), namespace)
}

// usualHome returns the collection of a module that roles often call by its short name, or "".
// An installed ansible-core knows them all.
func usualHome(name string) string {
	for collection, modules := range map[string]string{
		"ansible.posix":   "at patch",
		"ansible.windows": "win_*",
		"community.general": `apache2_module capabilities composer cpanm cronvar flatpak* gem git_config homebrew* htpasswd java_cert
			java_keystore kernel_blacklist ldap_* lvg lvol mail make maven_artifact nmcli npm openbsd_pkg opkg parted pear pkgin pkgng
			portage redhat_subscription rhsm_* sefcontext selinux_permissive seport slack snap supervisorctl xbps xml yarn zfs zypper_*`,
		"community.crypto": "openssl_* openssh_cert x509_* acme_*", "community.docker": "docker_*", "community.mysql": "mysql_*",
		"community.postgresql": "postgresql_*", "community.rabbitmq": "rabbitmq_*", "community.mongodb": "mongodb_*",
		"community.libvirt": "virt virt_*", "kubernetes.core": "k8s k8s_* helm helm_*", "amazon.aws": "ec2_* s3_* route53*",
	} {
		for pattern := range strings.FieldsSeq(modules) {
			if matched, _ := filepath.Match(pattern, name); matched {
				return collection
			}
		}
	}
	return ""
}
