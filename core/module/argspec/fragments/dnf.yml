options:
  name:
    description: The packages. Each is a name with or without a version, a capability, a file that it has, a wildcard, a @group, or the path or URL of an rpm file.
    type: list
    elements: str
    default: []
    aliases: [pkg]
  state:
    description: What to do with them. By default present, or absent with autoremove.
    type: str
    choices: [absent, installed, present, removed, latest]
  list:
    description: List installed, available or updates, or repos, or the packages of a name, instead of changing anything.
    type: str
  autoremove:
    description: Also remove what nothing needs any more.
    type: bool
    default: false
  allow_downgrade:
    description: Allow a version that is older than the installed one.
    type: bool
    default: false
  allowerasing:
    description: Allow packages that are in the way to be removed.
    type: bool
    default: false
  update_only:
    description: With latest, install nothing new.
    type: bool
    default: false
  security:
    description: With latest, take only security updates.
    type: bool
    default: false
  bugfix:
    description: With latest, take only bug fixes.
    type: bool
    default: false
  best:
    description: Fail unless the newest version can be installed.
    type: bool
  nobest:
    description: The opposite of best.
    type: bool
  skip_broken:
    description: Pass over packages that are missing or cannot be installed.
    type: bool
    default: false
  install_weak_deps:
    description: Also install recommended packages.
    type: bool
    default: true
  exclude:
    description: Packages to leave alone.
    type: list
    elements: str
    default: []
  disable_excludes:
    description: Ignore the exclusions of main, of a repository, or all.
    type: str
  enablerepo:
    description: Repositories to use for this task.
    type: list
    elements: str
    default: []
  disablerepo:
    description: Repositories not to use for this task.
    type: list
    elements: str
    default: []
  enable_plugin:
    description: Plugins to use for this task.
    type: list
    elements: str
    default: []
  disable_plugin:
    description: Plugins not to use for this task.
    type: list
    elements: str
    default: []
  update_cache:
    description: Check for new metadata first.
    type: bool
    default: false
    aliases: [expire-cache]
  cacheonly:
    description: Use only the metadata and packages that are cached.
    type: bool
    default: false
  download_only:
    description: Download the packages, and install nothing.
    type: bool
    default: false
  download_dir:
    description: Where download_only puts them.
    type: str
  disable_gpg_check:
    description: Accept packages without a known signature.
    type: bool
    default: false
  sslverify:
    description: Check the certificates of repositories.
    type: bool
    default: true
  validate_certs:
    description: Check the certificate of an rpm file's URL.
    type: bool
    default: true
  conf_file:
    description: dnf's configuration file.
    type: str
  installroot:
    description: The root folder to install under.
    type: str
    default: /
  releasever:
    description: The release to use, instead of the node's.
    type: str
  lock_timeout:
    description: Makes no difference, because dnf itself waits for its lock.
    type: int
    default: 30
  install_repoquery:
    description: Makes no difference.
    type: bool
    default: true
