# fleet.sh STAGING COMMAND...: runs it beside three new hosts. It is the first process of new
# namespaces, and so takes them with it. The folder STAGING has the scripts that set them up.
set -e
staging=$1
shift
mount -t tmpfs none /scratch
mount -t tmpfs none /run
ip link set lo up
ip link add lan type bridge
ip address add 10.9.0.1/24 dev lan
ip link set lan up
busybox httpd -p 10.9.0.1:80 -h /srv/mirror
(cd /srv/mirror && exec openssl s_server -quiet -WWW -accept 10.9.0.1:443 -cert mirror.crt -key /root/mirror.key) >/dev/null 2>&1 &

for n in 1 2 3; do
	ip netns add web$n
	ip link add web$n master lan up type veth peer name eth0 netns web$n
	: >/scratch/web$n.log
	{ nsenter --net=/run/netns/web$n unshare --mount --pid --uts --fork sh "${0%/*}/host.sh" $n "$staging" || echo 'Staging failed'; } >>/scratch/web$n.log 2>&1 &
done
for log in /scratch/*.log; do
	until grep -q -e 'Server listening' -e 'Staging failed' "$log"; do sleep 0.05; done
	if grep -q 'Staging failed' "$log"; then cat "$log" >&2; exit 100; fi
done
until [ "$(ss -Hltn sport = 443)" ]; do sleep 0.01; done
"$@"
