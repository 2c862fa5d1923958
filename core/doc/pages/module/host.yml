setup:
  examples: |
    - name: Gather only the facts of the network
      ansible.builtin.setup:
        gather_subset: ["!all", "!min", network]

    - name: Gather the facts whose names match
      ansible.builtin.setup:
        filter: [ansible_distribution*]
  return:
    ansible_facts: &ansible_facts
      description: The facts that were gathered, which also become variables of the host.
      type: dict
      returned: success

gather_facts:
  examples: |
    - name: Gather the facts again after a change
      ansible.builtin.gather_facts:
  return:
    ansible_facts: *ansible_facts

mount_facts:
  examples: |
    - name: List the mounted file systems of some types
      ansible.builtin.mount_facts:
        fstypes: [ext4, xfs]
        sources: [dynamic]
  return:
    ansible_facts:
      description: The facts that were gathered, which also become variables of the host.
      type: dict
      returned: success
      contains:
        mount_points:
          description: The first entry for each mount point, with device, fstype, options and uuid, and the space where it could be measured.
          type: dict
          returned: success
        aggregate_mounts:
          description: Every entry, if include_aggregate_mounts is on.
          type: list
          returned: success

hostname:
  examples: |
    - name: Name the host as the inventory does
      ansible.builtin.hostname:
        name: "{{ inventory_hostname }}"
  return:
    name: &name
      description: The name that the task gave.
      type: str
      returned: success
    ansible_facts:
      description: The new values of ansible_hostname, ansible_nodename, ansible_fqdn and ansible_domain.
      type: dict
      returned: success

reboot:
  examples: |
    - name: Restart the host, and wait until it is back
      ansible.builtin.reboot:
        reboot_timeout: 900
  return:
    rebooted:
      description: Whether the host was restarted.
      type: bool
      returned: always
    elapsed:
      description: How many seconds the task waited.
      type: int
      returned: always

iptables:
  examples: |
    - name: Accept connections to a port
      ansible.builtin.iptables:
        chain: INPUT
        protocol: tcp
        destination_port: "443"
        jump: ACCEPT
        comment: HTTPS

    - name: Drop what no rule forwards
      ansible.builtin.iptables:
        chain: FORWARD
        policy: DROP
  return:
    rule:
      description: The rule as arguments of iptables.
      type: str
      returned: success
    chain:
      description: The chain, or None.
      type: str
      returned: success
    table:
      description: The table.
      type: str
      returned: success
    ip_version:
      description: The version of IP.
      type: str
      returned: success
    state:
      description: The state that the task gave.
      type: str
      returned: success
    flush:
      description: The value of that option.
      type: bool
      returned: success
    wait:
      description: The value of that option.
      type: str
      returned: success
    chain_management:
      description: The value of that option.
      type: bool
      returned: success

community.general.ufw:
  examples: |
    - name: Allow SSH from one network
      community.general.ufw:
        rule: allow
        from_ip: 10.0.0.0/8
        to_port: "22"
        proto: tcp

    - name: Turn the firewall on, and refuse all else
      community.general.ufw:
        state: enabled
        default: deny
        direction: incoming
  return:
    commands:
      description: The commands that were run.
      type: list
      returned: success
    msg:
      description: The firewall's status afterwards.
      type: str
      returned: success, outside check mode

ansible.posix.firewalld:
  examples: |
    - name: Allow HTTPS now and after a restart
      ansible.posix.firewalld:
        service: https
        zone: public
        permanent: true
        immediate: true
        state: enabled
  return:
    msg:
      description: What was done.
      type: str
      returned: success, except for a change in check mode

ansible.posix.mount:
  examples: |
    - name: Mount a disk now and at every boot
      ansible.posix.mount:
        path: /srv/data
        src: LABEL=data
        fstype: ext4
        opts: noatime
        state: mounted

    - name: Unmount it, and take it out of fstab
      ansible.posix.mount:
        path: /srv/data
        state: absent
  return:
    name:
      description: The mount point.
      type: str
      returned: success
    src:
      description: The device.
      type: str
      returned: when src is given
    fstype:
      description: The type of the file system.
      type: str
      returned: when fstype is given
    opts:
      description: The mount options.
      type: str
      returned: success
    dump:
      description: The fifth field of the entry.
      type: str
      returned: success
    passno:
      description: The sixth field of the entry.
      type: str
      returned: success
    boot:
      description: Whether it is mounted at boot, as yes or no.
      type: str
      returned: success
    fstab:
      description: The path of the fstab file.
      type: str
      returned: success
    backup_file:
      description: The path of the backup, or empty if none was made.
      type: str
      returned: success

community.general.filesystem:
  examples: |
    - name: Make a file system on a disk that has none
      community.general.filesystem:
        dev: /dev/vdb1
        fstype: ext4
        opts: -L data

    - name: Grow it to fill the disk
      community.general.filesystem:
        dev: /dev/vdb1
        fstype: ext4
        resizefs: true
  return:
    msg:
      description: What the program printed, or why nothing was done.
      type: str
      returned: when the task resizes or sets a UUID, or the device to wipe is missing

ansible.posix.sysctl:
  examples: |
    - name: Forward packets now and after a restart
      ansible.posix.sysctl:
        name: net.ipv4.ip_forward
        value: "1"
        sysctl_file: /etc/sysctl.d/60-router.conf
        sysctl_set: true

ansible.posix.selinux:
  examples: |
    - name: Enforce the targeted policy
      ansible.posix.selinux:
        policy: targeted
        state: enforcing
  return:
    state:
      description: The state that the task gave.
      type: str
      returned: success
    policy:
      description: The policy, or None.
      type: str
      returned: success
    configfile:
      description: The path of the configuration file.
      type: str
      returned: success
    reboot_required:
      description: Whether the change needs a restart to take effect.
      type: bool
      returned: success
    msg: &msg
      description: A sentence on what was done, which may be empty.
      type: str
      returned: success

ansible.posix.seboolean:
  examples: |
    - name: Let the web server open connections
      ansible.posix.seboolean:
        name: httpd_can_network_connect
        state: true
        persistent: true
  return:
    name: *name
    state:
      description: The value that the task gave.
      type: bool
      returned: success
    persistent:
      description: Whether the value was to outlast a restart.
      type: bool
      returned: success

community.general.alternatives:
  examples: |
    - name: Make vim the editor
      community.general.alternatives:
        name: editor
        path: /usr/bin/vim.basic
        link: /usr/bin/editor
        state: selected
  return:
    msg: *msg

community.general.locale_gen:
  examples: |
    - name: Generate locales
      community.general.locale_gen:
        name: [en_GB.UTF-8, de_DE.UTF-8]
  return:
    name:
      description: The locales that the task gave.
      type: list
      returned: success
    mechanism:
      description: It is always glibc.
      type: str
      returned: success
    ubuntu_mode:
      description: It is always false.
      type: bool
      returned: success

community.general.modprobe:
  examples: |
    - name: Load a kernel module now and at every boot
      community.general.modprobe:
        name: br_netfilter
        persistent: present
  return:
    name: *name
    params:
      description: The parameters that the task gave.
      type: str
      returned: success
    state:
      description: The state that the task gave.
      type: str
      returned: success

community.general.timezone:
  examples: |
    - name: Set the time zone
      community.general.timezone:
        name: Europe/Berlin
  return:
    diff:
      description: The settings that the task named, under before and after.
      type: dict
      returned: success
    msg:
      description: The steps that were taken.
      type: str
      returned: when the settings were changed
