module: replace
short_description: Replace every match of a regular expression in a file
options:
  regexp: {description: "A Python regular expression, in which ^ and $ match at each line.", type: str, required: true}
  replace: {description: 'What a match becomes. \1 and \g<name> stand for its groups.', type: str, default: ""}
  after: {description: "Edit only what follows this regular expression, in which a dot matches a newline too.", type: str}
  before: {description: "Edit only what precedes this regular expression, in which a dot matches a newline too.", type: str}
  encoding: {description: The encoding of the file., type: str, default: utf-8}
extends_documentation_fragment: [edit]
