# The .deb, .rpm and .apk packages. Taskfile.yml beside this gives the variables.
name: shevek
arch: ${ARCH}
version: ${VERSION}
maintainer: The Shevek maintainers
section: admin
priority: optional
description: Run Ansible content unchanged, in a fraction of the time
suggests: [ansible-core, git]
contents:
  - {src: "${TREE}/shevek", dst: /usr/bin/shevek, expand: true}
  - {src: "${TREE}/agents", dst: /usr/lib/shevek/agents, type: tree, expand: true}
  - {src: dist/work/shared/doc, dst: /usr/share/doc/shevek, type: tree}
  - {src: dist/work/man-gzip/*, dst: /usr/share/man/man1/}
  - {src: dist/work/shared/completion/bash, dst: /usr/share/bash-completion/completions/shevek}
  - {src: dist/work/shared/completion/fish, dst: /usr/share/fish/vendor_completions.d/shevek.fish}
  - {src: dist/work/shared/completion/zsh, dst: /usr/share/zsh/vendor-completions/_shevek, packager: deb}
  - {src: dist/work/shared/completion/zsh, dst: /usr/share/zsh/site-functions/_shevek, packager: rpm}
  - {src: dist/work/shared/completion/zsh, dst: /usr/share/zsh/site-functions/_shevek, packager: apk}
