module: deb822_repository
short_description: Keep a .sources file of apt
options:
  name:
    description: The repository's name, which its files are named after.
    type: str
    required: true
  state:
    description: Whether it is there.
    type: str
    default: present
    choices: [absent, present]
  types:
    description: Binary packages, sources or both.
    type: list
    elements: str
    default: [deb]
    choices: [deb, deb-src]
  uris:
    description: Where it is.
    type: list
    elements: str
  suites:
    description: The releases, or a path that ends in a slash.
    type: list
    elements: str
  components:
    description: The parts of each release.
    type: list
    elements: str
  include:
    description: The only packages to take from it. This needs apt 3.1.
    type: list
    elements: str
  exclude:
    description: Packages not to take from it. This needs apt 3.1.
    type: list
    elements: str
  install_python_debian:
    description: Install the Python library that the module needs. Shevek needs none, so there is nothing to install.
    type: bool
    default: false
  architectures:
    description: The architectures to fetch.
    type: list
    elements: str
  languages:
    description: The translations to fetch.
    type: list
    elements: str
  targets:
    description: The kinds of index to fetch.
    type: list
    elements: str
  signed_by:
    description: A key's URL, a keyring on the node, fingerprints, or the text of a key.
    type: str
  enabled:
    description: Whether apt uses it.
    type: bool
  trusted:
    description: Trust it even without a signature.
    type: bool
  allow_insecure:
    description: Accept it without a signature.
    type: bool
  allow_weak:
    description: Accept a signature with a weak hash.
    type: bool
  allow_downgrade_to_insecure:
    description: Accept it if it stops being signed.
    type: bool
  by_hash:
    description: Fetch indexes by their hash.
    type: bool
  pdiffs:
    description: Fetch indexes as differences.
    type: bool
  check_date:
    description: Check times against the node's clock.
    type: bool
  check_valid_until:
    description: Refuse a release file that has expired.
    type: bool
  date_max_future:
    description: The seconds by which a release file may be ahead of the clock.
    type: int
  inrelease_path:
    description: Where the InRelease file is, if not in its usual place.
    type: str
  mode:
    description: The file's mode.
    type: raw
    default: "0644"
mutually_exclusive:
  - [include, exclude]
