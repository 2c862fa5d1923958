module: git
short_description: Check out a version of a git repository
description: In check mode, a diff fetches into the repository but leaves its files alone.
options:
  repo: {description: The address of the repository., type: str, required: true, aliases: [name]}
  dest: {description: The folder of the checkout. Required unless clone is false., type: path}
  version: {description: "A branch, a tag, a commit, or HEAD.", type: str, default: HEAD}
  remote: {description: The name of the remote., type: str, default: origin}
  refspec: {description: A further refspec to fetch., type: str}
  reference: {description: A repository on the node to borrow objects from., type: str}
  force: {description: "Discard changes to tracked files, rather than fail.", type: bool, default: false}
  depth: {description: How many commits of history to fetch., type: int}
  clone: {description: Clone if dest is no repository., type: bool, default: true}
  update: {description: Fetch if dest is a repository., type: bool, default: true}
  bare: {description: Keep a repository with no working files., type: bool, default: false}
  recursive: {description: Check out the submodules too., type: bool, default: true}
  single_branch: {description: Clone only the history of version., type: bool, default: false}
  track_submodules: {description: "Take the newest commit of each submodule's branch, rather than the one that the repository names.", type: bool, default: false}
  verify_commit: {description: Fail unless the version has a good GPG signature., type: bool, default: false}
  gpg_allowlist: {description: The fingerprints of the only keys that verify_commit accepts., type: list, elements: str, default: [], aliases: [gpg_whitelist]}
  accept_hostkey: {description: Have ssh accept any host key., type: bool, default: false}
  accept_newhostkey: {description: Have ssh accept the key of a host that it does not know., type: bool, default: false}
  key_file: {description: The only private key that ssh is to use., type: path}
  ssh_opts: {description: More options for ssh., type: str}
  executable: {description: The git program., type: path}
  umask: {description: "The umask for git, as a string in octal.", type: raw}
  archive: {description: "A .tar, .tar.gz, .tgz or .zip file to write the version to.", type: path}
  archive_prefix: {description: What each name in the archive starts with., type: str}
  separate_git_dir: {description: "Where the repository itself is kept, rather than in dest.", type: path}
mutually_exclusive:
  - [separate_git_dir, bare]
  - [accept_hostkey, accept_newhostkey]
required_by:
  archive_prefix: [archive]
