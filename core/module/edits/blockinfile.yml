module: blockinfile
short_description: Keep a block of lines between two markers in a file
options:
  state: {description: Whether the block is to be there., type: str, default: present, choices: [absent, present]}
  block: {description: "The lines between the markers. Without any, the block is removed.", type: str, default: "", aliases: [content]}
  marker: {description: "The line around the block, in which {mark} stands for marker_begin or marker_end.", type: str, default: "# {mark} ANSIBLE MANAGED BLOCK"}
  marker_begin: {description: The mark before the block., type: str, default: BEGIN}
  marker_end: {description: The mark after the block., type: str, default: END}
  insertafter:
    description:
      - A regular expression for the line after which a new block goes, or EOF. The last match counts, and with none the block goes at the end.
      - With the flag (?m) it is tried on the whole file, and the first match counts.
    type: str
  insertbefore: {description: "Like insertafter, for the line before which it goes, or BOF.", type: str}
  create: {description: "Make the file and its folders if they are missing, rather than fail.", type: bool, default: false}
  append_newline: {description: "Keep an empty line after the block, unless it ends the file.", type: bool, default: false}
  prepend_newline: {description: "Keep an empty line before the block, unless it starts the file.", type: bool, default: false}
  encoding: {description: The encoding of the file., type: str, default: utf-8}
extends_documentation_fragment: [edit]
mutually_exclusive:
  - [insertbefore, insertafter]
