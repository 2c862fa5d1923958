version: "2"
run:
  build-tags: [containers]
linters:
  default: standard
  enable:
    - errorlint
    - funlen
    - gocognit
    - unconvert
    - unparam
  settings:
    funlen:
      lines: 90
      statements: 60
    gocognit:
      min-complexity: 35
    staticcheck:
      # ST1005 wants lower-case errors; many of ours are Ansible's sentences.
      checks: [all, -ST1005]
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
