# Each entry changes what a later task inherits. Its tasks run as root unless they say otherwise.
# "seen" names the observers that may tell, and "as" the ways of running them, if not all.

# Accounts and groups
- {seen: [id, guarded], tasks: [user: {name: app, groups: vip, append: true}], as: [app, app-i]}
- {seen: [id, guarded], tasks: [command: gpasswd -a ops vip], as: [login]}
- {seen: [id, guarded], tasks: [command: gpasswd -a ops vip, meta: reset_connection], as: [login]}
- {seen: [id], tasks: [user: {name: root, groups: vip, append: true}], as: [root, root-i]}
- {seen: [id, account], tasks: [user: {name: app, uid: 1600}], as: [app, app-i]}
- {seen: [id, new-file], tasks: [user: {name: app, group: vip}], as: [app, app-i]}
- {seen: [id], tasks: [group: {name: app, gid: 1700}], as: [app, app-i]}
- {seen: [id, processes], tasks: [command: umount /home/app, user: {name: app, state: absent, remove: true}], as: [app, app-i]}
- {seen: [home, account], tasks: [user: {name: app, home: /srv/app, move_home: true}], as: [app, app-i]}
- {seen: [account, id], tasks: [user: {name: app, shell: /usr/sbin/nologin}], as: [app, app-i]}
- {seen: [account, mark], tasks: [user: {name: app, shell: /bin/dash}], as: [app, app-i]}
- {seen: [owner, chown], tasks: [group: {name: late, gid: 1500}, user: {name: late, uid: 1500, group: late}]}
- {seen: [id], tasks: [command: groupmod -n renamed app], as: [app, app-i]}
- {seen: [id, processes], tasks: [{command: pkill -u app, failed_when: false}], as: [app, app-i]}

# PAM and login.defs
- {seen: [mark, mark-fact], tasks: [lineinfile: {path: /etc/environment, line: MARK=environment, create: true}]}
- {seen: [mark, mark-fact], tasks: [lineinfile: {path: /etc/security/pam_env.conf, line: MARK DEFAULT=pam_env}]}
- {seen: [mark], tasks: [shell: "echo MARK=own >/etc/own.env; echo 'session required pam_env.so envfile=/etc/own.env' >>/etc/pam.d/common-session-noninteractive"]}
- {seen: [umask, new-file], tasks: [shell: "echo 'session optional pam_umask.so umask=077' | tee -a /etc/pam.d/common-session >>/etc/pam.d/common-session-noninteractive"]}
- {seen: [umask, new-file], tasks: [lineinfile: {path: /etc/login.defs, regexp: ^UMASK, line: UMASK 077}]}
- {seen: [umask, new-file], tasks: [lineinfile: {path: /etc/login.defs, regexp: ^UMASK, line: UMASK 027}, meta: reset_connection]}
- {seen: [temp], tasks: [lineinfile: {path: /etc/environment, line: TMPDIR=/srv/to, create: true}]}

# sudoers
- {seen: [umask, new-file], tasks: [copy: {dest: /etc/sudoers.d/umask, content: "Defaults umask=0077\n", mode: "0440"}]}
- {seen: [path, tool], tasks: [shell: "echo 'Defaults secure_path=/srv/bin:/usr/sbin:/usr/bin' >>/etc/sudoers.d/base"]}
- {seen: [mark, mark-fact], tasks: [shell: "echo MARK=env_file >>/etc/sudo.env"]}
- {seen: [limits], tasks: [shell: "echo 'Defaults rlimit_nofile=777' >>/etc/sudoers.included"]}
- {seen: [home], tasks: [lineinfile: {path: /etc/sudoers, line: Defaults runcwd=/srv}]}
- {seen: [id], tasks: [shell: "echo 'ops ALL=(app) !ALL' >/etc/sudoers.d/zz"], as: [app, app-i]}
- {seen: [id], tasks: [shell: "echo 'Defaults>app preserve_groups' >>/etc/sudoers.d/base"], as: [app, app-i]}

# Profiles
- {seen: [mark, mark-fact], tasks: [copy: {dest: /etc/profile.d/mark.sh, content: "export MARK=profile.d\n", mode: "0644"}]}
- {seen: [umask, new-file], tasks: [lineinfile: {path: /etc/profile, line: umask 027}]}
- {seen: [mark, mark-fact], tasks: [{lineinfile: {path: ~/.bashrc, insertbefore: BOF, line: export MARK=bashrc}, become: false}], as: [login]}
- {seen: [path, tool], tasks: [{shell: "sed -i '1i PATH=/srv/bin:$PATH' ~/.bashrc", become: false}], as: [login]}
- {seen: [umask, new-file], tasks: [lineinfile: {path: /etc/bash.bashrc, insertbefore: BOF, line: umask 007}]}
- {seen: [mark], tasks: [shell: "echo export MARK=profile | tee -a /root/.profile >>/home/app/.profile"], as: [root-i, app-i]}
- {seen: [mark, mark-fact], tasks: [copy: {dest: /srv/sourced, content: "export MARK=sourced\n"}]}
- {seen: [home], tasks: [shell: "echo cd /srv >>/srv/sourced"]}
- {seen: [mark], tasks: [{raw: "echo export MARK=raw >>/srv/sourced"}]}
- {seen: [mark], tasks: [{shell: "echo export MARK=quiet >>/srv/sourced", changed_when: false}]}
- {seen: [mark], tasks: [{shell: "echo export MARK=failed >>/srv/sourced; false"}]}
- {seen: [mark], tasks: [{shell: "echo export MARK=delegated >>/srv/sourced", delegate_to: localhost}]}

# Limits, locale and time
- {seen: [limits], tasks: [copy: {dest: /etc/security/limits.d/new.conf, content: "* - nofile 555\nroot - nofile 666\n", mode: "0644"}]}
- {seen: [limits], tasks: [shell: "printf '* - nproc 333\\nroot - nproc 444\\n' >>/etc/security/limits.d/base.conf"]}
- {seen: [priority], tasks: [shell: "printf '* - priority 5\\nroot - priority 3\\n' >>/etc/security/limits.conf"]}
- {seen: [limits], tasks: [lineinfile: {path: /etc/security/limits.conf, line: ops - nofile 888}, meta: reset_connection]}
- {seen: [language], tasks: [copy: {dest: /etc/default/locale, content: "LANGUAGE=eo\n", mode: "0644"}]}
- {seen: [zone, zone-fact], tasks: [file: {path: /etc/localtime, src: /usr/share/zoneinfo/Asia/Tokyo, state: link, force: true}]}
- {seen: [zone, zone-fact], tasks: [lineinfile: {path: /etc/environment, line: TZ=Asia/Kolkata, create: true}]}

# Mounts. Ansible cannot work without a folder of its own in the home.
- {seen: [mounted], tasks: [command: mount -t tmpfs none /srv/data]}
- {seen: [home, mounted], tasks: [command: umount /home/app], as: [app, app-i]}
- {seen: [home, temp], tasks: [shell: "mkdir -p /home/app/.ansible; mount -t tmpfs none /home/app/.ansible; mount -o remount,bind,ro /home/app"], as: [app, app-i]}
- {seen: [id, tool], tasks: [command: "mount -o remount,bind,noexec /home/app"], as: [app, app-i]}

# The resolver, certificates and proxies
- {seen: [name, web], tasks: [lineinfile: {path: /etc/hosts, line: 127.0.0.1 late.test}]}
- {seen: [name, web], tasks: [shell: "echo 127.0.0.1 late.test >>/etc/hosts; sed -i 's/^hosts:.*/hosts: files/' /etc/nsswitch.conf"]}
- {seen: [tls], tasks: [shell: cat /srv/cert.pem >>/etc/ssl/certs/ca-certificates.crt]}
- {seen: [tls], tasks: [lineinfile: {path: /etc/environment, line: SSL_CERT_FILE=/srv/cert.pem, create: true}]}
- {seen: [proxied], tasks: [lineinfile: {path: /etc/environment, line: "http_proxy=http://127.0.0.1:9", create: true}]}
- {seen: [proxied], tasks: [shell: "echo export http_proxy=http://127.0.0.1:9 >>/srv/sourced"]}

# SSH files, on the host and on the controller, and sshd
- {seen: [mark], tasks: [shell: "echo MARK=ssh >/home/ops/.ssh/environment"], as: [login]}
- {seen: [mark, id], tasks: [shell: "echo SetEnv MARK=sshd >/etc/ssh/sshd_config.d/mark.conf; restart-sshd"]}
- {seen: [mark], tasks: [shell: "echo SetEnv MARK=sshd >/etc/ssh/sshd_config.d/mark.conf; restart-sshd", meta: reset_connection], as: [login]}
- {seen: [other-host], tasks: [{shell: "ssh-keyscan 127.0.0.2 >>~/.ssh/known_hosts", delegate_to: localhost}], as: [login, root]}
- {seen: [other-host], tasks: [{blockinfile: {path: ~/.ssh/config, create: true, mode: "0600", block: "Host 127.0.0.2\n  HostKeyAlias 127.0.0.1"}, delegate_to: localhost}], as: [login, root]}
- {seen: [controller-file], tasks: [{copy: {dest: /srv/note, content: later}, delegate_to: localhost}], as: [login]}
