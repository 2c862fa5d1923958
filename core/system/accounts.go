package system

import (
	"slices"
	"strconv"
	"strings"
)

// plainKey reports whether key can be given to getent as it is.
func plainKey(key string) bool { return key != "" && key[0] != '-' }

func parseUser(fields []string) *User {
	if len(fields) < 7 {
		return nil
	}
	uid, uidErr := strconv.Atoi(fields[2])
	gid, gidErr := strconv.Atoi(fields[3])
	if uidErr != nil || gidErr != nil {
		return nil
	}
	return &User{Name: fields[0], UID: uid, GID: gid, Gecos: fields[4], Home: fields[5], Shell: fields[6]}
}

func parseGroup(fields []string) *Group {
	if fields == nil {
		return nil
	}
	gid, err := strconv.Atoi(fields[2])
	if err != nil {
		return nil
	}
	return &Group{Name: fields[0], GID: gid}
}

// MergeEnv joins lists of KEY=value. Each key keeps its first place and its
// last value.
func MergeEnv(lists ...[]string) []string {
	all := slices.Concat(lists...)
	merged := all[:0]
	places := make(map[string]int, len(all))
	for _, pair := range all {
		key, _, _ := strings.Cut(pair, "=")
		if i, seen := places[key]; seen {
			merged[i] = pair
			continue
		}
		places[key] = len(merged)
		merged = append(merged, pair)
	}
	return merged
}
