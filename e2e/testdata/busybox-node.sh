# Makes a sandbox a BusyBox node: its sh and its applets take the place of dash and of
# GNU's utilities, but for those that the arguments name. A utility that BusyBox lacks
# is gone.
#
# GNU's move to /usr/gnu. A case's script has that on its PATH, and the ansible
# commands take it off again.
mkdir /usr/gnu
applets=" $(busybox --list | tr '\n' ' ')"
for path in $(dpkg -L coreutils grep sed tar gzip findutils diffutils | grep '^/usr/bin/.') /usr/bin/setsid; do
	name=${path##*/}
	case " $* " in *" $name "*) continue ;; esac
	busybox mv "$path" /usr/gnu/
	case $applets in *" $name "*) busybox ln -s busybox "$path" ;; esac
done
for path in /usr/local/bin/ansible*; do
	program=$(readlink "$path")
	rm "$path"
	printf '#!/bin/bash\nPATH=${PATH/\\/usr\\/gnu:} exec %s "$@"\n' "$program" >"$path"
	chmod 755 "$path"
done
busybox ln -sf busybox /bin/sh
