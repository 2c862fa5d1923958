module: alternatives
short_description: Choose among the programs that can stand behind a name
options:
  name:
    description: The group of alternatives.
    type: str
    required: true
  path:
    description: The program.
    type: path
  link:
    description: The link that leads to the chosen one. Needed for a new group.
    type: path
  family:
    description: Chooses by family instead of by path, on Red Hat.
    type: str
  priority:
    description: The priority in automatic mode. A new alternative gets 50.
    type: int
  state:
    description: present only installs the alternative, selected also chooses it, and auto leaves the choice to the priorities.
    type: str
    default: selected
    choices: [present, selected, absent, auto]
  subcommands:
    description: Links that follow the choice.
    type: list
    elements: dict
    aliases: [slaves]
    suboptions:
      name:
        description: The follower's group.
        type: str
        required: true
      path:
        description: Its file.
        type: path
        required: true
      link:
        description: Its link.
        type: path
        required: true
required_one_of: [[path, family]]
