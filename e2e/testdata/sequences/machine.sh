# Makes a sandbox into a controller and its one host, and keeps a copy of what plays may change.
# Each play then starts from that copy, in namespaces of its own: see play.sh.
set -e
groupadd -g 1450 vip
useradd -m -u 1400 -s /bin/bash app
mkdir -p /srv/bin /srv/data /root/.ssh /home/ops/.ssh /run/sshd
mkdir -m 1777 /srv/to
printf '#!/bin/sh\necho hello\n' >/srv/bin/hello
chmod 755 /srv/bin/hello
echo first >/srv/note
touch /srv/data/here /srv/sourced /home/app/here /etc/sudo.env /etc/sudoers.included /etc/security/limits.d/base.conf
install -o 1500 -g 1500 /srv/note /srv/owned
install -m 640 -g vip /srv/note /srv/guarded
echo '. /srv/sourced' >/etc/profile.d/base.sh
sed -i '1i . /srv/sourced' /home/ops/.bashrc
printf 'Defaults env_file=/etc/sudo.env, rlimit_nofile=default\n@include /etc/sudoers.included\n' >/etc/sudoers.d/base
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=web.test -addext subjectAltName=DNS:web.test \
	-keyout /srv/key.pem -out /srv/cert.pem 2>/dev/null

rm -f /etc/ssh/ssh_host_* /etc/ssh/sshd_config.d/*
ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/ssh_host_ed25519_key
ssh-keygen -q -t ed25519 -N '' -f /root/.ssh/id_ed25519
cp /root/.ssh/id_ed25519.pub /home/ops/.ssh/authorized_keys
chown -R ops: /home/ops/.ssh
echo "127.0.0.1 $(cat /etc/ssh/ssh_host_ed25519_key.pub)" >/root/.ssh/known_hosts
printf 'HostKey /etc/ssh/ssh_host_ed25519_key\nPermitUserEnvironment yes\nPerSourcePenalties no\n' >/etc/ssh/sshd_config.d/base.conf
cat >/srv/inventory <<'END'
host ansible_host=127.0.0.1
other ansible_host=127.0.0.2
[all:vars]
ansible_user=ops
ansible_python_interpreter=/usr/bin/python3
END
cat >/usr/sbin/restart-sshd <<'END'
#!/bin/sh
if [ -s /run/sshd.pid ]; then
	old=$(cat /run/sshd.pid)
	kill "$old"
	while kill -0 "$old" 2>/dev/null; do sleep 0.01; done
fi
env -i /usr/sbin/sshd
until [ -s /run/sshd.pid ]; do sleep 0.01; done
END
chmod 755 /usr/sbin/restart-sshd
# A host that has been used has the agent. Only a test of Shevek names the program.
if [ "$1" ]; then
	restart-sshd
	for how in '' -b '-b --become-user app'; do "$1" run host -i /srv/inventory -m ping --delivery agent $how; done
	kill "$(cat /run/sshd.pid)"
fi

mkdir /start /scratch
mount -t tmpfs none /start
cp -a /etc /home /root /srv /start
mv /start/home/app /start/app
mkdir /start/home/app
printf '127.0.0.1 localhost sandbox web.test\n' >/start/etc/hosts
: >/start/etc/resolv.conf
