basename:
  short_description: Give the last part of a path
  options:
    _input: &path
      description: The path.
      type: str
      required: true
  examples: |
    {{ '/etc/ssh/sshd_config' | basename }}
    # => "sshd_config"

dirname:
  short_description: Give a path without its last part
  options:
    _input: *path
  examples: |
    {{ '/etc/ssh/sshd_config' | dirname }}
    # => "/etc/ssh"

normpath:
  short_description: Remove doubled slashes, dots and steps back from a path, without looking at any file
  options:
    _input: *path
  examples: |
    {{ '/srv//app/../www/' | normpath }}
    # => "/srv/www"

realpath:
  short_description: Make a path absolute, and follow its links on the controller
  options:
    _input: *path
  examples: |
    {{ '/usr/lib/..' | realpath }}
    # => "/usr"

relpath:
  short_description: Give the way to a path from a directory
  positional: start
  options:
    _input: *path
    start:
      description: The directory to start from.
      type: str
      default: .
  examples: |
    {{ '/srv/app/current' | relpath('/srv') }}
    # => "app/current"

splitext:
  short_description: Split a path before its extension
  options:
    _input: *path
  examples: |
    {{ 'nginx.conf' | splitext }}
    # => ["nginx", ".conf"]

path_join:
  short_description: Join the parts of a path
  options:
    _input:
      description: A list of parts. An absolute part drops those before it.
      type: raw
      required: true
  examples: |
    {{ ['/etc', 'nginx', 'nginx.conf'] | path_join }}
    # => "/etc/nginx/nginx.conf"

commonpath:
  short_description: Give the longest path that all of some paths start with
  options:
    _input:
      description: The paths, which are all absolute or all relative.
      type: list
      required: true
  examples: |
    {{ ['/srv/app/logs', '/srv/app/data'] | commonpath }}
    # => "/srv/app"

expanduser:
  short_description: Replace a leading tilde with a home directory of the controller
  options:
    _input: *path
  examples: |
    # HOME is /home/deploy on the controller.
    {{ '~/.ssh' | expanduser }}
    # => "/home/deploy/.ssh"

expandvars:
  short_description: Replace $NAME and ${NAME} with environment variables of the controller
  options:
    _input:
      description: The text. A variable that is not set is left as it is.
      type: str
      required: true
  examples: |
    # HOME is /home/deploy on the controller.
    {{ '$HOME/bin' | expandvars }}
    # => "/home/deploy/bin"

fileglob:
  short_description: List the files on the controller that match a pattern
  options:
    _input:
      description: A shell pattern. Directories that match it are left out.
      type: str
      required: true
  examples: |
    {{ '/etc/passw[d]' | fileglob }}
    # => ["/etc/passwd"]

win_basename:
  short_description: Give the last part of a Windows path
  options:
    _input: &winpath
      description: A Windows path.
      type: str
      required: true
  examples: |
    {{ 'C:/Users/ada/notes.txt' | win_basename }}
    # => "notes.txt"

win_dirname:
  short_description: Give a Windows path without its last part
  options:
    _input: *winpath
  examples: |
    {{ 'C:/Users/ada/notes.txt' | win_dirname }}
    # => "C:/Users/ada"

win_splitdrive:
  short_description: Split a Windows path after its drive or its share
  options:
    _input: *winpath
  examples: |
    {{ 'C:/Users/ada' | win_splitdrive }}
    # => ["C:", "/Users/ada"]
