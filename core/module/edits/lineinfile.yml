module: lineinfile
short_description: Make sure that a line is in a file, or is not
options:
  state:
    description: Whether the line is to be there.
    type: str
    default: present
    choices: [absent, present]
  regexp:
    description: A Python regular expression. The last line that matches is replaced, or with state absent all are removed. An empty one counts as not given.
    type: str
    aliases: [regex]
  search_string:
    description: Like regexp, but plain text to find within a line.
    type: str
  line:
    description: The line, without its newline. Required with state present.
    type: str
    aliases: [value]
  insertafter:
    description: A regular expression for the line after which a new one goes, or EOF. With no match it goes at the end.
    type: str
  insertbefore:
    description: A regular expression for the line before which a new one goes, or BOF. With no match it goes at the end.
    type: str
  backrefs:
    description: Replace \1 and \g<name> in line with the groups of regexp, and change nothing if no line matches.
    type: bool
    default: false
  create:
    description: Make the file and its folders if they are missing, rather than fail.
    type: bool
    default: false
  firstmatch:
    description: Take the first line that matches, rather than the last.
    type: bool
    default: false
  encoding: {description: The encoding of the file., type: str, default: utf-8}
extends_documentation_fragment: [edit]
mutually_exclusive:
  - [insertbefore, insertafter]
  - [regexp, search_string]
  - [backrefs, search_string]
