umask 022
# try COMMAND...: runs it and prints its exit status.
try() { "$@"; echo "status $?"; }
# statuses: keeps the headings, each host's status and the recap, without the results.
statuses() { grep -E '^(PLAY|TASK|RUNNING|NO MORE|ok:|changed:|skipping:|fatal:|failed:|included:|\.\.\.ignoring|status |\S+ +: ok=)' | sed -E -e 's/ => \{.*//' -e 's/ \*+$//'; }
# outcomes: drops the [ERROR] explanations, where Shevek says more than Ansible, and keeps the results.
outcomes() { awk '/^\[ERROR\]/ { hide = 1 } /^(fatal:|failed:|TASK|PLAY|status |[^ ]+ \| )/ { hide = 0 } !hide'; }
# play FILE [FLAG...]: runs a playbook on this machine with -v and --diff, and keeps the results and diffs.
play() { ansible-playbook -i localhost, -c local -v --diff "$@" | outcomes | grep -vE '^(TASK|PLAY|No config|\.\.\.ignoring|$)'; }
# steady: hides the times, durations and ids that output formats other than the default one add.
steady() {
	sed -E -e 's/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/ID/g' -e 's/[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:]{8}([.,][0-9]+)?/TIME/g' \
		-e 's/^[A-Z][a-z]+day [0-9]{2} [A-Z][a-z]+ [0-9]{4}  [0-9:]{8} \+0000 (.*) \*+ $/DATE \1 */' -e 's/[0-9]:[0-9]{2}:[0-9]{2}\.[0-9]+/SPAN/g' \
		-e 's/-+ [0-9]+\.[0-9]{2}s$/- SECONDS/' -e 's/ time="[0-9.]+"/ time="T"/' -e 's/[0-9]+ seconds$/N seconds/' -e 's/ p=[0-9]+ u=[^ ]+ / p=PID u=USER /'
}
# stable: hides the names of temporary files, the sizes of folders and the seconds that a task took.
stable() { sed -E -e 's#[^" ]*/(ansible-(tmp|local)-|\.?shevek-[A-Z2-7]{12}|tmp[a-z0-9_]{8}\b)[^" ,]*#TEMP#g' -e 's/"size": [0-9]+(, ("src": "[^"]*", )?"state": "directory")/"size": 0\1/' -e 's/"elapsed": [0-9]+/"elapsed": 0/'; }
# warned COMMAND...: runs it, and then prints the warnings that it gave.
warned() { "$@" 2>../stderr; grep -E '^\[(DEPRECATION )?WARNING' ../stderr; cat ../stderr >&2; }
# serve FOLDER: serves it on port 8000 of a sandbox's loopback.
serve() { busybox httpd -p 127.0.0.1:8000 -h "$1"; }
# rpm_spec NAME VERSION [FIELDS]: describes a package that holds /opt/NAME.
rpm_spec() {
	printf "Name: $1\nVersion: $2\nRelease: 1\nSummary: t\nLicense: none\nBuildArch: noarch\n$3\n%%description\n%%install\nmkdir -p %%buildroot/opt; touch %%buildroot/opt/$1\n%%files\n/opt/$1\n" >"$1-$2.spec"
}
# rpm_repo ID FOLDER [FLAG...]: builds what rpm_spec has described into a repository of a sandbox. The flags are createrepo_c's.
rpm_repo() {
	rpmbuild --quiet -bb -D "_rpmdir $2" -D '__os_install_post %nil' -D '_buildhost sandbox' ./*.spec >&2 && rm ./*.spec
	createrepo_c -q "${@:3}" "$2"
	mkdir -p /etc/yum.repos.d
	printf '[%s]\nname=%s\nbaseurl=file://%s\ngpgcheck=0\n' "$1" "$1" "$2" >"/etc/yum.repos.d/$1.repo"
}
# sorted_results: sorts the list of what dnf did, which Ansible gives in no fixed order.
sorted_results() { perl -pe 's/("results": \[)("[^]]*")/$1.join(", ", sort split(", ", $2))/e'; }
