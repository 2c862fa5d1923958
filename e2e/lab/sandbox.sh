
# A sandbox shares the machine's kernel, so its systemd starts nothing but a message bus.
rm -rf /usr/lib/systemd/system/*.wants /etc/systemd/system/*.wants /usr/lib/systemd/system/default.target
ln -s multi-user.target /usr/lib/systemd/system/default.target
mkdir /usr/lib/systemd/system/sockets.target.wants
ln -s ../dbus.socket /usr/lib/systemd/system/sockets.target.wants/
