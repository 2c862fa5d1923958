package nss

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strconv"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fakeGetent(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/getent", []byte(`#!/bin/sh
case "$*" in
"ahosts both") printf '::1 STREAM both\n::1 DGRAM\n127.0.0.2 STREAM\n127.0.0.2 DGRAM\n';;
"hosts six") echo '::1 six';;
"passwd wren" | "passwd 70123") echo 'wren:*:70123:70123::/srv/wren:/bin/sh';;
*) exit 2;;
esac
`), 0o700))
	t.Setenv("PATH", dir)
}

func TestGetentsAddresses(t *testing.T) {
	fakeGetent(t)
	for query, want := range map[[2]string]string{
		{"tcp", "both"}: "[::1 127.0.0.2]", {"tcp4", "both"}: "[127.0.0.2]", {"tcp6", "both"}: "[::1]",
		{"tcp", "six"}: "[::1]", {"tcp4", "six"}: "[]", {"tcp", "nobody"}: "[]", {"tcp", "--help"}: "[]",
	} {
		got, err := askForHost(t.Context(), query[0], query[1])
		lookup, failed := errors.AsType[*net.DNSError](err)
		if fmt.Sprint(got) != want || (failed && lookup.IsNotFound) != (want == "[]") {
			t.Errorf("%v gave %v, %v; want %s", query, got, err, want)
		}
	}
}

func TestUserOfADirectoryService(t *testing.T) {
	fakeGetent(t)
	byName, err := User("wren")
	must(t, err)
	byID, err := UserByID(70123)
	must(t, err)
	if byName.HomeDir != "/srv/wren" || byID.Username != "wren" {
		t.Errorf("got %v and %v", byName, byID)
	}
	if found, err := User("70123"); err == nil {
		t.Errorf("an id was taken for the name of %v", found)
	}
}

func TestOnlyModulesNeedGetent(t *testing.T) {
	for config, want := range map[string]bool{
		"": false, "passwd: sss\nhosts:\tfiles dns # mdns\n": false, "#hosts: mdns\nhosts: dns files": false,
		"hosts: files myhostname dns\n": true, "hosts: dns [!UNAVAIL=return] files\n": true,
	} {
		if namesModules(config) != want {
			t.Errorf("%q: want %t", config, want)
		}
	}
}

func TestChangeIsSeenWhateverTheFilesTime(t *testing.T) {
	dir := t.TempDir()
	if lastChange(dir).Before(started) {
		t.Error("the files' removal was missed")
	}
	for _, name := range []string{"hosts", "resolv.conf", "nsswitch.conf"} {
		must(t, os.WriteFile(dir+"/"+name, nil, 0o600))
		must(t, os.Chtimes(dir+"/"+name, time.Unix(1, 0), time.Unix(1, 0)))
	}
	if lastChange(dir).Before(started) {
		t.Error("files that were written with an old time were missed")
	}
}

func TestEachAddressIsTried(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	addresses := []netip.Addr{netip.IPv6Loopback(), netip.MustParseAddr("127.0.0.1")}
	conn, err := DialAny(t.Context(), net.Dialer{}, "tcp4", addresses, port)
	must(t, err)
	must(t, conn.Close())
	if _, err := DialAny(t.Context(), net.Dialer{}, "tcp4", addresses[:1], port); err == nil {
		t.Error("an address of the wrong family was reached")
	}
}
