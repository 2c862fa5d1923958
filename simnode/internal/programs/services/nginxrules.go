package services

import (
	"regexp"
	"strings"
	"sync"
)

// nginxRule is what is known of one of nginx's directives.
type nginxRule struct {
	within string // all the blocks that may hold it
	args   string // a pattern for some of the arguments that it takes; others are doubted
	opens  bool   // it has a block
	once   bool   // a block may have only one

	pattern *regexp.Regexp // args, compiled
}

// nginxVariables are some of those that need no definition.
const nginxVariables = `args body_bytes_sent document_root host hostname is_args proxy_add_x_forwarded_for query_string remote_addr remote_user
	request request_method request_time request_uri scheme server_name server_port status time_local uri`

// webBlocks are those in which most directives of http may stand.
const webBlocks = "http server location"

// Patterns for arguments.
const (
	argNever  = `\b\B` // matches nothing, so that the directive is always doubted
	argNumber = `[1-9]\d{0,5}`
	argSize   = `\d{1,6}[kKmM]?`
	argPort   = `(?:[1-9]\d{0,3}|[1-5]\d{4})`
	argLocal  = `(?:127\.0\.0\.1|localhost):` + argPort
	argWord   = `(?:[^\s"'\\]+|"(?:[^"\\]|\\.)*"|'[^'\\]*')`
	argFile   = `/[\w./-]+`
	argHost   = `(?:_|(?:\*\.)?[\w-]+(?:\.[\w-]+)*)`
)

// nginxRuleFor prefers a rule for a directive in one block, whose key is BLOCK/NAME.
func nginxRuleFor(name, block string) (_ nginxRule, known bool) {
	if rule, known := compiledNginxRules()[block+"/"+name]; known {
		return rule, true
	}
	rule, known := compiledNginxRules()[name]
	return rule, known
}

var compiledNginxRules = sync.OnceValue(func() map[string]nginxRule {
	byName := map[string]nginxRule{}
	for names, rule := range nginxRules() {
		rule.pattern = regexp.MustCompile(`^(?:` + rule.args + `)$`)
		for name := range strings.FieldsSeq(names) {
			byName[name] = rule
		}
	}
	return byName
})

func nginxRules() map[string]nginxRule {
	return map[string]nginxRule{
		"upstream/server":   {within: "upstream", args: argLocal},
		"location/location": {within: "location", args: argNever, opens: true},

		"events http":          {within: "main", opens: true, once: true},
		"server":               {within: "http", opens: true},
		"types":                {within: webBlocks, opens: true},
		"location":             {within: "server location", args: `(?:= )?/[\w./-]*`, opens: true, once: true},
		"upstream":             {within: "http", args: argNever, opens: true}, // whether it has a server is not checked
		"user":                 {within: "main", args: `[\w-]+(?: [\w-]+)?`, once: true},
		"worker_processes":     {within: "main", args: `auto|[1-9]\d{0,2}`, once: true},
		"worker_cpu_affinity":  {within: "main", args: `auto`, once: true},
		"worker_rlimit_nofile": {within: "main", args: argNumber, once: true},
		"pid":                  {within: "main", args: argFile, once: true},
		"worker_connections":   {within: "events", args: `[1-9]\d{1,5}`, once: true},
		"multi_accept":         {within: "events", args: `on|off`, once: true},
		"error_log":            {within: "main " + webBlocks, args: argFile + `(?: (?:debug|info|notice|warn|error|crit))?`},
		"access_log":           {within: webBlocks, args: `off|` + argFile + `(?: combined)?`},
		"sendfile tcp_nopush tcp_nodelay gzip gzip_vary server_tokens autoindex": {within: webBlocks, args: `on|off`, once: true},
		"ssl_prefer_server_ciphers":   {within: "http server", args: `on|off`, once: true},
		"ssl_protocols":               {within: "http server", args: `TLSv1\.[23](?: TLSv1\.[23])?`},
		"keepalive_timeout":           {within: webBlocks, args: `\d{1,5}s?`, once: true},
		"client_max_body_size":        {within: webBlocks, args: argSize, once: true},
		"types_hash_max_size":         {within: webBlocks, args: `1024|2048|4096`, once: true},
		"default_type root":           {within: webBlocks, args: `[\w./+-]+`, once: true},
		"index":                       {within: webBlocks, args: `[\w.-]+(?: [\w.-]+)*`},
		"listen":                      {within: "server", args: `(?:127\.0\.0\.1:)?` + argPort, once: true}, // a default_server may meet that of the package's own site, which is not modelled
		"server_name":                 {within: "server", args: argHost + `(?: ` + argHost + `)*`},
		"return":                      {within: "server location", args: `[2-5]\d\d(?: ` + argWord + `)?`},
		"try_files":                   {within: "server location", args: `(?:[\w$./-]+ )+(?:=[45]\d\d|/[\w$?./-]*)`, once: true},
		"add_header proxy_set_header": {within: webBlocks, args: `[\w-]+ ` + argWord},
		"proxy_pass":                  {within: "location", args: `http://` + argLocal + `/?`, once: true},
	}
}
