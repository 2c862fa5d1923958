module: slurp
short_description: Return a file's content
options:
  src: {description: The file to read., type: path, required: true, aliases: [path]}
  armor: {description: "Give the content in base64. Without it, the file must be UTF-8 text.", type: bool, default: true}
