module: file
short_description: Make or remove folders and links, and set the attributes of a path
options:
  state:
    description:
      - absent removes the path with all that is in it, and directory makes it with its parents.
      - link and hard make a link to src. touch makes an empty file, or updates the times of what is there.
      - file only sets attributes, and fails if the path is missing.
      - The default is what the path is now; for a missing one, directory with recurse and otherwise file.
    type: str
    choices: [absent, directory, file, hard, link, touch]
  path:
    description: The path to manage.
    type: path
    required: true
    aliases: [dest, name]
  src:
    description: What a link leads to. For a symbolic link, a relative path starts at the link's folder.
    type: path
  recurse:
    description: Give the attributes to all that is under a folder too.
    type: bool
    default: false
  force:
    description: Make a link even if src is missing, or a file or an empty folder is in the way.
    type: bool
    default: false
  follow:
    description: Give the attributes to what a symbolic link leads to, rather than to the link.
    type: bool
    default: true
  modification_time:
    description: A time in the node's zone, now or preserve. The default is now for touch, and otherwise preserve.
    type: str
  modification_time_format:
    description: How modification_time is written, in the directives of strptime.
    type: str
    default: "%Y%m%d%H%M.%S"
  access_time:
    description: A time in the node's zone, now or preserve. The default is now for touch, and otherwise preserve.
    type: str
  access_time_format:
    description: How access_time is written, in the directives of strptime.
    type: str
    default: "%Y%m%d%H%M.%S"
  _original_basename:
    description: Internal. The name to add to a path that is a folder.
    type: str
  _diff_peek:
    description: Internal to Ansible, and refused.
    type: bool
extends_documentation_fragment: [files]
