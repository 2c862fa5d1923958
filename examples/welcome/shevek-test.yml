version: 1
images: [debian:13, rockylinux:9]
vars:
  welcome_owner: Ada
scenarios:
  default:
    verify:
      - command: grep Ada /srv/welcome.txt
        changed_when: false
  full-disk:
    faults: [full-disk=/srv]
    expect_failure:
      task: Write the welcome page
      message: No space left
