version: 1
nodes:
  - hosts: [web1]
    users: &users {deploy: {sudo: nopasswd}}
    unix_groups: {shop: [deploy]}
    files: &files
      /etc/shop/limits: "workers=2\n"
  - hosts: [web2, web3]
    users: *users
    files: *files
