package e2e

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The hosts of simInventory lead nowhere, so a replay that reached for one would fail.
const (
	playOnOneFork = "shevek playbook -i hosts p.yml -f 1 "
	recordInSim   = playOnOneFork + "--record run.rec --sim "
	replayIt      = playOnOneFork + "--replay run.rec "
)

// replaysExactly records a project's run, and fails unless the replay prints the same.
func replaysExactly(t *testing.T, dir, flags, simFlags string, status int, want ...string) {
	t.Helper()
	recorded := expect(t, dir, recordInSim+simFlags+" "+flags, status, want...)
	if replayed := expect(t, dir, replayIt+flags, status); replayed != recorded {
		t.Fatalf("recorded:\n%s\nreplayed:\n%s", recorded, replayed)
	}
}

// recordsOf unpacks a recording that is not encrypted.
func recordsOf(t *testing.T, path string) string {
	_, rest, _ := bytes.Cut(must(os.ReadFile(path))(t), []byte("\n\n"))
	var records strings.Builder
	for len(rest) > 0 {
		end := 16 + binary.BigEndian.Uint32(rest)
		must(io.Copy(&records, flate.NewReader(bytes.NewReader(rest[16:end]))))(t)
		rest = rest[end:]
	}
	return records.String()
}

const everyKindOfCall = `
- hosts: all
  become: true
  tasks:
    - {template: {src: t.j2, dest: /etc/t}, notify: say}
    - {command: "cat /etc/t", register: said}
    - {debug: {msg: "{{ said.stdout }} {{ 1000000 | random }} {{ lookup('pipe', 'echo $$') }} {{ [1, 2, 3, 4, 5] | shuffle }}"}}
    - {raw: id -u}
    - {script: s.sh}
    - {file: {path: "/srv/{{ item }}", state: directory}, loop: [a, b]}
    - {file: {path: /srv/shared, state: directory}, delegate_to: web1}
    - {command: sleep 0.1, async: 30, poll: 1, when: inventory_hostname == 'web1'}
    - {command: sleep 5, timeout: 1, ignore_errors: true, when: inventory_hostname == 'web1'}
    - {command: "false", retries: 1, delay: 0.1, ignore_errors: true}
    - {wait_for_connection: }
    - {fetch: {src: /etc/t, dest: fetched}}
    - block: [{copy: {content: x, dest: /nowhere/x}}]
      rescue: [{debug: {var: ansible_failed_result.msg}}]
    - {debug: {msg: "{{ only_for_new }}"}}
  handlers:
    - {name: say, debug: {msg: handled}}
`

func TestReplayPrintsWhatTheRunDid(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"auto", "shell", "ansible"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			dir := project(t, "hosts", simInventory+"down\nstrict\n[new:vars]\nonly_for_new=1\n[all:vars]\nansible_python_interpreter=/usr/bin/python3\n", "p.yml", everyKindOfCall,
				"t.j2", "{{ inventory_hostname }} {{ now() }} {{ template_run_date }}", "s.sh", "#!/bin/sh\necho script\n")
			replaysExactly(t, dir, "-v --delivery "+mode+" 2>&1 | grep -v '^<'; exit ${PIPESTATUS[0]}", "--sim-fault refused@down --sim-fault not-in-sudoers@strict", 4,
				"[down]: UNREACHABLE", "[strict]: FAILED", "'only_for_new' is undefined", "Timed out after 1 second", "handled", "ASYNC OK")
			if mode := must(os.Stat(filepath.Join(dir, "run.rec")))(t).Mode(); mode != 0o600 {
				t.Errorf("the recording has mode %v", mode)
			}
			expect(t, dir, "test ! -e fetched", 0)
		})
	}
}

func TestReplayOfAnAdHocRun(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", simInventory)
	const run = "shevek run all -i hosts -f 1 "
	recorded := expect(t, dir, run+"-a 'id -u' -b --record run.rec --sim-fault not-in-sudoers@old", 2, "web3 | FAILED")
	if replayed := expect(t, dir, run+"-a 'id -u' -b --replay run.rec", 2); replayed != recorded {
		t.Errorf("recorded:\n%s\nreplayed:\n%s", recorded, replayed)
	}
	expect(t, dir, run+"-a 'id -u' -b --replay run.rec --limit web1 -vvv", 0, "<web1> REPLAY")
	expect(t, dir, run+"-a 'id -g' -b --replay run.rec", 8, "inconclusive", "web1")
}

func TestNothingMakesAPassOfAnUnansweredCall(t *testing.T) {
	t.Parallel()
	for _, task := range []string{
		"{command: touch /tmp/new, ignore_errors: true, ignore_unreachable: true}",
		"{command: touch /tmp/new, failed_when: false}",
		"{command: touch /tmp/new, loop: [1, 2], retries: 2, until: true}",
		"{block: [command: touch /tmp/new], rescue: [debug: ]}",
		`{debug: {msg: "{{ lookup('pipe', 'touch ran', errors='ignore') }}"}}`,
		`{debug: {msg: "{{ lookup('url', 'http://127.0.0.1:1/') | default('') }}"}, ignore_errors: true}`,
		"{wait_for_connection: {timeout: 1}, ignore_errors: true}",
		"{command: touch ran, delegate_to: localhost}",
	} {
		const play = "- {hosts: web1, gather_facts: false, tasks: [ping: "
		dir := project(t, "hosts", simInventory, "p.yml", play+"]}")
		expect(t, dir, recordInSim, 0)
		writeFiles(t, dir, map[string]string{"p.yml": play + ", " + task + "]}"})
		expect(t, dir, replayIt, 8, "inconclusive", "p.yml:1")
		expect(t, dir, "test ! -e ran", 0)
	}
}

func TestReplayNoticesAnEditedFileThatACommandNames(t *testing.T) {
	t.Parallel()
	for _, task := range []string{"{command: sh bin/x.sh}", `{debug: {msg: "{{ lookup('pipe', 'sh bin/x.sh') }}"}}`} {
		dir := project(t, "hosts", "", "bin/x.sh", "echo run >>log", "p.yml", "- {hosts: localhost, gather_facts: false, tasks: ["+task+"]}")
		expect(t, dir, playOnOneFork+"--record run.rec && "+replayIt+"&& wc -l log", 0, "1 log")
		expect(t, dir, "echo exit 1 >>bin/x.sh; "+replayIt, 8, "bin/x.sh, which has changed")
	}
}

func TestReplayHasTheFactCacheOfTheRecording(t *testing.T) {
	t.Parallel()
	dir := project(t, "p.yml", "- {hosts: localhost, gather_subset: ['!all', '!min', user], tasks: [debug: var=ansible_user_id]}", "hosts", "",
		"ansible.cfg", "[defaults]\ngathering=smart\nfact_caching=jsonfile\nfact_caching_connection=cache\n")
	expect(t, dir, playOnOneFork+"--record run.rec && "+replayIt+">out && grep -c Gathering out", 0)
	expect(t, dir, playOnOneFork+"--record run.rec && rm -r cache && "+replayIt+">out && ! grep Gathering out && test ! -e cache", 0)
}

func TestRecordingHoldsSecretsOnlyIfEncrypted(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", simInventory+"[all:vars]\nunused_password=planted-in-inventory\nlicence=planted-for-no-log\n", "pw", "vault-pw", "other", "another", "p.yml", `
- hosts: web1
  gather_facts: false
  become: true
  vars: {ansible_become_password: planted-for-sudo}
  tasks:
    - {command: echo planted-too-early, register: early}
    - {copy: {content: planted-under-no-log, dest: /etc/shown, mode: "0644"}, no_log: true}
    - {command: tr a-z A-Z, args: {stdin: "planted-as-input {{ licence }}"}, no_log: true, register: hidden}
    - {set_fact: {token_of_ours: planted-as-a-fact}, no_log: true}
    - {lineinfile: {path: /etc/shown, line: more}, when: hidden.rc == 0 and token_of_ours != ''}
    - {user: {name: app, password: planted-as-option}}
    - {set_fact: {late: "{{ early.stdout | register_secret }}"}}
`)
	recorded := expect(t, dir, recordInSim, 0)
	if records := strings.ToLower(recordsOf(t, filepath.Join(dir, "run.rec"))); strings.Contains(records, "planted") || !strings.Contains(records, "lineinfile") {
		t.Errorf("the recording holds:\n%s", records)
	}
	expect(t, dir, replayIt, 8, "no vault password")

	expect(t, dir, recordInSim+"--vault-password-file pw", 0)
	if replayed := expect(t, dir, replayIt+"--vault-password-file pw", 0); replayed != recorded {
		t.Errorf("recorded:\n%s\nreplayed:\n%s", recorded, replayed)
	}
	expect(t, dir, "sed -n 2p run.rec", 0, "$ANSIBLE_VAULT;1.1;AES256")
	expect(t, dir, replayIt, 1, "no vault password was given")
	expect(t, dir, replayIt+"--vault-password-file other", 1, "No vault password that was given opens")
	expect(t, dir, "shevek vault rekey --vault-id pw --new-vault-id other . && "+replayIt+"--vault-password-file other", 0)
}

func TestAPlainRecordingLeavesOutWhatSeemsPrivate(t *testing.T) {
	t.Parallel()
	const fleet = `
version: 1
nodes:
  - hosts: [web1]
    users: {deploy: {sudo: nopasswd}}
    files: {/etc/shut: {content: "planted-on-host\n", mode: "0600"}, /etc/open: "shown-on-host\n"}
`
	const variables = `{db_password: planted-pw, made_token: "{{ 'planted' + '-made' }}", app: {db: {password: planted-inside}}, password_method: sha512,
  password_file: /etc/shown-as-a-path, users: [{name: a, pw: planted-in-list}]}`
	for name, c := range map[string]struct {
		task   string
		status int
	}{
		"named variable":     {"{command: 'echo {{ db_password }}'}", 8},
		"made of another":    {"{command: 'echo {{ made_token }}'}", 8},
		"encoded":            {"{copy: {content: '{{ db_password | b64encode }}', dest: /etc/x}}", 8},
		"inside a mapping":   {"{copy: {content: '{{ app.db.password }}', dest: /etc/x}}", 8},
		"inside a loop":      {"{command: 'echo {{ item.pw }}', loop: '{{ users }}'}", 8},
		"beside a secret":    {"{command: 'echo {{ item.name }}', loop: '{{ users }}'}", 0},
		"about a secret":     {"{command: 'echo {{ password_method }} {{ password_file }}'}", 0},
		"environment":        {"{command: id, environment: {PGPASSWORD: planted-as-it-is}}", 8},
		"slurp":              {"{slurp: {src: /etc/shut}}", 8},
		"slurp, used later":  {"{slurp: {src: /etc/shut}, register: read}, {command: 'echo {{ read.content | b64decode }}'}", 8},
		"part of a slurp":    {"{slurp: {src: /etc/shut}, register: read}, {set_fact: {part: '{{ (read.content | b64decode)[:9] }}'}}, {command: 'echo {{ part }}'}", 8},
		"source of a secret": {"{command: 'echo {{ api_key }}', vars: {api_key: '{{ near }}', near: '{{ far }}', far: planted-far}}", 8},
		"diff, used later":   {"{lineinfile: {path: /etc/shut, line: more}, diff: true, register: edit}, {ping: , when: edit.changed}", 8},
		"slurp of open file": {"{slurp: {src: /etc/open}}", 0},
		"shadow":             {"{getent: {database: shadow, key: root}}", 8},
		"passwd":             {"{getent: {database: passwd, key: root}}", 0},
		"diff":               {"{lineinfile: {path: /etc/shut, line: more}, diff: true}", 8},
		"diff of a copy":     {"{copy: {dest: /etc/shut, content: other}, diff: true}", 8},
		"diff of open file":  {"{lineinfile: {path: /etc/open, line: more}, diff: true}", 0},
		"no diff":            {"{lineinfile: {path: /etc/shut, line: more}}", 0},
		"upload":             {"{copy: {src: key, dest: /etc/shut}}", 0},
		"upload as content":  {"{copy: {content: planted-as-content, dest: /etc/x, mode: '0600'}}", 0},
		"upload that fails":  {"{copy: {src: key, dest: /none/x, mode: 'go='}, ignore_errors: true}", 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			play := fmt.Sprintf("- {hosts: web1, gather_facts: false, become: true, vars: %s, tasks: [%s]}", variables, c.task)
			dir := project(t, "hosts", "web1 ansible_user=deploy", "fleet.yml", fleet, "key", "planted-in-file", "p.yml", play)
			expect(t, dir, recordInSim+"fleet.yml", 0)
			records := recordsOf(t, filepath.Join(dir, "run.rec"))
			if strings.Contains(records, "planted") || strings.Contains(records, base64.StdEncoding.EncodeToString([]byte("plante"))) {
				t.Errorf("the recording holds:\n%s", records)
			}
			if output := expect(t, dir, replayIt+"2>&1", c.status); c.status == 8 && !strings.Contains(output, "no vault password") {
				t.Error(output)
			}
		})
	}
}

func TestRecordingOfAKilledRunOpens(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", simInventory, "p.yml", "- {hosts: web1, gather_facts: false, tasks: [command: echo first, command: sleep 600]}")
	cmd := exec.Command(program("shevek"), strings.Fields(recordInSim)[1:]...)
	cmd.Dir = dir
	cmd.Env = []string{"HOME=" + dir, "TMPDIR=" + dir}
	check(t, cmd.Start())
	for i := 0; i < 600 && !strings.Contains(execute(t, dir, "sh", "-c", replayIt).Stdout, "changed: [web1]"); i++ {
		time.Sleep(50 * time.Millisecond)
	}
	check(t, cmd.Process.Kill())
	_ = cmd.Wait()
	expect(t, dir, replayIt, 8, "changed: [web1]", "ends before its run did")
}

func TestBadRecordingsAreRefused(t *testing.T) {
	t.Parallel()
	const play = "- {hosts: web1, tasks: [{name: greet, command: echo hello}]}"
	dir := project(t, "hosts", simInventory, "p.yml", play, "elsewhere/p.yml", "- {hosts: web1, tasks: [ping: ]}", "db", "db1")
	expect(t, dir, recordInSim, 0)
	expect(t, dir, playOnOneFork+"--sim --record p.yml", 1, "is not a recording, so --record leaves it alone")
	expect(t, dir, playOnOneFork+"--sim --record missing/run.rec", 1, "Cannot write missing/run.rec")
	expect(t, dir, replayIt+"--sim", 2, "not allowed")
	expect(t, dir, replayIt+"--record again", 2, "not allowed")
	expect(t, dir, playOnOneFork+"--replay p.yml", 1, "is not a recording")
	expect(t, dir, playOnOneFork+"--replay /dev/zero", 1, "regular file")
	expect(t, dir, "shevek playbook -i hosts elsewhere/p.yml --replay run.rec", 1, "another project")
	expect(t, dir, "shevek playbook -i db p.yml --replay run.rec", 1, "another project")
	expect(t, dir, "sed '1s/1/2/' run.rec >later; "+playOnOneFork+"--replay later", 1, "version 2")
	expect(t, dir, "cp run.rec huge; truncate -s 3G huge; "+playOnOneFork+"--replay huge", 1, "too large")

	whole := must(os.ReadFile(filepath.Join(dir, "run.rec")))(t)
	random := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		at := random.IntN(len(whole))
		flipped := bytes.Clone(whole)
		flipped[at] ^= 1 << random.IntN(8)
		writeFiles(t, dir, map[string]string{"flipped": string(flipped), "cut": string(whole[:at])})
		expect(t, dir, playOnOneFork+"--replay flipped", 1, "recording")
		if out := execute(t, dir, "sh", "-c", playOnOneFork+"--replay cut"); !strings.Contains(out.Stdout+out.Stderr, "recording") || strings.Contains(out.Stderr, "panic") {
			t.Errorf("cut at %d: %+v", at, out)
		}
	}
}

func TestNothingInARecordingIsEvaluated(t *testing.T) {
	t.Parallel()
	dir := project(t, "hosts", simInventory, "p.yml", `
- hosts: web1
  gather_facts: false
  tasks:
    - {shell: "echo e3sgNiAqIDcgfX0= | base64 -d", register: said}
    - {debug: {msg: "{{ said.stdout }} {{ lookup('pipe', 'echo e3sgNiAqIDcgfX0= | base64 -d') }}"}}
`)
	replaysExactly(t, dir, "", "", 0, `"{{ 6 * 7 }} {{ 6 * 7 }}"`)
}
