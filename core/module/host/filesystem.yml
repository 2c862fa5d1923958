module: filesystem
short_description: Make, grow or wipe a file system
description:
  - What blkid does not recognise counts as empty, and is overwritten. A disk with partitions needs force. ufs is refused.
options:
  dev:
    description: The block device or image file.
    type: path
    required: true
    aliases: [device]
  fstype:
    description: The kind of file system.
    type: str
    aliases: [type]
    choices: [bcachefs, btrfs, ext2, ext3, ext4, ext4dev, f2fs, lvm, ocfs2, reiserfs, xfs, vfat, swap, ufs]
  state:
    description: present makes the file system, and absent wipes the signatures of any.
    type: str
    default: present
    choices: [present, absent]
  force:
    description: Overwrite a file system that is there.
    type: bool
    default: false
  opts:
    description: More arguments for the program that makes it, with spaces between.
    type: str
  resizefs:
    description: Grow the file system to the size of the device. xfs and btrfs must be mounted.
    type: bool
    default: false
  uuid:
    description: The UUID to set, which always counts as a change. For lvm, any value makes a new one.
    type: str
mutually_exclusive: [[resizefs, uuid]]
required_if: [[state, present, [fstype]]]
