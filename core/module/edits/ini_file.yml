module: ini_file
short_description: Set or remove an option or a section in an INI file
options:
  path: {description: The file to edit., type: path, required: true, aliases: [dest]}
  section: {description: "The section. Without it, what precedes the first heading.", type: str}
  section_has_values:
    description: Take the first section of that name that has these options. If none has, a new one gets them.
    type: list
    elements: dict
    suboptions:
      option: {description: The option that the section must have., type: str, required: true}
      value: {description: The value that it must have., type: str}
      values: {description: Values of which it must have one., type: list, elements: str}
  option: {description: "The option. Without it, the task is about the whole section.", type: str}
  value: {description: The option's value., type: str}
  values: {description: "The option's values, each on a line of its own.", type: list, elements: str}
  state: {description: Whether it is to be there., type: str, default: present, choices: [absent, present]}
  exclusive: {description: "Replace or remove every line of the option, not only those with these values.", type: bool, default: true}
  no_extra_spaces: {description: Write no spaces around the equals sign., type: bool, default: false}
  ignore_spaces: {description: Leave a line that differs only in spaces., type: bool, default: false}
  allow_no_value: {description: Allow an option with no value and no equals sign., type: bool, default: false}
  modify_inactive_option: {description: Reuse a line where the option is commented out., type: bool, default: true}
  create: {description: "Make the file and its folders if they are missing, rather than fail.", type: bool, default: true}
  follow: {description: "Write through a symbolic link, rather than replace it.", type: bool, default: false}
  backup: {description: Keep the old file under a name with the time in it., type: bool, default: false}
extends_documentation_fragment: [files]
mutually_exclusive:
  - [value, values]
