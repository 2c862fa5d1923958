# Stands in for the real hosts. Two of them lack a group that the others have.
version: 1
nodes:
  - hosts: web[1:4].example.test
    users:
      deploy: {sudo: nopasswd}
    unix_groups:
      shop: []
  - hosts: web[5:6].example.test
    users:
      deploy: {sudo: nopasswd}
