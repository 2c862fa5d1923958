package nss

import (
	"context"
	"os"
	"os/user"
	"strconv"
	"strings"
)

// Accounts looks up users and groups: in the local files, and then through getent, which knows
// directory services. It remembers its answers, so one serves no more than a task. Its zero
// value is ready.
type Accounts struct {
	files   map[string]string
	entries map[[2]string][]string
}

// Entry returns the fields for a name or an id in "passwd" or "group", or nil.
func (a *Accounts) Entry(ctx context.Context, database, key string) []string {
	if a.files == nil {
		a.files = map[string]string{}
		a.entries = map[[2]string][]string{}
	}
	if fields, ok := a.entries[[2]string{database, key}]; ok || key == "" {
		return fields
	}
	if _, ok := a.files[database]; !ok {
		data, _ := os.ReadFile("/etc/" + database) // getent may still know
		a.files[database] = string(data)
	}
	fields := FindEntry(a.files[database], key)
	if fields == nil {
		text, _ := getent(ctx, database, key) // without getent, there are only the files
		fields = SplitEntry(text)
	}
	a.entries[[2]string{database, key}] = fields
	return fields
}

// FindEntry returns the fields of the first line of a passwd or group file
// whose name or id is key, or nil.
func FindEntry(database, key string) []string {
	column := 0
	if _, err := strconv.ParseUint(key, 10, 32); err == nil {
		column = 2
	}
	for line := range strings.Lines(database) {
		if !strings.Contains(line, key) {
			continue
		}
		if fields := SplitEntry(line); fields != nil && fields[column] == key {
			return fields
		}
	}
	return nil
}

// SplitEntry returns the fields of a line of a passwd or group file, or nil.
func SplitEntry(line string) []string {
	fields := strings.Split(strings.TrimSuffix(line, "\n"), ":")
	if len(fields) < 3 {
		return nil
	}
	return fields
}

// User returns the account of a name.
func User(name string) (*user.User, error) {
	if found := findUser(name); found != nil && found.Uid != name {
		return found, nil
	}
	return user.Lookup(name) // which knows macOS's directory
}

// UserByID returns the account of a user id.
func UserByID(uid int) (*user.User, error) {
	if found := findUser(strconv.Itoa(uid)); found != nil {
		return found, nil
	}
	return user.LookupId(strconv.Itoa(uid))
}

// CurrentUser returns the account that this process runs as.
func CurrentUser() (*user.User, error) { return UserByID(os.Getuid()) }

func findUser(key string) *user.User {
	fields := new(Accounts).Entry(context.Background(), "passwd", key)
	if len(fields) < 7 {
		return nil
	}
	return &user.User{Username: fields[0], Uid: fields[2], Gid: fields[3], Name: fields[4], HomeDir: fields[5]}
}

// Homes returns a function that finds a user's home on this machine. The empty name
// stands for the current user, for whom the variable HOME comes first.
func Homes(lookupEnv func(name string) (string, bool)) func(name string) (string, bool) {
	return func(name string) (string, bool) {
		find := CurrentUser
		if name != "" {
			find = func() (*user.User, error) { return User(name) }
		} else if home, set := lookupEnv("HOME"); set {
			return home, true
		}
		account, err := find()
		if err != nil {
			return "", false
		}
		return account.HomeDir, true
	}
}
