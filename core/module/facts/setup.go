package facts

import (
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/python/fnmatch"
	"shevek/core/value"
)

//go:embed setup.yml
var setupDoc string

// Setup is the setup module.
func Setup() module.Definition { return module.Define(setupDoc, runSetup) }

// Options are the arguments of setup.
type Options struct {
	Subsets  []string `arg:"gather_subset"`
	Timeout  int      `arg:"gather_timeout"`
	Filter   []string `arg:"filter"`
	FactPath string   `arg:"fact_path"`
}

// subset finds one group of facts.
type subset struct {
	name    string
	collect func(*Collector)
	minimal bool   // part of the subset min
	needs   string // names of the collectors that come with it
	aliases string // other names that gather_subset may call it by
}

// allSubsets lists each after those that it needs.
func allSubsets() []subset {
	return []subset{
		{"platform", platformFacts, true, "", "system kernel kernel_version machine python_version architecture machine_id"},
		{"distribution", distributionFacts, true, "", "distribution_version distribution_release distribution_major_version os_family"},
		{"lsb", lsbFacts, true, "", ""},
		{"selinux", selinuxFacts, true, "", ""},
		{"apparmor", apparmorFacts, true, "", ""},
		{"chroot", chrootFacts, false, "", "is_chroot"},
		{"fips", fipsFacts, true, "", ""},
		{"pkg_mgr", packageManagerFacts, true, "distribution", ""},
		{"service_mgr", serviceManagerFacts, true, "platform distribution", ""},
		{"cmdline", cmdlineFacts, true, "", ""},
		{"date_time", dateFacts, true, "", ""},
		{"env", envFacts, true, "", ""},
		{"loadavg", loadFacts, false, "", ""},
		{"ssh_pub_keys", sshKeyFacts, true, "", "ssh_host_pub_keys ssh_host_key_dsa_public ssh_host_key_rsa_public " +
			"ssh_host_key_ecdsa_public ssh_host_key_ed25519_public"},
		{"user", userFacts, true, "", "user_id user_uid user_gid user_gecos user_dir user_shell real_user_id effective_user_id effective_group_ids"},
		{"systemd", systemdFacts, false, "", ""},
		{"caps", capabilityFacts, true, "", "system_capabilities system_capabilities_enforced"},
		{"python", pythonFacts, true, "", ""},
		{"hardware", hardwareFacts, false, "platform", "processor processor_cores processor_count mounts devices"},
		{"virtual", virtualFacts, false, "", "virtualization_type virtualization_role virtualization_tech_guest virtualization_tech_host"},
		{"dns", dnsFacts, true, "", ""},
		{"fibre_channel_wwn", fibreChannelFacts, false, "", ""},
		{"network", networkFacts, false, "platform distribution", "interfaces default_ipv4 default_ipv6 all_ipv4_addresses all_ipv6_addresses"},
		{"iscsi", iscsiFacts, false, "", ""},
		{"nvme", nvmeFacts, false, "", ""},
		{"local", localFacts, true, "", ""},
		{"facter", func(*Collector) {}, false, "", ""},
		{"ohai", func(*Collector) {}, false, "", ""},
	}
}

func (c subset) names() []string { return append(strings.Fields(c.aliases), c.name) }

func runSetup(t *module.Context, a Options) (module.Result, error) {
	names, err := chooseSubsets(a.Subsets)
	if err != nil {
		return module.Result{}, err
	}
	for _, lacking := range []string{"facter", "ohai"} {
		if slices.Contains(a.Subsets, lacking) {
			return module.Result{}, module.Failf("Shevek does not gather the subset %s.", lacking)
		}
	}
	found, err := Gather(t, names, a)
	if err != nil {
		return module.Result{}, err
	}
	facts := value.NewMap(found.Len() + 2)
	add := func(name string, v value.Value) {
		if len(a.Filter) == 0 || slices.ContainsFunc(a.Filter, func(pattern string) bool {
			return pattern == "" || fnmatch.Match(pattern, name) || fnmatch.Match("ansible_"+strings.ReplaceAll(pattern, "-", "_"), name)
		}) {
			facts.Set(name, v)
		}
	}
	for name, v := range found.All() {
		add("ansible_"+strings.ReplaceAll(name, "-", "_"), v)
	}
	add("gather_subset", value.Strs(a.Subsets))
	add("module_setup", value.Bool(true))
	return module.Result{Data: module.Fields("ansible_facts", facts)}, nil
}

// chooseSubsets reads gather_subset. What is asked for by name stays, even if
// it is also left out.
func chooseSubsets(subsets []string) (names []string, err error) {
	all := allSubsets()
	valid := []string{"all"}
	for _, c := range all {
		valid = append(valid, c.names()...)
	}
	for _, subset := range subsets {
		if !strings.HasPrefix(subset, "!") && subset != "min" && !slices.Contains(valid, subset) {
			slices.Sort(valid)
			return nil, module.Failf("Bad subset '%s' given to Ansible. gather_subset options allowed: %s", subset, strings.Join(valid, ", "))
		}
	}
	has := func(subset string) bool { return slices.Contains(subsets, subset) }
	for _, c := range all {
		// all brings a collector back under its other names, which !min leaves alone.
		renamed := c.aliases != "" && has("all") && !has("!all")
		excluded := has("!"+c.name) || c.minimal && has("!min") && !renamed || !c.minimal && has("!all")
		implied := c.minimal || has("all") || len(subsets) == 0
		if slices.ContainsFunc(c.names(), has) || implied && !excluded {
			names = append(append(names, c.name), strings.Fields(c.needs)...)
		}
	}
	return names, nil
}
