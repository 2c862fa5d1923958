module: dpkg_selections
short_description: Set what dpkg is to do with a package
options:
  name:
    description: The package.
    type: str
    required: true
  selection:
    description: The wanted state. Nothing is installed or removed now.
    type: str
    required: true
    choices: [install, hold, deinstall, purge]
