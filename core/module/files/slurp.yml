module: slurp
short_description: Return a file's content in base64
options:
  src: {description: The file to read., type: path, required: true, aliases: [path]}
