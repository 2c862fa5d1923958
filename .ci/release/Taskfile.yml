version: "3"

vars:
  PLATFORMS: '{{.CLI_ARGS | default "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64" | replace "/" "-"}}'
  TOOL: go tool -modfile .ci/release/go.mod
  HERE: dist/work/shevek-{{OS}}-{{ARCH}}

tasks:
  default:
    desc: "Build the archives, packages and bills of materials in dist/: task release [-- OS/ARCH...]"
    cmds:
      - rm -rf dist
      - for: {var: PLATFORMS}
        task: build
        vars: {NAME: shevek, PLATFORM: "{{.ITEM}}", PACKAGE: .}
      - for: [linux-amd64, linux-arm64, "{{OS}}-{{ARCH}}"]
        task: build
        vars: {NAME: shevek, PLATFORM: "{{.ITEM}}", PACKAGE: .}
      - for: [linux-amd64, linux-arm64, linux-arm, linux-386]
        task: build
        vars: {NAME: shevek-agent, PLATFORM: "{{.ITEM}}", PACKAGE: ./commands/agentonly}
      - task: shared
      - for: {var: PLATFORMS}
        task: pack
        vars: {PLATFORM: "{{.ITEM}}"}
      - rm -rf dist/work
      - cd dist && shasum -a 256 -- * >SHA256SUMS

  build:
    internal: true
    vars:
      PARTS: {ref: 'splitList "-" .PLATFORM'}
    status: ["test -e dist/work/{{.NAME}}-{{.PLATFORM}}"]
    cmd: >-
      CGO_ENABLED=0 GOOS={{first .PARTS}} GOARCH={{last .PARTS}} GOARM=6 GO386=softfloat
      go build -buildvcs=true -trimpath -ldflags='-s -w' -o dist/work/{{.NAME}}-{{.PLATFORM}} {{.PACKAGE}}

  # What every platform gets: the manual, the manual pages and completion.
  shared:
    internal: true
    cmds:
      - mkdir -p dist/work/shared/doc/examples dist/work/shared/completion
      - cp -R README.md CHANGELOG.md CONTRIBUTING.md docs dist/work/shared/doc
      - cp -R examples/web examples/requiretty examples/rollout examples/welcome dist/work/shared/doc/examples
      - for: [bash, fish, zsh]
        cmd: "{{.HERE}} completion {{.ITEM}} >dist/work/shared/completion/{{.ITEM}}"
      - "{{.HERE}} man dist/work/shared/man"
      - cp -R dist/work/shared/man dist/work/man-gzip
      - gzip -9n dist/work/man-gzip/*

  pack:
    internal: true
    vars:
      VERSION:
        sh: go version -m {{.HERE}} | awk '$1 == "mod" && $3 ~ /^v[0-9]/ { print substr($3, 2) }'
      NAME: shevek-{{.VERSION}}-{{.PLATFORM}}
      TREE: dist/work/{{.NAME}}
    preconditions:
      - {sh: 'test -n "{{.VERSION}}"', msg: "Build from a git checkout, so that Go can stamp a version."}
    cmds:
      - mkdir -p {{.TREE}}/agents
      - cp -R dist/work/shared/doc/* dist/work/shared/man dist/work/shared/completion {{.TREE}}
      - cp dist/work/shevek-{{.PLATFORM}} {{.TREE}}/shevek
      # A container node of another platform needs that platform's whole program.
      - cp dist/work/shevek-linux-* dist/work/shevek-agent-linux-* {{.TREE}}/agents
      - rm -f {{.TREE}}/agents/shevek-{{.PLATFORM}}
      - chmod -R u=rwX,go=rX dist/work
      - tar -C dist/work -czf dist/{{.NAME}}.tar.gz {{.NAME}}
      - "{{.TOOL}} cyclonedx-gomod bin -json -std -output dist/{{.NAME}}.cdx.json {{.TREE}}/shevek"
      - for: [deb, rpm, apk]
        cmd: >-
          {{if hasPrefix "linux-" .PLATFORM}}ARCH={{trimPrefix "linux-" .PLATFORM}} VERSION={{.VERSION}} TREE={{.TREE}}
          {{.TOOL}} nfpm package --config .ci/release/nfpm.yml --packager {{.ITEM}} --target dist{{end}}
