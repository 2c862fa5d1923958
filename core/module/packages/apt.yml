module: apt
short_description: Manage packages on Debian and its relatives
description:
  - Needs apt-get and dpkg on the node, and no Python.
options:
  package:
    description: Names, each perhaps with =VERSION or >=VERSION. A name, or a version after =, may have wildcards.
    type: list
    elements: str
    aliases: [name, pkg]
  state:
    description: latest also upgrades, build-dep installs what the packages are built with, and fixed repairs broken dependencies.
    type: str
    default: present
    choices: [absent, build-dep, fixed, latest, present]
  update_cache:
    description: Fetch the package lists first.
    type: bool
    aliases: [update-cache]
  update_cache_retries:
    description: How many times to try fetching the lists.
    type: int
    default: 5
  update_cache_retry_max_delay:
    description: The longest wait between two tries, in seconds. The wait starts at one and doubles.
    type: int
    default: 12
  cache_valid_time:
    description: Fetch the lists only if they are older than this many seconds. Implies update_cache.
    type: int
    default: 0
  purge:
    description: Remove configuration files along with a package.
    type: bool
    default: false
  default_release:
    description: The release to prefer, as with apt-get -t.
    type: str
    aliases: [default-release]
  install_recommends:
    description: Whether recommended packages come too. The default is the node's.
    type: bool
    aliases: [install-recommends]
  force:
    description: Pass --force-yes, which turns off apt's checks, those of signatures among them.
    type: bool
    default: false
  upgrade:
    description: Upgrade every package. dist and full may remove some to do so. safe and full use aptitude if it is there.
    type: str
    default: "no"
    choices: [dist, full, "no", safe, "yes"]
  dpkg_options:
    description: Options for dpkg, without dashes and separated by commas.
    type: str
    default: force-confdef,force-confold
  deb:
    description: The path on the node, or the URL, of a package file to install.
    type: path
  autoremove:
    description: Remove the dependencies that nothing needs any more.
    type: bool
    default: false
  autoclean:
    description: Delete downloaded package files that are out of date.
    type: bool
    default: false
  clean:
    description: Delete all downloaded package files first.
    type: bool
    default: false
  fail_on_autoremove:
    description: Fail rather than remove any package to install another.
    type: bool
    default: false
  policy_rc_d:
    description: The status that /usr/sbin/policy-rc.d exits with meanwhile. 101 keeps packages from starting services.
    type: int
  only_upgrade:
    description: Pass over packages that are not installed.
    type: bool
    default: false
  force_apt_get:
    description: Upgrade with apt-get even if aptitude is there.
    type: bool
    default: false
  allow_unauthenticated:
    description: Accept packages whose signature cannot be checked.
    type: bool
    default: false
    aliases: [allow-unauthenticated]
  allow_downgrade:
    description: Accept a version older than the installed one.
    type: bool
    default: false
    aliases: [allow-downgrade, allow_downgrades, allow-downgrades]
  allow_change_held_packages:
    description: Change packages that are on hold.
    type: bool
    default: false
  lock_timeout:
    description: How many seconds to wait for another apt to finish.
    type: int
    default: 60
  auto_install_module_deps:
    description: Makes no difference, because this module depends on no package.
    type: bool
    default: true
mutually_exclusive: [[deb, package, upgrade]]
