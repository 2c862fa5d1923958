abs:
  aliases: [is_abs]
  short_description: Say whether a path is absolute
  options:
    _input:
      description: The path, which need not exist.
      type: str
      required: true
  examples: |
    {{ 'files/motd' is abs }}
    # => false

directory:
  aliases: [is_dir]
  short_description: Say whether a path leads to a directory
  options:
    _input: &path
      description: A path on the controller.
      type: str
      required: true
  examples: |
    {{ '/etc' is directory }}
    # => true

file:
  aliases: [is_file]
  short_description: Say whether a path leads to a regular file
  options:
    _input: *path
  examples: |
    {{ '/etc/passwd' is file }}
    # => true

link:
  aliases: [is_link]
  short_description: Say whether a path is a symbolic link
  options:
    _input: *path
  examples: |
    {{ '/usr' is link }}
    # => false

exists:
  short_description: Say whether a path leads to something, which a broken link does not
  options:
    _input: *path
  examples: |
    {{ '/etc/passwd' is exists }}
    # => true

link_exists:
  short_description: Say whether there is something at a path, even a broken link
  options:
    _input: *path
  examples: |
    {{ '/etc/passwd' is link_exists }}
    # => true

mount:
  aliases: [is_mount]
  short_description: Say whether a path is a mount point
  options:
    _input: *path
  examples: |
    {{ '/' is mount }}
    # => true

same_file:
  aliases: [is_same_file]
  short_description: Say whether two paths lead to the same file
  positional: f2
  options:
    _input: *path
    f2:
      description: The other path. Both must exist.
      type: str
      required: true
  examples: |
    {{ '/etc/passwd' is same_file('/etc/./passwd') }}
    # => true

vaulted_file:
  short_description: Say whether a file is encrypted as a vault
  options:
    _input: *path
  examples: |
    {{ '/etc/passwd' is vaulted_file }}
    # => false
