  path:
    description: The file to read.
    type: path
