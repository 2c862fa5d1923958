module: stat
short_description: Report on a path
options:
  path:
    description: The path to look at. It need not exist.
    type: path
    required: true
    aliases: [dest, name]
  follow:
    description: Report on what a symbolic link leads to, rather than on the link.
    type: bool
    default: false
  get_checksum:
    description: Include the checksum of a regular file.
    type: bool
    default: true
  get_mime:
    description: Include the type and character set that the file program finds, or unknown without it.
    type: bool
    default: true
    aliases: [mime, mime_type, mime-type]
  get_attributes:
    description: Include the flags that lsattr shows.
    type: bool
    default: true
    aliases: [attr, attributes]
  get_selinux_context:
    description: Include the SELinux context, as a list of user, role, type and range.
    type: bool
    default: false
  checksum_algorithm:
    description: The kind of checksum.
    type: str
    default: sha1
    choices: [md5, sha1, sha224, sha256, sha384, sha512]
    aliases: [checksum, checksum_algo]
