package machine

import "strings"

const (
	HostnameFile = "/proc/sys/kernel/hostname"
	BootIDFile   = "/proc/sys/kernel/random/boot_id"

	kernelSettings = `fs/file-max=9223372036854775807 fs/inotify/max_user_instances=128 fs/inotify/max_user_watches=16384 fs/protected_hardlinks=1
		fs/protected_symlinks=1 fs/suid_dumpable=0 kernel/dmesg_restrict=1 kernel/kptr_restrict=0 kernel/ostype=Linux kernel/panic=0 kernel/pid_max=4194304
		kernel/randomize_va_space=2 kernel/sysrq=438 net/core/netdev_max_backlog=1000 net/core/rmem_max=212992 net/core/somaxconn=4096
		net/core/wmem_max=212992 net/ipv4/conf/all/accept_redirects=1 net/ipv4/conf/all/rp_filter=0 net/ipv4/conf/all/send_redirects=1
		net/ipv4/ip_default_ttl=64 net/ipv4/ip_forward=0 net/ipv4/ip_local_port_range=32768,60999 net/ipv4/tcp_fin_timeout=60
		net/ipv4/tcp_keepalive_time=7200 net/ipv4/tcp_max_syn_backlog=128 net/ipv4/tcp_syn_retries=6 net/ipv4/tcp_syncookies=1 net/ipv4/tcp_tw_reuse=2
		net/ipv6/conf/all/disable_ipv6=0 net/ipv6/conf/all/forwarding=0 vm/dirty_ratio=20 vm/max_map_count=65530 vm/overcommit_memory=0 vm/swappiness=60`
	KernelModules = "8021q bonding br_netfilter bridge dm_crypt dummy fuse ip_tables ip_vs loop nf_conntrack nfs overlay tun vxlan wireguard xfs"
)

func kernelFiles(release string) map[string]string {
	files := map[string]string{
		BootIDFile: "00000000-0000-4000-8000-000000000000\n", "/proc/modules": "", "/proc/loadavg": "0.00 0.00 0.00 1/64 1\n",
		"/usr/lib/modules/" + release + "/modules.builtin": "kernel/fs/ext4/ext4.ko\n",
	}
	for setting := range strings.FieldsSeq(kernelSettings) {
		name, text, _ := strings.Cut(setting, "=")
		files["/proc/sys/"+name] = strings.ReplaceAll(text, ",", "\t") + "\n"
	}
	return files
}
