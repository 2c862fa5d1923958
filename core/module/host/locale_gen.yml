module: locale_gen
short_description: Generate or remove locales on Debian and Ubuntu
options:
  name:
    description: The locales, such as en_GB.UTF-8.
    type: list
    elements: str
    required: true
  state:
    description: Whether they are there.
    type: str
    default: present
    choices: [absent, present]
