# Takes from Debian's ansible package only the collections that cases use, since all of it is 200 MB.
cd /tmp
apt-get download ansible
for collection in ansible/posix ansible/utils community/general community/crypto containers/podman; do
	set -- "$@" "./usr/lib/python3/dist-packages/ansible_collections/$collection"
done
dpkg-deb --fsys-tarfile ansible_*.deb | tar -x -C / "$@"
rm ansible_*.deb
