module: user
short_description: Add, change or remove a user
options:
  name:
    description: The user.
    type: str
    required: true
    aliases: [user]
  state:
    description: Whether the user exists.
    type: str
    default: present
    choices: [absent, present]
  uid:
    description: The user's id.
    type: int
  non_unique:
    description: Allow an id that another user has.
    type: bool
    default: false
  group:
    description: The primary group, by name or id.
    type: str
  groups:
    description: The supplementary groups. The user leaves all others, unless append is set.
    type: list
    elements: str
  append:
    description: Only add to the user's groups.
    type: bool
    default: false
  comment:
    description: The GECOS field.
    type: str
  home:
    description: The home folder.
    type: path
  shell:
    description: The login shell.
    type: path
  password:
    description: The password's hash, as it goes in /etc/shadow.
    type: str
    no_log: true
  update_password:
    description: Whether password also applies to a user that exists.
    type: str
    default: always
    choices: [always, on_create]
  password_lock:
    description: Lock or unlock the password. Other ways to log in are not affected.
    type: bool
  password_expire_max:
    description: The most days between changes of the password.
    type: int
  password_expire_min:
    description: The fewest days between changes of the password.
    type: int
  password_expire_warn:
    description: The days of warning before the password expires.
    type: int
  password_expire_account_disable:
    description: The days from the password's expiry until the account is disabled.
    type: int
  expires:
    description: When the account expires, in seconds since 1970. A negative number means never.
    type: float
  create_home:
    description: Make the home folder if it is missing.
    type: bool
    default: true
    aliases: [createhome]
  move_home:
    description: Move the old home folder when home changes.
    type: bool
    default: false
  skeleton:
    description: The folder that a new home is copied from.
    type: str
  umask:
    description: The umask that a new user's home is made with. Not with local.
    type: str
  system:
    description: Create the user as a system account.
    type: bool
    default: false
  uid_min:
    description: The lowest id to choose for a new user. Not with local.
    type: int
  uid_max:
    description: The highest id to choose for a new user. Not with local.
    type: int
  seuser:
    description: The SELinux user of a new account.
    type: str
  local:
    description: Look only in /etc/passwd, and use libuser's luseradd and its like.
    type: bool
    default: false
  remove:
    description: With absent, also delete the home folder and mail.
    type: bool
    default: false
  force:
    description: With absent, remove even a user who is logged in. With generate_ssh_key, replace a key that exists.
    type: bool
    default: false
  generate_ssh_key:
    description: Give the user an SSH key, unless there is one.
    type: bool
    default: false
  ssh_key_type:
    description: The key's algorithm.
    type: str
    default: rsa
  ssh_key_bits:
    description: The key's size, or 0 for that of ssh-keygen.
    type: int
    default: 0
  ssh_key_file:
    description: Where the key goes, relative to the home folder. By default .ssh/id_TYPE.
    type: path
  ssh_key_comment:
    description: The key's comment. By default "ansible-generated on HOSTNAME".
    type: str
  ssh_key_passphrase:
    description: The key's passphrase.
    type: str
    no_log: true
  login_class:
    description: For BSD. It has no effect on Linux.
    type: str
  hidden:
    description: For macOS. It has no effect on Linux.
    type: bool
  authorization:
    description: For Solaris. It has no effect on Linux.
    type: str
  profile:
    description: For Solaris. It has no effect on Linux.
    type: str
  role:
    description: For Solaris. It has no effect on Linux.
    type: str
