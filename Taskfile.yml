version: "3"

# Run these with: go tool task NAME

includes:
  release: .ci/release/Taskfile.yml

tasks:
  build:
    desc: Build ./shevek, static so that it can also be the agent on nodes
    env:
      CGO_ENABLED: "0"
    cmd: go build -ldflags="-s -w" -o shevek .

  test:
    desc: Run the tests that need no Docker
    cmd: go test ./...

  containers:
    desc: Run the suites against real sshd, sudo and Ansible
    cmd: go test -tags containers -parallel 4 -timeout 25m ./e2e/... {{.CLI_ARGS}}

  race:
    desc: "Run the tests under the race detector: task race [-- -tags containers]"
    env:
      CGO_ENABLED: "1"
    cmd: go test -race -timeout 120m {{.CLI_ARGS}} ./...

  lint:
    desc: Check formatting, and run golangci-lint and go vet
    cmds:
      - test -z "$(gofmt -l . | tee /dev/stderr)"
      - golangci-lint run ./...
      - go vet -tags containers ./...

  record:
    desc: "Store what real Ansible does in cases: task record -- [-new] PATH..."
    cmd: go run ./e2e/record {{.CLI_ARGS | default "-new e2e/cases"}}

  bench:
    desc: "Time Shevek beside Ansible: task bench [-- PATTERN]"
    cmd: go test -tags containers -timeout 120m -run '^$' -benchtime 1x ./e2e -bench {{.CLI_ARGS | default "."}}
