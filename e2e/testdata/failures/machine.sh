# machine.sh SHEVEK: makes a sandbox into the controller, and into what each host starts from.
set -e
useradd -r -m -d /srv/app -s /bin/sh app
chmod 755 /srv/app
useradd -m -s /bin/bash rescue
echo 'rescue ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/rescue

mkdir -p /root/.ssh /run/sshd /scratch
ssh-keygen -q -t ed25519 -N '' -f /etc/ssh/lab_host_key
ssh-keygen -q -t ed25519 -N '' -f /root/.ssh/id_ed25519
install -m 644 /root/.ssh/id_ed25519.pub /etc/ssh/lab_authorized_keys
echo "* $(cat /etc/ssh/lab_host_key.pub)" >/root/.ssh/known_hosts

# What the mirror serves, and a repository to clone.
mkdir -p /srv/mirror /srv/source
cd /srv/source
echo 'workers = 4' >app.conf
git init -q -b main
git add app.conf
git -c user.name=lab -c user.email=lab@lab.test commit -qm first
tar -czf /srv/mirror/app-2.1.tar.gz app.conf
zip -q /srv/mirror/app-2.1.zip app.conf
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=mirror.test -addext subjectAltName=DNS:mirror.test \
	-keyout /root/mirror.key -out /srv/mirror/mirror.crt 2>/dev/null

# A host that has been used has the agent.
/usr/sbin/sshd -D &
until [ "$(ss -Hltn sport = 22)" ]; do sleep 0.01; done
for how in '' -b; do "$1" run all -i 127.0.0.1, -u ops -m ping --delivery agent $how; done
kill $!
