// Package nss finds hosts and accounts as the machine's own programs do now. A static
// program cannot load the modules that nsswitch.conf names, so it asks getent for them.
package nss

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// started is earlier than anything that Go's resolver has read, even by a file system's coarse clock.
var started = time.Now().Add(-50 * time.Millisecond)

// goCacheLife is how long Go's resolver goes without looking at its files again.
const goCacheLife = 5 * time.Second

// LookupHost returns the addresses of a host for a network of "tcp", "tcp4" or "tcp6", the
// best first. A failure is a *net.DNSError.
func LookupHost(ctx context.Context, network, host string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, nil
	}
	if needsGetent(host) {
		found, err := askForHost(ctx, network, host)
		if lookup, ok := errors.AsType[*net.DNSError](err); ok && lookup.IsNotFound {
			return nil, cmp.Or(resolverFailure(ctx, host), err)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
		select { // with no getent, Go's resolver has to catch up
		case <-time.After(min(time.Until(lastChange("/etc").Add(goCacheLife)), goCacheLife)):
		case <-ctx.Done():
		}
	}
	found, err := net.DefaultResolver.LookupNetIP(ctx, strings.Replace(network, "tcp", "ip", 1), host)
	for i := range found {
		found[i] = found[i].Unmap()
	}
	return found, err
}

// LookupAddr returns the names of an address.
func LookupAddr(ctx context.Context, address netip.Addr) []string {
	if needsGetent("localhost") {
		if text, err := getent(ctx, "hosts", address.String()); !errors.Is(err, fs.ErrNotExist) {
			words := strings.Fields(text)
			return words[min(1, len(words)):]
		}
	}
	names, _ := net.DefaultResolver.LookupAddr(ctx, address.String()) // an address need have none
	return names
}

// needsGetent reports whether Go's resolver might not give the C library's answer. Elsewhere
// than on Linux it calls that library.
func needsGetent(host string) bool {
	if runtime.GOOS != "linux" {
		return false
	}
	isShortAddress := strings.Trim(host, "0123456789.") == "" // such as 127.1
	hasOverrides := os.Getenv("LOCALDOMAIN")+os.Getenv("RES_OPTIONS")+os.Getenv("HOSTALIASES") != ""
	return isShortAddress || hasOverrides || namesModules(switchConfig()) || lastChange("/etc").After(started)
}

// switchConfig returns the text of nsswitch.conf, which is empty if there is none.
func switchConfig() string {
	config, _ := os.ReadFile("/etc/nsswitch.conf")
	return string(config)
}

// namesModules reports whether an nsswitch.conf has more than files and DNS for hosts.
func namesModules(config string) bool {
	return slices.ContainsFunc(hostSources(config), func(source string) bool { return source != "files" && source != "dns" })
}

// hostSources returns the words that an nsswitch.conf has for hosts.
func hostSources(config string) []string {
	for line := range strings.Lines(config) {
		line, _, _ = strings.Cut(line, "#")
		database, sources, _ := strings.Cut(line, ":")
		if strings.TrimSpace(database) == "hosts" {
			return strings.Fields(sources)
		}
	}
	return []string{"files", "dns"}
}

// lastChange returns when a file that Go's resolver keeps was last written, linked or removed.
func lastChange(dir string) time.Time {
	var last time.Time
	for _, name := range []string{"hosts", "resolv.conf", "nsswitch.conf"} {
		var link, file unix.Stat_t
		if unix.Lstat(dir+"/"+name, &link) != nil {
			_ = unix.Stat(dir, &link)
		}
		_ = unix.Stat(dir+"/"+name, &file) // a missing file has no time
		times := []time.Time{last, time.Unix(link.Ctim.Unix()), time.Unix(file.Ctim.Unix())}
		last = slices.MaxFunc(times, time.Time.Compare)
	}
	return last
}

func askForHost(ctx context.Context, network, host string) ([]netip.Addr, error) {
	// ahosts leaves out a family for which the machine has no outward address, such as that of ::1.
	for _, database := range []string{"ahosts", "hosts"} {
		text, err := getent(ctx, database, host)
		if found := parseAddresses(text, network); len(found) > 0 {
			return found, nil
		}
		if err != nil {
			return nil, &net.DNSError{UnwrapErr: err, Err: err.Error(), Name: host, IsTimeout: os.IsTimeout(err)}
		}
	}
	return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
}

// resolverFailure returns why DNS gives no answer about a host, or nil if it gives one or is not
// used. getent says the same of that as of an unknown name.
func resolverFailure(ctx context.Context, host string) error {
	const patience = 2 * time.Second // getent has waited in full already
	if slices.Contains(hostSources(switchConfig()), "dns") {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		_, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		if lookup, ok := errors.AsType[*net.DNSError](err); ok && !lookup.IsNotFound {
			return lookup
		}
	}
	return nil
}

// parseAddresses returns the addresses that start getent's lines, each once.
func parseAddresses(text, network string) (found []netip.Addr) {
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		address, err := netip.ParseAddr(words[0])
		address = address.Unmap()
		fits := network == "tcp" || address.Is4() == (network == "tcp4")
		if err == nil && fits && !slices.Contains(found, address) {
			found = append(found, address)
		}
	}
	return found
}

// getent returns the lines for a key, which are none if the database lacks it.
func getent(ctx context.Context, database, key string) (string, error) {
	if key == "" || key[0] == '-' || strings.ContainsRune(key, 0) {
		return "", nil
	}
	program, err := exec.LookPath("getent")
	if err != nil { // a process may have no PATH
		program = "/usr/bin/getent"
	}
	text, err := exec.CommandContext(ctx, program, database, key).Output()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return "", ctx.Err()
	}
	return string(text), err
}
