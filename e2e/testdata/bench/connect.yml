# What connecting and one task cost.
- hosts: nodes
  become: true
  gather_facts: false
  tasks:
    - ping:
