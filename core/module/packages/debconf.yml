module: debconf
short_description: Answer a Debian package's configuration question
description:
  - It changes debconf's database, and does not reconfigure the package. Without a question it returns the present answers.
options:
  name:
    description: The package.
    type: str
    required: true
    aliases: [pkg]
  question:
    description: The question, such as tzdata/Areas.
    type: str
    aliases: [selection, setting]
  vtype:
    description: The question's type.
    type: str
    choices: [boolean, error, multiselect, note, password, seen, select, string, text, title]
  value:
    description: The answer, which may be a list for multiselect.
    type: raw
    aliases: [answer]
  unseen:
    description: Do not mark the question as seen.
    type: bool
    default: false
required_together: [[question, vtype, value]]
