# Each option of the modules for files, commands, the network, accounts, the host and facts.
# A task's name is the status that it must have.
- hosts: all
  gather_facts: false
  become: true
  ignore_errors: true
  vars:
    key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
    attrs: &attrs {mode: "0600", owner: root, group: adm, seuser: u, serole: r, setype: t, selevel: s0, attributes: +d, unsafe_writes: true}
  tasks:
    - {name: changed, file: {<<: *attrs, path: /srv/d, state: directory, recurse: true, follow: false}}
    - {name: changed, file: {path: /srv/t, state: touch, modification_time: "2001", modification_time_format: "%Y", access_time: "2002", access_time_format: "%Y"}}
    - {name: changed, file: {path: /srv/l, src: /srv/none, state: link, force: true, follow: false}}
    - {name: changed, file: {path: /srv/h, src: /srv/t, state: hard}}
    - {name: changed, copy: {<<: *attrs, dest: /srv/d/a, content: "a\n", validate: grep a %s, force: true, follow: true}}
    - {name: changed, copy: {dest: /srv/t, src: say.sh, backup: true, local_follow: false, decrypt: false}}
    - {name: fatal, copy: {dest: /srv/sum, src: say.sh, checksum: "00"}}
    - {name: changed, copy: {dest: /srv/e, src: /srv/d, remote_src: true, directory_mode: "0750"}}
    - name: changed
      assemble: {<<: *attrs, src: /srv/d, dest: /srv/all, delimiter: "-", regexp: a, ignore_hidden: true, remote_src: true, decrypt: true, follow: true, backup: true, validate: cat %s}
    - {name: changed, fetch: {src: /srv/d/a, dest: fetched, flat: true, fail_on_missing: true, validate_checksum: true}}
    - name: ok
      find:
        {paths: /srv, patterns: "a.*", excludes: b, use_regex: true, contains: a, read_whole_file: true, encoding: utf-8, file_type: file, age: -1d, age_stamp: ctime,
         size: 1, recurse: true, hidden: true, follow: true, get_checksum: true, checksum_algorithm: sha384, depth: 3, mode: "0400", exact_mode: false, limit: 5}
    - {name: ok, slurp: {src: /srv/all, armor: false}}
    - {name: ok, stat: {path: /srv/all, follow: true, get_checksum: true, checksum_algorithm: sha224, get_mime: true, get_attributes: true, get_selinux_context: true}}
    - {name: changed, tempfile: {state: directory, path: /srv, prefix: a, suffix: b}}
    - {name: changed, acl: {path: /srv/e, state: present, etype: user, entity: nobody, permissions: rX, recursive: true, follow: false, recalculate_mask: mask}}
    - {name: changed, acl: {path: /srv/e, state: present, entry: "group:adm:r", default: true, recalculate_mask: no_mask, use_nfsv4_acls: false}}
    - {name: changed, acl: {path: /srv/e, state: absent, etype: user, entity: nobody}}
    - {name: changed, acl: {path: /srv/all, state: present, etype: other, permissions: r}}
    - {name: ok, acl: {path: /srv/all, state: present, etype: other, permissions: r}}
    - {name: ok, acl: {path: /srv/e, state: query}}

    - {name: changed, command: {argv: [cat, "-"], chdir: /srv, removes: all, creates: none, stdin: a, stdin_add_newline: false, strip_empty_ends: false}}
    - {name: changed, command: {cmd: echo $HOME, expand_argument_vars: false, executable: /bin/sh}}
    - {name: changed, shell: {cmd: "[[ $(cat) = a ]]", executable: /bin/bash, chdir: /srv, removes: all, creates: none, stdin: a, stdin_add_newline: false, strip_empty_ends: false}}
    - {name: fatal, shell: {argv: ["true"], expand_argument_vars: false}}
    - {name: changed, script: {cmd: say.sh, chdir: /srv, removes: /srv/all, creates: /srv/none, executable: /bin/bash}}
    - {name: changed, expect: {command: "sh -c 'printf Name:; read n'", responses: {Name: me}, chdir: /srv, removes: all, creates: none, timeout: 9, echo: true}}
    - {name: ok, ping: {data: a}}

    - name: changed
      get_url:
        {<<: *attrs, url: "file:///srv/d/a", dest: /srv/got, checksum: "md5:60b725f10c9c85c70d97880dfe8191b3", backup: true, tmp_dest: /tmp, timeout: 9, headers: {A: b},
         url_username: a, url_password: hidden-word, force: true, http_agent: a, unredirected_headers: [A], decompress: false, use_proxy: false, force_basic_auth: true,
         use_netrc: false, use_gssapi: false, validate_certs: false, client_cert: null, client_key: null, ciphers: null}
    - {name: ok, wait_for: {path: /srv/all, search_regex: a, state: present, delay: 0, sleep: 1, timeout: 9, msg: late}}
    - {name: ok, wait_for: {host: localhost, port: 81, state: drained, active_connection_states: [ESTABLISHED], exclude_hosts: [localhost], connect_timeout: 1}}

    - {name: changed, group: {name: one, gid: 700, system: true, local: false}}
    - {name: changed, group: {name: two, gid: 700, non_unique: true}}
    - {name: changed, group: {name: three, gid_min: 3000, gid_max: 3000}}
    - {name: fatal, group: {name: four, gid_min: 3000, gid_max: 3000}}
    - {name: fatal, group: {name: four, local: true}}
    - name: changed
      user:
        {name: app, uid: 700, non_unique: true, group: one, groups: [adm], comment: c, home: /srv/app, shell: /bin/bash, password: $y$a$b, password_lock: true,
         password_expire_max: 9, password_expire_min: 1, password_expire_warn: 2, password_expire_account_disable: 3, expires: 4102444800, create_home: true,
         skeleton: /srv/d, umask: "027", system: true, generate_ssh_key: true, ssh_key_type: ecdsa, ssh_key_bits: 384, ssh_key_file: .ssh/k, ssh_key_comment: c,
         ssh_key_passphrase: hidden-word, login_class: a, hidden: true, authorization: a, profile: a, role: a}
    - {name: changed, user: {name: app, groups: [three], append: true, home: /srv/moved, move_home: true, password: "*", update_password: on_create, expires: -1}}
    - {name: changed, user: {name: ranged, uid_min: 4000, uid_max: 4001}}
    - {name: changed, user: {name: labelled, seuser: user_u}}
    - {name: fatal, user: {name: listed, local: true}}
    - {name: changed, user: {name: ranged, state: absent, remove: true, force: true}}
    - {name: changed, group: {name: two, state: absent, force: true}}
    - {name: ok, getent: {database: passwd, key: app, service: files, split: ":", fail_key: true}}
    - {name: ok, getent: {database: services, key: http}}
    - {name: ok, getent: {database: hosts, key: localhost}}
    - name: changed
      authorized_key: {user: app, key: "{{ key }}", state: present, key_options: no-pty, comment: c, exclusive: true, path: /srv/keys, manage_dir: false, follow: true, validate_certs: false}
    - {name: changed, known_hosts: {name: h, key: "h {{ key }}", path: /srv/known, hash_host: true}}
    - {name: changed, known_hosts: {name: h, path: /srv/known, state: absent}}
    - {name: changed, openssh_keypair: {<<: *attrs, path: /srv/k1, type: ecdsa, size: 521, comment: c, private_key_format: pkcs1, backend: cryptography}}
    - {name: changed, openssh_keypair: {path: /srv/k2, type: rsa, size: 1024, private_key_format: pkcs8, backend: cryptography, force: true}}
    - {name: changed, openssh_keypair: {path: /srv/k3, type: ed25519, passphrase: hidden-word, regenerate: full_idempotence}}
    - {name: ok, openssh_keypair: {path: /srv/k3, type: ed25519, passphrase: hidden-word, regenerate: full_idempotence}}
    - {name: changed, openssh_keypair: {path: /srv/k3, state: absent}}
    - {name: changed, openssl_dhparam: {<<: *attrs, path: /srv/dh, state: present, size: 512, force: true, backup: true, return_content: true, select_crypto_backend: openssl}}
    - {name: changed, pam_limits: {domain: app, limit_type: soft, limit_item: nofile, value: "9", use_max: true, comment: c, dest: /etc/security/limits.conf, backup: true}}
    - {name: ok, pam_limits: {domain: app, limit_type: soft, limit_item: nofile, value: "10", use_min: true}}
    - name: changed
      pamd:
        {name: common-auth, path: /etc/pam.d, type: auth, control: requisite, module_path: pam_deny.so, state: before, new_type: auth, new_control: optional,
         new_module_path: pam_env.so, module_arguments: debug, backup: true}

    - {name: changed, alternatives: {name: t, link: /usr/bin/t, path: /srv/all, priority: 9, state: selected, subcommands: [{name: u, link: /usr/bin/u, path: /srv/t}]}}
    - {name: changed, alternatives: {name: t, path: /srv/all, state: auto}}
    - {name: fatal, alternatives: {name: v, link: /usr/bin/v, path: /srv/all, family: f}}
    - {name: changed, cron: {name: j, job: "true", user: app, minute: "*/5", hour: 1-3, day: "1,2", month: jan, weekday: mon, disabled: false, backup: true}}
    - {name: changed, cron: {name: k, job: "true", user: app, special_time: reboot, cron_file: app}}
    - {name: changed, cron: {name: A, job: a, env: true, state: present}}
    - {name: changed, cron: {name: B, job: b, env: true, insertafter: A}}
    - {name: changed, cron: {name: C, job: c, env: true, insertbefore: A}}
    - {name: changed, hostname: {name: renamed, use: systemd}}
    - {name: changed, iptables: {chain: OWN, chain_management: true, numeric: true, wait: "1"}}
    - name: changed
      iptables:
        {table: filter, chain: OWN, state: present, action: insert, rule_num: "1", protocol: tcp, source: 192.0.2.0/24, destination: 192.0.2.1, source_port: "1",
         destination_port: "2", src_range: 192.0.2.1-192.0.2.9, dst_range: 192.0.2.1-192.0.2.9, in_interface: a, out_interface: b, match: [conntrack], ctstate: [NEW],
         tcp_flags: {flags: [ALL], flags_set: [ACK]}, limit: 1/s, limit_burst: "2", comment: two words, reject_with: tcp-reset}
    - {name: changed, iptables: {chain: OUTPUT, ip_version: both, protocol: tcp, syn: match, destination_ports: ["1", "2"], uid_owner: app, gid_owner: one, log_prefix: a, log_level: info}}
    - {name: changed, iptables: {chain: INPUT, protocol: icmp, icmp_type: echo-request, goto: OWN, match_set: a, match_set_flags: src, fragment: "", set_counters: ""}}
    - {name: changed, iptables: {table: nat, chain: PREROUTING, protocol: tcp, jump: DNAT, to_destination: 192.0.2.1}}
    - {name: changed, iptables: {table: nat, chain: PREROUTING, protocol: tcp, jump: REDIRECT, to_ports: "8"}}
    - {name: changed, iptables: {table: nat, chain: POSTROUTING, jump: SNAT, to_source: 192.0.2.1}}
    - {name: changed, iptables: {table: mangle, chain: OUTPUT, jump: TEE, gateway: 192.0.2.1}}
    - {name: changed, iptables: {table: mangle, chain: OUTPUT, jump: DSCP, set_dscp_mark: "8"}}
    - {name: changed, iptables: {table: mangle, chain: OUTPUT, jump: DSCP, set_dscp_mark_class: CS1}}
    - {name: changed, iptables: {table: security, chain: FORWARD, policy: DROP}}
    - {name: changed, iptables: {flush: true}}
    - {name: changed, locale_gen: {name: de_DE.UTF-8, state: present}}
    - {name: changed, modprobe: {name: dummy, state: present, params: numdummies=2, persistent: present}}
    - name: changed
      mount: {path: /srv/m, src: none, fstype: tmpfs, opts: nosuid, opts_no_log: true, state: mounted, boot: false, dump: "1", passno: "2", fstab: /srv/fstab, backup: true}
    - {name: changed, mount: {path: /srv/m, state: remounted, opts: ro}}
    - {name: changed, mount: {path: /srv/m, state: absent, fstab: /srv/fstab}}
    - {name: changed, mount: {path: /srv/m, src: none, fstype: tmpfs, state: ephemeral}}
    - {name: changed, sysctl: {name: vm.swappiness, value: "1", state: present, sysctl_file: /etc/sysctl.d/a.conf, reload: true, sysctl_set: true, ignoreerrors: true}}
    - {name: changed, timezone: {name: Asia/Tokyo, hwclock: local}}
    - {name: changed, ufw: {rule: limit, name: OpenSSH, comment: c, log: true}}
    - {name: changed, ufw: {state: enabled, default: reject, direction: incoming, logging: high}}
    - {name: changed, ufw: {rule: deny, direction: in, interface: eth0, from_ip: 192.0.2.1, from_port: "1", to_ip: 192.0.2.2, to_port: "2", proto: tcp, insert: 0, insert_relative_to: first-ipv4}}
    - {name: changed, ufw: {rule: allow, route: true, interface_in: a, interface_out: b}}
    - {name: changed, ufw: {rule: limit, name: OpenSSH, log: true, delete: true}}

    - name: ok
      mount_facts: {sources: [mount, all], devices: ["/dev/*"], fstypes: [ext4], mount_binary: /usr/bin/mount, timeout: 9, on_timeout: warn, include_aggregate_mounts: true}
    - {name: changed, copy: {dest: /opt/a.fact, content: "#!/bin/sh\necho '{}'\n", mode: "0755"}}
    - {name: ok, setup: {gather_subset: [all], gather_timeout: 9, filter: ["*_local"], fact_path: /opt}}
