module: tempfile
short_description: Make a private file or folder with a new name
options:
  state: {description: What to make., type: str, default: file, choices: [file, directory]}
  path: {description: "The folder to make it in. Without it, the first of $TMPDIR, $TEMP, $TMP, /tmp and /var/tmp that will do.", type: path}
  prefix: {description: What the name starts with., type: str, default: ansible.}
  suffix: {description: What the name ends with., type: str, default: ""}
