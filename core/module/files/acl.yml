module: acl
short_description: Set, remove or list the entries of a POSIX access control list
description: The node needs setfacl and getfacl.
options:
  path: {description: The file or folder., type: path, required: true, aliases: [name]}
  state: {description: "Whether the entry is to be there, or query to only list.", type: str, default: query, choices: [absent, present, query]}
  etype: {description: The kind of entry., type: str, choices: [group, mask, other, user]}
  entity: {description: The user or group that it is for., type: str, default: ""}
  permissions: {description: "Any of r, w, x and X.", type: str}
  entry: {description: "The whole entry, as setfacl takes it, instead of etype, entity and permissions.", type: str}
  default: {description: Work on the list that a folder hands to what is made in it., type: bool, default: false}
  follow: {description: Follow symbolic links., type: bool, default: true}
  recursive: {description: Work on all that is under the path too., type: bool, default: false, aliases: [recurse]}
  recalculate_mask: {description: "Always work the mask out afresh, never, or unless the entry sets it.", type: str, default: default, choices: [default, mask, no_mask]}
  use_nfsv4_acls: {description: Refused if true., type: bool, default: false}
