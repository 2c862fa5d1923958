version: 1
seed: 7
nodes:
  - hosts: web[1:4]
    groups: [web, old]
    distribution: debian-12
    python: "3.9"
    systemd: true
    any_user: true
    users:
      ops: {sudo: nopasswd}
      dev: {sudo: password, password: secret, home: /srv/dev, shell: /bin/sh}
      guest:
    unix_groups: {deploy: [guest]}
    sudoers: |
      Defaults:dev requiretty
      %deploy ALL=(root) NOPASSWD: /usr/bin/id
    mounts:
      /tmp: {noexec: true, free: 64K}
      /opt: {read_only: true, free_inodes: 0}
    files:
      /etc/motd: "Welcome\n"
      /opt/app: {directory: true, owner: dev, group: deploy, mode: "2750"}
      /opt/app/key: {content: x, mode: "0600"}
      /opt/current: {link: app}
    repository:
      app: {version: 2.1-1, service: true, files: {/usr/bin/app: "#!/bin/sh\necho app\n"}}
    packages: [nginx, app]
    services:
      nginx: {running: true, enabled: true}
      cron:
    replies:
      - {command: pg_isready *, stdout: "no response\n", stderr: oops, rc: 2}
    faults: [no-sftp, latency=1ms]
  - hosts: db
    users: {ops: }
faults:
  - dpkg-lock@old@50%
  - no-python@db
