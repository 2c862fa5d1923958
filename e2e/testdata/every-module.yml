# A task's name says when it changes the node: once, always or never. One that would is in
# check mode, and agent works only under that delivery.
- hosts: debian
  gather_facts: false
  become: true
  ignore_errors: true
  vars: {key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA}
  tasks:
    - {name: "never", ping: {}}
    - {name: "never", setup: {}}
    - {name: "once", file: {path: /srv/d, state: directory}}
    - {name: "once", copy: {dest: /srv/d/a, content: "a\n"}}
    - {name: "once", copy: {dest: /srv/key.asc, src: key.asc}}
    - {name: "never", stat: {path: /srv/d/a}}
    - {name: "never", slurp: {src: /srv/d/a}}
    - {name: "never", find: {paths: /srv}}
    - {name: "once", fetch: {src: /srv/d/a, dest: fetched}}
    - {name: "once", assemble: {src: /srv/d, dest: /srv/all}}
    - {name: "once", lineinfile: {path: /srv/l, line: old, create: true, regexp: "^(old|new)x"}}
    - {name: "once", blockinfile: {path: /srv/b, block: text, create: true}}
    - {name: "once", copy: {dest: /srv/r, content: old, force: false}}
    - {name: "once", replace: {path: /srv/r, regexp: old, replace: new}}
    - {name: "once", ini_file: {path: /srv/i, section: s, option: o, value: v}}
    - {name: "always", tempfile: {}}
    - {name: "always", command: uptime}
    - {name: "always", shell: ps aux | grep -c sshd; free -m; df -h; du -s /etc}
    - {name: "always", script: say.sh}
    - {name: "always", expect: {command: "sh -c 'printf Name:; read n; test $n = me'", responses: {Name: me}}}
    - {name: "fails", async_status: {jid: none}}
    - {name: "once", archive: {path: /srv/d, dest: /srv/a.tgz}}
    - {name: "once", archive: {path: /srv/d, dest: /srv/a.zip, format: zip}}
    - {name: "once", unarchive: {src: /srv/a.tgz, dest: /opt, remote_src: true}}
    - {name: "once", unarchive: {src: /srv/a.zip, dest: /mnt, remote_src: true}}
    - {name: "would", group: {name: app, gid: 900}, check_mode: true}
    - {name: "once", group: {name: app, gid: 900}}
    - {name: "would", user: {name: app, group: app, groups: adm, password: $y$a$b, password_expire_max: 9}, check_mode: true}
    - {name: "once", user: {name: app, group: app, groups: adm, password: $y$a$b, password_expire_max: 9}}
    - {name: "never", getent: {database: shadow, key: app}}
    - {name: "would", acl: {path: /srv/all, entity: app, etype: user, permissions: rw, state: present}, check_mode: true}
    - {name: "once", acl: {path: /srv/all, entity: app, etype: user, permissions: rw, state: present}}
    - {name: "once", openssh_keypair: {path: /srv/k, type: ed25519, comment: c}}
    - {name: "once", authorized_key: {user: app, key: "{{ key }}"}}
    - {name: "once", known_hosts: {name: h, key: "h {{ key }}", path: /srv/known}}
    - {name: "once", openssl_privatekey: {path: /srv/tls.key, type: Ed25519}}
    - {name: "once", openssl_publickey: {path: /srv/tls.pub, privatekey_path: /srv/tls.key}}
    - {name: "once", openssl_csr: {path: /srv/tls.csr, privatekey_path: /srv/tls.key, CN: a.example}}
    - {name: "once", community.crypto.x509_certificate: {path: /srv/tls.crt, privatekey_path: /srv/tls.key, csr_path: /srv/tls.csr, provider: selfsigned}}
    - {name: "never", openssl_privatekey_info: {path: /srv/tls.key}}
    - {name: "never", community.crypto.openssl_publickey_info: {path: /srv/tls.pub}}
    - {name: "never", openssl_csr_info: {path: /srv/tls.csr}}
    - {name: "never", community.crypto.x509_certificate_info: {path: /srv/tls.crt}}
    - {name: "always", community.crypto.openssl_privatekey_pipe: {type: Ed25519}}
    - {name: "always", community.crypto.openssl_csr_pipe: {privatekey_path: /srv/tls.key}}
    - {name: "always", community.crypto.x509_certificate_pipe: {privatekey_path: /srv/tls.key, provider: selfsigned}}
    - {name: "once", openssl_dhparam: {path: /srv/dh, size: 2048}}
    - {name: "would", apt: {name: [nginx, vim], state: latest}, check_mode: true}
    - {name: "once", apt: {name: [nginx, vim], state: latest}}
    - {name: "once", package: {name: hello}}
    - {name: "never", package_facts: {}}
    - {name: "would", dpkg_selections: {name: vim, selection: hold}, check_mode: true}
    - {name: "once", dpkg_selections: {name: vim, selection: hold}}
    - {name: "would", debconf: {name: vim, question: vim/q, vtype: string, value: v}, check_mode: true}
    - {name: "once", debconf: {name: vim, question: vim/q, vtype: string, value: v}}
    - {name: "would", community.general.dpkg_divert: {path: /etc/environment, rename: true}, check_mode: true}
    - {name: "once", community.general.dpkg_divert: {path: /etc/environment, rename: true}}
    - {name: "would", apt_key: {file: /srv/key.asc}, check_mode: true}
    - {name: "once", apt_key: {file: /srv/key.asc}}
    - {name: "once", apt_repository: {repo: "deb http://repo.example.test stable main"}}
    - {name: "once", deb822_repository: {name: r, uris: "http://repo.example.test", suites: stable}}
    - {name: "would", pip: {name: flask==3.0}, check_mode: true}
    - {name: "once", pip: {name: flask==3.0}}
    - {name: "once", pip: {name: requests, virtualenv: /srv/env}}
    - {name: "once", pip: {name: requests, virtualenv: /srv/venv, virtualenv_command: python3 -m venv}}
    - {name: "would", service: {name: nginx, state: started}, check_mode: true}
    - {name: "once", service: {name: nginx, state: started}}
    - {name: "once", copy: {dest: /etc/systemd/system/app.service, content: "[Service]\nExecStart=/bin/sleep 9\n[Install]\nWantedBy=multi-user.target\n"}}
    - {name: "would", systemd_service: {name: app, state: started, enabled: true, daemon_reload: true}, check_mode: true}
    - {name: "once", systemd_service: {name: app, state: started, enabled: true, daemon_reload: true}}
    - {name: "once", systemd: {name: other, masked: true}}
    - {name: "once", sysvinit: {name: vim, state: started}}
    - {name: "never", service_facts: {}}
    - {name: "agent", wait_for: {port: 80, timeout: 2}}
    - {name: "never", wait_for: {path: /srv/all}}
    - {name: "would", cron: {name: j, job: "true", user: app}, check_mode: true}
    - {name: "once", cron: {name: j, job: "true", user: app}}
    - {name: "would", hostname: {name: renamed}, check_mode: true}
    - {name: "once", hostname: {name: renamed}}
    - {name: "would", timezone: {name: Europe/Oslo}, check_mode: true}
    - {name: "once", timezone: {name: Europe/Oslo}}
    - {name: "once", locale_gen: {name: en_US.UTF-8}}
    - {name: "would", sysctl: {name: vm.swappiness, value: "10"}, check_mode: true}
    - {name: "once", sysctl: {name: vm.swappiness, value: "10"}}
    - {name: "would", modprobe: {name: overlay}, check_mode: true}
    - {name: "once", modprobe: {name: overlay}}
    - {name: "would", mount: {path: /srv/m, src: none, fstype: tmpfs, state: mounted}, check_mode: true}
    - {name: "once", mount: {path: /srv/m, src: none, fstype: tmpfs, state: mounted}}
    - {name: "never", mount_facts: {}}
    - {name: "would", alternatives: {name: t, link: /usr/bin/t, path: /srv/all}, check_mode: true}
    - {name: "once", alternatives: {name: t, link: /usr/bin/t, path: /srv/all}}
    - {name: "would", iptables: {chain: INPUT, protocol: tcp, destination_port: "22", jump: ACCEPT}, check_mode: true}
    - {name: "once", iptables: {chain: INPUT, protocol: tcp, destination_port: "22", jump: ACCEPT}}
    - {name: "would", ufw: {rule: allow, port: "22"}, check_mode: true}
    - {name: "once", ufw: {rule: allow, port: "22"}}
    - {name: "would", ufw: {state: enabled}, check_mode: true}
    - {name: "once", ufw: {state: enabled}}
    - {name: "once", pam_limits: {domain: app, limit_type: soft, limit_item: nofile, value: "9"}}
    - {name: "once", copy: {dest: /etc/pam.d/p, content: "auth required pam_a.so\n", force: false}}
    - {name: "once", pamd: {name: p, type: auth, control: required, module_path: pam_a.so, module_arguments: x, state: args_present}}
    - {name: "once", get_url: {url: "file:///srv/all", dest: /srv/got}}
    - {name: "fails", uri: {url: "http://repo.example.test/"}}
    - {name: "fails", filesystem: {dev: /srv/none, fstype: ext4}}
    - {name: "fails", firewalld: {service: http, state: enabled}}
    - {name: "fails", selinux: {state: disabled}}
    - {name: "fails", seboolean: {name: b, state: true}}
    - {name: "fails", pacman: {name: nginx}}
    - {name: "fails", zypper: {name: nginx}}
    - {name: "fails", git: {repo: /srv/d, dest: /srv/git}}
    - {name: "fails", subversion: {repo: "file:///srv/d", dest: /srv/svn}}
    - {name: "fails", synchronize: {src: /srv/d, dest: /srv/s}, delegate_to: debian}
    - {name: "always", reboot: {}}
    - {name: "never", service: {name: app, state: started}}
- hosts: fedora
  gather_facts: false
  become: true
  ignore_errors: true
  tasks:
    - {name: "would", dnf: {name: nginx}, check_mode: true}
    - {name: "once", dnf: {name: nginx}}
    - {name: "once", dnf5: {name: vim, state: latest}}
    - {name: "once", package: {name: hello}}
    - {name: "never", package_facts: {}}
    - {name: "once", yum_repository: {name: r, description: r, baseurl: "http://repo.example.test"}}
    - {name: "once", copy: {dest: /srv/key.asc, src: key.asc}}
    - {name: "would", rpm_key: {key: /srv/key.asc}, check_mode: true}
    - {name: "once", rpm_key: {key: /srv/key.asc}}
- hosts: alpine
  gather_facts: false
  become: true
  ignore_errors: true
  tasks:
    - {name: "would", apk: {name: nginx}, check_mode: true}
    - {name: "once", apk: {name: nginx}}
    - {name: "never", package_facts: {}}
    - {name: "once", group: {name: app}}
    - {name: "once", user: {name: me, groups: app}}
