# play.sh COMMAND...: runs it on a machine as machine.sh left it. It is the first process of
# new namespaces, and so takes every other with it.
set -e
mount -t tmpfs none /scratch
overlay() {
	mkdir "/scratch/$1" "/scratch/$1.work"
	chown --reference "/start/$1" "/scratch/$1"
	chmod --reference "/start/$1" "/scratch/$1"
	mount -t overlay overlay -o "lowerdir=/start/$1,upperdir=/scratch/$1,workdir=/scratch/$1.work" "$2"
}
for dir in etc home root srv; do overlay $dir /$dir; done
overlay app /home/app
mount -t tmpfs -o mode=1777 none /var/tmp
mount -t tmpfs -o mode=755 none /run
mkdir /run/sshd
ip link set lo up
restart-sshd
busybox httpd -p 127.0.0.1:8080 -h /srv
openssl s_server -quiet -www -accept 127.0.0.1:8443 -cert /srv/cert.pem -key /srv/key.pem >/dev/null 2>&1 &
until [ "$(ss -Hltn sport = 8443)" ]; do sleep 0.01; done
cd /srv
env -i PATH=/usr/sbin:/usr/bin HOME=/root LC_ALL=C.UTF-8 ANSIBLE_PIPELINING=1 timeout 300 "$@" -i /srv/inventory
