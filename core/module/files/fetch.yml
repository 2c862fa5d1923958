module: fetch
short_description: Copy a file from a node to the controller
description: The old file on the controller is replaced only when the new one is whole. The task is skipped in check mode.
options:
  src: {description: The file on the node., type: path, required: true}
  dest: {description: "The folder on the controller under which the file goes, as HOST/SRC.", type: str, required: true}
  flat: {description: "Write dest itself, or the source's base name in it if it ends in a slash.", type: bool, default: false}
  fail_on_missing: {description: Fail if the file cannot be read., type: bool, default: true}
  validate_checksum: {description: Fail if what arrives does not have the checksum that the node gave., type: bool, default: true}
