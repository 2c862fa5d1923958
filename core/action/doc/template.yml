module: template
short_description: Render a Jinja file on the controller and put it on the node
options:
  block_start_string: {description: What opens a statement., type: str, default: "{%"}
  block_end_string: {description: What closes a statement., type: str, default: "%}"}
  variable_start_string: {description: What opens an expression., type: str, default: "{{"}
  variable_end_string: {description: What closes an expression., type: str, default: "}}"}
  comment_start_string: {description: What opens a comment., type: str, default: "{#"}
  comment_end_string: {description: What closes a comment., type: str, default: "#}"}
  trim_blocks: {description: Drop the newline that follows a statement., type: bool, default: true}
  lstrip_blocks: {description: Drop the blanks before a statement that starts a line., type: bool, default: false}
  newline_sequence: {description: How lines end in the result., type: str, default: '\n'}
  output_encoding: {description: The encoding of the result., type: str, default: utf-8}
borrows:
  copy: [src, dest, backup, force, follow, validate, mode, owner, group, seuser, serole, setype, selevel, attributes, unsafe_writes]
