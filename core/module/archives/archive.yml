module: archive
short_description: Pack or compress files on a node
description: The formats bz2 and xz need the programs bzip2 and xz. The old archive is replaced only when the new one is whole.
options:
  path: {description: "The files and folders to pack, or patterns of them.", type: list, elements: path, required: true}
  dest: {description: "The file to write. For one file it defaults to that name and the format's extension.", type: path}
  format: {description: "The kind of file. gz, bz2 and xz hold a tar archive, unless one file is all that they hold.", type: str, default: gz, choices: [bz2, gz, tar, xz, zip]}
  exclude_path: {description: "Paths or patterns to leave out, with all that is in them.", type: list, elements: path, default: []}
  exclusion_patterns: {description: Patterns of the members to leave out., type: list, elements: path}
  force_archive: {description: Make an archive even of one file., type: bool, default: false}
  remove: {description: "Remove what was packed, and the folders that are then empty. An archive that is at dest keeps its members, unless a new one has the same name.", type: bool, default: false}
extends_documentation_fragment: [files]
