user:
  examples: |
    - name: Add an administrator
      ansible.builtin.user:
        name: ada
        groups: [sudo]
        append: true
        shell: /bin/bash

    - name: Add an account for a service
      ansible.builtin.user:
        name: app
        system: true
        home: /srv/app
        shell: /usr/sbin/nologin

    - name: Remove a user with the home directory
      ansible.builtin.user:
        name: bo
        state: absent
        remove: true
  return:
    name:
      description: The user's name.
      type: str
      returned: success, unless check mode would add or remove the user
    state:
      description: The state that the task gave.
      type: str
      returned: success, unless check mode would add or remove the user
    uid:
      description: The user's number.
      type: int
      returned: when the user exists afterwards
    group:
      description: The number of the primary group.
      type: int
      returned: when the user exists afterwards
    groups:
      description: The groups that the user is in besides the primary one, parted by commas.
      type: str
      returned: when the user exists afterwards
    comment:
      description: The comment of the account.
      type: str
      returned: when the user exists afterwards
    home:
      description: The home directory.
      type: str
      returned: when the user exists afterwards
    shell:
      description: The login shell.
      type: str
      returned: when the user exists afterwards
    password:
      description: The text NOT_LOGGING_PASSWORD, and never the password.
      type: str
      returned: when password is given
    system:
      description: The value of that option.
      type: bool
      returned: when the user was created
    create_home:
      description: The value of that option.
      type: bool
      returned: when the user was created
    append:
      description: The value of that option.
      type: bool
      returned: when the user existed and remains
    move_home:
      description: The value of that option.
      type: bool
      returned: when the user existed and remains
    force:
      description: The value of that option.
      type: bool
      returned: when the user was removed
    remove:
      description: The value of that option.
      type: bool
      returned: when the user was removed
    ssh_key_file:
      description: The path of the private key.
      type: str
      returned: when generate_ssh_key is on
    ssh_public_key:
      description: The public key.
      type: str
      returned: when generate_ssh_key is on
    ssh_fingerprint:
      description: The key's fingerprint as ssh-keygen shows it.
      type: str
      returned: when generate_ssh_key is on
    stdout:
      description: What the command wrote to standard output.
      type: str
      returned: when a command printed something there
    stderr:
      description: What the command wrote to standard error.
      type: str
      returned: when a command printed something there

group:
  examples: |
    - name: Add a group with a fixed number
      ansible.builtin.group:
        name: deploy
        gid: 2000
  return:
    name:
      description: The group's name.
      type: str
      returned: success, unless check mode would add or remove the group
    state:
      description: The state that the task gave.
      type: str
      returned: success, unless check mode would add or remove the group
    gid:
      description: The group's number.
      type: int
      returned: when the group exists afterwards
    system:
      description: The value of that option.
      type: bool
      returned: when the group exists afterwards
    stdout:
      description: What the command wrote to standard output.
      type: str
      returned: when a command printed something there
    stderr:
      description: What the command wrote to standard error.
      type: str
      returned: when a command printed something there

getent:
  examples: |
    - name: Look a user up
      ansible.builtin.getent:
        database: passwd
        key: ada

    - name: Show the home directory
      ansible.builtin.debug:
        var: ansible_facts.getent_passwd.ada[4]
  return:
    ansible_facts:
      description: It has getent_ and the name of the database, which maps each key to the list of its other fields.
      type: dict
      returned: success
    msg:
      description: A sentence that says so.
      type: str
      returned: when the key is missing

ansible.posix.authorized_key:
  examples: |
    - name: Let a key log in as a user
      ansible.posix.authorized_key:
        user: ada
        key: "{{ lookup('file', 'ada.pub') }}"

    - name: Allow only that key, and only from one network
      ansible.posix.authorized_key:
        user: deploy
        key: "{{ lookup('file', 'ada.pub') }}"
        key_options: from="10.0.0.0/8"
        exclusive: true
  return:
    keyfile:
      description: The path of the authorized_keys file. The task's options are returned beside it.
      type: str
      returned: success

known_hosts:
  examples: |
    - name: Trust a server's key for all users
      ansible.builtin.known_hosts:
        path: /etc/ssh/ssh_known_hosts
        name: git.example.com
        key: git.example.com {{ git_host_key }}

    - name: Forget the keys of a server
      ansible.builtin.known_hosts:
        name: old.example.com
        state: absent
  return:
    path:
      description: The path of the file. The task's other options are returned beside it.
      type: str
      returned: success, outside check mode
    owner:
      description: The name of the path's owner.
      type: str
      returned: when the path exists afterwards
    group:
      description: The name of the path's group.
      type: str
      returned: when the path exists afterwards
    uid:
      description: The number of the path's owner.
      type: int
      returned: when the path exists afterwards
    gid:
      description: The number of the path's group.
      type: int
      returned: when the path exists afterwards
    mode:
      description: The path's permissions in octal, such as 0644.
      type: str
      returned: when the path exists afterwards
    size:
      description: The path's size in bytes.
      type: int
      returned: when the path exists afterwards
    state:
      description: The kind of thing at the path, which is file, directory, link or hard.
      type: str
      returned: when the path exists afterwards
    secontext:
      description: The path's SELinux context.
      type: str
      returned: when the path has an SELinux context

community.general.pam_limits:
  examples: |
    - name: Let a user open more files
      community.general.pam_limits:
        domain: app
        limit_type: soft
        limit_item: nofile
        value: "65536"
  return:
    msg:
      description: The line that holds the limit.
      type: str
      returned: success
    backup_file:
      description: The path of the backup.
      type: str
      returned: when a backup was made

community.general.pamd:
  examples: |
    - name: Add an argument to a rule
      community.general.pamd:
        name: common-password
        type: password
        control: requisite
        module_path: pam_pwquality.so
        module_arguments: [minlen=14]
        state: args_present
  return:
    change_count:
      description: The number of rules that changed.
      type: int
      returned: success
    backupdest:
      description: The path of the backup, or empty if none was made.
      type: str
      returned: success
