version: 1
nodes:
  - hosts: web[1:3].example.test
    users:
      ops: {sudo: nopasswd}
