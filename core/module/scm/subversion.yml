module: subversion
short_description: Check out or export a revision of a Subversion repository
options:
  repo: {description: The URL of the repository., type: str, required: true, aliases: [name, repository]}
  dest: {description: "The folder to work in. Required unless checkout, update and export are all false.", type: path}
  revision: {description: The revision that is wanted., type: str, default: HEAD, aliases: [rev, version]}
  force: {description: "Discard changes to files, rather than fail.", type: bool, default: false}
  in_place: {description: Check out over a folder that is there., type: bool, default: false}
  username: {description: The user to log in as., type: str}
  password: {description: The password. It needs svn 1.10 or later., type: str, no_log: true}
  executable: {description: The svn program., type: path}
  checkout: {description: Check out if dest is missing., type: bool, default: true}
  update: {description: Update if dest is a working copy., type: bool, default: true}
  export: {description: Export the files instead of checking them out., type: bool, default: false}
  switch: {description: Switch the working copy to repo before updating., type: bool, default: true}
  validate_certs: {description: Refuse a certificate from an unknown authority., type: bool, default: false}
