package services

import "shevek/simnode/internal/simutil"

// nginxRule is what is known of one of nginx's directives.
type nginxRule struct {
	within string // all the blocks that may hold it
	args   string // a pattern for some of the arguments that it takes; others are doubted
	opens  bool   // it has a block
	once   bool   // a block may have only one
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

func nginxRuleFor(name, block string) (_ nginxRule, known bool) {
	if name == "server" && block == "upstream" {
		return nginxRule{within: block, args: argLocal}, true
	}
	switch name {
	case "events", "http":
		return nginxRule{within: "main", opens: true, once: true}, true
	case "server":
		return nginxRule{within: "http", opens: true}, true
	case "types":
		return nginxRule{within: webBlocks, opens: true}, true
	case "location":
		return nginxRule{within: "server location", args: simutil.Pick(block == "server", `(?:= )?/[\w./-]*`, argNever), opens: true, once: true}, true
	case "upstream": // whether it has a server is not checked
		return nginxRule{within: "http", args: argNever, opens: true}, true
	case "user":
		return nginxRule{within: "main", args: `[\w-]+(?: [\w-]+)?`, once: true}, true
	case "worker_processes":
		return nginxRule{within: "main", args: `auto|[1-9]\d{0,2}`, once: true}, true
	case "worker_cpu_affinity":
		return nginxRule{within: "main", args: `auto`, once: true}, true
	case "worker_rlimit_nofile":
		return nginxRule{within: "main", args: argNumber, once: true}, true
	case "pid":
		return nginxRule{within: "main", args: argFile, once: true}, true
	case "worker_connections":
		return nginxRule{within: "events", args: `[1-9]\d{1,5}`, once: true}, true
	case "multi_accept":
		return nginxRule{within: "events", args: `on|off`, once: true}, true
	case "error_log":
		return nginxRule{within: "main " + webBlocks, args: argFile + `(?: (?:debug|info|notice|warn|error|crit))?`}, true
	}
	return httpRuleFor(name)
}

func httpRuleFor(name string) (_ nginxRule, known bool) {
	switch name {
	case "access_log":
		return nginxRule{within: webBlocks, args: `off|` + argFile + `(?: combined)?`}, true
	case "sendfile", "tcp_nopush", "tcp_nodelay", "gzip", "gzip_vary", "server_tokens", "autoindex":
		return nginxRule{within: webBlocks, args: `on|off`, once: true}, true
	case "ssl_prefer_server_ciphers":
		return nginxRule{within: "http server", args: `on|off`, once: true}, true
	case "ssl_protocols":
		return nginxRule{within: "http server", args: `TLSv1\.[23](?: TLSv1\.[23])?`}, true
	case "keepalive_timeout":
		return nginxRule{within: webBlocks, args: `\d{1,5}s?`, once: true}, true
	case "client_max_body_size":
		return nginxRule{within: webBlocks, args: argSize, once: true}, true
	case "types_hash_max_size":
		return nginxRule{within: webBlocks, args: `1024|2048|4096`, once: true}, true
	case "default_type", "root":
		return nginxRule{within: webBlocks, args: `[\w./+-]+`, once: true}, true
	case "index":
		return nginxRule{within: webBlocks, args: `[\w.-]+(?: [\w.-]+)*`}, true
	case "listen": // a default_server may meet that of the package's own site, which is not modelled
		return nginxRule{within: "server", args: `(?:127\.0\.0\.1:)?` + argPort, once: true}, true
	case "server_name":
		return nginxRule{within: "server", args: argHost + `(?: ` + argHost + `)*`}, true
	case "return":
		return nginxRule{within: "server location", args: `[2-5]\d\d(?: ` + argWord + `)?`}, true
	case "try_files":
		return nginxRule{within: "server location", args: `(?:[\w$./-]+ )+(?:=[45]\d\d|/[\w$?./-]*)`, once: true}, true
	case "add_header", "proxy_set_header":
		return nginxRule{within: webBlocks, args: `[\w-]+ ` + argWord}, true
	case "proxy_pass":
		return nginxRule{within: "location", args: `http://` + argLocal + `/?`, once: true}, true
	}
	return nginxRule{}, false
}
