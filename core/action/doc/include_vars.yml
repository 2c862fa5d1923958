module: include_vars
short_description: Load variables from a file or a folder on the controller
options:
  file:
    description: The file, looked for in vars/ and then beside the task. The name alone, with no option, means the same.
    type: path
  dir:
    description: A folder whose files are all loaded, in order. In a role it is under vars/.
    type: path
  name:
    description: A variable to put everything under.
  depth:
    description: How many levels of dir to load. 0 is all.
    type: int
    default: 0
  files_matching:
    description: A regular expression that the files of dir must match.
  ignore_files:
    description: Regular expressions for the ends of names to pass over.
    type: list
  extensions:
    description: The extensions that the files of dir may have.
    type: list
    default: [yaml, yml, json]
  ignore_unknown_extensions:
    description: Whether a file with another extension is passed over, or is an error.
    type: bool
    default: false
  hash_behaviour:
    description: Whether a mapping is merged into a variable that exists.
    choices: [replace, merge]
