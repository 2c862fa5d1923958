copy:
  examples: |
    - name: Install a configuration file
      ansible.builtin.copy:
        src: sshd_config
        dest: /etc/ssh/sshd_config
        mode: "0644"
        validate: /usr/sbin/sshd -t -f %s

    - name: Write a short file
      ansible.builtin.copy:
        content: "Only staff may log in.\n"
        dest: /etc/motd
        mode: "0644"

    - name: Copy a file that is already on the host
      ansible.builtin.copy:
        src: /etc/app/app.conf.sample
        dest: /etc/app/app.conf
        remote_src: true
        force: false
  return:
    path:
      description: The path of the file, as dest has it.
      type: str
      returned: when the content was already the same
    msg:
      description: A sentence that says so.
      type: str
      returned: when remote_src is on, force is off and the file exists
    src:
      description: The path that the content came from, which may be a temporary one.
      type: str
      returned: when something was copied
    dest: &dest
      description: The path of the file on the host.
      type: str
      returned: success, except for a change in check mode
    checksum: &checksum
      description: The SHA-1 digest of the content.
      type: str
      returned: when one file was compared or written
    md5sum: &md5sum
      description: The MD5 digest of the content.
      type: str
      returned: when the file was written
    backup_file: &backup_file
      description: The path of the backup.
      type: str
      returned: when a backup was made
    owner: &owner
      description: The name of the path's owner.
      type: str
      returned: when the path exists afterwards
    group: &group
      description: The name of the path's group.
      type: str
      returned: when the path exists afterwards
    uid: &uid
      description: The number of the path's owner.
      type: int
      returned: when the path exists afterwards
    gid: &gid
      description: The number of the path's group.
      type: int
      returned: when the path exists afterwards
    mode: &mode
      description: The path's permissions in octal, such as 0644.
      type: str
      returned: when the path exists afterwards
    size: &size
      description: The path's size in bytes.
      type: int
      returned: when the path exists afterwards
    state: &state
      description: The kind of thing at the path, which is file, directory, link or hard.
      type: str
      returned: when the path exists afterwards
    secontext: &secontext
      description: The path's SELinux context.
      type: str
      returned: when the path has an SELinux context

template:
  examples: |
    - name: Write the site's configuration
      ansible.builtin.template:
        src: site.conf.j2
        dest: /etc/nginx/conf.d/site.conf
        owner: root
        mode: "0644"
        backup: true
  return:
    path:
      description: The path of the file, as dest has it.
      type: str
      returned: when the content was already the same
    src:
      description: The path that the content came from, which may be a temporary one.
      type: str
      returned: when the file was written
    dest: *dest
    checksum: *checksum
    md5sum: *md5sum
    backup_file: *backup_file
    owner: *owner
    group: *group
    uid: *uid
    gid: *gid
    mode: *mode
    size: *size
    state: *state
    secontext: *secontext

file:
  examples: |
    - name: Make a directory and its parents
      ansible.builtin.file:
        path: /srv/app/releases
        state: directory
        owner: app
        mode: "0750"

    - name: Point a link at a release
      ansible.builtin.file:
        src: /srv/app/releases/42
        path: /srv/app/current
        state: link

    - name: Remove a directory and all that is in it
      ansible.builtin.file:
        path: /srv/app/releases/41
        state: absent
  return:
    path:
      description: The path.
      type: str
      returned: when the state is file, directory or absent
    dest:
      description: The path.
      type: str
      returned: when the state is link, hard or touch
    src:
      description: What the link leads to.
      type: str
      returned: when the state is link or hard
    state:
      description: The kind of thing at the path, which is file, directory, link, hard or absent.
      type: str
      returned: success
    owner: *owner
    group: *group
    uid: *uid
    gid: *gid
    mode: *mode
    size: *size
    secontext: *secontext

stat:
  examples: |
    - name: Look at the configuration file
      ansible.builtin.stat:
        path: /etc/app/app.conf
      register: conf

    - name: Say how large it is
      ansible.builtin.debug:
        var: conf.stat.size
      when: conf.stat.exists
  return:
    stat:
      description: What was found. If nothing is at the path, it has only exists.
      type: dict
      returned: success
      contains:
        exists:
          description: Whether something is at the path.
          type: bool
          returned: success
        path:
          description: The path.
          type: str
          returned: when the path exists
        isreg:
          description: Whether it is a regular file. For other kinds there are isdir, islnk, isblk, ischr, isfifo and issock.
          type: bool
          returned: when the path exists
        isdir:
          description: Whether it is a directory.
          type: bool
          returned: when the path exists
        islnk:
          description: Whether it is a symbolic link.
          type: bool
          returned: when the path exists
        mode:
          description: The permissions in octal. Each bit is also a boolean, as rusr, wusr, xusr, rgrp, wgrp, xgrp, roth, woth, xoth, isuid and isgid.
          type: str
          returned: when the path exists
        uid:
          description: The number of the owner.
          type: int
          returned: when the path exists
        gid:
          description: The number of the group.
          type: int
          returned: when the path exists
        pw_name:
          description: The name of the owner.
          type: str
          returned: when the owner has a name
        gr_name:
          description: The name of the group.
          type: str
          returned: when the group has a name
        size:
          description: The size in bytes.
          type: int
          returned: when the path exists
        disk_usage_bytes:
          description: The space that it takes, which blocks gives in units of 512 bytes.
          type: int
          returned: when the path exists
        mtime:
          description: When the content last changed, in seconds since 1970.
          type: float
          returned: when the path exists
        atime:
          description: When it was last read.
          type: float
          returned: when the path exists
        ctime:
          description: When its inode last changed.
          type: float
          returned: when the path exists
        inode:
          description: The number of its inode, on the device that dev gives.
          type: int
          returned: when the path exists
        nlink:
          description: The number of its hard links.
          type: int
          returned: when the path exists
        readable:
          description: Whether the task's user may read it.
          type: bool
          returned: when the path exists
        writeable:
          description: Whether the task's user may write to it.
          type: bool
          returned: when the path exists
        executable:
          description: Whether the task's user may run it or enter it.
          type: bool
          returned: when the path exists
        lnk_target:
          description: The target as the link holds it.
          type: str
          returned: when it is a symbolic link
        lnk_source:
          description: The absolute path that the link leads to.
          type: str
          returned: when it is a symbolic link
        checksum:
          description: The digest of the content.
          type: str
          returned: when get_checksum is on and it is a readable file
        mimetype:
          description: The type of the content, or unknown.
          type: str
          returned: when get_mime is on
        charset:
          description: The encoding of the content, or unknown.
          type: str
          returned: when get_mime is on
        attributes:
          description: The names of the flags that lsattr shows, whose letters are in attr_flags.
          type: list
          returned: when get_attributes is on
        selinux_context:
          description: The parts of the SELinux context.
          type: list
          returned: when get_selinux_context is on

find:
  examples: |
    - name: Find the logs that are older than 30 days
      ansible.builtin.find:
        paths: /var/log/app
        patterns: "*.log"
        age: 30d
        recurse: true
      register: old_logs

    - name: Remove them
      ansible.builtin.file:
        path: "{{ item.path }}"
        state: absent
      loop: "{{ old_logs.files }}"
  return:
    files:
      description: A mapping for each match, with path, size, mode, mtime and most other keys that the stat module gives.
      type: list
      returned: success
    matched:
      description: The number of matches.
      type: int
      returned: success
    examined:
      description: The number of paths that were looked at.
      type: int
      returned: success
    skipped_paths:
      description: The reason for each path that could not be searched.
      type: dict
      returned: success
    msg:
      description: Whether all paths were examined.
      type: str
      returned: success

slurp:
  examples: |
    - name: Read the machine's id
      ansible.builtin.slurp:
        src: /etc/machine-id
      register: machine_id

    - name: Show it
      ansible.builtin.debug:
        msg: "{{ machine_id.content | b64decode }}"
  return:
    content:
      description: The content of the file, in Base64 unless armor is off.
      type: str
      returned: success
    encoding:
      description: It is base64, or utf-8 if armor is off.
      type: str
      returned: success
    source:
      description: The path of the file.
      type: str
      returned: success

fetch:
  examples: |
    - name: Save each host's log under logs/HOST/var/log
      ansible.builtin.fetch:
        src: /var/log/app.log
        dest: logs

    - name: Save it under a name of your own
      ansible.builtin.fetch:
        src: /var/log/app.log
        dest: logs/{{ inventory_hostname }}.log
        flat: true
  return:
    dest:
      description: The path of the copy on the controller.
      type: str
      returned: when the file exists on the host
    file:
      description: The path of the file on the host.
      type: str
      returned: when the file exists on the host
    checksum:
      description: The SHA-1 digest of the copy.
      type: str
      returned: when the file exists on the host
    md5sum:
      description: The MD5 digest of the copy.
      type: str
      returned: when the file exists on the host
    remote_checksum:
      description: The SHA-1 digest of the file on the host.
      type: str
      returned: when the file was transferred
    remote_md5sum:
      description: It is always None.
      type: str
      returned: when the file was transferred
    msg:
      description: The reason.
      type: str
      returned: when the file was not fetched

tempfile:
  examples: |
    - name: Make a directory to build in
      ansible.builtin.tempfile:
        state: directory
        prefix: build-
      register: build_dir
  return:
    path:
      description: The path of the new file or directory.
      type: str
      returned: success
    owner: *owner
    group: *group
    uid: *uid
    gid: *gid
    mode: *mode
    size: *size
    state: *state
    secontext: *secontext

assemble:
  examples: |
    - name: Join the fragments on the host into one file
      ansible.builtin.assemble:
        src: /etc/app/conf.d
        dest: /etc/app/app.conf
        regexp: '\.conf$'
        mode: "0644"
  return:
    src:
      description: The directory of the fragments.
      type: str
      returned: success
    md5sum:
      description: The MD5 digest of the content.
      type: str
      returned: when the fragments were joined on the host
    msg:
      description: It is OK.
      type: str
      returned: when the fragments were joined on the host
    validation:
      description: The rc, stdout and stderr of the validating command.
      type: dict
      returned: when validate was run
    dest: *dest
    checksum: *checksum
    backup_file: *backup_file
    owner: *owner
    group: *group
    uid: *uid
    gid: *gid
    mode: *mode
    size: *size
    state: *state
    secontext: *secontext

lineinfile:
  examples: |
    - name: Forbid root to log in
      ansible.builtin.lineinfile:
        path: /etc/ssh/sshd_config
        regexp: ^#?PermitRootLogin
        line: PermitRootLogin no
        validate: /usr/sbin/sshd -t -f %s

    - name: Remove the lines that name an old server
      ansible.builtin.lineinfile:
        path: /etc/hosts
        search_string: db-old
        state: absent
  return:
    backup:
      description: The path of the backup, or empty if none was made.
      type: str
      returned: when the file exists
    found:
      description: The number of lines that matched.
      type: int
      returned: when the state is absent and the file exists
    msg: &msg
      description: A sentence on what was done, which may be empty.
      type: str
      returned: success

blockinfile:
  examples: |
    - name: Keep a block of names in /etc/hosts
      ansible.builtin.blockinfile:
        path: /etc/hosts
        marker: "# {mark} database servers"
        block: |
          192.0.2.21 db1
          192.0.2.22 db2

    - name: Remove that block
      ansible.builtin.blockinfile:
        path: /etc/hosts
        marker: "# {mark} database servers"
        state: absent
  return:
    msg: *msg
    backup_file: *backup_file

replace:
  examples: |
    - name: Use the new domain everywhere in a file
      ansible.builtin.replace:
        path: /etc/app/app.conf
        regexp: '(\w+)\.example\.org'
        replace: '\1.example.com'
  return:
    rc:
      description: It is always 0.
      type: int
      returned: success
    msg:
      description: How many replacements were made, or empty if nothing changed.
      type: str
      returned: success
    backup_file: *backup_file

community.general.ini_file:
  examples: |
    - name: Set an option in a section
      community.general.ini_file:
        path: /etc/app/app.ini
        section: database
        option: port
        value: "5432"
        mode: "0640"

    - name: Remove a whole section
      community.general.ini_file:
        path: /etc/app/app.ini
        section: legacy
        state: absent
  return:
    path:
      description: The path of the file.
      type: str
      returned: success
    msg: *msg
    backup_file: *backup_file
    owner: *owner
    group: *group
    uid: *uid
    gid: *gid
    mode: *mode
    size: *size
    state: *state
    secontext: *secontext

ansible.posix.acl:
  examples: |
    - name: Let a user read a log
      ansible.posix.acl:
        path: /var/log/app.log
        etype: user
        entity: monitor
        permissions: r
        state: present
  return:
    acl:
      description: The entries of the path's ACL afterwards.
      type: list
      returned: success
    msg: *msg

ansible.posix.synchronize:
  examples: |
    - name: Make the host's directory the same as the controller's
      ansible.posix.synchronize:
        src: public/
        dest: /srv/www/
        delete: true
        rsync_opts: [--exclude=.git]
  return:
    cmd:
      description: The command line of rsync.
      type: str
      returned: success
    msg:
      description: What rsync printed, which is a line for each change.
      type: str
      returned: success
    stdout_lines:
      description: The lines of msg that are not empty.
      type: list
      returned: success
    rc:
      description: The command's exit status.
      type: int
      returned: when the command ran

unarchive:
  examples: |
    - name: Unpack an archive from the controller
      ansible.builtin.unarchive:
        src: app-1.4.tar.gz
        dest: /opt
        creates: /opt/app-1.4

    - name: Unpack one that is on the host, without its top directory
      ansible.builtin.unarchive:
        src: /tmp/app-1.4.tar.gz
        dest: /opt/app
        remote_src: true
        extra_opts: [--strip-components=1]
  return:
    dest:
      description: The directory that was unpacked into.
      type: str
      returned: when the task is not skipped
    src:
      description: The path of the archive on the host.
      type: str
      returned: when the task is not skipped
    handler:
      description: The kind of archive, such as TgzArchive or ZipArchive.
      type: str
      returned: when the task is not skipped
    msg:
      description: The reason.
      type: str
      returned: when the task is skipped
    files:
      description: The names of the archive's members.
      type: list
      returned: when list_files is on
    extract_results:
      description: The cmd, rc, out and err of the program that unpacked it.
      type: dict
      returned: when the archive was unpacked
    owner: *owner
    group: *group
    uid: *uid
    gid: *gid
    mode: *mode
    size: *size
    state: *state
    secontext: *secontext

community.general.archive:
  examples: |
    - name: Pack the configuration
      community.general.archive:
        path: [/etc/app, /etc/nginx]
        dest: /var/backups/conf.tar.gz
        mode: "0600"

    - name: Compress one log, and remove the original
      community.general.archive:
        path: /var/log/app.log.1
        format: xz
        remove: true
  return:
    dest:
      description: The path of the archive.
      type: str
      returned: success
    dest_state:
      description: It is archive, compress for one compressed file, incomplete if some paths were missing, or absent.
      type: str
      returned: success
    archived:
      description: The paths that were put in.
      type: list
      returned: success
    missing:
      description: The paths that do not exist.
      type: list
      returned: success
    arcroot:
      description: The directory that the members' names are relative to.
      type: str
      returned: success
    expanded_paths:
      description: The paths that the option path matched.
      type: list
      returned: success
    expanded_exclude_paths:
      description: The paths that the option exclude_path matched.
      type: list
      returned: success
    owner: *owner
    group: *group
    uid: *uid
    gid: *gid
    mode: *mode
    size: *size
    state: *state
    secontext: *secontext
