module: assemble
short_description: Join the files in a folder into one, in the order of their names
options:
  src: {description: The folder of fragments., type: path, required: true}
  dest: {description: The file to write., type: path, required: true}
  delimiter: {description: A line to put between fragments. It may have backslash escapes., type: str}
  regexp: {description: Take only the files whose names have a match of this regular expression., type: str}
  ignore_hidden: {description: Leave out the files whose names start with a dot., type: bool, default: false}
  remote_src: {description: "src is on the node, not on the controller.", type: bool, default: true}
  decrypt: {description: Open fragments on the controller that are vaulted., type: bool, default: true}
  follow: {description: "With fragments on the controller, write through a symbolic link at dest.", type: bool}
  backup: {description: Keep the old file under a name with the time in it., type: bool, default: false}
  validate: {description: "A command that must accept the new file, for which %s stands, before it is installed. No shell reads it.", type: str}
extends_documentation_fragment: [files]
