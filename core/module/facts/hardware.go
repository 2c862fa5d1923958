package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/fstab"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

const dmiDir = "/sys/devices/virtual/dmi/id/"

func hardwareFacts(s *Collector) {
	processorFacts(s)
	memoryFacts(s)
	for _, name := range strings.Fields("bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor " +
		"board_version chassis_asset_tag chassis_serial chassis_vendor chassis_version product_name product_serial product_uuid product_version") {
		s.set(name, cmp.Or(s.text(dmiDir+name), "NA"))
	}
	s.set("form_factor", formFactor(s.text(dmiDir+"chassis_type")), "system_vendor", cmp.Or(s.text(dmiDir+"sys_vendor"), "NA"))
	if uptime, _, ok := strings.Cut(s.text("/proc/uptime"), "."); ok {
		s.set("uptime_seconds", strs.Number(uptime))
	}
	deviceFacts(s)
	mountFacts(s)
}

// formFactor names an SMBIOS chassis type.
func formFactor(code string) string {
	names := strings.Split("Unknown,Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,Notebook,"+
		"Hand Held,Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,Expansion Chassis,Sub Chassis,"+
		"Bus Expansion Chassis,Peripheral Chassis,RAID Chassis,Rack Mount Chassis,Sealed-case PC,Multi-system,CompactPCI,AdvancedTCA,"+
		"Blade,Blade Enclosure,Tablet,Convertible,Detachable,IoT Gateway,Embedded PC,Mini PC,Stick PC", ",")
	if n := strs.Number(code); code != "" && n >= 0 && n < len(names) {
		return names[n]
	}
	return "NA"
}

func processorFacts(s *Collector) {
	var described, sockets []string
	var flags string
	processors := 0
	cores := 1
	siblings := 1
	for line := range strings.Lines(s.content("/proc/cpuinfo")) {
		key, text, _ := strings.Cut(line, ":")
		key = strings.TrimSpace(key)
		text = strings.TrimSpace(text)
		switch key {
		case "processor":
			processors++
			fallthrough
		case "model name", "Processor", "vendor_id", "cpu", "Vendor":
			described = append(described, text)
		case "physical id":
			if !slices.Contains(sockets, text) {
				sockets = append(sockets, text)
			}
		case "cpu cores":
			cores = max(strs.Number(text), 1)
		case "siblings":
			siblings = strs.Number(text)
		case "flags":
			flags = text
		}
	}
	usable := 0
	for span := range strings.SplitSeq(strs.Settings(s.text("/proc/self/status"), ":")["Cpus_allowed_list"], ",") {
		if first, last, _ := strings.Cut(span, "-"); first != "" {
			usable += strs.Number(cmp.Or(last, first)) - strs.Number(first) + 1
		}
	}
	s.set("processor", described, "processor_count", cmp.Or(len(sockets), processors), "processor_cores", cores,
		"processor_threads_per_core", max(siblings/cores, 1), "processor_vcpus", processors, "processor_nproc", cmp.Or(usable, processors))
	if flags != "" {
		s.set("flags", strings.Fields(flags))
	}
}

func memoryFacts(s *Collector) {
	info := strs.Settings(s.text("/proc/meminfo"), ":")
	mb := func(key string) int { return strs.Number(strings.TrimSuffix(info[key], " kB")) / 1024 }
	if len(info) == 0 {
		return
	}
	total := mb("MemTotal")
	free := mb("MemFree")
	swap := mb("SwapTotal")
	swapFree := mb("SwapFree")
	spare := free + mb("Cached") + mb("Buffers")
	s.set("memtotal_mb", total, "memfree_mb", free, "swaptotal_mb", swap, "swapfree_mb", swapFree, "memory_mb", module.Fields(
		"real", module.Fields("total", total, "used", total-free, "free", free),
		"nocache", module.Fields("free", spare, "used", total-spare),
		"swap", module.Fields("total", swap, "free", swapFree, "used", swap-swapFree, "cached", mb("SwapCached"))))
}

func mountFacts(s *Collector) {
	bound := map[string]bool{}
	for line := range strings.Lines(s.content("/proc/self/mountinfo")) {
		if words := strings.Fields(line); len(words) > 4 && words[3] != "/" {
			bound[words[4]] = true
		}
	}
	uuids := map[string]string{}
	for _, link := range s.glob("/dev/disk/by-uuid/*") {
		uuids[s.file("stat", system.PathQuery{Path: link}).Real] = ospath.Base(link)
	}
	mounts := value.NewList()
	for line := range strings.Lines(s.content("/proc/self/mounts")) {
		words := strings.Fields(line)
		if len(words) < 6 || words[2] == "none" || words[0][0] != '/' && words[0][0] != '\\' && !strings.Contains(words[0], ":/") {
			continue
		}
		device := fstab.Unescape(words[0])
		path := fstab.Unescape(words[1])
		mount := module.Fields("mount", path, "device", device, "fstype", words[2], "options", words[3]+strs.If(bound[words[1]], ",bind"),
			"dump", strs.Number(words[4]), "passno", strs.Number(words[5]))
		if space := s.spaceOf(device, path); space != nil {
			mount.Update(spaceFields(space))
		}
		if len(uuids) > 0 && strings.HasPrefix(device, "/dev/") {
			device = cmp.Or(s.file("stat", system.PathQuery{Path: device}).Real, device)
		}
		mounts.Items = append(mounts.Items, mount.Update(module.Fields("uuid", cmp.Or(uuids[device], "N/A"))))
	}
	s.set("mounts", mounts)
}

// spaceOf measures a file system. One on the network may hang, so it is asked
// through a command that can be ended.
func (s *Collector) spaceOf(device, path string) *system.Space {
	if strings.HasPrefix(device, "/dev/") {
		return s.file("space", system.PathQuery{Path: path, Space: true}).Space
	}
	space := parseSpace(s.stdout(slices.Concat([]string{"timeout", "-s", "KILL", strconv.Itoa(s.Timeout)}, spaceCommand(), []string{path})...))
	if space == nil {
		s.warn("Could not get the size of the mount " + path)
	}
	return space
}

func spaceCommand() []string { return []string{"stat", "-f", "-c", "%s %S %b %a %c %d"} }

// parseSpace reads what spaceCommand prints, or returns nil.
func parseSpace(text string) *system.Space {
	var space system.Space
	if _, err := fmt.Sscan(text, &space.BlockSize, &space.FragmentSize, &space.Blocks, &space.BlocksAvailable, &space.Inodes, &space.InodesFree); err != nil {
		return nil
	}
	return &space
}

func spaceFields(space *system.Space) *value.Map {
	return module.Fields("size_total", space.FragmentSize*space.Blocks, "size_available", space.FragmentSize*space.BlocksAvailable,
		"block_size", space.BlockSize, "block_total", space.Blocks, "block_available", space.BlocksAvailable,
		"block_used", space.Blocks-space.BlocksAvailable, "inode_total", space.Inodes, "inode_available", space.InodesFree,
		"inode_used", space.Inodes-space.InodesFree)
}

func fibreChannelFacts(s *Collector) {
	var names []string
	for _, file := range s.textsOf("/sys/class/fc_host/*/port_name") {
		names = append(names, strings.TrimPrefix(strings.TrimSpace(file.Data), "0x"))
	}
	s.set("fibre_channel_wwn", names)
}

func iscsiFacts(s *Collector) {
	s.set("iscsi_iqn", strs.Settings(s.text("/etc/iscsi/initiatorname.iscsi"), "=")["InitiatorName"])
}

func nvmeFacts(s *Collector) { s.set("hostnqn", s.text("/etc/nvme/hostnqn")) }

// virtualFacts reports every sign of virtualisation. The first one found, a
// container before a hypervisor, gives the type and the role.
func virtualFacts(s *Collector) {
	cgroup := s.text("/proc/1/cgroup")
	environ := s.text("/proc/1/environ")
	modules := s.content("/proc/modules")
	product := s.text(dmiDir + "product_name")
	vendor := s.text(dmiDir + "sys_vendor")
	bios := s.text(dmiDir + "bios_vendor")
	declared := s.text("/run/systemd/container")
	xen := s.exists("/proc/xen")
	xenHost := strings.Contains(s.text("/proc/xen/capabilities"), "control_d")
	oneOf := func(text, choices string) bool { return slices.Contains(strings.Split(choices, ","), text) }
	loaded := func(module string) bool { return strings.Contains("\n"+modules, "\n"+module+" ") }
	const container, guest, host = "container", "guest", "host"
	signs := []struct {
		seen       bool
		name, role string
	}{
		{strs.ContainsAny(cgroup, "/docker/", "/docker-"), "docker", container},
		{strs.ContainsAny(cgroup, "/lxc/", "/machine.slice/machine-lxc") || strings.Contains(environ, "container=lxc"), "lxc", container},
		{strings.Contains(cgroup, "/system.slice/containerd.service"), "containerd", container},
		{strings.Contains(environ, "container=podman"), "podman", container},
		{strings.Contains(environ, "container="), "container", container},
		{declared != "", declared, container},
		{s.exists("/.dockerenv"), "docker", container},
		{xenHost, "xen", host},
		{xen && !xenHost, "xen", guest},
		{vendor == "oVirt", "oVirt", guest},
		{oneOf(product, "KVM,KVM Server,Bochs,AHV"), "kvm", guest},
		{strings.HasPrefix(product, "VMware"), "VMware", guest},
		{oneOf(product, "OpenStack Compute,OpenStack Nova") || vendor == "OpenStack Foundation", "openstack", guest},
		{bios == "Xen", "xen", guest},
		{bios == "innotek GmbH", "virtualbox", guest},
		{oneOf(bios, "Amazon EC2,DigitalOcean,Hetzner") || oneOf(vendor, "QEMU,Amazon EC2,DigitalOcean,Google,Scaleway,Nutanix"), "kvm", guest},
		{vendor == "KubeVirt", "KubeVirt", guest},
		{vendor == "Microsoft Corporation", "VirtualPC", guest},
		{strings.HasPrefix(vendor, "Parallels"), "parallels", guest},
		{strs.ContainsAny(s.content("/proc/cpuinfo"), "QEMU Virtual CPU", "Common KVM processor"), "kvm", guest},
		{loaded("kvm"), "kvm", host},
		{loaded("vboxdrv"), "virtualbox", host},
		{loaded("virtio"), "kvm", guest},
	}
	var kind, role string
	techs := map[string][]string{}
	for _, sign := range signs {
		if !sign.seen {
			continue
		}
		if sign.role == container {
			sign.role = guest
			techs[guest] = append(techs[guest], container)
		}
		kind = cmp.Or(kind, sign.name)
		role = cmp.Or(role, sign.role)
		techs[sign.role] = append(techs[sign.role], sign.name)
	}
	distinct := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	s.set("virtualization_type", cmp.Or(kind, "NA"), "virtualization_role", cmp.Or(role, "NA"),
		"virtualization_tech_guest", distinct(techs[guest]), "virtualization_tech_host", distinct(techs[host]))
}
