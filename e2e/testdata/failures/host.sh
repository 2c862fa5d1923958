# host.sh N STAGING: becomes the sshd of the host webN, whose files are an overlay on the sandbox's.
set -e
name=web$1
root=/scratch/$name
hostname "$name"
ip -batch - <<END
link set lo up
link set eth0 up
address add 10.9.0.1$1/24 dev eth0
route add default via 10.9.0.1
END
mkdir "$root" "$root.upper" "$root.work"
mount -t overlay overlay -o "lowerdir=/,upperdir=$root.upper,workdir=$root.work" "$root"
mount -t proc proc "$root/proc"
mount -t sysfs -o ro sysfs "$root/sys"
mount --rbind /dev "$root/dev"
echo "$name" >"$root/etc/hostname"
printf '127.0.0.1 localhost %s\n10.9.0.1 mirror.test\n' "$name" >"$root/etc/hosts"
: >"$root/etc/resolv.conf"

# Each host is unlike both of the others in ways that break nothing. The inventory has more.
printf '%032x\n' "$1" >"$root/etc/machine-id"
case $name in
web1)
	echo 'EDITOR=vi' >>"$root/etc/environment"
	echo 'Ask before you restart this one.' >"$root/etc/issue.net"
	;;
web2)
	echo 'kim:x:1700:100::/home/kim:/bin/sh' >>"$root/etc/passwd"
	echo 'kim ALL=(ALL) ALL' >"$root/etc/sudoers.d/kim"
	;;
web3)
	mount -t tmpfs -o size=8m scratch "$root/media"
	chroot "$root" busybox httpd -p 127.0.0.1:9100 -h /media
	;;
esac

for script in "$2/all.sh" "$2/$name.sh"; do
	if [ -e "$script" ]; then chroot "$root" sh -ec "$(cat "$script")"; fi
done
exec env -i /usr/sbin/chroot "$root" /usr/sbin/sshd -D -e
