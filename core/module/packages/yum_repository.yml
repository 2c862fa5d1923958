module: yum_repository
short_description: Keep a repository in a .repo file
description:
  - Most options are written to the file under their own names; dnf.conf(5) says more of them. Comments in the file are lost.
options:
  name:
    description: The repository's id.
    type: str
    required: true
  state:
    description: Whether it is there. A file with no repository left is deleted.
    type: str
    default: present
    choices: [absent, present]
  description:
    description: Its title.
    type: str
  file:
    description: The file, without .repo. By default it is named after the repository.
    type: str
  reposdir:
    description: The folder of the file.
    type: path
    default: /etc/yum.repos.d
  baseurl:
    description: Where the repository is.
    type: list
    elements: str
  mirrorlist:
    description: The URL of a list of mirrors.
    type: str
  metalink:
    description: The URL of a metalink for its metadata.
    type: str
  enabled:
    description: Whether it is used.
    type: bool
  gpgcheck:
    description: Check the signatures of packages.
    type: bool
  repo_gpgcheck:
    description: Check the signature of the metadata.
    type: bool
  gpgkey:
    description: The URLs of its keys.
    type: list
    elements: str
  exclude:
    description: Packages to pass over, with wildcards.
    type: list
    elements: str
    aliases: [excludepkgs]
  includepkgs:
    description: The only packages to use, with wildcards.
    type: list
    elements: str
  priority:
    description: Its rank, where lower comes first.
    type: str
  cost:
    description: What it costs to use, beside others that have the same package.
    type: str
  enablegroups:
    description: Use its package groups.
    type: bool
  module_hotfixes:
    description: Exempt its packages from the filtering of modules.
    type: bool
  skip_if_unavailable:
    description: Go on if it cannot be reached.
    type: bool
  countme:
    description: Let its owner count the node.
    type: bool
  include:
    description: Another file to read settings from.
    type: str
  metadata_expire:
    description: How long its metadata stays fresh.
    type: str
  metadata_expire_filter:
    description: Which commands may use stale metadata.
    type: str
    choices: [never, read-only:past, read-only:present, read-only:future]
  failovermethod:
    description: The order in which its URLs are tried.
    type: str
    choices: [roundrobin, priority]
  retries:
    description: How often a download is tried.
    type: str
  timeout:
    description: The seconds to wait for a connection.
    type: str
  bandwidth:
    description: The network's speed, for throttle.
    type: str
  throttle:
    description: The highest download rate, or a share of bandwidth.
    type: str
  ip_resolve:
    description: The IP version to use.
    type: str
    choices: ["4", "6", IPv4, IPv6, whatever]
  username:
    description: The user to log in as.
    type: str
  password:
    description: That user's password.
    type: str
    no_log: true
  proxy:
    description: The URL of a proxy.
    type: str
  proxy_username:
    description: The user for the proxy.
    type: str
  proxy_password:
    description: The password for the proxy.
    type: str
    no_log: true
  sslverify:
    description: Check the server's certificate.
    type: bool
    aliases: [validate_certs]
  sslcacert:
    description: The authorities to trust.
    type: str
    aliases: [ca_cert]
  sslclientcert:
    description: The node's certificate.
    type: str
    aliases: [client_cert]
  sslclientkey:
    description: The key of that certificate.
    type: str
    aliases: [client_key]
  s3_enabled:
    description: Reach it through the S3 plugin.
    type: bool
  deltarpm_percentage:
    description: How large a delta may be, beside its package.
    type: str
  deltarpm_metadata_percentage:
    description: How large delta metadata may be. Only yum reads it.
    type: str
  async:
    description: Download in parallel. Only yum reads it.
    type: bool
  gpgcakey:
    description: The URL of a key that signs its keys. Only yum reads it.
    type: str
  http_caching:
    description: What proxies may cache. Only yum reads it.
    type: str
    choices: [all, packages, none]
  keepalive:
    description: Keep connections open. Only yum reads it.
    type: bool
  keepcache:
    description: Keep downloaded packages. It has no effect in a repository.
    type: str
    choices: ["0", "1"]
  mirrorlist_expire:
    description: How long the list of mirrors stays fresh. Only yum reads it.
    type: str
  protect:
    description: Keep other repositories from updating its packages. Only yum reads it.
    type: bool
  ssl_check_cert_permissions:
    description: Pass it over if its certificates cannot be read. Only yum reads it.
    type: bool
  ui_repoid_vars:
    description: Variables to show after its id. Only yum reads it.
    type: str
extends_documentation_fragment: [files]
required_if: [[state, present, [baseurl, mirrorlist, metalink], true], [state, present, [description]]]
