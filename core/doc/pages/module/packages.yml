package:
  examples: |
    - name: Install packages with the host's own package manager
      ansible.builtin.package:
        name: [git, rsync]
        state: present
  return:
    msg:
      description: What was done. The whole result is that of the module that was chosen, such as apt or dnf.
      type: str
      returned: when the package manager's module gives it

package_facts:
  examples: |
    - name: List the installed packages
      ansible.builtin.package_facts:
        manager: auto

    - name: Show the version of one
      ansible.builtin.debug:
        var: ansible_facts.packages.openssl[0].version
      when: "'openssl' in ansible_facts.packages"
  return:
    ansible_facts:
      description: The facts that were gathered, which also become variables of the host.
      type: dict
      returned: success
      contains:
        packages:
          description: A list under each package's name, with a mapping for each installed version that has at least name, version and source.
          type: dict
          returned: success

apt:
  examples: |
    - name: Install packages, with lists that are at most an hour old
      ansible.builtin.apt:
        name: [nginx, curl]
        update_cache: true
        cache_valid_time: 3600

    - name: Remove a package and its configuration
      ansible.builtin.apt:
        name: apache2
        state: absent
        purge: true

    - name: Upgrade everything
      ansible.builtin.apt:
        upgrade: dist
  return:
    cache_updated:
      description: Whether the package lists were updated.
      type: bool
      returned: when packages were to be installed, or only the lists updated
    cache_update_time:
      description: When the lists were last updated, in seconds since 1970.
      type: int
      returned: when packages were to be installed, or only the lists updated
    msg:
      description: What the command wrote to standard output.
      type: str
      returned: when upgrade or clean is given
    stdout: &stdout
      description: What the command wrote to standard output.
      type: str
      returned: when the command ran
    stderr: &stderr
      description: What the command wrote to standard error.
      type: str
      returned: when the command ran
    stdout_lines: &stdout_lines
      description: The lines of stdout.
      type: list
      returned: when the command ran
    stderr_lines: &stderr_lines
      description: The lines of stderr.
      type: list
      returned: when the command ran

apt_key:
  examples: |
    - name: Add a signing key to a keyring of its own
      ansible.builtin.apt_key:
        url: https://example.com/apt/key.asc
        keyring: /etc/apt/keyrings/example.gpg
  return:
    id:
      description: The key's id, as it was given or read from the key.
      type: str
      returned: success
    key_id:
      description: That id in upper case and without 0x.
      type: str
      returned: success
    short_id:
      description: The last eight digits of the id.
      type: str
      returned: success
    fp:
      description: The form of the id that was looked for in the keyring.
      type: str
      returned: success
    before:
      description: The ids in the keyring before the task.
      type: list
      returned: success
    after:
      description: The ids in the keyring afterwards.
      type: list
      returned: when the keyring was changed

apt_repository:
  examples: |
    - name: Add a source of packages
      ansible.builtin.apt_repository:
        repo: deb [signed-by=/etc/apt/keyrings/example.gpg] https://example.com/apt stable main
        filename: example
  return:
    repo:
      description: The source that the task gave.
      type: str
      returned: success
    state:
      description: The state that the task gave.
      type: str
      returned: success
    sources_added:
      description: The files of sources that were created.
      type: list
      returned: success
    sources_removed:
      description: The files of sources that were removed.
      type: list
      returned: success

deb822_repository:
  examples: |
    - name: Add a source of packages with its key
      ansible.builtin.deb822_repository:
        name: example
        uris: https://example.com/apt
        suites: stable
        components: main
        signed_by: https://example.com/apt/key.asc
  return:
    repo:
      description: The text of the file, or None if the state is absent.
      type: str
      returned: success
    dest:
      description: The path of the file.
      type: str
      returned: success
    key_filename:
      description: The path of the signing key, or None.
      type: str
      returned: success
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

debconf:
  examples: |
    - name: Answer a question before the package is installed
      ansible.builtin.debconf:
        name: postfix
        question: postfix/main_mailer_type
        vtype: select
        value: Internet Site
  return:
    current:
      description: The new answer under its question. If nothing changed, it has all the package's answers.
      type: dict
      returned: success
    previous:
      description: The old answer under its question.
      type: dict
      returned: when the answer changed
    msg:
      description: What debconf-set-selections printed, which is usually nothing.
      type: str
      returned: success

dpkg_selections:
  examples: |
    - name: Keep a package at its version
      ansible.builtin.dpkg_selections:
        name: postgresql-17
        selection: hold
  return:
    before:
      description: The selection before the task.
      type: str
      returned: success
    after:
      description: The selection that the task gave.
      type: str
      returned: success

community.general.dpkg_divert:
  examples: |
    - name: Keep packages from replacing a file
      community.general.dpkg_divert:
        path: /etc/issue
        divert: /etc/issue.distrib
        rename: true
  return:
    diversion:
      description: The diversion afterwards, with path, state, holder and divert.
      type: dict
      returned: success
    commands:
      description: The commands of dpkg-divert that make the change.
      type: list
      returned: success
    messages:
      description: What those commands printed.
      type: list
      returned: success

dnf:
  examples: |
    - name: Install packages
      ansible.builtin.dnf:
        name: [nginx, curl]
        state: present

    - name: Apply all security updates
      ansible.builtin.dnf:
        name: "*"
        state: latest
        security: true
  return:
    rc:
      description: It is 0 on success.
      type: int
      returned: when packages were managed
    results: &results
      description: A line for each package or group that was installed, removed or passed over. With the option list, it has a mapping for each package or repository.
      type: list
      returned: success
    msg: &msg
      description: A sentence on what was done, which may be empty.
      type: str
      returned: success

dnf5:
  examples: |
    - name: Install packages
      ansible.builtin.dnf5:
        name: [nginx, curl]
        state: present

    - name: List the updates that are waiting
      ansible.builtin.dnf5:
        list: updates
      register: waiting
  return:
    rc:
      description: It is always 0.
      type: int
      returned: success
    results: *results
    msg: *msg

rpm_key:
  examples: |
    - name: Trust a signing key
      ansible.builtin.rpm_key:
        key: https://example.com/rpm/key.asc
        state: present

yum_repository:
  examples: |
    - name: Add a repository
      ansible.builtin.yum_repository:
        name: example
        description: Example packages
        baseurl: https://example.com/rpm/$releasever/$basearch
        gpgcheck: true
        gpgkey: https://example.com/rpm/key.asc
  return:
    repo:
      description: The name of the repository.
      type: str
      returned: success
    state:
      description: The state that the task gave.
      type: str
      returned: success

pip:
  examples: |
    - name: Install requirements into a virtual environment
      ansible.builtin.pip:
        requirements: /srv/app/requirements.txt
        virtualenv: /srv/app/venv
        virtualenv_command: python3 -m venv

    - name: Install a package in a range of versions
      ansible.builtin.pip:
        name: ["gunicorn>=23,<24"]
        virtualenv: /srv/app/venv
  return:
    cmd:
      description: The words of pip's command. In check mode it is the text of the command that listed the packages.
      type: raw
      returned: when the command ran
    name:
      description: The packages that the task gave.
      type: list
      returned: success, outside check mode
    version:
      description: The version that the task gave, or None.
      type: str
      returned: success, outside check mode
    state:
      description: The state that the task gave.
      type: str
      returned: success, outside check mode
    requirements:
      description: The file of requirements, or None.
      type: str
      returned: success, outside check mode
    virtualenv:
      description: The path of the virtual environment, or None.
      type: str
      returned: success, outside check mode
    stdout: *stdout
    stderr: *stderr
    stdout_lines: *stdout_lines
    stderr_lines: *stderr_lines

community.general.apk:
  examples: |
    - name: Install packages
      community.general.apk:
        name: [nginx, curl]
        update_cache: true
  return:
    packages:
      description: The names of the packages that it changed.
      type: list
      returned: when apk was run to change packages
    msg: *msg
    stdout: *stdout
    stderr: *stderr
    stdout_lines: *stdout_lines
    stderr_lines: *stderr_lines

community.general.pacman:
  examples: |
    - name: Install packages
      community.general.pacman:
        name: [nginx, curl]
        state: present

    - name: Upgrade everything
      community.general.pacman:
        update_cache: true
        upgrade: true
  return:
    packages:
      description: The names of the packages that were changed.
      type: list
      returned: when packages were managed
    cache_updated:
      description: Whether the package lists changed.
      type: bool
      returned: when update_cache is on
    msg: *msg
    stdout: *stdout
    stderr: *stderr
    stdout_lines: *stdout_lines
    stderr_lines: *stderr_lines

community.general.zypper:
  examples: |
    - name: Install packages
      community.general.zypper:
        name: [nginx, curl]
        state: present

    - name: Apply all patches
      community.general.zypper:
        name: "*"
        type: patch
        state: latest
  return:
    name:
      description: The packages that the task gave.
      type: list
      returned: success
    state:
      description: The state that the task gave.
      type: str
      returned: success
    update_cache:
      description: Whether the task asked for a refresh.
      type: bool
      returned: success
    cmd:
      description: The words of that command.
      type: list
      returned: when zypper was run to change packages
    rc:
      description: The exit status of zypper.
      type: int
      returned: success
    stdout:
      description: What zypper wrote to standard output.
      type: str
      returned: when something changed
    stderr:
      description: What zypper wrote to standard error.
      type: str
      returned: when something changed
