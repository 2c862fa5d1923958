package system

import (
	"encoding/binary"
	"os"
	"strings"
	"time"

	"shevek/core/python"
)

// localZone reads the zone afresh, as the C library does for a process that starts with env,
// because a task may have changed it since this one started.
func localZone(env []string) *time.Location {
	name, set := python.LookupEnv(MergeEnv(os.Environ(), env), "TZ")
	if !set {
		name = "/etc/localtime"
	}
	name = strings.TrimPrefix(name, ":")
	if zone, err := time.LoadLocation(name); err == nil && name != "Local" {
		return zone
	}
	data := zoneFileOf(name)
	if strings.HasPrefix(name, "/") {
		data, _ = os.ReadFile(name) // no file means UTC
	}
	if zone, err := time.LoadLocationFromTZData("Local", data); err == nil {
		return zone
	}
	return time.UTC
}

// zoneFileOf wraps a POSIX rule, such as JST-9, in the only form in which Go reads one: the last
// line of a TZif file (RFC 8536). Its one zone, UTC, stands in for a rule that is not valid.
func zoneFileOf(rule string) []byte {
	block := append([]byte("TZif2"), make([]byte, 15)...)
	for _, count := range []uint32{0, 0, 0, 0, 1, 4} {
		block = binary.BigEndian.AppendUint32(block, count)
	}
	block = append(block, "\x00\x00\x00\x00\x00\x00UTC\x00"...)
	return []byte(string(block) + string(block) + "\n" + rule + "\n")
}
