package casefile

import (
	"regexp"
	"sync"
)

// newerKeys match the keys that results have gained since ansible-core 2.19, in JSON, Python's notation and YAML.
var newerKeys = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for key, value := range map[string]string{
		`(?:changed|break)_when_result`:               `(?i:true|false)`,
		`(?:changed|break)_when_suppressed_exception`: `["']?\(traceback unavailable\)["']?`,
		`disk_usage_bytes`:                            `\d+`,
		`ansible_distribution_cpe_name`:               `null`,
		`skip_reason`:                                 `["']?No items in the list["']?`,
	} {
		entry := `["']` + key + `["']: ?` + value
		patterns = append(patterns, regexp.MustCompile(entry+`,\s*|,\s*`+entry+`|\n *`+key+`: `+value))
	}
	// These are new only beside some other keys: in the results of user, find and fetch.
	return append(patterns, regexp.MustCompile(`(\s)"groups": "[^"]*",\s*("home")`), regexp.MustCompile(`("atime": 0, )"blocks": \d+, ("c(?:hecksum|time)")`), regexp.MustCompile(`(, )"file": "[^"]*", ("md5sum": "\w+", "remote_checksum")`))
})

// inBothCores leaves those keys out of an output, unless its case is recorded with the newest core.
func inBothCores(output string, newest bool) string {
	if newest {
		return output
	}
	for _, pattern := range newerKeys() {
		output = pattern.ReplaceAllString(output, "$1$2")
	}
	return output
}
