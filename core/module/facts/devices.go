package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/python/ospath"
	"shevek/core/system"
	"shevek/core/value"
)

const blockDir = "/sys/block/"

// blockDevices is what the kernel and udev say of a node's disks.
type blockDevices struct {
	attributes map[string]string // by path
	holders    []string          // paths, as DEVICE/holders/HOLDER
	links      *value.Map        // kind of link to device to names
}

func deviceFacts(s *Collector) {
	b := blockDevices{attributes: map[string]string{}, links: deviceLinks(s)}
	for _, name := range strings.Fields("size removable serial dm/name device/vendor device/model device/serial device/sas_address device/sas_device_handle " +
		"queue/discard_granularity queue/rotational queue/scheduler queue/logical_block_size *[0-9]/size") {
		for _, file := range s.textsOf(blockDir + "*/" + name) {
			b.attributes[file.Path] = strings.TrimSpace(file.Data)
		}
	}
	b.holders = slices.Concat(s.glob(blockDir+"*/holders/*"), s.glob(blockDir+"*/*[0-9]/holders/*"))
	starts := s.textsOf(blockDir + "*/*[0-9]/start")
	controllers := s.stdout("lspci", "-D")
	devices := &value.Map{}
	for _, dir := range s.glob(blockDir + "*") {
		device := b.describe(dir)
		partitions := &value.Map{}
		for _, start := range starts {
			if ospath.Dir(ospath.Dir(start.Path)) == dir {
				b.attributes[start.Path] = strings.TrimSpace(start.Data)
				partitions.Set(ospath.Base(ospath.Dir(start.Path)), b.describePartition(ospath.Dir(start.Path)))
			}
		}
		host := ""
		if controllers != "" {
			host = controllerOf(s.file("stat", system.PathQuery{Path: dir}).Real, controllers)
		}
		devices.Set(ospath.Base(dir), device.Update(module.Fields("partitions", partitions, "host", host)))
	}
	s.set("devices", devices, "device_links", b.links)
	lvmFacts(s)
}

func deviceLinks(s *Collector) *value.Map {
	all := &value.Map{}
	add := func(kind, device, name string) {
		byDevice := argspec.Get(all, kind).(*value.Map)
		byDevice.Set(device, value.Strs(append(value.Texts(argspec.Get(byDevice, device)), name)))
	}
	for _, kind := range []string{"id", "uuid", "label", "path"} {
		all.Set(kind+"s", &value.Map{})
		for _, link := range s.glob("/dev/disk/by-" + kind + "/*") {
			add(kind+"s", ospath.Base(s.file("stat", system.PathQuery{Path: link}).Link), ospath.Base(link))
		}
	}
	all.Set("masters", &value.Map{})
	for _, path := range s.glob(blockDir + "*/slaves/*") {
		add("masters", ospath.Base(path), ospath.Base(ospath.Dir(ospath.Dir(path))))
	}
	return all
}

// linksOf returns a device's links of each kind.
func (b blockDevices) linksOf(dir string) *value.Map {
	links := &value.Map{}
	for kind, byDevice := range b.links.All() {
		links.Set(kind, value.Strs(value.Texts(argspec.Get(byDevice.(*value.Map), ospath.Base(dir)))))
	}
	return links
}

func (b blockDevices) holdersOf(dir string) (names []string) {
	for _, path := range b.holders {
		holder := ospath.Base(path)
		if ospath.Dir(path) == dir+"/holders" {
			names = append(names, cmp.Or(b.attributes[blockDir+holder+"/dm/name"], holder))
		}
	}
	return names
}

// sizes gives a size in the device's own sectors. The kernel counts in those of 512 bytes.
func (b blockDevices) sizes(dir, disk string) *value.Map {
	bytes := strs.Number(b.attributes[dir+"/size"]) * 512
	sector := cmp.Or(strs.Number(b.attributes[disk+"/queue/logical_block_size"]), 512)
	size := float64(bytes)
	units := []string{"Bytes", "KB", "MB", "GB", "TB", "PB", "EB"}
	for ; size >= 1024; size /= 1024 {
		units = units[1:]
	}
	return module.Fields("sectors", bytes/sector, "sectorsize", sector, "size", fmt.Sprintf("%.2f %s", size, units[0]))
}

func (b blockDevices) describe(dir string) *value.Map {
	at := func(name string) string { return b.attributes[dir+"/"+name] }
	device := module.Fields("virtual", 1, "links", b.linksOf(dir))
	for _, name := range []string{"vendor", "model", "sas_address", "sas_device_handle"} {
		device.Set(name, value.Null{})
		if at("device/"+name) != "" {
			device.Set(name, value.Str(at("device/"+name)))
		}
	}
	if serial := at("device/serial"); serial != "" {
		device.Set("serial", value.Str(serial))
	}
	for _, id := range value.Texts(argspec.Get(b.linksOf(dir), "ids")) {
		if wwn, ok := strings.CutPrefix(id, "wwn-"); ok && !device.Has("wwn") {
			device.Set("wwn", value.Str(wwn))
		}
	}
	_, scheduler, _ := strings.Cut(at("queue/scheduler"), "[")
	scheduler, _, _ = strings.Cut(scheduler, "]")
	device.Update(module.Fields("removable", at("removable"), "support_discard", at("queue/discard_granularity"), "rotational", at("queue/rotational"),
		"scheduler_mode", scheduler, "holders", b.holdersOf(dir))).Update(b.sizes(dir, dir))
	return device.Set("sectorsize", value.Str(argspec.Text(device, "sectorsize")))
}

func (b blockDevices) describePartition(dir string) *value.Map {
	links := b.linksOf(dir)
	partition := module.Fields("links", links, "start", b.attributes[dir+"/start"], "uuid", strs.First(value.Items(argspec.Get(links, "uuids"))), "holders", b.holdersOf(dir))
	return partition.Update(b.sizes(dir, dir))
}

// controllerOf finds in the output of lspci the last PCI device on a path under /sys.
func controllerOf(path, devices string) (name string) {
	described := strs.Settings(devices, " ")
	for part := range strings.SplitSeq(path, "/") {
		name = cmp.Or(described[part], name)
	}
	return name
}

func lvmFacts(s *Collector) {
	s.set("lvm", "N/A")
	if s.program("vgs") == "" || s.host.User.UID != 0 {
		return
	}
	// report maps the first column to the others, which are named as key=column.
	report := func(program, first string, columns ...string) []value.Entry {
		asked := first
		for _, column := range columns {
			_, name, _ := strings.Cut(column, "=")
			asked += "," + name
		}
		var rows []value.Entry
		for _, line := range strs.Lines(s.stdout(program, "--noheadings", "--nosuffix", "--units", "g", "--separator", ",", "-o", asked)) {
			cells := strings.Split(strings.TrimSpace(line), ",")
			row := &value.Map{}
			for i, column := range columns[:min(len(columns), len(cells)-1)] {
				key, _, _ := strings.Cut(column, "=")
				row.Set(key, value.Str(cells[1+i]))
			}
			rows = append(rows, value.Entry{Key: value.Str(cells[0]), Value: row})
		}
		return rows
	}
	volumes := report("lvs", "lv_name", "size_g=lv_size", "vg=vg_name")
	groups := report("vgs", "vg_name", "size_g=vg_size", "free_g=vg_free", "num_lvs=lv_count", "num_pvs=pv_count")
	for _, group := range groups {
		group.Value.(*value.Map).Set("lvs", volumesOf(value.Text(group.Key), volumes))
	}
	disks := report("pvs", "pv_name", "size_g=pv_size", "free_g=pv_free", "vg=vg_name")
	s.set("lvm", module.Fields("lvs", byName(volumes), "vgs", byName(groups), "pvs", byName(disks)))
}

// volumesOf returns the sizes of the logical volumes in one group. Another may have some of the same names.
func volumesOf(group string, volumes []value.Entry) *value.Map {
	sizes := &value.Map{}
	for _, volume := range volumes {
		if row := volume.Value.(*value.Map); argspec.Text(row, "vg") == group {
			sizes.Put(volume.Key, module.Fields("size_g", argspec.Text(row, "size_g")))
		}
	}
	return sizes
}

func byName(rows []value.Entry) *value.Map {
	named := value.NewMap(len(rows))
	for _, row := range rows {
		named.Put(row.Key, row.Value)
	}
	return named
}
