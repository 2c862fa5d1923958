# Runs once, inside a node image, while Debian's packages are still in reach.

# A local repository, so that a node installs packages with no network.
mkdir -p /srv/packages/partial
apt-get install --yes --download-only --no-install-recommends -o Dir::Cache::archives=/srv/packages nginx hello
(cd /srv/packages && rm -rf partial lock && apt-ftparchive packages . >Packages)
rm -f /etc/apt/sources.list.d/*
echo 'deb [trusted=yes] file:/srv/packages ./' >/etc/apt/sources.list
apt-get update

# ops logs in with a key and needs no sudo password. dev has a password for both.
useradd --create-home --shell /bin/bash ops
useradd --create-home --shell /bin/bash dev
echo 'dev:dev-secret' | chpasswd
printf '%s\n' 'ops ALL=(ALL:ALL) NOPASSWD: ALL' 'dev ALL=(ALL:ALL) ALL' >/etc/sudoers.d/lab
chmod 440 /etc/sudoers.d/lab

# Keys arrive when a container starts.
rm -f /etc/ssh/ssh_host_*
printf '%s\n' 'HostKey /etc/ssh/lab_host_key' 'AuthorizedKeysFile /etc/ssh/lab_authorized_keys' \
  'PerSourcePenalties no' >/etc/ssh/sshd_config.d/lab.conf
