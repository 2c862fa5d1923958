options:
  path: {description: The file to edit., type: path, required: true, aliases: [dest, destfile, name]}
  backup: {description: Keep the old file under a name with the time in it., type: bool, default: false}
  validate: {description: "A command that must accept the new file, for which %s stands, before it is installed. No shell reads it.", type: str}
extends_documentation_fragment: [files]
