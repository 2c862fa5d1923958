module: apt_repository
short_description: Keep a line in apt's .list files
options:
  repo:
    description: The line, or ppa:OWNER/NAME.
    type: str
    required: true
  state:
    description: Whether it is there.
    type: str
    default: present
    choices: [absent, present]
  filename:
    description: The file in sources.list.d for a new line, without .list. By default it is named after the URL.
    type: str
  mode:
    description: The mode of a new file.
    type: raw
  codename:
    description: The release that a PPA is taken for. By default the node's.
    type: str
  update_cache:
    description: Update the package lists after a change, and undo the change if that fails.
    type: bool
    default: true
    aliases: [update-cache]
  update_cache_retries:
    description: How often to try that.
    type: int
    default: 5
  update_cache_retry_max_delay:
    description: The most seconds between tries.
    type: int
    default: 12
  validate_certs:
    description: Check Launchpad's certificate when asking for a PPA's key.
    type: bool
    default: true
  install_python_apt:
    description: Makes no difference, because no Python is used.
    type: bool
    default: true
