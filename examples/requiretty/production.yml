# Stands in for the real hosts, so that the guide can be followed on a laptop.
version: 1
nodes:
  - hosts: ["web[1:4].example.test", "db[1:2].example.test"]
    users:
      ops: {sudo: nopasswd}
  - hosts: ["web[5:6].example.test", db3.example.test]
    distribution: debian-11
    users:
      ops: {sudo: nopasswd}
    sudoers: |
      Defaults requiretty
