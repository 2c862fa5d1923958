module: find
short_description: List the paths in folders that meet all the given conditions
description: In each folder the files come before the folders, and both are sorted by name.
options:
  paths: {description: The folders to search., type: list, elements: path, required: true, aliases: [name, path]}
  patterns: {description: Patterns of which a base name must match one., type: list, elements: str, default: [], aliases: [pattern]}
  excludes: {description: Patterns of which a base name must match none., type: list, elements: str, aliases: [exclude]}
  contains: {description: A regular expression that the start of some line must match. Only for the file_type file., type: str}
  read_whole_file: {description: Let contains match anywhere in the whole content., type: bool, default: false}
  file_type: {description: The kind of path that is wanted., type: str, default: file, choices: [any, directory, file, link]}
  age: {description: "The least age, or if negative the greatest. In seconds, or with the unit s, m, h, d or w.", type: str}
  age_stamp: {description: The time that age goes by., type: str, default: mtime, choices: [atime, ctime, mtime]}
  size: {description: "The least size of a file, or if negative the greatest. In bytes, or with the unit b, k, m, g or t.", type: str}
  recurse: {description: Search the folders within folders., type: bool, default: false}
  hidden: {description: Include names that start with a dot., type: bool, default: false}
  follow: {description: Search the folders that symbolic links lead to., type: bool, default: false}
  get_checksum: {description: Give the checksum of each regular file., type: bool, default: false}
  checksum_algorithm: {description: The kind of checksum., type: str, default: sha1, choices: [md5, sha1, sha224, sha256, sha384, sha512], aliases: [checksum, checksum_algo]}
  use_regex: {description: "patterns and excludes are Python regular expressions for the start of a name, rather than shell patterns.", type: bool, default: false}
  depth: {description: How many levels recurse searches., type: int}
  mode: {description: "The permissions that are wanted, as a string in octal or symbolic form.", type: raw}
  exact_mode: {description: "If false, any one bit of mode is enough.", type: bool, default: true}
  encoding: {description: "The encoding of the files, for contains. Without it, UTF-8.", type: str}
  limit: {description: Stop at this many matches., type: int}
