package seeded_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/recording/seeded"
	"shevek/core/system/observe"
)

// logOf is that of a copy over /d/f, whose steps end with the given ones.
func logOf(uid int, folder, file, writes string) string {
	return fmt.Sprintf(`{"self":{"uid":%[1]d,"gid":%[1]d,"kernel":"Linux","umask":18,"dir":"/"},"steps":[
		{"file":{"path":"/d","extra":true,"real":"/d","info":{"kind":"folder","perm":511,"owner":"root","group":"root"},%[2]s}},
		{"file":{"path":"/d/f","info":{"kind":"file","perm":420,"uid":%[1]d,"gid":%[1]d,"owner":"u","group":"u","size":3},"content":{"text":"old"},%[3]s}}%[4]s]}`,
		uid, folder, file, writes)
}

func hostOf(logs ...string) *seeded.Host {
	var calls []seeded.Call
	for _, text := range logs {
		log, _ := observe.Parse(text)
		calls = append(calls, seeded.Call{Log: func() *observe.Log { return log }, Shallow: func() bool { return true }})
	}
	return seeded.NewHost(calls)
}

func copyCall(more ...any) module.Call {
	return module.Call{Name: "copy", Args: module.Fields(append([]any{"dest", "/d/f"}, more...)...), Upload: module.BytesUpload([]byte("new"))}
}

const (
	roomy    = `"access":"rwx","room":{"bytes":16777216,"inodes":1024}`
	writable = `"access":"rw-"`
	made     = `,{"change":{"op":"create","path":"/d/.shevek-temp1","private":true,"content":{"text":"was"}`
	renamed  = made + `}},{"change":{"op":"rename","from":"/d/.shevek-temp1","path":"/d/f"`
)

func TestAWriteSucceedsOnlyIfThatIsKnown(t *testing.T) {
	for name, c := range map[string]struct {
		log  string
		call module.Call
		want string
	}{
		"rights and room":  {logOf(0, roomy, writable, ""), copyCall(), "changed"},
		"no room":          {logOf(0, `"access":"rwx","room":{"bytes":0,"inodes":1024}`, writable, ""), copyCall(), "unknown"},
		"no inodes":        {logOf(0, `"access":"rwx","room":{"bytes":16777216,"inodes":0}`, writable, ""), copyCall(), "unknown"},
		"closed folder":    {logOf(7, `"access":"r-x","room":{"bytes":16777216,"inodes":1024}`, writable, ""), copyCall(), "unknown"},
		"immutable file":   {logOf(0, roomy, `"access":"r--"`, ""), copyCall(), "unknown"},
		"mounted file":     {logOf(0, roomy, writable+`,"mounted":true`, ""), copyCall(), "unknown"},
		"unseen owner":     {logOf(0, roomy, writable, ""), copyCall("owner", "nobody"), "unknown"},
		"another's file":   {logOf(7, roomy, writable, ""), copyCall("owner", "root"), "unknown"},
		"recorded refusal": {logOf(0, roomy, writable, made+`,"err":{"errno":122}}}`), copyCall(), "Disk quota exceeded"},
		"append only":      {logOf(0, roomy, writable, renamed+`,"err":{"errno":1}}},{"change":{"op":"remove","path":"/d/.shevek-temp1"}}`), copyCall("unsafe_writes", true), "unknown"},
		"changed by itself": {
			logOf(0, roomy, writable, `,{"file":{"path":"/d/f","info":{"kind":"file","perm":420,"size":3},"content":{"text":"odd"}}}`), copyCall(), "unknown",
		},
	} {
		outcome, err := hostOf(c.log).Run(t.Context(), c.call, "", nil, "")
		got := "unknown"
		if err == nil && outcome.Failed {
			got = fmt.Sprint(outcome.Data.Get("msg"))
		} else if err == nil && outcome.Changed {
			got = "changed"
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s (%v), want %s", name, got, err, c.want)
		}
	}
}

func TestNoLogCausesAPanic(t *testing.T) {
	sound := logOf(0, roomy, writable, renamed+`}},{"command":{"argv":["cat","/d/f"],"read_only":true}},{"change":{"op":"chmod","path":"/d/f","from":"/d"}}`)
	words := regexp.MustCompile(`"[^"]*"|\d+`).FindAllStringIndex(sound, -1)
	others := []string{`""`, `"."`, `"/"`, `"../.."`, `"/d/f/"`, `"/d/f/g"`, `"link"`, `"folder"`, `"remove"`, `"symlink"`, `"overwrite"`, `"target"`, `"err"`, "null", "-1"}
	random := rand.New(rand.NewPCG(1, 2))
	answered := 0
	for range 3000 {
		at := words[random.IntN(len(words))]
		odd := sound[:at[0]] + others[random.IntN(len(others))] + sound[at[1]:]
		host := hostOf(odd, odd, sound)
		_, err := host.Run(t.Context(), copyCall(), "", nil, "")
		if err == nil {
			answered++
		} else if strings.Contains(err.Error(), "runtime error") {
			t.Fatalf("%v for %s", err, odd)
		}
		for call := range 3 {
			_ = host.Repeat(2 - call)
		}
	}
	if answered == 0 {
		t.Error("no log was of any use")
	}
}
