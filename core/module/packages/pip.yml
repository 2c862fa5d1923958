module: pip
short_description: Install or remove Python packages
options:
  name:
    description: The packages, each perhaps with a demand on its version, or URLs.
    type: list
    elements: str
  version:
    description: The version of the one package in name.
    type: str
  requirements:
    description: A requirements file on the node.
    type: str
  state:
    description: What to do with the packages.
    type: str
    default: present
    choices: [absent, forcereinstall, latest, present]
  virtualenv:
    description: The virtual environment to work in, which is made if it is missing. A relative path starts at chdir, or else at the working folder.
    type: path
  virtualenv_command:
    description: The command that makes it.
    type: path
    default: virtualenv
  virtualenv_python:
    description: The Python that it is made for.
    type: str
  virtualenv_site_packages:
    description: Let a new environment see the system's packages.
    type: bool
    default: false
  executable:
    description: The pip to run.
    type: path
  extra_args:
    description: More words for pip.
    type: str
  editable:
    description: Install each package of name with -e.
    type: bool
    default: false
  chdir:
    description: The folder to run in.
    type: path
  umask:
    description: The umask to run with, in octal.
    type: str
  break_system_packages:
    description: Allow changes to a Python that the distribution manages.
    type: bool
    default: false
required_one_of: [[name, requirements]]
mutually_exclusive: [[name, requirements], [executable, virtualenv]]
